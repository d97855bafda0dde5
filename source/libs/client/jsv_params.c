/* A job as the parameters of the JSV protocol. Changed ones go back through the table of submit options. */
#include "base/number.h"
#include "base/range.h"
#include "base/text.h"
#include "client/jsv.h"
#include "client/options.h"
#include "model/binding.h"

#include <time.h>

#define MOST_ARGUMENTS 100000

enum form { AS_TEXT, AS_LIST, AS_PATHS, AS_NUMBER, AS_DATE, AS_YES, AS_NO, AS_CHOICE, AS_MAIL, AS_FLAG, AS_VALIDATION };

struct param {
    const char *name, *options; /* the value follows the options */
    const char *field;
    enum form form;
};

/* clang-format off */
static const struct param params[] = {
    { "a",           "-a",           "start_after_usec",     AS_DATE },
    { "ac",          "-ac",          "context",              AS_LIST },
    { "ar",          "-ar",          "reservation",          AS_NUMBER },
    { "A",           "-A",           "account",              AS_TEXT },
    { "b",           "-b",           "binary",               AS_YES },
    { "c_occasion",  "-c",           "checkpoint_occasions", AS_TEXT },
    { "c_interval",  "-c",           "checkpoint_seconds",   AS_NUMBER },
    { "ckpt",        "-ckpt",        "checkpoint",           AS_TEXT },
    { "cwd",         "-wd",          "directory",            AS_TEXT },
    { "dl",          "-dl",          "deadline_usec",        AS_DATE },
    { "e",           "-e",           "stderr_paths",         AS_PATHS },
    { "hold_jid",    "-hold_jid",    "after_jobs",           AS_LIST },
    { "hold_jid_ad", "-hold_jid_ad", "after_tasks",          AS_LIST },
    { "hold_jid_ok", "-hold_jid_ok", "after_success",        AS_LIST },
    { "h",           "-h",           "hold",                 AS_FLAG },
    { "i",           "-i",           "stdin_paths",          AS_PATHS },
    { "j",           "-j",           "merge",                AS_YES },
    { "js",          "-js",          "share",                AS_NUMBER },
    { "l_hard",      "-hard -l",     "hard",                 AS_LIST },
    { "l_soft",      "-soft -l",     "soft",                 AS_LIST },
    { "m",           "-m",           "mail_events",          AS_MAIL },
    { "M",           "-M",           "mail_list",            AS_LIST },
    { "masterq",     "-masterq",     "master_queues",        AS_LIST },
    { "notify",      "-notify",      "notify",               AS_FLAG },
    { "now",         "-now",         "immediate",            AS_YES },
    { "N",           "-N",           "name",                 AS_TEXT },
    { "o",           "-o",           "stdout_paths",         AS_PATHS },
    { "P",           "-P",           "project",              AS_TEXT },
    { "p",           "-p",           "priority",             AS_NUMBER },
    { "pty",         "-pty",         "terminal",             AS_CHOICE },
    { "tc",          "-tc",          "task_concurrency",     AS_NUMBER },
    { "q_hard",      "-hard -q",     "hard_queues",          AS_LIST },
    { "q_soft",      "-soft -q",     "soft_queues",          AS_LIST },
    { "R",           "-R",           "reserve",              AS_YES },
    { "r",           "-r",           "rerun",                AS_CHOICE },
    { "shell",       "-shell",       "no_shell",             AS_NO },
    { "S",           "-S",           "shells",               AS_PATHS },
    { "w",           "-w",           "validation",           AS_VALIDATION },
};
/* clang-format on */

static const struct field *field_of(const struct param *param, const struct job_spec *spec, void **ret_object)
{
    const struct field *field = object_field(&job_spec_type, param->field);
    *ret_object = field ? (void *)spec : (void *)&spec->request;
    return field ? field : object_field(&request_type, param->field);
}

static void format_date(uint64_t usec, struct buf *out)
{
    char text[32];
    struct tm local;
    if (usec && localtime_r(&(time_t){ (time_t)(usec / 1000000) }, &local) &&
        strftime(text, sizeof text, "%Y%m%d%H%M.%S", &local))
        buf_puts(out, text);
}

/* Prints nothing for what was not asked for. */
static void format_param(const struct param *param, const struct job_spec *spec, struct buf *out)
{
    void *object;
    const struct field *field = field_of(param, spec, &object);
    const void *member = field_at(field, object);
    uint32_t number = field->codec == &codec_bool                                ? *(const bool *)member
                      : field->codec == &codec_u32 || field->codec == &codec_i32 ? *(const uint32_t *)member
                                                                                 : 0;
    if (param->form == AS_TEXT)
        buf_puts(out, text_or(*(char *const *)member, ""));
    else if (param->form == AS_LIST)
        strv_join(member, ",", out);
    else if (param->form == AS_DATE)
        format_date(*(const uint64_t *)member, out);
    else if (number && param->form == AS_NUMBER)
        field_format(field, object, out);
    else if (number && param->form == AS_VALIDATION)
        buf_putc(out, "nwevp"[MIN(number, VALIDATE_POKE)]);
    else if (number && param->form != AS_MAIL)
        buf_puts(out, streq(param->name, "h") ? "u" : param->form == AS_NO || number == CHOICE_NO ? "n" : "y");
    for (size_t i = 0; param->form == AS_MAIL && i < strlen(MAIL_LETTERS); i++)
        buf_append(out, &MAIL_LETTERS[i], number >> i & 1);
    EACH (char, entry, param->form == AS_PATHS ? (const struct strv *)member : &(struct strv){ 0 })
        buf_printf(out, "%s%.*s%s%s", out->size ? "," : "", (int)strcspn(entry, "="), entry, *entry == '=' ? "" : ":",
                   pair_value(entry));
}

static void add_number(struct strv *out, const char *name, uint32_t number)
{
    strv_push_owned(out, xasprintf("%s=%u", name, number));
}

static void describe_binding(const char *text, struct strv *out)
{
    static const char *const instances[] = { "set", "env", "pe" }, *const strategies[] = { "linear", "striding",
                                                                                           "explicit" };
    AUTO(binding_free) struct binding binding = { 0 };
    if (!text || binding_parse(text, &binding, &(struct error){ 0 }) < 0)
        return;
    strv_push_owned(out, xasprintf("binding_strategy=%s%s", strategies[binding.strategy],
                                   binding.places.count ? "" : "_automatic"));
    pairs_set(out, "binding_type", instances[binding.instance]);
    bool listed = binding.strategy == BINDING_EXPLICIT;
    add_number(out, listed ? "binding_exp_n" : "binding_amount", listed ? binding.places.count / 2 : binding.count);
    if (binding.strategy == BINDING_STRIDING)
        add_number(out, "binding_step", binding.step);
    for (uint32_t i = 0; i < binding.places.count; i++) {
        const char *noun = i % 2 ? "core" : "socket";
        AUTO(freep) char *name = listed ? xasprintf("binding_exp_%s%u", noun, i / 2) : xasprintf("binding_%s", noun);
        add_number(out, name, binding.places.items[i]);
    }
}

static void describe_placement(const struct job_spec *spec, struct strv *out)
{
    AUTO(ranges_free) struct ranges slots = { 0 };
    describe_binding(spec->binding, out);
    if (spec->request.pe &&
        ranges_parse(text_or(spec->request.slot_range, ""), RANGE_SLOTS, &slots, &(struct error){ 0 }) == 0) {
        pairs_set(out, "pe_name", spec->request.pe);
        add_number(out, "pe_min", ranges_hull(&slots).first);
        add_number(out, "pe_max", ranges_hull(&slots).last);
    }
}

static void describe_tasks(const struct job_spec *spec, struct strv *out)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    if (spec->tasks && ranges_parse(spec->tasks, RANGE_TASKS, &tasks, &(struct error){ 0 }) == 0) {
        add_number(out, "t_min", ranges_hull(&tasks).first);
        add_number(out, "t_max", ranges_hull(&tasks).last);
        add_number(out, "t_step", ranges_hull(&tasks).step);
    }
}

/* The order is Grid Engine's. */
void jsv_params_describe(const struct job_spec *spec, struct strv *out)
{
    pairs_set(out, "CMDNAME", text_or(spec->command, "NONE"));
    add_number(out, "CMDARGS", spec->arguments.count);
    for (uint32_t i = 0; i < spec->arguments.count; i++)
        strv_push_owned(out, xasprintf("CMDARG%u=%s", i, spec->arguments.items[i]));
    for (const struct param *param = params; param < params + ARRAY_SIZE(params); param++) {
        AUTO(buf_free) struct buf value = { 0 };
        if (streq(param->name, "q_hard"))
            describe_placement(spec, out);
        if (streq(param->name, "w"))
            describe_tasks(spec, out);
        format_param(param, spec, &value);
        if (streq(param->name, "M") && value.size == 0)
            buf_printf(&value, "%s@%s", spec->request.owner.user, spec->request.owner.host);
        if (value.size)
            strv_push_owned(out, xasprintf("%s=%s", param->name, value.data));
    }
}

/* Whether a parameter whose name starts so differs. */
static bool group_differs(const struct strv *before, const struct strv *after, const char *prefix)
{
    const struct strv *lists[] = { before, after };
    for (size_t i = 0; i < 2; i++)
        EACH (char, pair, lists[i])
            if (text_after(pair, prefix) && !strv_contains(lists[1 - i], pair))
                return true;
    return false;
}

static int apply(struct submission *submission, const char *options, const char *value, const char *second,
                 struct error *err)
{
    AUTO(words_free) struct words words = { 0 };
    strv_split(&words.plain, options, " ");
    for (const char *const *word = (const char *const[]){ value, second, NULL }; *word; word++)
        strv_push(&words.plain, *word);
    strv_extend(&words.quoted, &words.plain);
    submission->old_queues = false; /* a JSV changes one list at a time */
    if (options_apply_line(&words, submission, err) == 0)
        return 0;
    error_prefix(err, "JSV sent a bad value for %s: ", options);
    err->exit_status = 1;
    return -EINVAL;
}

static const char *get(const struct strv *pairs, const char *name, const char *fallback)
{
    return text_or(pairs_get(pairs, name), fallback);
}

static char *binding_text(const struct strv *after)
{
    struct buf text = { 0 };
    const char *strategy = get(after, "binding_strategy", "");
    buf_append(&text, strategy, strcspn(strategy, "_"));
    if (streq(strategy, "explicit")) {
        for (unsigned long i = 0; i < MIN(strtoul(get(after, "binding_exp_n", "0"), NULL, 10), after->count); i++) {
            AUTO(freep) char *socket = xasprintf("binding_exp_socket%lu", i),
                             *core = xasprintf("binding_exp_core%lu", i);
            buf_printf(&text, ":%s,%s", get(after, socket, ""), get(after, core, ""));
        }
        return buf_take(&text);
    }
    if (!streq(get(after, "binding_amount", "0"), "0"))
        buf_printf(&text, ":%s", get(after, "binding_amount", ""));
    if (text_after(strategy, "striding"))
        buf_printf(&text, ":%s", get(after, "binding_step", "1"));
    if (!strchr(strategy, '_') && pairs_get(after, "binding_socket"))
        buf_printf(&text, ":%s,%s", get(after, "binding_socket", ""), get(after, "binding_core", "0"));
    return buf_take(&text);
}

static int apply_groups(struct submission *submission, const struct strv *before, const struct strv *after,
                        struct error *err)
{
    struct job_spec *spec = &submission->spec;
    AUTO(freep) char *slots =
                         xasprintf("%s-%s", get(after, "pe_min", "1"), get(after, "pe_max", get(after, "pe_min", "1"))),
                     *binding = binding_text(after);
    AUTO(freep) char *tasks = xasprintf("%s-%s:%s", get(after, "t_min", "1"),
                                        get(after, "t_max", get(after, "t_min", "1")), get(after, "t_step", "1"));
    int rc = 0;
    if (group_differs(before, after, "pe_")) {
        text_replace(&spec->request.pe, NULL);
        text_replace(&spec->request.slot_range, NULL);
        rc = pairs_get(after, "pe_name") ? apply(submission, "-pe", pairs_get(after, "pe_name"), slots, err) : 0;
    }
    if (rc == 0 && group_differs(before, after, "t_")) {
        text_replace(&spec->tasks, NULL);
        rc = pairs_get(after, "t_min") || pairs_get(after, "t_max") ? apply(submission, "-t", tasks, NULL, err) : 0;
    }
    if (rc == 0 && group_differs(before, after, "binding_")) {
        text_replace(&spec->binding, NULL);
        rc = pairs_get(after, "binding_strategy")
                 ? apply(submission, "-binding", get(after, "binding_type", "set"), binding, err)
                 : 0;
    }
    if (group_differs(before, after, "CMDNAME"))
        text_replace(&spec->command, pairs_get(after, "CMDNAME"));
    if (group_differs(before, after, "CMDARG")) {
        strv_free(&spec->arguments);
        for (unsigned long i = 0; i < MIN(strtoul(get(after, "CMDARGS", "0"), NULL, 10), MOST_ARGUMENTS); i++) {
            AUTO(freep) char *name = xasprintf("CMDARG%lu", i);
            strv_push(&spec->arguments, get(after, name, ""));
        }
    }
    return rc;
}

static int apply_all(struct submission *submission, const struct strv *before, const struct strv *after,
                     struct error *err)
{
    static const char *const read_only[] = { "VERSION", "CONTEXT", "CLIENT", "USER", "GROUP", "JOB_ID" };
    for (size_t i = 0; i < ARRAY_SIZE(read_only); i++)
        if (!streq(pairs_get(before, read_only[i]), pairs_get(after, read_only[i])))
            return error_set(err, -EPERM, "JSV tries to modify read-only parameter \"%s\"", read_only[i]);
    for (const struct param *param = params; param < params + ARRAY_SIZE(params); param++) {
        const char *value = pairs_get(after, param->name);
        void *object;
        if (streq(value, pairs_get(before, param->name)))
            continue;
        const struct field *field = field_of(param, &submission->spec, &object);
        field_clear(field, object);
        if (value && !(param->form == AS_FLAG && *value == 'n') &&
            apply(submission, param->options, param->form == AS_FLAG ? NULL : value, NULL, err) < 0)
            return -EINVAL;
    }
    return apply_groups(submission, before, after, err);
}

int jsv_params_apply(struct job_spec *spec, const struct strv *before, const struct strv *after, struct error *err)
{
    AUTO(submission_free) struct submission submission = { .spec = *spec };
    int rc = apply_all(&submission, before, after, err);
    *spec = submission.spec;
    submission.spec = (struct job_spec){ 0 };
    return rc;
}
