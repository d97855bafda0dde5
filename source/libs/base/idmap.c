#include "base/idmap.h"

#define PAGE_ENTRIES 4096U

struct idmap_page {
    uint32_t count;
    void *values[PAGE_ENTRIES];
};

void idmap_free(struct idmap *map)
{
    for (uint32_t i = 0; i < map->page_count; i++)
        free(map->pages[i]);
    free(map->pages);
    *map = (struct idmap){ 0 };
}

void *idmap_get(const struct idmap *map, uint32_t id)
{
    uint32_t index = id / PAGE_ENTRIES;
    return index < map->page_count && map->pages[index] ? map->pages[index]->values[id % PAGE_ENTRIES] : NULL;
}

void idmap_set(struct idmap *map, uint32_t id, void *value)
{
    uint32_t index = id / PAGE_ENTRIES;
    if (index >= map->page_count) {
        map->pages = xreallocarray(map->pages, index + 1, sizeof(void *));
        while (map->page_count <= index)
            map->pages[map->page_count++] = NULL;
    }
    if (!map->pages[index])
        map->pages[index] = xcalloc(1, sizeof(struct idmap_page));

    struct idmap_page *page = map->pages[index];
    uint32_t before = page->values[id % PAGE_ENTRIES] != NULL, after = value != NULL;
    page->values[id % PAGE_ENTRIES] = value;
    page->count += after - before;
    map->count += after - before;
    if (page->count == 0)
        free(TAKE(map->pages[index]));
}

void *idmap_next(const struct idmap *map, uint32_t *id)
{
    for (uint64_t at = (uint64_t)*id + 1; at / PAGE_ENTRIES < map->page_count; at++) {
        const struct idmap_page *page = map->pages[at / PAGE_ENTRIES];
        if (!page) {
            at |= PAGE_ENTRIES - 1;
        } else if (page->values[at % PAGE_ENTRIES]) {
            *id = (uint32_t)at;
            return page->values[at % PAGE_ENTRIES];
        }
    }
    return NULL;
}

void *idmap_previous(const struct idmap *map, uint32_t *id)
{
    int64_t end = (int64_t)map->page_count * PAGE_ENTRIES;
    for (int64_t at = (*id ? MIN(*id, end) : end) - 1; at > 0; at--) {
        const struct idmap_page *page = map->pages[at / PAGE_ENTRIES];
        if (!page) {
            at -= at % PAGE_ENTRIES;
        } else if (page->values[at % PAGE_ENTRIES]) {
            *id = (uint32_t)at;
            return page->values[at % PAGE_ENTRIES];
        }
    }
    return NULL;
}
