#include "base/keyset.h"

#define ENTRIES_A_BUCKET 4

static struct keyset_node **bucket_of(const struct keyset *set, const void *key)
{
    uint64_t words[KEYSET_KEY_BYTES / sizeof(uint64_t)];
    memcpy(words, key, sizeof words);
    uint64_t odd = set->seed | 1, mixed = (words[0] ^ set->seed) * odd;
    mixed = ((mixed >> 32 | mixed << 32) ^ words[1]) * odd;
    return &set->buckets[(mixed >> 32) % set->bucket_count];
}

static void link_node(struct keyset_node *node, void *set)
{
    struct keyset_node **bucket = bucket_of(set, node + 1);
    node->next = *bucket;
    *bucket = node;
}

void keyset_add(struct keyset *set, struct keyset_node *node)
{
    if (set->count++ >= ENTRIES_A_BUCKET * set->bucket_count) {
        struct keyset old = *set;
        set->bucket_count = MAX(256, 4 * old.bucket_count);
        set->buckets = xcalloc(set->bucket_count, sizeof(void *));
        keyset_each(&old, link_node, set);
        keyset_free(&old);
    }
    link_node(node, set);
}

void keyset_remove(struct keyset *set, struct keyset_node *node)
{
    struct keyset_node **place = bucket_of(set, node + 1);
    while (*place != node)
        place = &(*place)->next;
    *place = node->next;
    set->count--;
}

struct keyset_node *keyset_find(const struct keyset *set, const void *key, const struct keyset_node *after)
{
    struct keyset_node *node = after ? after->next : set->count ? *bucket_of(set, key) : NULL;
    while (node && memcmp(node + 1, key, KEYSET_KEY_BYTES) != 0)
        node = node->next;
    return node;
}

void keyset_each(const struct keyset *set, void (*visit)(struct keyset_node *node, void *context), void *context)
{
    for (uint32_t i = 0; i < set->bucket_count; i++) {
        for (struct keyset_node *node = set->buckets[i], *next; node; node = next) {
            next = node->next;
            visit(node, context);
        }
    }
}

void keyset_free(struct keyset *set)
{
    free(set->buckets);
    *set = (struct keyset){ set->seed };
}
