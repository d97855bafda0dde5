/* The share tree, whole and node by node. */
#include "model/sharetree.h"

#include "base/number.h"
#include "dialects.h"

#define ROOT_NAME "Root"
#define NOT_LOCATED "Unable to locate %s in sharetree"

/* Without one, the tree is empty. */
static int fetch_tree(const struct call *call, struct share_tree **ret, struct error *err)
{
    AUTO(fetched_free) struct fetched found = { 0 };
    if (fetch(call->session, KIND_SHARE_TREE, SHARE_TREE_NAME, &found, err) < 0)
        return -EIO;
    *ret = found.objects.count ? object_copy(&share_tree_type, found.objects.items[0]) : object_new(&share_tree_type);
    return 0;
}

static void show_nodes(const struct call *call, const struct share_tree *tree, uint32_t first, uint32_t end,
                       bool indented)
{
    if (call->json)
        share_nodes_to_json(call->json, tree, first, end);
    for (uint32_t i = first; i < end && !call->json; i++) {
        const struct share_node *node = share_tree_at(tree, i);
        AUTO(freep) char *path = share_tree_path(tree, i);
        printf("%*s%s=%u\n", indented ? 3 * (int)node->depth : 0, "", indented ? node->name : path, node->shares);
    }
}

/* The variant asks for the indented form. */
int show_share_tree(const struct call *call, struct error *err)
{
    AUTO(share_tree_freep) struct share_tree *tree = NULL;
    AUTO(buf_free) struct buf out = { 0 };
    if (fetch_tree(call, &tree, err) < 0)
        return -EIO;
    if (tree->nodes.count == 0 && !call->json)
        return error_usage(err, !call->option->variant,
                           call->option->variant ? "No sharetree" : "no sharetree element");
    if (call->option->variant || call->json)
        show_nodes(call, tree, 0, tree->nodes.count, true);
    else
        share_tree_format(tree, &out);
    status_flush(&out, true);
    return 0;
}

/* As in Grid Engine, the last path decides the exit status. */
int show_share_nodes(const struct call *call, struct error *err)
{
    AUTO(share_tree_freep) struct share_tree *tree = NULL;
    AUTO(strv_free) struct strv paths = call_names(call, 0);
    if (fetch_tree(call, &tree, err) < 0)
        return -EIO;
    if (tree->nodes.count == 0)
        return error_usage(err, 0, "No sharetree");
    for (uint32_t at = 0; at < paths.count; at++) {
        int index = share_tree_find(tree, paths.items[at]);
        if (index < 0 && at + 1 == paths.count)
            return error_set(err, -ENOENT, NOT_LOCATED, paths.items[at]);
        if (index < 0)
            fprintf(stderr, NOT_LOCATED "\n", paths.items[at]);
        else
            show_nodes(call, tree, (uint32_t)index, share_tree_end_of(tree, (uint32_t)index), false);
    }
    return 0;
}

static int load(const struct call *call, const char *path, struct error *err)
{
    AUTO(share_tree_freep) struct share_tree *tree = object_new(&share_tree_type);
    return share_tree_read(path, tree, err) < 0 ? -EINVAL : put(call, PUT_MODIFY, tree, err);
}

int edit_share_tree(const struct call *call, struct error *err)
{
    AUTO(share_tree_freep) struct share_tree *tree = NULL;
    AUTO(buf_free) struct buf text = { 0 };
    AUTO(freep) char *path = NULL;
    if (fetch_tree(call, &tree, err) < 0)
        return -EIO;
    if (tree->nodes.count == 0)
        share_tree_add(tree, 0, ROOT_NAME);
    share_tree_format(tree, &text);
    if (text_edit(&text, false, &path, err) < 0)
        return -ECANCELED;
    int rc = load(call, path, err);
    text_edit_done(call->session, path, rc);
    return rc;
}

int delete_share_tree(const struct call *call, struct error *err)
{
    AUTO(share_tree_freep) struct share_tree *tree = NULL;
    if (fetch_tree(call, &tree, err) < 0)
        return -EIO;
    return tree->nodes.count || manners_of(call->session)->upserts
               ? remove_object(call, SHARE_TREE_NAME, err)
               : error_set(err, -ENOENT, "sharetree does not exist");
}

/* The root has no shares to change, and goes only with the whole tree. */
static int locate(const struct share_tree *tree, const char *path, struct error *err)
{
    int index = share_tree_find(tree, path);
    return index > 0 ? index : error_set(err, -ENOENT, NOT_LOCATED, path);
}

static int locate_or_add(struct share_tree *tree, const char *path, struct error *err)
{
    const char *slash = strrchr(path, strchr(path, '/') ? '/' : '.'), *name = slash ? slash + 1 : path;
    if (!*name || share_tree_find(tree, path) >= 0)
        return locate(tree, path, err);
    AUTO(freep) char *above = xstrndup(path, slash ? (size_t)(slash - path) : 0);
    int parent = share_tree_find(tree, above);
    return parent < 0 ? error_set(err, -ENOENT, NOT_LOCATED, above) : (int)share_tree_add(tree, (uint32_t)parent, name);
}

static int set_shares(struct share_tree *tree, const char *entry, bool may_add, struct buf *said, struct error *err)
{
    AUTO(freep) char *path = pair_name(entry);
    double shares;
    if (!*path || !parse_double(pair_value(entry), &shares) || !(shares <= UINT32_MAX))
        return error_set(err, -EINVAL, "%s is not a valid argument, see node_shares_list format", entry);
    if (shares < 0)
        return error_set(err, -ERANGE, "share value must be positive");
    int index = may_add ? locate_or_add(tree, path, err) : locate(tree, path, err);
    if (index < 0)
        return index;
    AUTO(freep) char *whole = share_tree_path(tree, (uint32_t)index);
    share_tree_at(tree, (uint32_t)index)->shares = (uint32_t)shares;
    buf_printf(said, "setting \n%s=%u\n", whole, (uint32_t)shares);
    return 0;
}

static int delete_leaf(struct share_tree *tree, const char *path, struct buf *said, struct error *err)
{
    int index = locate(tree, path, err);
    if (index < 0)
        return index;
    if (share_tree_end_of(tree, (uint32_t)index) > (uint32_t)index + 1)
        return error_set(err, -ENOTEMPTY, "can't delete nodes with children");
    AUTO(freep) char *whole = share_tree_path(tree, (uint32_t)index);
    share_tree_remove(tree, (uint32_t)index);
    buf_printf(said, "removing \n%s\n", whole);
    return 0;
}

/* An entry that fails is named, and the others count. */
int change_share_nodes(const struct call *call, struct error *err)
{
    AUTO(share_tree_freep) struct share_tree *tree = NULL;
    AUTO(strv_free) struct strv entries = call_names(call, 0);
    AUTO(buf_free) struct buf said = { 0 };
    enum edit_verb verb = call->option->variant;
    bool changed = false;
    if (fetch_tree(call, &tree, err) < 0)
        return -EIO;
    if (tree->nodes.count == 0 && verb != EDIT_ADD)
        return error_usage(err, verb == EDIT_DELETE, "No sharetree");
    if (tree->nodes.count == 0)
        share_tree_add(tree, 0, ROOT_NAME);
    EACH (char, entry, &entries) {
        int rc = verb == EDIT_DELETE ? delete_leaf(tree, entry, &said, err)
                                     : set_shares(tree, entry, verb == EDIT_ADD, &said, err);
        if (rc == -ERANGE)
            return rc;
        if (rc < 0)
            buf_printf(&said, "%s\n", err->text);
        changed |= rc == 0;
    }
    if (!changed) {
        fputs(buf_text(&said), stderr);
        return error_set(err, -EINVAL, "no modifications to sharetree");
    }
    if (put_quietly(call, PUT_MODIFY, tree, err) < 0)
        return -EIO;
    if (call->session->status == 0 && !call->settings->dry)
        fprintf(stderr, "%smodified sharetree\n", said.data);
    return 0;
}
