#include "base/map.h"

#include "base/hash.h"

#define FIRST_SLOTS 4U

struct map_entry {
    struct map_entry *next, *previous; /* in the order of insertion */
    void *value;
    uint32_t size;
    char key[];
};

struct slot {
    struct map_entry *entry;
    uint32_t hash;
};

/* Linear probing. The slots repeat the hashes, so that neither a search nor the doubling of the table visits other
 * entries: with a few hundred thousand, that would hold up qmaster for a tenth of a second. */
struct map_table {
    struct map_entry *last;
    uint32_t count, mask;
    struct slot slots[];
};

/* The key's slot, or the empty one where it belongs. */
static struct slot *find(struct map_table *table, uint32_t hash, const void *key, size_t size)
{
    for (uint32_t at = hash;; at++) {
        struct slot *slot = &table->slots[at & table->mask];
        if (!slot->entry || (slot->hash == hash && slot->entry->size == size && !memcmp(slot->entry->key, key, size)))
            return slot;
    }
}

static uint32_t hash_of(const void *key, size_t size)
{
    return (uint32_t)hash_bytes(0, key, size);
}

static void grow(struct map *map)
{
    AUTO(freep) struct map_table *old = map->table;
    size_t slots = old ? 2 * ((size_t)old->mask + 1) : FIRST_SLOTS;
    struct map_table *table = map->table = xcalloc(1, sizeof *table + slots * sizeof(struct slot));
    table->mask = (uint32_t)(slots - 1);
    if (!old)
        return;
    table->last = old->last;
    table->count = old->count;
    for (const struct slot *slot = old->slots; slot <= old->slots + old->mask; slot++) {
        uint32_t at = slot->hash;
        while (slot->entry && table->slots[at & table->mask].entry)
            at++;
        if (slot->entry)
            table->slots[at & table->mask] = *slot;
    }
}

void map_free(struct map *map)
{
    while (map->head) {
        AUTO(freep) struct map_entry *entry = map->head;
        map->head = entry->next;
    }
    free(TAKE(map->table));
}

void *map_get_bytes(const struct map *map, const void *key, size_t size)
{
    const struct map_entry *entry = map->table ? find(map->table, hash_of(key, size), key, size)->entry : NULL;
    return entry ? entry->value : NULL;
}

void *map_put_bytes(struct map *map, const void *key, size_t size, void *value)
{
    uint32_t hash = hash_of(key, size);
    if (!map->table || map->table->count > map->table->mask - map->table->mask / 4 - 1)
        grow(map);
    struct map_table *table = map->table;
    struct slot *slot = find(table, hash, key, size);
    if (!slot->entry) {
        struct map_entry *entry = xmalloc(sizeof *entry + size + 1);
        *entry = (struct map_entry){ .previous = table->last, .size = (uint32_t)size };
        memcpy(entry->key, key, size);
        entry->key[size] = '\0';
        *(table->last ? &table->last->next : &map->head) = entry;
        *slot = (struct slot){ table->last = entry, hash };
        table->count++;
    }
    void *old = slot->entry->value;
    slot->entry->value = value;
    return old;
}

/* Whatever was pushed past the slot moves up. */
static void vacate(struct map_table *table, uint32_t hole)
{
    for (uint32_t at = (hole + 1) & table->mask; table->slots[at].entry; at = (at + 1) & table->mask) {
        if (((at - table->slots[at].hash) & table->mask) >= ((at - hole) & table->mask)) {
            table->slots[hole] = table->slots[at];
            hole = at;
        }
    }
    table->slots[hole].entry = NULL;
}

void *map_remove_bytes(struct map *map, const void *key, size_t size)
{
    struct map_table *table = map->table;
    struct slot *slot = table ? find(table, hash_of(key, size), key, size) : NULL;
    AUTO(freep) struct map_entry *entry = slot ? slot->entry : NULL;
    if (!entry)
        return NULL;
    vacate(table, (uint32_t)(slot - table->slots));
    *(entry->previous ? &entry->previous->next : &map->head) = entry->next;
    *(entry->next ? &entry->next->previous : &table->last) = entry->previous;
    if (--table->count == 0)
        free(TAKE(map->table));
    return entry->value;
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
    return map->table ? map->table->count : 0;
}

void *map_next(struct map_entry **cursor)
{
    struct map_entry *entry = *cursor;
    if (!entry)
        return NULL;
    *cursor = entry->next;
    return entry->value;
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp((*(struct map_entry *const *)a)->key, (*(struct map_entry *const *)b)->key);
}

struct vec map_sorted(const struct map *map)
{
    struct vec sorted = { 0 };
    for (struct map_entry *entry = map->head; entry; entry = entry->next)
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
