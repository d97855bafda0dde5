/* qstat -start: copies the cluster into a future, lets that run, and says what became of each job. */
#include "core/future.h"
#include "sched/describe.h"

/* Waiting jobs are copied in the order of their numbers. Past the first bound only some of each request are, so that
 * one user's backlog hides nobody else's job. */
#define MOST_JOBS 25000
#define MOST_JOBS_OF_OTHER_REQUESTS 50000
#define MOST_OF_ANOTHER_REQUEST 1000
#define MOST_LINKS 2000000
#define JOBS_A_STEP 64 /* that are passed over */

enum stage { COPY_HOSTS, COPY_JOBS, COPY_ADVANCES, COPY_TASKS, ENTER_JOBS, PLAY, JUDGE, CLOSE, FREE_KINS, COMPLETE };

struct forecast {
    struct core *core;
    bool (*is_asked)(const struct job *job, void *context);
    void *context;
    struct future future;
    struct idmap kins; /* by the number of their category */
    enum stage stage;
    uint32_t cursor, task; /* how far the stage has come */
    uint32_t copied, links;
    bool omits_jobs, is_cut_short;
};

struct forecast *core_forecast(struct core *core, bool (*is_asked)(const struct job *job, void *context), void *context)
{
    struct forecast *forecast = xmalloc(sizeof *forecast);
    *forecast = (struct forecast){ core, is_asked, context };
    if (future_open(&forecast->future, core))
        return forecast;
    free(forecast);
    return NULL;
}

/* Each stage returns whether it has more to do. */
static bool copy_hosts(struct forecast *forecast)
{
    const struct vec *hosts = &forecast->core->host_list;
    if (forecast->cursor >= hosts->count)
        return false;
    shadow_copy_load(forecast->core->sched, ((struct exec_host *)hosts->items[forecast->cursor++])->name);
    return true;
}

static bool has_task_to_start(const struct job *job)
{
    return taskset_first(&job->tasks, ALL_TASKS, 0, TASK_RUNNING | TASK_ERROR | TASK_HOLDS_OF_PEOPLE);
}

/* Returns whether it did. */
static bool copy_job(struct forecast *forecast, const struct job *job)
{
    bool waits = job->sched.ready || has_task_to_start(job);
    bool ends_if_held = job_request(job)->reservation || (job->extras && job->extras->links.awaits_failure);
    if (!waits && !job->run_count && !ends_if_held)
        return false;
    struct kin *kin = idmap_get(&forecast->kins, sched_job_category(&job->sched));
    if (!job->run_count && forecast->copied >= MOST_JOBS &&
        (forecast->copied >= MOST_JOBS_OF_OTHER_REQUESTS || (kin && kin->copied >= MOST_OF_ANOTHER_REQUEST))) {
        if (kin)
            kin->has_more = true;
        forecast->omits_jobs = true;
        return false;
    }
    if (!kin)
        idmap_set(&forecast->kins, sched_job_category(&job->sched), kin = xcalloc(1, sizeof *kin));
    kin->copied += !job->run_count;
    forecast->copied += !job->run_count;
    struct twin *twin = twin_new(&forecast->future, job, kin);
    twin->is_asked = waits && forecast->is_asked(job, forecast->context);
    forecast->future.unsettled += twin->is_asked;
    return true;
}

static bool copy_jobs(struct forecast *forecast)
{
    const struct job *job;
    for (int count = 1; (job = idmap_next(&forecast->core->jobs, &forecast->cursor)); count++)
        if (copy_job(forecast, job) || count == JOBS_A_STEP)
            return true;
    return false;
}

static bool copy_advances(struct forecast *forecast)
{
    const struct reservation *reservation = idmap_next(&forecast->core->advances, &forecast->cursor);
    if (reservation)
        future_add_advance(&forecast->future, reservation);
    return reservation;
}

static uint32_t next_task_to_copy(const struct twin *twin, uint32_t after)
{
    const struct task_span *span;
    for (uint32_t task = after + 1; task <= RANGE_MAX && (span = taskset_seek(&twin->tasks, task));
         task = span->last + 1)
        if (span->state & (TASK_RUNNING | TASK_PAUSED))
            return taskset_first(&twin->tasks, (struct range){ task, span->last, 1 }, 0, 0);
    return 0;
}

static bool copy_tasks(struct forecast *forecast)
{
    struct twin *twin = idmap_get(&forecast->future.twins, forecast->cursor);
    if (!twin || !(forecast->task = next_task_to_copy(twin, forecast->task)))
        return idmap_next(&forecast->future.twins, &forecast->cursor);
    twin_copy_task(&forecast->future, forecast->core, twin, forecast->task);
    return true;
}

static bool enter_jobs(struct forecast *forecast)
{
    struct future *future = &forecast->future;
    struct twin *twin = idmap_next(&future->twins, &forecast->cursor);
    if (!twin)
        return false;
    forecast->links += twin_enter(future, forecast->core, twin);
    forecast->is_cut_short |= forecast->links > MOST_LINKS;
    if (twin->is_asked && !twin->kin->judged) {
        twin->kin->judged = true;
        twin->kin->hopeless = !sched_could_ever_start(future->shadow, &twin->sched);
    }
    if (twin->kin->hopeless) {
        twin->hindrance.code = WAIT_START_NEVER;
        twin_settle(future, twin);
    }
    return true;
}

static bool play(struct forecast *forecast)
{
    forecast->is_cut_short |= forecast->future.is_blind;
    return !forecast->is_cut_short && future_step(&forecast->future);
}

static uint32_t first_unended(const struct future *future, const struct ids *jobs)
{
    for (uint32_t i = 0; i < jobs->count; i++) {
        const struct twin *twin = idmap_get(&future->twins, jobs->items[i]);
        if (!twin || !twin->is_over)
            return jobs->items[i];
    }
    return 0;
}

/* When all has happened that will. */
static struct hindrance hindrance_of(struct future *future, struct twin *twin)
{
    if (twin->sched.ready && !twin->kin->hindrance.code)
        twin->kin->hindrance = shadow_hindrance(future->shadow, &twin->sched);
    if (twin->sched.ready)
        return twin->kin->hindrance;
    bool has_ready = taskset_first_ready(&twin->tasks);
    uint32_t awaited = first_unended(future, twin->awaited ? &twin->predecessors : &twin->arrays);
    if (awaited && (twin->awaited || !has_ready || !twin->run_count))
        return (struct hindrance){ WAIT_START_AFTER_UNKNOWN, awaited };
    return (struct hindrance){ twin->run_count ? WAIT_START_BEHIND_ENDLESS : WAIT_START_NOT_FREED, twin->sched.id };
}

static bool judge(struct forecast *forecast)
{
    struct twin *twin = idmap_next(&forecast->future.twins, &forecast->cursor);
    if (twin && twin->is_asked && !twin->awaits_failure)
        twin->hindrance = hindrance_of(&forecast->future, twin);
    return twin;
}

static bool close_future(struct forecast *forecast)
{
    return future_close_step(&forecast->future, forecast->core, &forecast->cursor);
}

static bool free_kins(struct forecast *forecast)
{
    void *kin = idmap_next(&forecast->kins, &forecast->cursor);
    bool found = kin != NULL;
    free(kin);
    return found;
}

static bool is_needless(const struct forecast *forecast)
{
    return forecast->stage < CLOSE && (forecast->is_cut_short || forecast->core->scheduler_paused ||
                                       (forecast->stage > COPY_JOBS && forecast->future.unsettled == 0));
}

bool forecast_work(struct forecast *forecast)
{
    static bool (*const stages[COMPLETE])(struct forecast * forecast) = {
        copy_hosts, copy_jobs, copy_advances, copy_tasks, enter_jobs, play, judge, close_future, free_kins,
    };
    if (forecast->stage == COMPLETE)
        return false;
    bool needless = is_needless(forecast);
    if (!needless && forecast->future.shadow && shadow_catch_up(forecast->future.shadow))
        return true;
    if (needless || !stages[forecast->stage](forecast)) {
        forecast->stage = needless ? CLOSE : forecast->stage + 1;
        forecast->cursor = 0;
    }
    return forecast->stage != COMPLETE;
}

void forecast_cut_short(struct forecast *forecast)
{
    forecast->is_cut_short |= forecast->stage < CLOSE;
}

/* Why some task of a job has no start, apart from what its twin has met. */
static uint32_t code_of_tasks(const struct job *job)
{
    if (taskset_first(&job->tasks, ALL_TASKS, TASK_ERROR, TASK_RUNNING))
        return WAIT_START_IN_ERROR;
    SPANS_EACH(span, &job->tasks)
    if ((span->state & TASK_HOLDS_OF_PEOPLE) && !(span->state & TASK_RUNNING))
        return WAIT_START_HELD;
    return 0;
}

static struct reason reason_of(const struct forecast *forecast, const struct job *job, const struct twin *twin)
{
    struct hindrance hindrance = twin ? twin->hindrance : (struct hindrance){ 0 };
    struct reason question = { 0 };
    if (!has_task_to_start(job) || (twin && twin->first_usec && twin->to_start == 0) ||
        (job_request(job)->together && code_of_tasks(job)))
        return (struct reason){ code_of_tasks(job) };
    if (forecast->core->scheduler_paused)
        return (struct reason){ WAIT_START_STOPPED };
    if (hindrance.code == WAIT_START_NEVER && core_awaits_groups(forecast->core, job_request(job), &question))
        return question;
    if (hindrance.code == WAIT_START_BEHIND_ENDLESS && hindrance.job == job_id(job))
        return (struct reason){ WAIT_START_BEHIND_ITSELF };
    const struct job *other = job_find(forecast->core, hindrance.job);
    if (forecast->omits_jobs && hindrance.code == WAIT_START_AFTER_UNKNOWN && other && has_task_to_start(other) &&
        !idmap_get(&forecast->future.twins, hindrance.job))
        return (struct reason){ WAIT_START_TOO_FAR };
    if (hindrance.code)
        return reason_make(hindrance.code, "%u%s", hindrance.job, other ? other->name : NULL);
    return (struct reason){ forecast->is_cut_short || forecast->omits_jobs ? WAIT_START_TOO_FAR : WAIT_START_CHANGED };
}

struct estimate forecast_estimate(const struct forecast *forecast, const struct job *job)
{
    const struct twin *twin = idmap_get(&forecast->future.twins, job_id(job));
    struct estimate estimate = { .reason = reason_of(forecast, job, twin) };
    if (twin && has_task_to_start(job)) {
        estimate.next_usec = twin->first_usec;
        estimate.last_usec = estimate.reason.code ? 0 : twin->last_usec;
    }
    return estimate;
}

void forecast_free(struct forecast *forecast)
{
    void *item;
    if (!forecast)
        return;
    forecast_cut_short(forecast);
    while (forecast_work(forecast))
        continue;
    for (uint32_t id = 0; (item = idmap_next(&forecast->future.twins, &id));)
        free(item);
    idmap_free(&forecast->future.twins);
    idmap_free(&forecast->kins);
    free(forecast);
}
