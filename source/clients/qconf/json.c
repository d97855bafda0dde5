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

static void put_overrides(struct json_writer *json, const struct queue *queue)
{
    json_open(json, "overrides", '[');
    EACH (struct override, override, &queue->overrides) {
        AUTO(queue_clear) struct queue values = { 0 };
        const struct field *field = object_field(&queue_type, override->attribute);
        queue_apply_override(&values, override);
        json_open(json, NULL, '{');
        json_put_text(json, "target", override->target);
        if (field)
            json_put_field(json, field, &values);
        json_close(json, '}');
    }
    json_close(json, ']');
}

/* Only the keys that it sets. */
static void put_config(struct json_writer *json, const struct config_text *text)
{
    AUTO(config_freep) struct config *config = NULL;
    json_put_text(json, "name", text->name);
    config_build(text, NULL, &config, &(struct error){ 0 }); /* without it, all values are texts */
    EACH (char, entry, &text->entries) {
        AUTO(freep) char *key = pair_name(entry);
        const struct field *field = object_field(&config_type, key);
        if (config && field && !(field->flags & FIELD_OBSOLETE))
            json_put_field(json, field, config);
        else
            json_put_text(json, key, pair_value(entry));
    }
}

void object_to_json(struct json_writer *json, enum kind kind, const void *object, const char *host)
{
    json_open(json, NULL, '{');
    if (kind == KIND_CONFIG)
        put_config(json, object);
    else
        json_put_fields(json, kinds[kind].type, object);
    if (host)
        json_put_text(json, "hostname", host);
    else if (kind == KIND_QUEUE)
        put_overrides(json, object);
    else if (kind == KIND_QUOTA)
        json_put_list(json, "limits", &((const struct quota_set *)object)->rules);
    json_close(json, '}');
}
