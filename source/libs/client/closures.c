#include "client/closures.h"

#include "base/clock.h"
#include "base/text.h"
#include "client/markup.h"

static const struct {
    const char *state, *remark; /* a failure takes the place of the second */
} words[CLOSURE_KINDS + 1] = {
    [CLOSURE_DISABLED] = { "disabled" },
    [CLOSURE_SUSPENDED] = { "suspended" },
    [CLOSURE_ERROR] = { "error" },
    [CLOSURE_CALENDAR] = { "calendar" },
    [CLOSURE_AMBIGUOUS] = { "ambiguous", "two host groups set it" },
    [CLOSURE_UNKNOWN] = { "unknown", "its sge_execd does not answer" },
    [CLOSURE_UNCHECKED] = { "unchecked", "its first health check has not ended" },
    [CLOSURE_SICK] = { "sick" },
    [CLOSURE_REBOOT_PLANNED] = { "reboot-planned" },
    [CLOSURE_REBOOT_PENDING] = { "reboot-pending" },
    [CLOSURE_REBOOTING] = { "rebooting" },
    [CLOSURE_REBOOT_FAILED] = { "reboot-failed", "not back and healthy within REBOOT_TIMEOUT" },
    [CLOSURE_POWERING_OFF] = { "powering-off" },
    [CLOSURE_OFF] = { "off" },
    [CLOSURE_POWERING_ON] = { "powering-on" },
    [CLOSURE_POWER_FAILED] = { "power-failed", "not up within POWER_TIMEOUT" },
    [CLOSURE_KINDS] = { "closed" }, /* by a later release */
};

const char *closure_state(const struct closure *closure)
{
    return words[MIN(closure->kind, CLOSURE_KINDS)].state;
}

void closure_format_reason(const struct closure *closure, struct buf *out)
{
    AUTO(freep) char *until = xasprintf("until %s", date_format(closure->until_usec, DATE_TABLE).text);
    const char *parts[] = { closure->reason, text_or(closure->failure, words[MIN(closure->kind, CLOSURE_KINDS)].remark),
                            closure->until_usec ? until : NULL };
    size_t start = out->size;
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
        AUTO(freep) char *line = closure_tidy_reason(parts[i]);
        if (line)
            buf_printf(out, "%s%s", out->size > start ? "; " : "", line);
    }
}

void closure_format(const struct closure *closure, struct buf *out)
{
    AUTO(buf_free) struct buf reason = { 0 };
    closure_format_reason(closure, &reason);
    buf_puts(out, closure_state(closure));
    if (closure->author)
        buf_printf(out, " by %s", closure->author);
    if (closure->since_usec)
        buf_printf(out, " since %s", date_format(closure->since_usec, DATE_TABLE).text);
    if (reason.size)
        buf_printf(out, ": %s", reason.data);
}

void closures_put_json(struct json_writer *json, const struct vec *closures)
{
    json_open(json, "closures", '[');
    EACH (struct closure, closure, closures) {
        json_open(json, NULL, '{');
        json_put_text(json, "state", closure_state(closure));
        json_put_text(json, "reason", closure->reason);
        json_put_text(json, "failure", closure->failure);
        json_put_text(json, "author", closure->author);
        json_put_time(json, "since", closure->since_usec);
        json_put_time(json, "until", closure->until_usec);
        json_put_list(json, "queues", &closure->queues);
        json_close(json, '}');
    }
    json_close(json, ']');
}
