#include "model/queue.h"

#include "base/map.h"
#include "base/number.h"
#include "base/text.h"
#include "model/names.h"
#include "model/subordination.h"

const char *const limit_names[LIMIT_COUNT] = { "rt", "cpu", "fsize", "data", "stack", "core", "rss", "vmem" };

static const struct field override_fields[] = {
    MEMBER(1, struct override, attribute, codec_string),
    MEMBER(2, struct override, target, codec_string),
    MEMBER(3, struct override, value, codec_string),
};
static const struct object_type override_type = OBJECT_TYPE("override", struct override, override_fields);

static int accept_time_text(UNUSED const struct codec *codec, char **text, struct error *err)
{
    return is_unlimited(*text) || parse_duration(*text, &(double){ 0 })
               ? 0
               : error_set(err, -EINVAL, "error: error parsing value \"%s\"", *text);
}

static const struct codec codec_time_text = {
    .storage = STORE_STRING, .accept = accept_time_text, .keeps_none = true, .form = TIME_FORM
};

static int accept_count(UNUSED const struct codec *codec, char **text, struct error *err)
{
    if (is_unlimited(*text) || strcaseeq(*text, "INFINITY"))
        text_replace(text, "0");
    return parse_u32(*text, &(uint32_t){ 0 }) ? 0 : error_set(err, -EINVAL, "error: error parsing value \"%s\"", *text);
}

static const struct codec codec_rerun_limit = {
    .storage = STORE_STRING, .accept = accept_count, .form = "a whole number, or 0 for no limit", .keeps_none = true
};
static const struct codec codec_rerun_action =
    CODEC_WORD(accept_word, "rerun_limit_action", "NONE", "HOLD", "DELETE", "ERROR");
static const struct codec codec_overrides = CODEC_OBJECTS(override_type);
static const struct codec codec_queue_types = CODEC_FLAGS("queue type", "BATCH", "INTERACTIVE");
static const struct codec codec_initial_state = CODEC_ENUM("initial state", "default", "enabled", "disabled");

/* clang-format off */
#define ROW(tag, name, member, ...) FIELD(tag, name, struct queue, member, __VA_ARGS__)
#define LIMIT_ROWS(tag, name, limit, codec) \
    ROW(tag, "s_" name, soft[limit], codec, "INFINITY"), ROW((tag) + 1, "h_" name, hard[limit], codec, "INFINITY")

static const struct field queue_fields[] = {
    ROW( 1, "qname",              name,               codec_name,          "template"),
    ROW( 2, "hostlist",           hosts,              codec_hosts,         NULL, .refers = KIND_HOSTGROUP),
    ROW( 3, "seq_no",             seq_no,             codec_u32,           "0"),
    ROW( 4, "load_thresholds",    load_thresholds,    codec_pairs,         "np_load_avg=1.75", .refers = KIND_COMPLEX),
    ROW( 5, "suspend_thresholds", suspend_thresholds, codec_pairs,         NULL, .refers = KIND_COMPLEX),
    ROW( 6, "nsuspend",           nsuspend,           codec_u32,           "1"),
    ROW( 7, "suspend_interval",   suspend_interval,   codec_duration,      "00:05:00"),
    ROW( 8, "priority",           priority,           codec_i32,           "0"),
    ROW( 9, "min_cpu_interval",   min_cpu_interval,   codec_duration,      "00:05:00"),
    ROW(10, "processors",         processors,         codec_string,        "UNDEFINED", .flags = FIELD_IDLE),
    ROW(11, "qtype",              types,              codec_queue_types,   "BATCH INTERACTIVE"),
    ROW(12, "ckpt_list",          checkpoints,        codec_names,         NULL, .refers = KIND_CHECKPOINT),
    ROW(13, "pe_list",            pes,                codec_names,         NULL, .refers = KIND_PE),
    ROW(52, "jc_list",            job_classes,        codec_verbatim,      NULL, .usual = "NO_JC,ANY_JC",
        .flags = FIELD_FOREIGN, .refers = KIND_JOB_CLASS),
    ROW(14, "rerun",              rerun,              codec_bool,          "FALSE"),
    ROW(53, "rerun_limit",        rerun_limit,        codec_rerun_limit,   NULL, .usual = "0", .flags = FIELD_FOREIGN),
    ROW(54, "rerun_limit_action", rerun_limit_action, codec_rerun_action,  NULL, .flags = FIELD_FOREIGN),
    ROW(15, "slots",              slots,              codec_u32,           "1"),
    ROW(16, "tmpdir",             tmpdir,             codec_path,          "/tmp"),
    ROW(17, "shell",              shell,              codec_path,          "/bin/sh"),
    ROW(18, "prolog",             prolog,             codec_procedure,     NULL),
    ROW(19, "epilog",             epilog,             codec_procedure,     NULL),
    ROW(20, "shell_start_mode",   shell_mode,         codec_shell_mode,    "posix_compliant"),
    ROW(21, "starter_method",     starter_method,     codec_starter,       NULL),
    ROW(22, "suspend_method",     suspend_method,     codec_method,        NULL),
    ROW(23, "resume_method",      resume_method,      codec_method,        NULL),
    ROW(24, "terminate_method",   terminate_method,   codec_method,        NULL),
    ROW(25, "notify",             notify,             codec_duration,      "00:00:60"),
    ROW(26, "owner_list",         owners,             codec_names,         NULL),
    USER_LIST_FIELDS(27, struct queue, codec_names, NULL),
    ROW(29, "subordinate_list",   subordinates,       codec_subordinates,  NULL),
    ROW(30, "complex_values",     complex_values,     codec_pairs,         NULL, .refers = KIND_COMPLEX),
    PROJECT_LIST_FIELDS(31, struct queue, codec_names, NULL),
    ROW(33, "calendar",           calendar,           codec_string,        NULL, .refers = KIND_CALENDAR),
    ROW(34, "initial_state",      initial_state,      codec_initial_state, "default"),
    LIMIT_ROWS(35, "rt",    LIMIT_RT,    codec_time_limit),
    ROW(55, "d_rt",               expected_run_time,  codec_time_text,     NULL, .usual = "INFINITY", .flags = FIELD_FOREIGN),
    LIMIT_ROWS(37, "cpu",   LIMIT_CPU,   codec_time_limit),
    LIMIT_ROWS(39, "fsize", LIMIT_FSIZE, codec_size_limit),
    LIMIT_ROWS(41, "data",  LIMIT_DATA,  codec_size_limit),
    LIMIT_ROWS(43, "stack", LIMIT_STACK, codec_size_limit),
    LIMIT_ROWS(45, "core",  LIMIT_CORE,  codec_size_limit),
    LIMIT_ROWS(47, "rss",   LIMIT_RSS,   codec_size_limit),
    LIMIT_ROWS(49, "vmem",  LIMIT_VMEM,  codec_size_limit),
    ROW(51, "overrides",          overrides,          codec_overrides,     NULL, .flags = FIELD_HIDDEN),
};
/* clang-format on */

const struct object_type queue_type =
    OBJECT_TYPE("queue", struct queue, queue_fields, KEEPS_UNKNOWN(struct queue), .name_width = 22);

uint32_t queue_rerun_limit(const struct queue *queue)
{
    uint32_t limit;
    return queue->rerun_limit && parse_u32(queue->rerun_limit, &limit) ? limit : 0;
}

enum rerun_action queue_rerun_action(const struct queue *queue)
{
    return word_number(&codec_rerun_action, text_or(queue->rerun_limit_action, "NONE"));
}

struct override *queue_find_override(const struct queue *queue, const char *attribute, const char *target)
{
    EACH (struct override, override, &queue->overrides)
        if (streq(override->attribute, attribute) && streq(override->target, target))
            return override;
    return NULL;
}

static int tidy_override(const char *attribute, const char *target, const char *value, struct buf *out,
                         struct error *err)
{
    AUTO(queue_clear) struct queue scratch = { 0 };
    if (streq(attribute, "qname") || streq(attribute, "hostlist"))
        return error_set(err, -EINVAL, "error: \"%s\" cannot differ between hosts", attribute);
    if (check_host_or_group(target, err) < 0 || object_set(&queue_type, &scratch, attribute, value, err) < 0)
        return -EINVAL;
    field_format(object_field(&queue_type, attribute), &scratch, out);
    return 0;
}

static void append_override(struct queue *queue, const char *attribute, const char *target, const char *value)
{
    struct override *override = xmalloc(sizeof *override);
    *override = (struct override){ xstrdup(attribute), host_label(target), xstrdup(value) };
    vec_push(&queue->overrides, override);
}

int queue_put_override(struct queue *queue, const char *attribute, const char *target, const char *value,
                       struct error *err)
{
    AUTO(buf_free) struct buf tidy = { 0 };
    if (tidy_override(attribute, target, value, &tidy, err) < 0)
        return -EINVAL;
    const struct field *field = object_field(&queue_type, attribute);
    if (!field_is_shown(field, queue))
        field_parse(field, queue, text_or(field->usual, "NONE"), err);
    AUTO(freep) char *label = host_label(target);
    struct override *override = queue_find_override(queue, attribute, label);
    if (override)
        text_replace(&override->value, buf_text(&tidy));
    else
        append_override(queue, attribute, target, buf_text(&tidy));
    return 0;
}

static bool are_equal(const struct override *a, const struct override *b)
{
    return streq(a->target, b->target) && streq(a->attribute, b->attribute) && streq(a->value, b->value);
}

struct override_change queue_compare_overrides(const struct vec *old, const struct vec *new)
{
    uint32_t shared = MIN(old->count, new->count), head = 0, tail = 0;
    while (head < shared && are_equal(old->items[head], new->items[head]))
        head++;
    while (head + tail < shared && are_equal(old->items[old->count - 1 - tail], new->items[new->count - 1 - tail]))
        tail++;
    return (struct override_change){ head, old->count - head - tail, new->count - head - tail };
}

unsigned queue_drop_overrides(struct queue *queue, const char *attribute, const char *target)
{
    unsigned dropped = 0;
    for (uint32_t i = queue->overrides.count; i-- > 0;) {
        struct override *override = queue->overrides.items[i];
        if ((!attribute || streq(override->attribute, attribute)) && (!target || streq(override->target, target))) {
            object_free(&override_type, override);
            vec_remove_at(&queue->overrides, i);
            dropped++;
        }
    }
    return dropped;
}

/* A '[' opens an override only at the start, or after a comma. */
static const char *next_override(const char *text)
{
    const char *previous = ",";
    for (const char *at = text; *at; at++) {
        if (*at == '[' && *previous == ',')
            return at;
        previous = strchr(BLANKS, *at) ? previous : at;
    }
    return text + strlen(text);
}

static char *copy_without_separators(const char *start, const char *end)
{
    while (end > start && strchr(LIST_SEPARATORS, end[-1]))
        end--;
    return xstrndup(start, (size_t)(end - start));
}

int queue_split_overrides(const char *text, char **ret_value, struct strv *ret_pairs, struct error *err)
{
    const char *first = next_override(text);
    AUTO(map_free) struct map targets = { 0 };
    for (const char *at = first, *next; *at; at = next) {
        next = at + 1 + strcspn(at + 1, "]");
        next = *next ? next_override(next) : next;
        AUTO(freep) char *inner = copy_without_separators(at + 1, next);
        char *equals = strchr(inner, '='), *closing = strrchr(inner, ']');
        if (!equals || !closing || closing[1])
            return error_set(err, -EINVAL, "error: \"[%s\" is not of the form [host=value]", inner);
        *equals = *closing = '\0';
        AUTO(freep) char *label = host_label(text_trim(inner));
        if (map_put(&targets, label, &targets))
            return error_set(err, -EINVAL, "Value for \"%s\" is multiply defined", label);
        strv_push_owned(ret_pairs, xasprintf("%s=%s", text_trim(inner), text_trim(equals + 1)));
    }
    *ret_value = copy_without_separators(text, first);
    return 0;
}

int queue_set(struct queue *queue, const char *attribute, const char *text, struct error *err)
{
    AUTO(freep) char *value = NULL;
    AUTO(strv_free) struct strv pairs = { 0 };
    if (queue_split_overrides(text, &value, &pairs, err) < 0 ||
        object_set(&queue_type, queue, attribute, value, err) < 0)
        return -EINVAL;
    queue_drop_overrides(queue, attribute, NULL);
    EACH (char, pair, &pairs) {
        AUTO(freep) char *target = pair_name(pair);
        AUTO(buf_free) struct buf tidy = { 0 };
        if (tidy_override(attribute, target, pair_value(pair), &tidy, err) < 0)
            return -EINVAL;
        append_override(queue, attribute, target, buf_text(&tidy));
    }
    return 0;
}

static void describe_overrides(const struct queue *queue, const char *attribute, bool of_groups, struct buf *out)
{
    EACH (struct override, override, &queue->overrides)
        if (streq(override->attribute, attribute) && (*override->target == '@') == of_groups)
            buf_printf(out, ",[%s=%s]", override->target, override->value);
}

void queue_describe(const struct queue *queue, struct strv *out)
{
    AUTO(strv_free) struct strv plain = { 0 };
    object_describe(&queue_type, queue, &plain);
    EACH (char, pair, &plain) {
        AUTO(freep) char *attribute = pair_name(pair);
        struct buf line = { 0 };
        buf_puts(&line, pair);
        describe_overrides(queue, attribute, true, &line);
        describe_overrides(queue, attribute, false, &line);
        strv_push_owned(out, buf_take(&line));
    }
}

struct queue *queue_copy_values(const struct queue *queue)
{
    struct queue values = *queue;
    values.hosts = (struct strv){ 0 };
    values.overrides = (struct vec){ 0 };
    return object_copy(&queue_type, &values);
}

void queue_apply_override(struct queue *values, const struct override *override)
{
    struct error unreachable; /* the value was checked when it was stored */
    const struct field *field = object_field(&queue_type, override->attribute);
    if (field)
        field_parse(field, values, override->value, &unreachable);
}
