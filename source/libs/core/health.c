#include "core/health.h"

#include "core/closures.h"

void core_host_health(struct core *core, struct exec_host *host, enum health health, const char *reason)
{
    struct host_state *state = host_state(host);
    struct host_record *record = &state->record;
    if (!core_host_config(core, host)->execd.health_check) /* the report may be older than that */
        health = HEALTH_UNWATCHED;
    AUTO(freep) char *line = health == HEALTH_BAD ? closure_tidy_reason(reason) : NULL;
    const char *sickness = health == HEALTH_BAD ? text_or(line, "?") : NULL;
    state->is_unchecked = health == HEALTH_UNCHECKED;
    if (state->is_unchecked || streq(sickness, record->sickness)) {
        closure_apply(core, state);
        return;
    }
    bool is_news = !sickness || !record->sickness;
    text_replace(&record->sickness, sickness);
    if (!is_news) {
        closure_save(core, state);
        return;
    }
    record->sick_usec = sickness ? core->now_usec : 0;
    closure_change(core, state, NULL, sickness ? "closed the sick" : "reopened the healthy", sickness);
}

void health_tick(struct core *core)
{
    EACH (struct host_state, state, &core->host_list)
        if ((state->is_unchecked || state->record.sickness) &&
            !core_host_config(core, &state->host)->execd.health_check)
            core_host_health(core, &state->host, HEALTH_UNWATCHED, NULL);
}
