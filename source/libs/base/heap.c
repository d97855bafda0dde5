#include "base/heap.h"

static struct heap_node *node_at(const struct heap *heap, uint32_t place)
{
    return heap->nodes.items[place - 1];
}

static void put(struct heap *heap, struct heap_node *node, uint32_t place)
{
    heap->nodes.items[place - 1] = node;
    node->place = place;
}

static void sink(struct heap *heap, struct heap_node *node, uint32_t place)
{
    for (uint32_t child; (child = 2 * place) <= heap->nodes.count; place = child) {
        if (child < heap->nodes.count && heap->before(node_at(heap, child + 1), node_at(heap, child)))
            child++;
        if (!heap->before(node_at(heap, child), node))
            break;
        put(heap, node_at(heap, child), place);
    }
    put(heap, node, place);
}

void heap_free(struct heap *heap)
{
    vec_free(&heap->nodes);
}

void heap_update(struct heap *heap, struct heap_node *node)
{
    uint32_t place = node->place;
    if (place == 0) {
        vec_push(&heap->nodes, node);
        place = heap->nodes.count;
    }
    for (; place > 1 && heap->before(node, node_at(heap, place / 2)); place /= 2)
        put(heap, node_at(heap, place / 2), place);
    sink(heap, node, place);
}

void heap_remove(struct heap *heap, struct heap_node *node)
{
    if (node->place == 0)
        return;
    struct heap_node *last = node_at(heap, heap->nodes.count);
    vec_truncate(&heap->nodes, heap->nodes.count - 1);
    if (last != node) {
        put(heap, last, node->place);
        heap_update(heap, last);
    }
    node->place = 0;
}

void heap_reorder(struct heap *heap)
{
    for (uint32_t place = heap->nodes.count / 2; place >= 1; place--)
        sink(heap, node_at(heap, place), place);
}
