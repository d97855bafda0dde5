/* Reading objects from JSON as qconf writes it. Each becomes the lines of its file, and is checked as those are. */
#include "base/file.h"
#include "json_values.h"
#include "model/names.h"
#include "model/quota.h"

#define MOST_BYTES (64 * MIB)

/* One object on its way. */
struct reading {
    enum kind kind;
    json_t *json;
    struct fetched old;  /* the one of its name, if there is one */
    struct strv former;  /* the pairs of that, without overrides */
    struct map override; /* for each attribute, a struct buf with its [target=value] */
    struct vec lines;
};

static void reading_free(struct reading *reading)
{
    fetched_free(&reading->old);
    strv_free(&reading->former);
    MAP_EACH (struct buf, text, &reading->override) {
        buf_free(text);
        free(text);
    }
    map_free(&reading->override);
    keylines_free(&reading->lines);
}

/* A pipe can be read only once. */
bool file_is_json(const struct call *call, const char *path)
{
    char start[256] = "";
    struct stat status;
    if (call->settings->json || stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return call->settings->json;
    AUTO(closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || pread(fd, start, sizeof start - 1, 0) < 0)
        return false;
    const char *at = text_or(text_after(start, "\xef\xbb\xbf"), start);
    at += strspn(at, BLANKS);
    return *at == '{' && at[1 + strspn(at + 1, BLANKS)] == '"';
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static int add_override(struct reading *reading, const char *target, const char *key, json_t *value, struct error *err)
{
    const struct queue *old = reading->old.objects.count ? reading->old.objects.items[0] : NULL;
    const struct override *former = old ? queue_find_override(old, key, target) : NULL;
    if (!target || !json_object_get(reading->json, key))
        return error_set(err, -EINVAL, "error: an override of \"%s\" needs a target, and that key in the queue", key);
    if (check_host_or_group(target, err) < 0)
        return -EINVAL;
    struct buf *text = map_get(&reading->override, key);
    if (!text)
        map_put(&reading->override, key, text = xcalloc(1, sizeof *text));
    buf_printf(text, ",[%s=", target);
    int rc = json_value_text(&queue_type, key, value, former ? former->value : NULL, text, err);
    buf_putc(text, ']');
    return rc;
}

static int read_overrides(struct reading *reading, json_t *list, struct error *err)
{
    const char *key;
    json_t *entry, *value;
    size_t index;
    if (list && !json_is_array(list))
        return error_set(err, -EINVAL, "error: \"overrides\" is not a list");
    json_array_foreach (list, index, entry) {
        if (!json_is_object(entry))
            return error_set(err, -EINVAL, "error: an entry of \"overrides\" is not an object");
        json_object_foreach (entry, key, value)
            if (!streq(key, "target") && add_override(reading, text_of(entry, "target"), key, value, err) < 0)
                return -EINVAL;
    }
    return 0;
}

/* Open Cluster Scheduler gives a queue's key as a list: the value named default, and then those for hosts. */
static int add_line(struct reading *reading, const char *key, json_t *value, struct error *err)
{
    const struct object_type *type = reading->kind == KIND_CONFIG ? &config_type : kinds[reading->kind].type;
    AUTO(buf_free) struct buf text = { 0 };
    json_t *plain = json_array_get(value, 0);
    plain = reading->kind == KIND_QUEUE && streq(text_of(plain, "name"), "default") ? json_object_get(plain, "value")
                                                                                    : NULL;
    for (size_t i = 1; plain && i < json_array_size(value); i++) {
        const json_t *entry = json_array_get(value, i);
        if (add_override(reading, json_object_get(entry, "value") ? text_of(entry, "name") : NULL, key,
                         json_object_get(entry, "value"), err) < 0)
            return -EINVAL;
    }
    if (json_value_text(type, key, plain ? plain : value, pairs_get(&reading->former, key), &text, err) < 0)
        return -EINVAL;
    const struct buf *overrides = map_get(&reading->override, key);
    buf_puts(&text, overrides ? overrides->data : "");
    keylines_add(&reading->lines, key, buf_text(&text));
    return 0;
}

/* What is no line of the object's file, and what only describes the document. */
static bool is_apart(enum kind kind, const char *key)
{
    return *key == '$' || (kind == KIND_CONFIG && streq(key, "name")) ||
           (kind == KIND_QUEUE && streq(key, "overrides")) || (kind == KIND_QUOTA && streq(key, "limits")) ||
           (kind == KIND_SHARE_TREE && streq(key, "path"));
}

static int finish_quota_set(const struct reading *reading, struct quota_set *set, struct error *err)
{
    const struct quota_set *old = reading->old.objects.count ? reading->old.objects.items[0] : NULL;
    json_t *limit;
    size_t index;
    if (set->description) /* a # in it starts no comment */
        text_replace(&set->description, text_or(text_of(reading->json, "description"), set->description));
    set->is_unquoted = set->description && old && old->is_unquoted;
    json_array_foreach (json_object_get(reading->json, "limits"), index, limit) {
        AUTO(quota_rule_free) struct quota_rule rule = { 0 };
        if (quota_rule_parse(text_or(json_string_value(limit), ""), &rule, err) < 0)
            return -EINVAL;
        strv_push_owned(&set->rules, quota_rule_format(&rule));
    }
    return 0;
}

static int recall(struct session *session, const char *name, struct reading *reading, struct error *err)
{
    AUTO(freep) char *label = kinds[reading->kind].named_by_host ? host_label(name) : xstrdup(name);
    if (fetch(session, reading->kind, label, &reading->old, err) < 0)
        return -EIO;
    if (reading->old.objects.count && reading->kind == KIND_QUEUE)
        object_describe(&queue_type, reading->old.objects.items[0], &reading->former);
    else if (reading->old.objects.count)
        object_to_pairs(reading->kind, reading->old.objects.items[0], &reading->former);
    return 0;
}

static int read_object(const struct call *call, json_t *json, struct source source, struct fetched *ret,
                       struct error *err)
{
    AUTO(reading_free) struct reading reading = { call->kind, json };
    const struct field *naming = kinds[call->kind].type->fields;
    const char *key;
    json_t *value;
    source.name = naming->flags & FIELD_HIDDEN ? naming->initial : text_of(json, naming->name);
    if (!source.name || !json_is_object(json))
        return error_set(err, -EINVAL, "error: \"%s\" has something that is no %s: it lacks \"%s\"", source.path,
                         kinds[call->kind].noun, naming->name);
    if (recall(call->session, source.name, &reading, err) < 0 ||
        (call->kind == KIND_QUEUE && read_overrides(&reading, json_object_get(json, "overrides"), err) < 0))
        return -EINVAL;
    json_object_foreach (json, key, value)
        if (!is_apart(call->kind, key) && add_line(&reading, key, value, err) < 0)
            return -EINVAL;
    if (object_from_lines(&reading.lines, source, ret, err) < 0)
        return -EINVAL;
    return call->kind == KIND_QUOTA ? finish_quota_set(&reading, ret->objects.items[ret->objects.count - 1], err) : 0;
}

/* The path places the node, after its parent. */
static int read_share_node(json_t *json, struct share_tree *tree, struct error *err)
{
    const char *path = text_or(text_of(json, "path"), ""), *slash = strrchr(path, '/'), *key;
    AUTO(freep) char *above = xstrndup(path, slash ? (size_t)(slash - path) : 0);
    bool is_root = tree->nodes.count == 0;
    int parent = is_root ? 0 : share_tree_find(tree, above);
    json_t *value;
    if (*path != '/' || is_root != streq(path, "/") || parent < 0)
        return error_set(err, -EINVAL, "error: the node with the path \"%s\" does not follow its parent", path);
    uint32_t place = share_tree_add(tree, (uint32_t)parent, is_root ? "Root" : slash + 1);
    struct share_node *node = share_tree_at(tree, place);
    json_object_foreach (json, key, value) {
        AUTO(buf_free) struct buf text = { 0 };
        if (!is_apart(KIND_SHARE_TREE, key) && (json_value_text(&share_node_type, key, value, NULL, &text, err) < 0 ||
                                                object_set(&share_node_type, node, key, buf_text(&text), err) < 0))
            return -EINVAL;
    }
    if (!is_root && !streq(node->name, slash + 1))
        return error_set(err, -EINVAL, "error: the node with the path \"%s\" has another name", path);
    return 0;
}

static json_t *load(const char *path, struct error *err)
{
    AUTO(buf_free) struct buf text = { 0 };
    json_error_t fault;
    if (file_read(AT_FDCWD, path, MOST_BYTES, &text) < 0) {
        error_from_errno(err, "error: cannot read \"%s\"", path);
        return NULL;
    }
    if (text_normalize(&text, err) < 0) {
        error_prefix(err, "%s: ", path);
        return NULL;
    }
    json_t *document = json_loadb(buf_text(&text), text.size, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &fault);
    if (!document)
        error_format(err, 1, "error: %s:%d: not JSON: %s", path, fault.line, fault.text);
    return document;
}

/* The document has the list "objects", or is such a list, or is one object. */
int objects_from_json(const struct call *call, const char *path, bool complete, struct fetched *ret, struct error *err)
{
    json_auto_t *document = load(path, err);
    if (!document)
        return -EINVAL;
    json_t *listed = json_is_array(document) ? document : json_object_get(document, "objects"), *json;
    json_auto_t *objects = listed ? json_incref(listed) : json_pack("[O]", document);
    struct share_tree *tree = call->kind == KIND_SHARE_TREE ? object_new(&share_tree_type) : NULL;
    size_t index;
    if (tree)
        vec_push(&ret->objects, tree);
    json_array_foreach (objects, index, json)
        if (tree ? read_share_node(json, tree, err) < 0
                 : read_object(call, json, (struct source){ .path = path, .complete = complete }, ret, err) < 0)
            return -EINVAL;
    return json_array_size(objects) ? 0 : error_set(err, -EINVAL, "error: \"%s\" is empty", path);
}
