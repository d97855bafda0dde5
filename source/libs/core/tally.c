#include "core/tally.h"

#include "base/pattern.h"
#include "sched/demand.h"

#define OTHERS "(other)"

/* The waiting tasks of one category, which hangs on to it. Those in line share a cause. */
struct cohort {
    struct category *category;
    struct job_tally *tallies[TALLY_KINDS];
    uint64_t in_line;
    uint32_t jobs, slots; /* the second of each task */
    enum demand_cause cause;
    TAILQ_ENTRY(cohort) link; /* while it has tasks in line */
};

struct tallies {
    struct map by_name[TALLY_KINDS];
    struct demand_count causes[DEMAND_CAUSES];
    TAILQ_HEAD(, cohort) cohorts; /* the next to be judged first */
    uint32_t cohort_count;
    struct idmap arrays; /* what each has been counted as */
    struct ids stale;    /* arrays with so many spans that they are counted only when somebody reads */
};

void tallies_init(struct core *core)
{
    core->tallies = xcalloc(1, sizeof *core->tallies);
    TAILQ_INIT(&core->tallies->cohorts);
}

/* A name that has a tally keeps it, and so does one that has none. */
static struct job_tally *tally_of(struct core *core, enum tally_kind kind, const char *name)
{
    static const uint32_t most[TALLY_KINDS] = { 1, 2000, 500, 500 };
    struct map *map = &core->tallies->by_name[kind];
    struct job_tally *tally = map_get(map, name);
    if (!tally && map_count(map) >= most[kind])
        tally = map_get(map, name = OTHERS);
    if (!tally) {
        map_put(map, name, tally = xcalloc(1, sizeof *tally));
        tally->name = xstrdup(name);
    }
    return tally;
}

static void find_tallies(struct core *core, const struct request *request, const char *queue,
                         struct job_tally *ret[TALLY_KINDS])
{
    ret[TALLY_ALL] = tally_of(core, TALLY_ALL, "");
    ret[TALLY_USER] = tally_of(core, TALLY_USER, request->owner.user);
    ret[TALLY_PROJECT] = tally_of(core, TALLY_PROJECT, text_or(request->project, "(none)"));
    ret[TALLY_QUEUE] = tally_of(core, TALLY_QUEUE, queue);
}

static void add(struct job_tally *tally, enum phase phase, int64_t tasks, int64_t slots)
{
    tally->tasks[phase] += tasks;
    tally->slots[phase] += slots;
}

/* ---- Waiting tasks */

/* What keeps tasks out of line. Of several causes, the one counts that is least likely to go by itself. */
static enum demand_cause cause_of_state(const struct job *job, uint32_t state)
{
    return state & TASK_ERROR                                                ? DEMAND_ERROR
           : state & TASK_HOLDS_OF_PEOPLE                                    ? DEMAND_HOLD
           : job_awaits_jobs(job) || state & (TASK_HOLD_ARRAY | TASK_DOOMED) ? DEMAND_DEPENDENCY
           : job_awaits_time(job)                                            ? DEMAND_START_TIME
           : state & TASK_PAUSED                                             ? DEMAND_RETRY
           : job->pins                                                       ? DEMAND_BEING_CHANGED
                                                                             : DEMAND_NONE;
}

static enum phase phase_of_cause(enum demand_cause cause)
{
    return cause == DEMAND_ERROR                                ? PHASE_ERROR
           : cause == DEMAND_HOLD || cause == DEMAND_DEPENDENCY ? PHASE_HELD
                                                                : PHASE_PENDING;
}

struct waiting core_count_waiting(const struct core *core, const struct job *job)
{
    struct waiting waiting = { { 0 } };
    uint32_t *tasks = waiting.tasks;
    enum demand_cause of_rest = DEMAND_TASK_LIMIT;
    SPANS_EACH(span, &job->tasks)
    if (!(span->state & TASK_RUNNING))
        tasks[cause_of_state(job, span->state)] += (span->last - span->first) / MAX(1, job->tasks.step) + 1;
    for (enum demand_cause code = WAITING_CAUSES - 1; code > DEMAND_NONE; code--)
        of_rest = tasks[code] && job_request(job)->together ? code : of_rest; /* they wait for their siblings */
    uint32_t site = core->catalog.config->max_aj_instances;
    uint32_t most = MIN(site ? site : UINT32_MAX, job->task_concurrency ? job->task_concurrency : UINT32_MAX);
    uint32_t in_line = job->sched.ready ? MIN(tasks[DEMAND_NONE], most - MIN(most, job->run_count)) : 0;
    tasks[of_rest] += tasks[DEMAND_NONE] - in_line;
    if (job_is_array(job) && phase_of_cause(of_rest) != PHASE_PENDING) {
        waiting.siblings = tasks[DEMAND_NONE] - in_line;
        waiting.cause_of_siblings = of_rest;
    }
    tasks[DEMAND_NONE] = in_line;
    return waiting;
}

static char *only_queue(const struct request *request)
{
    char *queue = NULL;
    EACH (char, entry, &request->hard_queues) {
        AUTO(freep) char *name = xstrndup(entry, strcspn(entry, "@"));
        if (!*name || !pattern_is_literal(name) || (queue && !streq(queue, name))) {
            free(queue);
            return NULL;
        }
        text_replace(&queue, name);
    }
    return queue;
}

static struct cohort *cohort_of(struct core *core, const struct job *job)
{
    struct cohort *cohort = *category_memo(job->sched.category);
    if (cohort)
        return cohort;
    AUTO(freep) char *queue = only_queue(job_request(job));
    cohort = *category_memo(job->sched.category) = xmalloc(sizeof *cohort);
    *cohort = (struct cohort){ job->sched.category, .slots = sched_job_least_slots(&job->sched) };
    find_tallies(core, job_request(job), text_or(queue, "(any)"), cohort->tallies);
    return cohort;
}

static void add_demand(struct tallies *all, const struct cohort *cohort, enum demand_cause cause, int64_t tasks)
{
    all->causes[cause].tasks += tasks;
    all->causes[cause].slots += tasks * cohort->slots;
}

static void add_waiting(struct tallies *all, struct cohort *cohort, enum demand_cause cause, int64_t tasks)
{
    if (tasks == 0)
        return;
    for (enum tally_kind kind = 0; kind < TALLY_KINDS; kind++)
        add(cohort->tallies[kind], phase_of_cause(cause), tasks, tasks * cohort->slots);
    add_demand(all, cohort, cause ? cause : cohort->cause, tasks);
    if (cause)
        return;
    if (cohort->in_line == 0) {
        TAILQ_INSERT_HEAD(&all->cohorts, cohort, link);
        all->cohort_count++;
    }
    if ((cohort->in_line += (uint64_t)tasks) == 0) {
        TAILQ_REMOVE(&all->cohorts, cohort, link);
        all->cohort_count--;
    }
}

static void add_siblings(struct cohort *cohort, const struct waiting *waiting, int sign)
{
    int64_t tasks = sign * (int64_t)waiting->siblings;
    for (enum tally_kind kind = 0; tasks && kind < TALLY_KINDS; kind++) {
        add(cohort->tallies[kind], phase_of_cause(waiting->cause_of_siblings), -tasks, -tasks * cohort->slots);
        add(cohort->tallies[kind], PHASE_PENDING, tasks, tasks * cohort->slots);
    }
}

/* A job that is no array keeps the cause of its one task in itself, counted from 1. */
static struct waiting counted_as(const struct core *core, const struct job *job)
{
    const struct waiting *kept = job_is_array(job) ? idmap_get(&core->tallies->arrays, job_id(job)) : NULL;
    struct waiting waiting = kept ? *kept : (struct waiting){ { 0 } };
    if (job->tallied_cause)
        waiting.tasks[job->tallied_cause - 1] = 1;
    return waiting;
}

static void count_as(struct core *core, struct job *job, struct waiting now)
{
    struct waiting before = counted_as(core, job), *kept = NULL;
    if (memcmp(&before, &now, sizeof now) == 0)
        return;
    struct cohort *cohort = cohort_of(core, job);
    bool was_counted = false, is_counted = false;
    job->tallied_cause = 0;
    for (enum demand_cause cause = 0; cause < WAITING_CAUSES; cause++) {
        add_waiting(core->tallies, cohort, cause, (int64_t)now.tasks[cause] - before.tasks[cause]);
        was_counted |= before.tasks[cause] > 0;
        is_counted |= now.tasks[cause] > 0;
        if (now.tasks[cause] && !job_is_array(job))
            job->tallied_cause = (cause + 1) & 15;
    }
    add_siblings(cohort, &before, -1);
    add_siblings(cohort, &now, 1);
    if (job_is_array(job)) {
        free(idmap_get(&core->tallies->arrays, job_id(job)));
        if (is_counted)
            *(kept = xmalloc(sizeof *kept)) = now;
        idmap_set(&core->tallies->arrays, job_id(job), kept);
    }
    if ((cohort->jobs += (uint32_t)(is_counted - was_counted)) == 0)
        free(TAKE(*category_memo(job->sched.category)));
}

void tally_job(struct core *core, struct job *job)
{
    if (job->tasks.page_count <= 1)
        count_as(core, job, core_count_waiting(core, job));
    else
        ids_add(&core->tallies->stale, job_id(job));
}

void tally_drop_job(struct core *core, struct job *job)
{
    count_as(core, job, (struct waiting){ { 0 } });
    ids_remove(&core->tallies->stale, job_id(job));
}

static struct tallies *settled(struct core *core)
{
    for (uint32_t i = 0; i < core->tallies->stale.count; i++) {
        struct job *job = job_find(core, core->tallies->stale.items[i]);
        count_as(core, job, core_count_waiting(core, job));
    }
    ids_free(&core->tallies->stale);
    return core->tallies;
}

uint32_t core_count_cohorts(struct core *core)
{
    return settled(core)->cohort_count;
}

void core_judge_cohort(struct core *core, enum demand_cause (*judge)(const struct job *job, void *context),
                       void *context)
{
    struct tallies *all = settled(core);
    struct cohort *cohort = TAILQ_FIRST(&all->cohorts);
    const struct sched_job *first = cohort ? category_first_in_line(cohort->category) : NULL;
    if (!cohort)
        return;
    enum demand_cause cause = first ? judge(CONTAINER_OF(first, const struct job, sched), context) : DEMAND_NONE;
    add_demand(all, cohort, cohort->cause, -(int64_t)cohort->in_line);
    add_demand(all, cohort, cohort->cause = cause, (int64_t)cohort->in_line);
    TAILQ_REMOVE(&all->cohorts, cohort, link);
    TAILQ_INSERT_TAIL(&all->cohorts, cohort, link);
}

/* ---- Runs */

/* A parallel run counts in the queue of its master, and its slots where they are. */
static void add_run(struct core *core, const struct run *run, int sign)
{
    enum phase phase = run->tallied_phase;
    EACH (struct grant, grant, &run->record.grants) {
        int tasks = grant == run->record.grants.items[0] ? sign : 0;
        for (enum tally_kind kind = 0; kind < TALLY_KINDS; kind++)
            add(kind == TALLY_QUEUE && !tasks ? tally_of(core, kind, grant->queue) : run->tallies[kind], phase, tasks,
                sign * (int64_t)grant->slots);
    }
}

void tally_run(struct core *core, struct run *run)
{
    enum phase phase = run->record.suspended || run->allocation->suspension ? PHASE_SUSPENDED : PHASE_RUNNING;
    if (run->tallied_phase == phase)
        return;
    if (run->tallied_phase)
        add_run(core, run, -1);
    else
        find_tallies(core, allocation_request(run->allocation), instance_values(run_instance(run))->name, run->tallies);
    run->tallied_phase = phase;
    add_run(core, run, 1);
}

void tally_drop_run(struct core *core, struct run *run)
{
    if (run->tallied_phase)
        add_run(core, run, -1);
    run->tallied_phase = 0;
}

/* ---- Reading */

enum phase tally_phase(const struct job *job)
{
    return job->run_count ? LIST_FIRST(&job->runs)->tallied_phase : phase_of_cause(MAX(job->tallied_cause, 1U) - 1);
}

void core_count_tasks(const struct core *core, const struct job *job, uint32_t ret[PHASES])
{
    struct waiting waiting = core_count_waiting(core, job);
    const struct run *run;
    memset(ret, 0, PHASES * sizeof *ret);
    for (enum demand_cause cause = 0; cause < WAITING_CAUSES; cause++)
        ret[phase_of_cause(cause)] += waiting.tasks[cause];
    ret[phase_of_cause(waiting.cause_of_siblings)] -= waiting.siblings;
    ret[PHASE_PENDING] += waiting.siblings;
    LIST_FOREACH (run, &job->runs, of_job)
        ret[run->tallied_phase]++;
    EACH (struct end_group, group, core_task_ends(core, job_id(job)))
        ret[group->state == END_COMPLETED ? PHASE_COMPLETED : PHASE_FAILED] += group->count;
}

void tallies_loaded(struct core *core)
{
    const struct finished_job *job;
    MAP_EACH (struct run, run, &core->runs)
        tally_run(core, run);
    STAILQ_FOREACH(job, &core->finished_line, link)
    tally_of(core, TALLY_USER, job->owner);
}

const struct map *core_tallies(struct core *core, enum tally_kind kind)
{
    static const enum kind objects[TALLY_KINDS] = { KIND_NONE, KIND_USER, KIND_PROJECT, KIND_QUEUE };
    static const char *const usual[TALLY_KINDS] = { "", NULL, "(none)", "(any)" };
    if (usual[kind])
        tally_of(core, kind, usual[kind]);
    MAP_EACH (const void, object, &core->catalog.objects[objects[kind]])
        tally_of(core, kind, object_name(object));
    return &settled(core)->by_name[kind];
}

const struct job_tally *core_tally(struct core *core)
{
    settled(core);
    return tally_of(core, TALLY_ALL, "");
}

const struct demand_count *core_demand(struct core *core)
{
    return settled(core)->causes;
}

void tallies_free(struct core *core)
{
    for (enum tally_kind kind = 0; kind < TALLY_KINDS; kind++) {
        MAP_EACH (struct job_tally, tally, &core->tallies->by_name[kind]) {
            free(tally->name);
            free(tally);
        }
        map_free(&core->tallies->by_name[kind]);
    }
    idmap_free(&core->tallies->arrays);
    ids_free(&core->tallies->stale);
    free(core->tallies);
}
