/* A table from dense numbers, such as job ids, to pointers. It costs eight bytes an entry and keeps their order. */
#pragma once

#include "base/core.h"

struct idmap {
    struct idmap_page **pages;
    uint32_t page_count, count;
};

void idmap_free(struct idmap *map);
void *idmap_get(const struct idmap *map, uint32_t id);
/* NULL removes the entry. */
void idmap_set(struct idmap *map, uint32_t id, void *value);
/* Returns the first value with a number above *id, and sets *id to that number. The table may change between calls. */
void *idmap_next(const struct idmap *map, uint32_t *id);
/* The same downwards, where an *id of 0 stands above all. */
void *idmap_previous(const struct idmap *map, uint32_t *id);
