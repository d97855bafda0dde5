/* A priority queue whose members embed a heap_node, so that any of them can leave in logarithmic time. */
#pragma once

#include "base/list.h"

struct heap_node {
    uint32_t place; /* counted from 1; 0 while in no heap */
};

struct heap {
    bool (*before)(const struct heap_node *a, const struct heap_node *b);
    struct vec nodes;
};

void heap_free(struct heap *heap);
/* Inserts the node, or moves it after its key changed. */
void heap_update(struct heap *heap, struct heap_node *node);
/* Does nothing for a node that is in no heap. */
void heap_remove(struct heap *heap, struct heap_node *node);
/* Restores the order after many keys changed. */
void heap_reorder(struct heap *heap);

static inline struct heap_node *heap_first(const struct heap *heap)
{
    return heap->nodes.count ? heap->nodes.items[0] : NULL;
}
