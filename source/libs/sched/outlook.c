#include "sched/outlook.h"

#include "sched/category.h"
#include "sched/pool.h"
#include "sched/rank.h"

static bool may_backfill(const struct sched *sched, const struct request *request)
{
    enum backfilling backfilling = sched_config_backfilling(sched->config);
    return backfilling == BACKFILL_ALL ||
           (backfilling == BACKFILL_WITH_HARD_LIMIT && pairs_get(&request->hard, "h_rt"));
}

struct outlook outlook_of(struct sched *sched, struct category *category, const struct sched_job *job,
                          enum sched_view view)
{
    category_refresh(sched, category);
    return (struct outlook){ view,
                             sched->now_usec,
                             category->length_usec,
                             job,
                             job ? rank_of(sched, job, NULL).priority : 0,
                             .longest_usec = category->longest_usec,
                             .yields = !may_backfill(sched, &category->request),
                             .advance = advance_find(sched, category->request.reservation) };
}

const struct vec *outlook_instances(const struct sched *sched, const struct outlook *outlook)
{
    return outlook->among              ? outlook->among
           : outlook->advance          ? &outlook->advance->instances
           : outlook->view == VIEW_NOW ? &sched->open
                                       : &sched->instances;
}

bool outlook_admits(const struct outlook *outlook, const struct instance *instance)
{
    uint32_t lasting = INSTANCE_SET_STATES | INSTANCE_UNKNOWN | INSTANCE_ORPHANED | INSTANCE_AMBIGUOUS;
    if (outlook->among)
        return instance->is_tried;
    if (outlook->view == VIEW_NOW)
        return !(instance->state & ~(uint32_t)(INSTANCE_ALARM | INSTANCE_SUSPEND_ALARM));
    if (outlook->in_advance) /* it may well be enabled by then; until then qrstat warns */
        lasting &= ~(uint32_t)INSTANCE_DISABLED;
    return outlook->view == VIEW_EMPTY || !(instance->state & lasting);
}

uint32_t outlook_obstacle(const struct sched *sched, const struct category *category, const struct outlook *outlook)
{
    const struct advance *advance = outlook->advance;
    uint32_t most_runs = outlook->view == VIEW_NOW ? sched->config->maxujobs : 0;
    if (most_runs && category->holders[HOLDER_USER]->runs >= most_runs)
        return WAIT_USER_LIMIT;
    if (category->request.reservation && (!advance || advance->reservation->deleted))
        return WAIT_ADVANCE_GONE;
    if (!advance || outlook->view != VIEW_NOW)
        return 0;
    if (!advance->begun)
        return WAIT_ADVANCE_NOT_BEGUN;
    if (time_after(outlook->start_usec, category->has_run_time ? outlook->length_usec : 0) >
        advance->reservation->end_usec)
        return WAIT_ADVANCE_TOO_SHORT;
    EACH (struct instance, instance, &advance->instances)
        if (advance->reservation->hard_errors && !outlook_admits(outlook, instance))
            return WAIT_ADVANCE_IN_ERROR;
    return 0;
}
