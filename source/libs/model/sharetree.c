#include "model/sharetree.h"

#include "base/map.h"
#include "base/number.h"
#include "base/text.h"
#include "model/keyfile.h"

static const struct field share_node_fields[] = {
    MEMBER(1, struct share_node, name, codec_string),
    MEMBER(2, struct share_node, type, codec_u32),
    MEMBER(3, struct share_node, shares, codec_u32),
    FIELD(4, "depth", struct share_node, depth, codec_u32, NULL, .flags = FIELD_HIDDEN),
};
const struct object_type share_node_type = OBJECT_TYPE("share tree node", struct share_node, share_node_fields);
static const struct codec codec_share_nodes = CODEC_OBJECTS(share_node_type);

static const struct field share_tree_fields[] = {
    FIELD(1, "name", struct share_tree, name, codec_string, SHARE_TREE_NAME),
    MEMBER(2, struct share_tree, nodes, codec_share_nodes),
};
const struct object_type share_tree_type =
    OBJECT_TYPE("share tree", struct share_tree, share_tree_fields, KEEPS_UNKNOWN(struct share_tree));

uint32_t share_tree_end_of(const struct share_tree *tree, uint32_t index)
{
    uint32_t end = index + 1;
    while (end < tree->nodes.count && share_tree_at(tree, end)->depth > share_tree_at(tree, index)->depth)
        end++;
    return end;
}

/* The node that the path names below `parent`. A slash or a dot ends a name, and * stands for any. */
static int find_below(const struct share_tree *tree, uint32_t parent, const char *path, bool any_depth)
{
    for (uint32_t i = parent + 1, end = share_tree_end_of(tree, parent); i < end; i++) {
        const struct share_node *node = share_tree_at(tree, i);
        const char *rest = text_after(path, *path == '*' ? "*" : node->name);
        if (!rest || (!any_depth && node->depth != share_tree_at(tree, parent)->depth + 1))
            continue;
        int found = !*rest ? (int)i : *rest == '/' || *rest == '.' ? find_below(tree, i, rest + 1, false) : -1;
        if (found >= 0)
            return found;
    }
    return -1;
}

int share_tree_find(const struct share_tree *tree, const char *path)
{
    bool from_root = *path == '/' || *path == '.';
    if (tree->nodes.count == 0)
        return -1;
    if (!path[from_root] || streq(path, share_tree_at(tree, 0)->name))
        return 0;
    return find_below(tree, 0, path + from_root, !from_root);
}

uint32_t share_tree_add(struct share_tree *tree, uint32_t parent, const char *name)
{
    bool is_root = tree->nodes.count == 0;
    uint32_t index = is_root ? 0 : share_tree_end_of(tree, parent);
    struct share_node *node = xmalloc(sizeof *node);
    *node = (struct share_node){ .name = xstrdup(name),
                                 .shares = is_root,
                                 .depth = is_root ? 0 : share_tree_at(tree, parent)->depth + 1 };
    vec_insert(&tree->nodes, index, node);
    return index;
}

void share_tree_remove(struct share_tree *tree, uint32_t index)
{
    for (uint32_t i = share_tree_end_of(tree, index); i-- > index;) {
        object_free(&share_node_type, tree->nodes.items[i]);
        vec_remove_at(&tree->nodes, i);
    }
}

char *share_tree_path(const struct share_tree *tree, uint32_t index)
{
    char *path = xstrdup("");
    for (uint32_t depth = share_tree_at(tree, index)->depth; depth > 0; index--) {
        if (share_tree_at(tree, index)->depth == depth) {
            AUTO(freep) char *below = path;
            path = xasprintf("/%s%s", share_tree_at(tree, index)->name, below);
            depth--;
        }
    }
    if (!*path)
        text_replace(&path, "/");
    return path;
}

void share_tree_format(const struct share_tree *tree, struct buf *out)
{
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        const struct share_node *node = share_tree_at(tree, i);
        uint32_t end = share_tree_end_of(tree, i);
        buf_printf(out, "id=%u\nname=%s\ntype=%u\nshares=%u\nchildnodes=%s", i, node->name, node->type, node->shares,
                   end == i + 1 ? "NONE" : "");
        for (uint32_t child = i + 1; child < end; child = share_tree_end_of(tree, child))
            buf_printf(out, "%s%u", child == i + 1 ? "" : ",", child);
        buf_putc(out, '\n');
    }
}

/* A node of a file, where each has an id and names its children's. */
struct entry {
    struct share_node *node; /* NULL once it is in the tree */
    struct strv children;
};

static void entries_free(struct map *entries)
{
    MAP_EACH (struct entry, entry, entries) {
        object_free(&share_node_type, entry->node);
        strv_free(&entry->children);
        free(entry);
    }
    map_free(entries);
}

static int read_line(const struct keyline *line, struct map *entries, struct entry **current, struct error *err)
{
    AUTO(freep) char *text = xasprintf("%s %s", line->key, line->value), *name = pair_name(text),
                     *rest = without_comment(pair_value(text));
    const char *key = text_trim(name), *value = text_trim(rest);
    if (streq(key, "id")) {
        if (map_get(entries, value))
            return error_set(err, -EINVAL, "error: two nodes have the id \"%s\"", value);
        *current = xcalloc(1, sizeof **current);
        (*current)->node = object_new(&share_node_type);
        map_put(entries, value, *current);
        return 0;
    }
    if (!*current)
        return error_set(err, -EINVAL, "error: a node must start with its id");
    if (!streq(key, "childnodes"))
        return object_set(&share_node_type, (*current)->node, key, value, err);
    if (!strcaseeq(value, "NONE"))
        strv_split(&(*current)->children, value, LIST_SEPARATORS);
    return 0;
}

static int attach(struct map *entries, struct entry *entry, uint32_t depth, struct share_tree *tree, struct error *err)
{
    if (depth > SHARE_TREE_MOST_DEPTH)
        return error_set(err, -ELOOP, "denied: a share tree may nest at most %d deep", SHARE_TREE_MOST_DEPTH);
    entry->node->depth = depth;
    vec_push(&tree->nodes, TAKE(entry->node));
    EACH (char, id, &entry->children) {
        struct entry *child = map_get(entries, id);
        if (!child || !child->node)
            return error_set(err, -EINVAL,
                             child ? "denied: node %s has two parents, or is part of a cycle"
                                   : "found reference to node %s but no specification",
                             id);
        if (attach(entries, child, depth + 1, tree, err) < 0)
            return -EINVAL;
    }
    return 0;
}

int share_tree_read(const char *path, struct share_tree *ret, struct error *err)
{
    AUTO(keylines_free) struct vec lines = { 0 };
    AUTO(entries_free) struct map entries = { 0 };
    struct entry *current = NULL, *root = NULL;
    if (keylines_read(path, &lines, err) < 0)
        return -EIO;
    EACH (struct keyline, line, &lines) {
        if (read_line(line, &entries, &current, err) < 0) {
            error_prefix(err, "%s:%u: ", path, line->number);
            return -EINVAL;
        }
        root = root ? root : current;
    }
    if (!root)
        return error_set(err, -EINVAL, "error: \"%s\" is empty", path);
    if (attach(&entries, root, 0, ret, err) < 0)
        return -EINVAL;
    MAP_EACH (struct entry, entry, &entries)
        if (entry->node)
            return error_set(err, -EINVAL, "denied: the node \"%s\" is nobody's child", text_or(entry->node->name, ""));
    return 0;
}
