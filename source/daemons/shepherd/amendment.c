#include "amendment.h"

#include "containment.h"
#include "fault.h"
#include "model/amendment.h"
#include "rlimits.h"

#include <sys/socket.h>

static void tell_execd(const struct shepherd *shepherd, char news)
{
    if (shepherd->control >= 0) /* it is only for the log */
        send(shepherd->control, &news, 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static bool is_eased(const struct run_limit *limit, const struct vec *limits)
{
    EACH (struct run_limit, other, limits)
        if (streq(other->name, limit->name))
            return other->value > limit->value;
    return true;
}

/* A job that was warned of a limit, and has been given more, has not ended for that limit. */
static void take_back_warning(struct shepherd *shepherd, const struct vec *limits)
{
    struct run_report *report = &shepherd->report;
    EACH (struct run_limit, limit, &shepherd->launch.order.limits)
        if (shepherd->job_in_progress && !report->failed && is_eased(limit, limits) &&
            fault_names_limit(shepherd, limit))
            free(TAKE(report->reason));
}

void amendment_take(struct shepherd *shepherd, const char *message, size_t size)
{
    AUTO(run_amendment_clear) struct run_amendment amendment = { 0 };
    struct run_order *order = &shepherd->launch.order;
    struct amended *amended = &shepherd->amended;
    if (object_unpack(&run_amendment_type, &amendment, message + 1, size - 1, &(struct error){ 0 }) < 0 ||
        (size == amended->message.size && memcmp(message, amended->message.data, size) == 0))
        return;
    buf_resize(&amended->message, 0);
    buf_append(&amended->message, message, size);
    amended->is_new = true;
    take_back_warning(shepherd, &amendment.limits);
    limits_remember(shepherd);
    struct run_order before = *order;
    order->limits = amendment.limits;
    amendment.limits = before.limits;
    if (containment_amend(shepherd, &before) < 0)
        tell_execd(shepherd, NEWS_UNIT_STAYS);
}

void amendment_enforce(struct shepherd *shepherd, bool is_last)
{
    if (!limits_change(shepherd) && is_last)
        tell_execd(shepherd, NEWS_RLIMITS_STAY);
}
