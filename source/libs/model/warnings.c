#include "model/warnings.h"

#include "base/map.h"
#include "base/pattern.h"
#include "base/text.h"
#include "model/config.h"
#include "model/params.h"
#include "model/queue.h"
#include "model/reason.h"

/* Each of these functions appends "key=value" for what has no effect. */
static void list_idle_params(const struct object_type *type, const char *text, struct strv *ret)
{
    AUTO(strv_free) struct strv items = { 0 };
    params_list_idle(type, text, &items);
    EACH (char, item, &items)
        strv_push_owned(ret, xasprintf("%s=%s", type->name, item));
}

static void list_idle_value(const struct field *field, const char *value, struct strv *ret)
{
    if (field && field->codec && field->codec->type)
        list_idle_params(field->codec->type, value, ret);
    else if (field && streq(field->name, cgroups_params_type.name))
        list_idle_params(&cgroups_params_type, value, ret);
    else if (field && field->flags & FIELD_IDLE && !field_is_usual(field, value))
        strv_push_owned(ret, xasprintf("%s=%s", field->name, value));
    else if (field && field->codec == &codec_program && value[strcspn(value, BLANKS)])
        strv_push_owned(ret, xasprintf("%s=... %s", field->name, value + strcspn(value, BLANKS) + 1));
}

static void list_idle_weights(const struct strv *weights, struct strv *ret)
{
    EACH (char, weight, weights)
        if (!pattern_match("cpu=*|mem=*|io=*|wallclock=*", weight) && strtod(pair_value(weight), NULL) != 0)
            strv_push_owned(ret, xasprintf("usage_weight_list=%s", weight));
}

static struct strv list_idle(enum kind kind, const void *object)
{
    const struct object_type *type = kind == KIND_CONFIG ? &config_type : kinds[kind].type;
    AUTO(strv_free) struct strv settings = { 0 };
    struct strv idle = { 0 };
    if (!object)
        return idle;
    if (kind == KIND_CONFIG)
        strv_extend(&settings, &((const struct config_text *)object)->entries);
    else
        object_describe_flagged(type, object, FIELD_IDLE, &settings);
    EACH (char, setting, &settings) {
        AUTO(freep) char *key = pair_name(setting);
        list_idle_value(object_field(type, key), pair_value(setting), &idle);
    }
    if (kind == KIND_SCHED_CONFIG) {
        const struct sched_config *config = object;
        list_idle_params(&sched_params_type, text_or(config->params, "NONE"), &idle);
        list_idle_weights(&config->usage_weights, &idle);
    }
    return idle;
}

/* Those that an edit has left alone are not looked at. */
static void list_idle_overrides(const struct queue *old, const struct queue *queue, struct strv *ret)
{
    struct override_change change =
        queue_compare_overrides(old ? &old->overrides : &(struct vec){ 0 }, &queue->overrides);
    for (uint32_t i = change.first; i < change.first + change.added; i++) {
        const struct override *override = queue->overrides.items[i];
        list_idle_value(object_field(&queue_type, override->attribute), override->value, ret);
    }
}

static const char *userset_in_both(const struct queue *queue)
{
    return queue ? strv_first_shared(&queue->access.user_lists, &queue->access.xuser_lists) : NULL;
}

static bool formula_is_overruled(const struct sched_config *config)
{
    return config && !streq(sched_config_formula(config), text_or(config->load_formula, ""));
}

static bool sorting_is_overruled(const struct sched_config *config)
{
    return config && sched_config_queue_sort(config) != config->queue_sort;
}

static void warn_of_overruled(const struct sched_config *old, const struct sched_config *config, struct vec *ret)
{
    if (formula_is_overruled(config) && !(formula_is_overruled(old) && streq(old->load_formula, config->load_formula)))
        reasons_add(ret, REPLY_TEXT, "%s", "warning: host_sort_formula overrules load_formula");
    if (sorting_is_overruled(config) && !sorting_is_overruled(old))
        reasons_add(ret, REPLY_TEXT, "%s",
                    "warning: weight_queue_host_sort and weight_queue_seqno overrule queue_sort_method");
}

void object_warnings(enum kind kind, const void *old, const void *object, struct vec *ret)
{
    AUTO(strv_free) struct strv before = list_idle(kind, old), now = list_idle(kind, object);
    AUTO(map_free) struct map told = { 0 };
    if (kind == KIND_QUEUE)
        list_idle_overrides(old, object, &now);
    EACH (char, setting, &before)
        map_put(&told, setting, setting);
    EACH (char, setting, &now) {
        AUTO(freep) char *key = pair_name(setting);
        if (!map_put(&told, setting, setting))
            reasons_add(ret, REPLY_SETTING_IS_IDLE, "%s%s%s%s", key, pair_value(setting), kinds[kind].noun,
                        object_name(object));
    }
    if (kind == KIND_SCHED_CONFIG)
        warn_of_overruled(old, object, ret);
    const char *both = kind == KIND_QUEUE ? userset_in_both(object) : NULL;
    if (both && !streq(both, userset_in_both(old)))
        reasons_add(ret, REPLY_USERSET_IN_BOTH_LISTS, "%s%s", both, object_name(object));
}
