/* A hash table from strings or bytes to pointers. It copies the keys and does not own the values. */
#pragma once

#include "base/vec.h"

struct map {
    struct map_entry *head;
    struct map_table *table; /* NULL while it is empty */
};

void map_free(struct map *map);
void *map_get(const struct map *map, const char *key);
void *map_get_bytes(const struct map *map, const void *key, size_t size);
/* These return the value that was there before, or NULL. */
void *map_put(struct map *map, const char *key, void *value);
void *map_put_bytes(struct map *map, const void *key, size_t size, void *value);
void *map_remove(struct map *map, const char *key);
void *map_remove_bytes(struct map *map, const void *key, size_t size);
uint32_t map_count(const struct map *map);
/* The values in the order of their string keys. The caller frees the vec. */
struct vec map_sorted(const struct map *map);

/* Advances the cursor, which starts as map->head, and returns the value that it passed. */
void *map_next(struct map_entry **cursor);

/* Loops in the order of insertion. The body may remove the current entry. */
#define MAP_EACH(type, item, map) \
    for (struct map_entry *item##_at = (map)->head, **item##_once = &item##_at; item##_once; item##_once = NULL) \
        for (type * item; (item = map_next(&item##_at));)

/* A map can also count by name. An entry that falls to 0 is removed, so a map that counts nothing holds nothing. */
uint32_t counter_get(const struct map *counters, const char *name);
void counter_add(struct map *counters, const char *name, int64_t change);
