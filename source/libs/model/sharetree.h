/* The share tree as it is configured. */
#pragma once

#include "model/codecs.h"

#define SHARE_TREE_NAME "sharetree"
#define SHARE_TREE_MOST_DEPTH 64
/* A leaf of this name stands for every user who has none beside it. */
#define DEFAULT_LEAF "default"

struct share_node {
    char *name;
    uint32_t type, shares;
    uint32_t depth; /* 0 for the root */
};
DECLARE_OBJECT(share_node)

struct share_tree {
    char *name;
    struct vec nodes; /* each is followed by those below it */
    struct buf unknown;
};
DECLARE_OBJECT(share_tree)

static inline struct share_node *share_tree_at(const struct share_tree *tree, uint32_t index)
{
    return tree->nodes.items[index];
}
/* The index after the node's last descendant. */
uint32_t share_tree_end_of(const struct share_tree *tree, uint32_t index);
/* The index of the node at /a/b or .a.b; or, for a path without the first slash, of the first such node. -1 if none. */
int share_tree_find(const struct share_tree *tree, const char *path);
/* Adds a last child to the parent, or the root to an empty tree. Returns its index. */
uint32_t share_tree_add(struct share_tree *tree, uint32_t parent, const char *name);
void share_tree_remove(struct share_tree *tree, uint32_t index);
char *share_tree_path(const struct share_tree *tree, uint32_t index);

/* The form of qconf -sstree. *ret is a new tree. */
int share_tree_read(const char *path, struct share_tree *ret, struct error *err);
void share_tree_format(const struct share_tree *tree, struct buf *out);
