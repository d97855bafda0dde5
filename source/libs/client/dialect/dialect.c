#include "client/dialect/dialect.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/range.h"
#include "base/text.h"
#include "model/complex.h"

/* The lines for one reason stop here, whatever it names. */
#define MOST_TASK_LINES 100000
#define MOST_ARGUMENTS 32 /* of a nested reason, which bounds the depth */

static const char *argument(const struct reason *reason, char digit)
{
    uint32_t index = (uint32_t)(digit - '1');
    return index < reason->arguments.count ? reason->arguments.items[index] : "";
}

static void put_nested(const struct reason *reason, char digit, struct buf *out)
{
    uint32_t skipped = MIN((uint32_t)(digit - '0'), reason->arguments.count);
    struct reason inner = { (uint32_t)strtoul(argument(reason, digit), NULL, 10),
                            { reason->arguments.items + skipped, reason->arguments.count - skipped } };
    AUTO(freep) char *words = skipped && inner.arguments.count <= MOST_ARGUMENTS ? dialect_words(&inner) : NULL;
    buf_puts(out, text_or(words, ""));
}

/* `at` is just behind the opening brace. */
static void put_placeholder(const char *at, const struct reason *reason, uint32_t task, struct buf *out)
{
    const char *text = argument(reason, at[!strchr(DIGITS, *at)]);
    if (*at == '*')
        buf_put_unsigned(out, task, 0);
    else if (*at == '@')
        buf_puts(out, date_format(strtoull(text, NULL, 10) * USEC_PER_SEC, DATE_TABLE).text);
    else if (*at == '+')
        put_nested(reason, at[1], out);
    else if (*at == '#' || *at == '^')
        buf_printf(out, "%s%s %s", *at == '#' ? "job" : "Job", strchr(text, '.') ? "-array task" : "", text);
    else if (strchr(DIGITS, *at))
        buf_printf(out, "%*s", at[1] == '}' ? 0 : (int)strtol(at + 2, NULL, 10) * (at[1] == '<' ? -1 : 1), text);
}

static void fill_in(const char *wording, const struct reason *reason, uint32_t task, struct buf *out)
{
    for (const char *at = wording, *brace; *at; at = strchr(brace, '}') + 1) {
        if (!(brace = strchr(at, '{'))) {
            buf_puts(out, at);
            break;
        }
        buf_append(out, at, (size_t)(brace - at));
        if (brace[1] == '?' && !*argument(reason, brace[2]))
            brace = strstr(brace, "{}");
        else
            put_placeholder(brace + 1, reason, task, out);
    }
}

static void repeat_for_tasks(const char *wording, const struct reason *reason, const char *list, struct buf *out)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    uint32_t lines = 0;
    ranges_parse(list, RANGE_TASKS, &tasks, &(struct error){ 0 }); /* or else it names none */
    for (const struct range *range = tasks.items; range < tasks.items + tasks.count; range++) {
        for (uint32_t task = range->first; task <= range->last && lines++ < MOST_TASK_LINES; task += range->step) {
            buf_separate(out, "\n");
            fill_in(wording, reason, task, out);
        }
    }
}

char *dialect_words(const struct reason *reason)
{
    uint32_t code = reason->code;
    const char *wording = code < REPLY_CODE_END                            ? reply_wordings[code]
                          : code >= WAIT_CODE_BASE && code < WAIT_CODE_END ? wait_wordings[code - WAIT_CODE_BASE]
                                                                           : NULL;
    const char *repeated = wording ? strstr(wording, "{*") : NULL;
    struct buf out = { 0 };
    if (repeated) {
        repeat_for_tasks(wording, reason, argument(reason, repeated[2]), &out);
    } else if (wording) {
        fill_in(wording, reason, 0, &out);
    } else {
        buf_printf(&out, "qmaster's answer %u is of a later release than this command: ", code);
        strv_join(&reason->arguments, " ", &out);
    }
    return buf_take(&out);
}

void dialect_word_all(const struct vec *reasons, struct strv *out)
{
    EACH (struct reason, reason, reasons)
        strv_push_owned(out, dialect_words(reason));
}

char *dialect_option_at_fault(const struct reason *reason)
{
    static const char *const forms[TYPE_RSMAP + 1] = {
        [TYPE_INT] = "a whole number",
        [TYPE_DOUBLE] = "a number",
        [TYPE_RSMAP] = "a whole number",
        [TYPE_BOOL] = "true or false",
        [TYPE_MEMORY] = "a size such as 512M or 4G",
        [TYPE_TIME] = "hours:minutes:seconds, seconds, or a time such as 30min, 2h or 2d",
    };
    uint32_t type;
    if (reason->code != REPLY_OPTION_AT_FAULT)
        return NULL;
    const char *form = parse_u32(argument(reason, '3'), &type) && type < ARRAY_SIZE(forms) ? forms[type] : NULL;
    return xasprintf("%s %s%s%s", argument(reason, '1'), argument(reason, '2'),
                     form ? ": the value must be " : " is the cause", text_or(form, ""));
}
