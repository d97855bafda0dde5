#include "client/dialect/dialect.h"

#include "base/range.h"
#include "base/text.h"

/* The lines for one reason stop here, whatever it names. */
#define MOST_TASK_LINES 100000

static const char *argument(const struct reason *reason, char digit)
{
    uint32_t index = (uint32_t)(digit - '1');
    return index < reason->arguments.count ? reason->arguments.items[index] : "";
}

static void fill_in(const char *wording, const struct reason *reason, uint32_t task, struct buf *out)
{
    for (const char *at = wording; *at; at++) {
        if (at[0] == '{' && at[1] == '*') {
            buf_put_unsigned(out, task, 0);
            at += strlen("*1}");
        } else if (at[0] == '{' && at[1] >= '1' && at[1] <= '9') {
            buf_puts(out, argument(reason, at[1]));
            at += strlen("1}");
        } else {
            buf_putc(out, *at);
        }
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
