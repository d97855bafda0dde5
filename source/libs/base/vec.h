/* A growing array of pointers. A zeroed one is empty. */
#pragma once

#include "base/core.h"

/* Loops over a vec or a strv, which must not change meanwhile. Neither ever holds NULL. */
#define EACH(type, item, list) \
    for (type *const *item##_at = (type *const *)(list)->items, *item; item##_at && (item = *item##_at); item##_at++)

struct vec {
    void **items; /* ends with NULL, if allocated */
    uint32_t count, capacity;
};

void vec_free(struct vec *vec);
void vec_truncate(struct vec *vec, uint32_t count);
void vec_push(struct vec *vec, void *item);
void vec_insert(struct vec *vec, uint32_t index, void *item);
void vec_remove_at(struct vec *vec, uint32_t index);
bool vec_remove(struct vec *vec, const void *item);
/* `compare` gets pointers to the items, as with qsort(). */
void vec_sort(struct vec *vec, int (*compare)(const void *, const void *)); /* one pass, if it is in order */

/* Makes room for one more item and a terminator. */
static inline void *array_grown(void *items, uint32_t count, uint32_t *capacity, size_t item_size)
{
    if (items && count + 2 <= *capacity)
        return items;
    *capacity = MAX(count + 2, 2 * *capacity);
    return xreallocarray(items, *capacity, item_size);
}
