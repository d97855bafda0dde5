#include "base/map.h"

#include "base/hash.h"

#define uthash_malloc(size) xmalloc(size)
#define uthash_fatal(message) abort() /* never: xmalloc() does not fail */
#define HASH_FUNCTION(key, size, ret) ((ret) = (unsigned)hash_bytes(0, key, size))
#include <uthash.h>

struct map_entry {
    UT_hash_handle hh;
    void *value;
    char key[];
};

static struct map_entry *find(const struct map *map, const void *key, size_t size)
{
    struct map_entry *entry;
    HASH_FIND(hh, map->head, key, (unsigned)size, entry);
    return entry;
}

void map_free(struct map *map)
{
    struct map_entry *entry = map->head;
    HASH_CLEAR(hh, map->head);
    while (entry) {
        struct map_entry *next = entry->hh.next;
        free(entry);
        entry = next;
    }
}

void *map_get_bytes(const struct map *map, const void *key, size_t size)
{
    struct map_entry *entry = find(map, key, size);
    return entry ? entry->value : NULL;
}

void *map_put_bytes(struct map *map, const void *key, size_t size, void *value)
{
    struct map_entry *entry = find(map, key, size);
    if (!entry) {
        entry = xcalloc(1, sizeof *entry + size + 1);
        memcpy(entry->key, key, size);
        HASH_ADD_KEYPTR(hh, map->head, entry->key, (unsigned)size, entry);
    }
    void *old = entry->value;
    entry->value = value;
    return old;
}

void *map_remove_bytes(struct map *map, const void *key, size_t size)
{
    struct map_entry *entry = find(map, key, size);
    if (!entry)
        return NULL;
    void *value = entry->value;
    HASH_DELETE(hh, map->head, entry);
    free(entry);
    return value;
}

void *map_get(const struct map *map, const char *key)
{
    return map_get_bytes(map, key, strlen(key));
}

void *map_put(struct map *map, const char *key, void *value)
{
    return map_put_bytes(map, key, strlen(key), value);
}

void *map_remove(struct map *map, const char *key)
{
    return map_remove_bytes(map, key, strlen(key));
}

uint32_t map_count(const struct map *map)
{
    return HASH_COUNT(map->head);
}

void *map_next(struct map_entry **cursor)
{
    struct map_entry *entry = *cursor;
    if (!entry)
        return NULL;
    *cursor = entry->hh.next;
    return entry->value;
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp((*(struct map_entry *const *)a)->key, (*(struct map_entry *const *)b)->key);
}

struct vec map_sorted(const struct map *map)
{
    struct vec sorted = { 0 };
    for (struct map_entry *entry = map->head; entry; entry = entry->hh.next)
        vec_push(&sorted, entry);
    vec_sort(&sorted, compare_keys);
    for (uint32_t i = 0; i < sorted.count; i++)
        sorted.items[i] = ((struct map_entry *)sorted.items[i])->value;
    return sorted;
}

uint32_t counter_get(const struct map *counters, const char *name)
{
    const uint32_t *counter = map_get(counters, name);
    return counter ? *counter : 0;
}

void counter_add(struct map *counters, const char *name, int64_t change)
{
    uint32_t *counter = map_get(counters, name);
    if (!counter)
        map_put(counters, name, counter = xcalloc(1, sizeof *counter));
    *counter = (uint32_t)(*counter + change);
    if (*counter == 0)
        free(map_remove(counters, name));
}
