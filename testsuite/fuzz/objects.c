/* qconf's files: the text is read as each kind of object, and checked against a new cluster. */
#include "fuzz.h"

#include "model/catalog.h"
#include "model/keyfile.h"
#include "model/quota.h"
#include "model/sharetree.h"

static void read_as(const struct catalog *catalog, enum kind kind, const struct vec *lines)
{
    const struct object_type *type = kinds[kind].type;
    AUTO(strv_free) struct strv pairs = { 0 };
    AUTO(buf_free) struct buf text = { 0 };
    void *object = object_new(type);
    struct error err;
    EACH (struct keyline, line, lines) {
        if (kind == KIND_QUEUE)
            queue_set(object, line->key, line->value, &err);
        else if (kind == KIND_CONFIG)
            pairs_set(&((struct config_text *)object)->entries, line->key, line->value);
        else
            object_set(type, object, line->key, line->value, &err);
    }
    if (kind == KIND_CONFIG)
        text_replace(&((struct config_text *)object)->name, GLOBAL);
    if (object_name(object) && catalog_check_put(catalog, kind, object, &err) == 0) {
        if (kind == KIND_QUEUE)
            queue_describe(object, &pairs);
        else
            object_describe(type, object, &pairs);
        keylines_format(&pairs, type->name_width, &text);
    }
    object_free(type, object);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct catalog catalog;
    AUTO(keylines_free) struct vec lines = { 0 };
    AUTO(share_tree_clear) struct share_tree tree = { 0 };
    const char *path = as_file(data, size);
    struct error err;
    if (!catalog.config)
        catalog_init(&catalog);
    if (keylines_read(path, &lines, &err) < 0)
        return 0;
    for (enum kind kind = KIND_QUEUE; kind < KIND_COUNT; kind++)
        read_as(&catalog, kind, &lines);
    EACH (struct keyline, line, &lines) {
        AUTO(centry_freep) struct centry *centry = NULL;
        AUTO(quota_rule_free) struct quota_rule rule = { 0 };
        if (centry_parse(line->key, line->value, &centry, &err) == 0)
            catalog_check_put(&catalog, KIND_COMPLEX, centry, &err);
        quota_rule_parse(line->value, &rule, &err);
    }
    if (share_tree_read(path, &tree, &err) == 0)
        catalog_check_put(&catalog, KIND_SHARE_TREE, &tree, &err);
    return 0;
}
