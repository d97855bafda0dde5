/* A lean hash table, for a million entries whose keys are random or digests. It costs an entry about twelve bytes. */
#pragma once

#include "base/core.h"

#define KEYSET_KEY_BYTES 16

/* Part of an entry, in which the key follows it at once. Several entries may have one key. */
struct keyset_node {
    struct keyset_node *next;
};

/* Zeroed but for the seed, which keeps others from choosing their places. */
struct keyset {
    uint64_t seed;
    struct keyset_node **buckets;
    uint32_t count, bucket_count;
};

void keyset_add(struct keyset *set, struct keyset_node *node);
void keyset_remove(struct keyset *set, struct keyset_node *node);
/* The first entry with the key, or with `after` the next; NULL if there is none. */
struct keyset_node *keyset_find(const struct keyset *set, const void *key, const struct keyset_node *after);
/* visit() may remove or free the entry that it gets. */
void keyset_each(const struct keyset *set, void (*visit)(struct keyset_node *node, void *context), void *context);
/* It does not own the entries. */
void keyset_free(struct keyset *set);
