/* The share tree, whole and node by node. */
#include "model/sharetree.h"

#include "base/number.h"
#include "qconf.h"

/* Without one, the tree is empty. */
static int fetch_tree(const struct call *call, struct share_tree **ret, struct error *err)
{
    AUTO(fetched_free) struct fetched found = { 0 };
    if (fetch(call->session, KIND_SHARE_TREE, SHARE_TREE_NAME, &found, err) < 0)
        return -EIO;
    *ret = found.objects.count ? object_copy(&share_tree_type, found.objects.items[0]) : object_new(&share_tree_type);
    return 0;
}

static void show_node(const struct call *call, const struct share_tree *tree, uint32_t index, const char *label)
{
    const struct share_node *node = share_tree_at(tree, index);
    AUTO(freep) char *path = share_tree_path(tree, index);
    if (!call->json) {
        printf("%*s%s=%u\n", label == node->name ? 3 * (int)node->depth : 0, "", text_or(label, path), node->shares);
        return;
    }
    json_open(call->json, NULL, '{');
    json_put_text(call->json, "path", path);
    json_put_fields(call->json, &share_node_type, node);
    json_close(call->json, '}');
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
    for (uint32_t i = 0; (call->option->variant || call->json) && i < tree->nodes.count; i++)
        show_node(call, tree, i, share_tree_at(tree, i)->name);
    if (!call->option->variant && !call->json)
        share_tree_format(tree, &out);
    status_flush(&out, true);
    return 0;
}

/* The variant asks for those below them too. */
int show_share_nodes(const struct call *call, struct error *err)
{
    AUTO(share_tree_freep) struct share_tree *tree = NULL;
    AUTO(strv_free) struct strv paths = call_names(call, 0);
    if (fetch_tree(call, &tree, err) < 0)
        return -EIO;
    if (tree->nodes.count == 0)
        return error_usage(err, 0, "No sharetree");
    EACH (char, path, &paths) {
        int index = share_tree_find(tree, path);
        if (index < 0)
            return error_set(err, -ENOENT, "Unable to locate %s in sharetree", path);
        for (uint32_t i = (uint32_t)index;
             i < (call->option->variant ? share_tree_end_of(tree, (uint32_t)index) : (uint32_t)index + 1); i++)
            show_node(call, tree, i, call->option->variant ? NULL : path);
    }
    return 0;
}

static int load(const struct call *call, const char *path, struct error *err)
{
    AUTO(share_tree_freep) struct share_tree *tree = object_new(&share_tree_type);
    return share_tree_read(path, tree, err) < 0 ? -EINVAL : put(call->session, KIND_SHARE_TREE, PUT_MODIFY, tree, err);
}

int load_share_tree(const struct call *call, struct error *err)
{
    return load(call, call->arguments[0], err);
}

int edit_share_tree(const struct call *call, struct error *err)
{
    AUTO(share_tree_freep) struct share_tree *tree = NULL;
    AUTO(buf_free) struct buf text = { 0 };
    AUTO(freep) char *path = NULL;
    if (fetch_tree(call, &tree, err) < 0)
        return -EIO;
    share_tree_make(tree, "/");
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
    return tree->nodes.count ? remove_object(call->session, KIND_SHARE_TREE, SHARE_TREE_NAME, err)
                             : error_set(err, -ENOENT, "sharetree does not exist");
}

static int change_node(struct share_tree *tree, enum edit_verb verb, const char *entry, struct error *err)
{
    AUTO(freep) char *path = pair_name(entry);
    int index = share_tree_find(tree, path);
    uint32_t shares = 0;
    if (verb != EDIT_DELETE && !parse_u32(pair_value(entry), &shares))
        return error_set(err, -EINVAL, "error: \"%s\" is not of the form path=shares", entry);
    if (index < 0 && verb != EDIT_ADD)
        return error_set(err, -ENOENT, "Unable to locate %s in sharetree", path);
    if (verb == EDIT_DELETE && index == 0)
        return error_set(err, -EINVAL, "error: the root goes only with the whole tree: qconf -dstree");
    if (verb == EDIT_DELETE)
        share_tree_remove(tree, (uint32_t)index);
    else
        (verb == EDIT_ADD ? share_tree_make(tree, path) : share_tree_at(tree, (uint32_t)index))->shares = shares;
    return 0;
}

int change_share_nodes(const struct call *call, struct error *err)
{
    AUTO(share_tree_freep) struct share_tree *tree = NULL;
    AUTO(strv_free) struct strv entries = call_names(call, 0);
    AUTO(object_request_clear) struct object_request request = { .kind = KIND_SHARE_TREE, .mode = PUT_MODIFY };
    if (fetch_tree(call, &tree, err) < 0)
        return -EIO;
    EACH (char, entry, &entries)
        if (change_node(tree, call->option->variant, entry, err) < 0)
            return -EINVAL;
    object_pack(&share_tree_type, tree, &request.data);
    if (session_call(call->session, MSG_OBJECT_PUT, &request, hide_success, NULL, err) < 0)
        return -EIO;
    if (call->session->status)
        return 0;
    EACH (char, entry, &entries)
        fprintf(stderr, "%s %s\n", call->option->variant == EDIT_DELETE ? "removing" : "setting", entry);
    fputs("modified sharetree\n", stderr);
    return 0;
}
