#include "client/jsv_params.h"

#include "base/number.h"
#include "base/range.h"
#include "base/text.h"
#include "client/option_values.h"
#include "model/binding.h"

#include <time.h>

#define MOST_ARGUMENTS 100000

/* Grid Engine's order. */
static const char param_order[] =
    "a ac ar A b c c_interval ckpt cwd dl e hold_jid hold_jid_ad hold_jid_ok hold i j js "
    "l_hard l_soft m M masterq notify now N o P p pty tc binding pe_name q_hard q_soft R r "
    "shell S t validation *";

static const char *param_name(const struct job_option *option)
{
    return text_or(option->param, option->key);
}

/* Whether it is one parameter. Some options are groups of them, and variables have commands of their own. */
static bool is_param(const struct job_option *option)
{
    enum option_form form = option->form;
    return option->flag && (option->commands & FOR_NEW) && form != AS_BINDING && form != AS_PE && form != AS_SLOTS &&
           form != AS_TASKS && form != AS_VARIABLES;
}

static void format_date(uint64_t usec, struct buf *out)
{
    char text[32];
    struct tm local;
    if (usec && localtime_r(&(time_t){ (time_t)(usec / 1000000) }, &local) &&
        strftime(text, sizeof text, "%Y%m%d%H%M.%S", &local))
        buf_puts(out, text);
}

/* A value with a separator gets quotes, so that it comes back whole. */
static void format_assignments(const struct strv *pairs, const char *separators, struct buf *out)
{
    EACH (char, pair, pairs) {
        const char *value = pair + strcspn(pair, "="), *quote = strchr(value, '"') ? "'" : "\"";
        buf_puts(out, out->size ? "," : "");
        if (strpbrk(value, separators))
            buf_printf(out, "%.*s=%s%s%s", (int)(value - pair), pair, quote, value + 1, quote);
        else
            buf_puts(out, pair);
    }
}

static void format_value(const struct job_option *option, const struct job_spec *spec, struct buf *out)
{
    const void *member = field_at(&option->field, spec);
    switch (option->form) {
    case AS_DATE:
        format_date(*(const uint64_t *)member, out);
        break;
    case AS_FLAG:
    case AS_YES:
        buf_putc(out, 'y');
        break;
    case AS_NO:
        buf_putc(out, 'n');
        break;
    case AS_HOLD:
        buf_putc(out, 'u');
        break;
    case AS_CHOICE:
        buf_putc(out, *(const uint32_t *)member == CHOICE_NO ? 'n' : 'y');
        break;
    case AS_VALIDATION:
        buf_putc(out, "nwevp"[MIN(*(const uint32_t *)member, VALIDATE_POKE)]);
        break;
    case AS_MAIL:
        mail_events_format(*(const uint32_t *)member, out);
        break;
    case AS_RESOURCES:
        format_assignments(member, LIST_SEPARATORS, out);
        break;
    case AS_CONTEXT:
        format_assignments(member, ",", out);
        break;
    case AS_PATHS:
    case AS_SHELLS:
        EACH (char, entry, (const struct strv *)member)
            buf_printf(out, "%s%.*s%s%s", out->size ? "," : "", (int)strcspn(entry, "="), entry,
                       *entry == '=' ? "" : ":", pair_value(entry));
        break;
    default:
        field_format(&option->field, spec, out);
    }
}

/* Adds nothing for what was not asked for. */
static void describe_param(const struct job_option *option, const struct job_spec *spec, bool with_alias,
                           struct strv *out)
{
    AUTO(buf_free) struct buf value = { 0 };
    if (job_option_is_set(option, spec))
        format_value(option, spec, &value);
    if (option->form == AS_ADDRESSES && value.size == 0)
        buf_printf(&value, "%s@%s", spec->request.owner.user, spec->request.owner.host);
    if (value.size)
        strv_push_owned(out, xasprintf("%s=%s", param_name(option), value.data));
    if (value.size && with_alias && option->alias)
        strv_push_owned(out, xasprintf("%s=%s", option->alias, value.data));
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

static void describe_pe(const struct job_spec *spec, struct strv *out)
{
    AUTO(ranges_free) struct ranges slots = { 0 };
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

void jsv_params_describe(const struct job_spec *spec, bool with_aliases, struct strv *out)
{
    with_aliases |= request_has_scopes(&spec->request);
    pairs_set(out, "CMDNAME", text_or(spec->command, "NONE"));
    add_number(out, "CMDARGS", spec->arguments.count);
    for (uint32_t i = 0; i < spec->arguments.count; i++)
        strv_push_owned(out, xasprintf("CMDARG%u=%s", i, spec->arguments.items[i]));
    struct option_walk walk = { 0 };
    const char *keys = param_order;
    for (const struct job_option *option; (option = job_options_next(&walk, &keys));) {
        if (is_param(option))
            describe_param(option, spec, with_aliases, out);
        else if (option->form == AS_BINDING)
            describe_binding(spec->binding, out);
        else if (option->form == AS_PE)
            describe_pe(spec, out);
        else if (option->form == AS_TASKS)
            describe_tasks(spec, out);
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
    if (options_apply_line(&words, submission, err) == 0)
        return 0;
    error_prefix(err, "JSV sent a bad value for %s: ", options);
    err->exit_status = 1;
    return -EINVAL;
}

static int apply_param(struct submission *submission, const struct job_option *option, const char *name,
                       const char *value, struct error *err)
{
    bool is_flag = option->form == AS_FLAG || option->form == AS_HOLD;
    field_clear(&option->field, &submission->spec);
    if (!value || (is_flag && *value == 'n') || option_set(submission, option, is_flag ? NULL : value, err) == 0)
        return 0;
    error_prefix(err, "JSV sent a bad value for %s: ", option->under || option->scope ? name : option->flag);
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
    static const char *const absent[] = { "-bsort", "-bstart", "-bstop", "-xd" };
    for (size_t i = 0; i < ARRAY_SIZE(absent); i++)
        if (pairs_get(after, absent[i] + 1))
            return apply(submission, absent[i], pairs_get(after, absent[i] + 1), NULL, err);
    struct option_walk walk = { 0 };
    const char *keys = param_order;
    for (const struct job_option *option; (option = job_options_next(&walk, &keys));) {
        const char *names[] = { option->alias, param_name(option) };
        for (size_t i = !option->alias; i < ARRAY_SIZE(names) && is_param(option); i++)
            if (!streq(pairs_get(after, names[i]), pairs_get(before, names[i])) &&
                apply_param(submission, option, names[i], pairs_get(after, names[i]), err) < 0)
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
