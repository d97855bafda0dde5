#include "base/vec.h"

void vec_free(struct vec *vec)
{
    free(vec->items);
    *vec = (struct vec){ 0 };
}

void vec_truncate(struct vec *vec, uint32_t count)
{
    vec->count = count;
    if (vec->items)
        vec->items[count] = NULL;
}

void vec_push(struct vec *vec, void *item)
{
    vec_insert(vec, vec->count, item);
}

void vec_insert(struct vec *vec, uint32_t index, void *item)
{
    vec->items = array_grown(vec->items, vec->count, &vec->capacity, sizeof(void *));
    memmove(vec->items + index + 1, vec->items + index, (vec->count - index) * sizeof(void *));
    vec->items[index] = item;
    vec->items[++vec->count] = NULL;
}

void vec_remove_at(struct vec *vec, uint32_t index)
{
    memmove(vec->items + index, vec->items + index + 1, (vec->count-- - index) * sizeof(void *));
}

bool vec_remove(struct vec *vec, const void *item)
{
    for (uint32_t i = 0; i < vec->count; i++) {
        if (vec->items[i] == item) {
            vec_remove_at(vec, i);
            return true;
        }
    }
    return false;
}

void vec_sort(struct vec *vec, int (*compare)(const void *, const void *))
{
    uint32_t sorted = 1;
    while (sorted < vec->count && compare(&vec->items[sorted - 1], &vec->items[sorted]) <= 0)
        sorted++;
    if (sorted < vec->count)
        qsort(vec->items, vec->count, sizeof *vec->items, compare);
}
