/* Jobs as they come, wait in line and go. */
#include "sched/category.h"
#include "sched/line.h"
#include "sched/rank.h"
#include "sched/refresh.h"
#include "sched/reserve.h"
#include "sched/sleep.h"
#include "sched/tickets.h"

#define FREE_FOR_A_QUERY 5000 /* jobs; see struct allowance */

void sched_job_init(struct sched *sched, struct sched_job *job, uint32_t id, const struct request *request)
{
    cluster_refresh(sched);
    *job = (struct sched_job){ .category = category_get(sched, request), .since_usec = job->since_usec, .id = id };
}

void sched_job_done(struct sched *sched, struct sched_job *job)
{
    sched_job_set_ready(sched, job, false);
    category_put(sched, TAKE(job->category));
}

static void leave_line(struct sched *sched, struct sched_job *job)
{
    line_leave(job);
    claims_drop(sched, job, true);
    tickets_forget(sched, job);
    sched->ranking.due |= sched->last_started != job;
    if (sched->last_started == job)
        sched->last_started = NULL;
}

void sched_job_set_ready(struct sched *sched, struct sched_job *job, bool ready)
{
    struct category *category = job->category;
    if (ready == job->ready)
        return;
    cluster_refresh(sched);
    heap_remove(&sched->awake, &category->awake); /* its place depends on its first job */
    if (ready)
        line_join(job);
    else
        leave_line(sched, job);
    job->ready = ready;
    category->waiting += ready ? 1 : -1U;
    sched->waiting += ready ? 1 : -1U;
    sched->ranking.due |= ready;
    category_set_active(sched, category, ready ? 1 : -1);
    /* A new job may be owed a reservation, or rank ahead of one that held the others back. */
    if (category->asleep && (category->waiting == 0 || (ready && sched->config->max_reservation &&
                                                        (category->request.reserve || job == category->first))))
        category_stop_sleeping(category);
    if (ready && category->request.reserve && sched->config->max_reservation)
        claims_expect(sched);
    if (category->waiting)
        category->priority = rank_of(sched, category->first, NULL).priority;
    if (!category->asleep && category->waiting)
        heap_update(&sched->awake, &category->awake);
}

uint32_t sched_job_category(const struct sched_job *job)
{
    return job->category->number;
}

const struct request *sched_job_request(const struct sched_job *job)
{
    return &job->category->request;
}

const char *sched_job_department(struct sched *sched, const struct sched_job *job)
{
    cluster_refresh(sched);
    category_refresh(sched, job->category);
    return job->category->holders[HOLDER_DEPARTMENT]->name;
}

uint32_t sched_job_slots(struct sched *sched, const struct sched_job *job)
{
    cluster_refresh(sched);
    category_refresh(sched, job->category);
    return job->category->typical_slots;
}

void sched_rank(struct sched *sched)
{
    cluster_refresh(sched);
    sched->ranking.due |= sched->started_since_ranking && !sched->in_round;
    ranks_refresh(sched, FREE_FOR_A_QUERY); /* in a large backlog, one step of it */
}

struct rank sched_job_rank(struct sched *sched, const struct sched_job *job, const struct allocation *allocation)
{
    cluster_refresh(sched);
    return rank_of(sched, job, allocation);
}
