#include "health.h"

#include "daemon/command.h"

static void set_verdict(struct execd *execd, enum health verdict, const char *sickness)
{
    struct health_watch *health = &execd->health;
    if (verdict == health->verdict && streq(sickness, health->sickness))
        return;
    if (sickness && !health->sickness)
        log_warning("the health check fails: %s", sickness);
    else if (!sickness && health->sickness)
        log_warning("the health check no longer fails");
    health->verdict = verdict;
    text_replace(&health->sickness, sickness);
    timer_start(execd->report_due, 0);
}

static void on_checked(struct command_result result, void *context)
{
    struct execd *execd = context;
    AUTO(freep) char *reason = closure_tidy_reason(result.failure);
    set_verdict(execd, result.failure ? HEALTH_BAD : HEALTH_GOOD, reason);
    timer_start(execd->health.due, execd->health.interval_seconds * USEC_PER_SEC);
}

/* One that hangs on a file server dies only later, and until then no other joins it. */
static void on_due(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct execd *execd = context;
    struct health_watch *health = &execd->health;
    if (health->run) {
        timer_start(health->due, USEC_PER_SEC / 4);
        return;
    }
    command_start(execd->loop, &execd->cell,
                  (struct command_call){ &(struct strv){ (char *[]){ health->program, NULL }, 1 }, NULL,
                                         health->timeout_seconds, on_checked, execd },
                  &health->run);
}

void health_configure(struct execd *execd)
{
    const struct execd_params *params = &execd->config->execd;
    struct health_watch *health = &execd->health;
    if (!health->due) {
        health->due = timer_new(execd->loop, on_due, execd);
        health->verdict = params->health_check ? HEALTH_UNCHECKED : HEALTH_UNWATCHED;
    }
    if (streq(params->health_check, health->program) && params->health_interval_seconds == health->interval_seconds &&
        params->health_timeout_seconds == health->timeout_seconds)
        return;
    health_stop(execd);
    text_replace(&health->program, params->health_check);
    health->interval_seconds = params->health_interval_seconds;
    health->timeout_seconds = params->health_timeout_seconds;
    if (health->program)
        timer_start(health->due, 0);
    else
        set_verdict(execd, HEALTH_UNWATCHED, NULL);
}

void health_stop(struct execd *execd)
{
    if (execd->health.due)
        evtimer_del(execd->health.due);
    if (execd->health.run)
        command_cancel(execd->health.run);
}
