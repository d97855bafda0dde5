#include "client/details_values.h"

#include "base/range.h"
#include "base/text.h"
#include "client/dialect/layouts.h"

#include <time.h>

/* An item that lacks the first character of `bare`, such as the = of "=TRUE", gets `bare` after it. */
static void format_pairs(const struct strv *list, const char *bare, struct buf *out)
{
    for (uint32_t i = 0; i < list->count; i++)
        buf_printf(out, "%s%s%s", i ? "," : "", list->items[i], strchr(list->items[i], *bare) ? "" : bare);
}

static void format_paths(const struct strv *paths, const char *separator, struct buf *out)
{
    for (uint32_t i = 0; i < paths->count; i++) {
        AUTO(freep) char *host = pair_name(paths->items[i]);
        buf_printf(out, "%s%s%s%s", i ? "," : "", *host ? host : "NONE", separator, pair_value(paths->items[i]));
    }
}

static void format_tasks(const char *text, struct buf *out)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    if (ranges_parse(text, RANGE_TASKS, &tasks, &(struct error){ 0 }) == 0)
        for (uint32_t i = 0; i < tasks.count; i++)
            buf_printf(out, "%s%u-%u:%u", i ? "," : "", tasks.items[i].first, tasks.items[i].last, tasks.items[i].step);
}

void option_format_value(const struct job_option *option, const struct job_spec *spec, struct buf *out)
{
    const void *member = field_at(&option->field, spec);
    switch (option->form) {
    case AS_DATE:
        buf_puts(out, date_format(*(const uint64_t *)member, details_layout()->date).text);
        break;
    case AS_YES:
    case AS_NO:
    case AS_CHOICE:
        buf_putc(out, option->form == AS_NO || job_option_number(option, spec) == CHOICE_NO ? 'n' : 'y');
        break;
    case AS_ADDRESSES:
        format_pairs(member, "@NONE", out);
        break;
    case AS_CONTEXT:
        format_pairs(member, "=NONE", out);
        break;
    case AS_RESOURCES:
        format_pairs(member, "=TRUE", out);
        break;
    case AS_PATHS:
        format_paths(member, ":NONE:", out);
        break;
    case AS_SHELLS:
        format_paths(member, ":", out);
        break;
    case AS_MAIL:
        mail_events_format(*(const uint32_t *)member, out);
        break;
    case AS_OCCASIONS:
        buf_printf(out, "%-5s", *(char *const *)member);
        break;
    case AS_INTERVAL:
        buf_printf(out, "%u seconds", *(const uint32_t *)member);
        break;
    case AS_PE:
        buf_printf(out, "%s range: %s", spec->request.pe, spec->request.slot_range);
        break;
    case AS_TASKS:
        format_tasks(*(char *const *)member, out);
        break;
    default:
        field_format(&option->field, spec, out);
    }
}

void options_format_binding(const struct job_spec *spec, struct buf *out)
{
    const struct request *request = &spec->request;
    const char *const parts[][2] = { { "binstance", spec->bind_instance },
                                     { "btype", request->bind_type },
                                     { "bunit", request->bind_unit },
                                     { "bfilter", request->bind_filter } };
    bool has_units = request->bind_amount;
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
        has_units |= parts[i][1] != NULL;
    if (spec->binding || !has_units) {
        buf_puts(out, text_or(spec->binding, "NONE"));
        return;
    }
    buf_printf(out, "bamount=%u", request->bind_amount);
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
        if (parts[i][1])
            buf_printf(out, ",%s=%s", parts[i][0], parts[i][1]);
}

/* Adds a blank and the word, in quotes if a shell would not leave it alone. */
static void add_word(const char *word, struct buf *out)
{
    bool plain = *word && !strpbrk(word, BLANKS "\"'\\$`&|;<>()[]{}*?!#~");
    buf_puts(out, plain ? " " : " '");
    for (; *word; word++)
        buf_append(out, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    buf_puts(out, plain ? "" : "'");
}

static void format_entries(enum option_form form, const struct strv *entries, struct buf *out)
{
    EACH (char, entry, entries) {
        AUTO(freep) char *name = pair_name(entry);
        buf_printf(out, "%s%s", out->size ? "," : "", name);
        if (form != AS_VARIABLES)
            buf_printf(out, "%s%s", *name ? ":" : "", pair_value(entry));
    }
}

/* The forms that qsub reads, where they are not those that qstat shows. */
static void format_argument(const struct job_option *option, const struct job_spec *spec, struct buf *out)
{
    const void *member = field_at(&option->field, spec);
    int64_t number = job_option_number(option, spec);
    struct tm parts;
    char date[32];
    switch (option->form) {
    case AS_DATE:
        localtime_r(&(time_t){ number / (int64_t)USEC_PER_SEC }, &parts);
        buf_append(out, date, strftime(date, sizeof date, "%Y%m%d%H%M.%S", &parts));
        break;
    case AS_YES:
    case AS_NO:
    case AS_CHOICE:
        buf_puts(out, option->form == AS_NO || number == CHOICE_NO ? "no" : "yes");
        break;
    case AS_PATHS:
    case AS_SHELLS:
    case AS_VARIABLES:
        format_entries(option->form, member, out);
        break;
    case AS_VALIDATION:
        buf_putc(out, "nwevp"[MIN(number, VALIDATE_POKE)]);
        break;
    case AS_ADDRESSES:
    case AS_CONTEXT:
    case AS_INTERVAL:
    case AS_OCCASIONS:
    case AS_PE:
        field_format(&option->field, spec, out);
        break;
    default:
        option_format_value(option, spec, out);
    }
}

static void add_option(const struct job_option *option, const struct job_spec *spec, struct buf *out)
{
    AUTO(buf_free) struct buf argument = { 0 };
    const char *scope = option->scope == SCOPE_MASTER ? "master" : option->scope == SCOPE_SLAVE ? "slave" : NULL;
    if (scope)
        buf_printf(out, " -scope %s", scope);
    buf_printf(out, "%s %s", option->under == UNDER_SOFT ? " -soft" : "", option->flag);
    if (option->arguments || option->follows)
        format_argument(option, spec, &argument);
    if (option->form == AS_BINDING) /* it may be two words */
        buf_printf(out, " %s", argument.data);
    else if (argument.size)
        add_word(argument.data, out);
    if (option->form == AS_PE)
        add_word(text_or(spec->request.slot_range, ""), out);
    buf_puts(out, scope ? " -scope global" : option->under == UNDER_SOFT ? " -hard" : "");
}

static int compare_flags(const void *a, const void *b)
{
    const struct job_option *x = *(struct job_option *const *)a, *y = *(struct job_option *const *)b;
    int order = strcasecmp(x->flag, y->flag);
    return order ? order : (x > y) - (x < y);
}

void options_format_command(const struct job_spec *spec, struct buf *out)
{
    AUTO(vec_free) struct vec options = { 0 };
    const char *typed = text_or(spec->command_line, spec->interaction ? "qrsh" : "qsub");
    struct job_spec whole = *spec;
    if (!whole.interaction && !whole.terminal)
        whole.terminal = CHOICE_NO;
    for (const struct job_option *option = job_options; option < job_options + job_option_count; option++)
        if (option->flag && option->form != AS_SLOTS && job_option_is_set(option, &whole))
            vec_push(&options, (void *)option);
    vec_sort(&options, compare_flags);
    buf_append(out, typed, strcspn(typed, " "));
    EACH (struct job_option, option, &options)
        add_option(option, &whole, out);
    if (spec->command)
        add_word(spec->command, out);
    EACH (char, argument, &spec->arguments)
        add_word(argument, out);
}
