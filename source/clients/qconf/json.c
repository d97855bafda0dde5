/* Configuration objects as JSON: the keys of their files, with values of the types that the field tables give. */
#include "model/config.h"
#include "model/queue.h"
#include "model/quota.h"
#include "qconf.h"

void show_name(const struct call *call, const char *name)
{
    if (call->json)
        json_put_text(call->json, NULL, name);
    else
        puts(name);
}

/* Under -fmtval numeric a whole number is one; INFINITY and 007 stay texts. */
static void put_as_written(const struct call *call, const char *key, const char *text)
{
    if (call->settings->values == VALUES_NUMERIC && text_is_number(text) && strlen(text) < 16 &&
        (*text != '0' || !text[1]))
        json_put_integer(call->json, key, strtoll(text, NULL, 10));
    else
        json_put_text(call->json, key, text);
}

static void put_field(const struct call *call, const struct field *field, const void *object)
{
    const void *member = field_at(field, object);
    bool as_written = call->settings->values != VALUES_AS_USUAL;
    if (as_written && field->codec->storage == STORE_AMOUNT) {
        put_as_written(call, field->name, text_or(((const struct amount *)member)->text, "0"));
    } else if (as_written && field->refers == KIND_COMPLEX) {
        json_open(call->json, field->name, '{');
        EACH (char, pair, (const struct strv *)member) {
            AUTO(freep) char *name = pair_name(pair);
            put_as_written(call, name, pair_value(pair));
        }
        json_close(call->json, '}');
    } else {
        json_put_field(call->json, field, object);
    }
}

static void put_overrides(const struct call *call, const struct queue *queue)
{
    json_open(call->json, "overrides", '[');
    EACH (struct override, override, &queue->overrides) {
        AUTO(queue_clear) struct queue values = { 0 };
        const struct field *field = object_field(&queue_type, override->attribute);
        queue_apply_override(&values, override);
        json_open(call->json, NULL, '{');
        json_put_text(call->json, "target", override->target);
        if (field)
            put_field(call, field, &values);
        json_close(call->json, '}');
    }
    json_close(call->json, ']');
}

/* Only the keys that it sets. An object of parameters has only those with an effect, so their text is the whole. */
static void put_config(const struct call *call, const struct config_text *text)
{
    AUTO(config_freep) struct config *config = NULL;
    json_put_text(call->json, "name", text->name);
    config_build(text, NULL, &config, &(struct error){ 0 }); /* without it, all values are texts */
    EACH (char, entry, &text->entries) {
        AUTO(freep) char *key = pair_name(entry);
        const struct field *field = object_field(&config_type, key);
        if (config && field && !(field->flags & FIELD_OBSOLETE) &&
            (call->settings->values == VALUES_AS_USUAL || (!field->codec->type && field->codec != &codec_program)))
            put_field(call, field, config);
        else
            json_put_text(call->json, key, pair_value(entry));
    }
}

void share_nodes_to_json(struct json_writer *json, const struct share_tree *tree, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        AUTO(freep) char *path = share_tree_path(tree, i);
        json_open(json, NULL, '{');
        json_put_text(json, "path", path);
        json_put_fields(json, &share_node_type, share_tree_at(tree, i));
        json_close(json, '}');
    }
}

void object_to_json(const struct call *call, const void *object, const char *host)
{
    const struct object_type *type = kinds[call->kind].type;
    if (call->kind == KIND_SHARE_TREE) {
        share_nodes_to_json(call->json, object, 0, ((const struct share_tree *)object)->nodes.count);
        return;
    }
    json_open(call->json, NULL, '{');
    if (call->kind == KIND_CONFIG)
        put_config(call, object);
    for (const struct field *field = type->fields; call->kind != KIND_CONFIG && field < type->fields + type->count;
         field++)
        if (field_is_shown(field, object))
            put_field(call, field, object);
    if (host)
        json_put_text(call->json, "hostname", host);
    else if (call->kind == KIND_QUEUE)
        put_overrides(call, object);
    else if (call->kind == KIND_QUOTA)
        json_put_list(call->json, "limits", &((const struct quota_set *)object)->rules);
    json_close(call->json, '}');
}
