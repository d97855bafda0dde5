#include "core/wake_plan.h"

#include "core/job.h"
#include "core/operation.h"
#include "core/preempt.h"
#include "core/queues.h"
#include "sched/describe.h"
#include "sched/shadow.h"

#define JOBS_A_STEP 256
#define MOST_COPIES 100000 /* beyond these, only the first job of each request is copied */
#define USEC_A_STEP 500    /* of rest before the next plan */
#define MOST_REST_USEC (60 * USEC_PER_SEC)

struct copy {
    struct sched_job sched;
    uint32_t ready; /* tasks */
};

enum stage { COPY_ADVANCES, COPY_HOSTS, COPY_JOBS, PLACE, RELEASE_RUNS, RELEASE_JOBS, STAGES };

struct wake_plan {
    struct operation operation;
    void (*done)(struct core *core, const struct map *wanted);
    struct core *core;
    struct sched *shadow;
    enum stage stage;
    uint32_t cursor; /* how far the stage has come */
    uint32_t steps, slots, waiting;
    struct idmap copies;
    struct vec advances, allocations;
    struct vec off, stopping; /* of struct host_state; the second are the last resort */
    struct map counts;        /* of the copies of each category */
    struct map wanted;
};

static uint32_t ready_tasks(const struct sched_job *job, UNUSED void *context)
{
    return CONTAINER_OF(job, struct copy, sched)->ready;
}

static uint32_t set_states(const struct instance *instance, void *core)
{
    return queue_set_states(core, instance);
}

static struct copy *copy_of(struct wake_plan *plan, const struct job *job)
{
    struct copy *copy = idmap_get(&plan->copies, job_id(job));
    if (copy)
        return copy;
    *(copy = xmalloc(sizeof *copy)) = (struct copy){ { .since_usec = job->sched.since_usec } };
    sched_job_init(plan->shadow, &copy->sched, job_id(job), job_request(job));
    copy->sched.is_array = job_is_array(job);
    idmap_set(&plan->copies, job_id(job), copy);
    return copy;
}

/* As it will be once it has registered, and has been found healthy. If it was last switched on in vain, its memory
 * was what a fresh boot leaves. */
static void bring_up(struct wake_plan *plan, const struct host_state *state)
{
    const struct node *node = sched_node(plan->shadow, state->host.name);
    if (!node)
        return;
    if (!state->host.link || state->record.power.stage)
        shadow_presume_idle(plan->shadow, state->host.name, !state->record.power.is_unused);
    EACH (struct instance, instance, node_instances(node))
        sched_set_state(plan->shadow, instance, queue_own_state(plan->core, instance));
}

/* Each stage returns whether it has more to do. */
static bool copy_advances(struct wake_plan *plan)
{
    const struct reservation *reservation = idmap_next(&plan->core->advances, &plan->cursor);
    if (reservation) {
        vec_push(&plan->advances, object_copy(&reservation_type, reservation));
        sched_add_advance(plan->shadow, plan->advances.items[plan->advances.count - 1]);
    }
    return reservation;
}

static bool copy_hosts(struct wake_plan *plan)
{
    if (plan->cursor >= plan->core->host_list.count)
        return false;
    struct host_state *state = plan->core->host_list.items[plan->cursor++];
    const struct host_record *record = &state->record;
    const struct node *node = sched_node(plan->core->sched, state->host.name);
    const struct run *run;
    shadow_copy_load(plan->core->sched, state->host.name);
    EACH (struct instance, instance, node ? node_instances(node) : &(struct vec){ 0 })
        plan->slots += MIN(instance_values(instance)->slots, MOST_COPIES - plan->slots);
    LIST_FOREACH (run, &state->host.runs, of_host) {
        struct allocation *allocation =
            sched_restore(plan->shadow, &copy_of(plan, run->job)->sched, allocation_request(run->allocation),
                          run->record.pe, &run->record.grants, &run->allocation->map_grants, run->record.start_usec);
        vec_push(&plan->allocations, allocation);
        run_restore_booking(plan->shadow, run, allocation);
        plan->steps++;
    }
    if (record->power.stage == POWER_OFF || record->power.stage == POWER_STOPPING)
        vec_push(record->power.stage == POWER_OFF ? &plan->off : &plan->stopping, state);
    else if (record->power.stage == POWER_STARTING ||
             (state->is_unchecked && state->host.link && !record->sickness && !record->reboot.stage))
        bring_up(plan, state);
    return true;
}

/* No more jobs of one request can start than there are slots. */
static bool copy_jobs(struct wake_plan *plan)
{
    const struct job *job;
    for (int count = 1; (job = idmap_next(&plan->core->jobs, &plan->cursor)); count++) {
        char category[16] = "";
        if (job->sched.ready)
            snprintf(category, sizeof category, "%u", sched_job_category(&job->sched));
        if (*category && counter_get(&plan->counts, category) < (plan->waiting < MOST_COPIES ? plan->slots : 1)) {
            struct copy *copy = copy_of(plan, job);
            counter_add(&plan->counts, category, 1);
            copy->ready = MAX(1, job_ready_tasks(plan->core, job));
            sched_job_set_ready(plan->shadow, &copy->sched, true);
            plan->waiting++;
            count += JOBS_A_STEP / 16;
        }
        if (count >= JOBS_A_STEP)
            return true;
    }
    return false;
}

static void want_hosts_of(struct wake_plan *plan, const struct allocation *allocation)
{
    for (uint32_t i = 0; i < allocation->count; i++)
        map_put(&plan->wanted, node_name(instance_node(allocation->shares[i].instance)), plan);
}

/* A host that no job takes stays open, since it may be one of several that a parallel job needs. */
static bool place(struct wake_plan *plan)
{
    struct decision decision = shadow_next(plan->shadow);
    for (; decision.kind == DECISION_START; decision = shadow_next(plan->shadow)) {
        struct copy *copy = CONTAINER_OF(decision.job, struct copy, sched);
        vec_push(&plan->allocations, decision.allocation);
        want_hosts_of(plan, decision.allocation);
        plan->waiting -= --copy->ready == 0;
        sched_job_set_ready(plan->shadow, &copy->sched, copy->ready > 0);
        if (!decision.is_followed)
            return true;
    }
    if (decision.kind == DECISION_PENDING)
        return true;
    uint32_t next = plan->cursor++;
    if (plan->waiting && next < plan->off.count + plan->stopping.count) {
        bring_up(plan, next < plan->off.count ? plan->off.items[next] : plan->stopping.items[next - plan->off.count]);
        return true;
    }
    EACH (struct allocation, claim, shadow_claims(plan->shadow))
        want_hosts_of(plan, claim);
    plan->done(plan->core, &plan->wanted);
    return false;
}

static bool release_runs(struct wake_plan *plan)
{
    if (plan->cursor == plan->allocations.count)
        return false;
    sched_release(plan->shadow, plan->allocations.items[plan->cursor++]);
    return true;
}

static bool release_jobs(struct wake_plan *plan)
{
    struct copy *copy = idmap_next(&plan->copies, &plan->cursor);
    if (!copy)
        return false;
    sched_job_done(plan->shadow, &copy->sched);
    free(copy);
    return true;
}

static enum progress plan_step(UNUSED struct core *core, struct operation *operation)
{
    static bool (*const stages[STAGES])(struct wake_plan * plan) = {
        copy_advances, copy_hosts, copy_jobs, place, release_runs, release_jobs,
    };
    struct wake_plan *plan = CONTAINER_OF(operation, struct wake_plan, operation);
    plan->steps += plan->stage <= PLACE;
    if (!shadow_catch_up(plan->shadow) && !stages[plan->stage](plan)) {
        plan->stage++;
        plan->cursor = 0;
    }
    return plan->stage == STAGES ? STEP_DONE : STEP_MORE;
}

static void plan_free(struct core *core, struct operation *operation)
{
    struct wake_plan *plan = CONTAINER_OF(operation, struct wake_plan, operation);
    if (plan->stage < RELEASE_RUNS) {
        plan->stage = RELEASE_RUNS;
        plan->cursor = 0;
    }
    while (plan->stage < STAGES)
        plan_step(core, operation);
    EACH (struct reservation, reservation, &plan->advances) {
        sched_remove_advance(plan->shadow, reservation->id);
        object_free(&reservation_type, reservation);
    }
    shadow_close(core->sched);
    core->next_wake_plan_usec = core->uptime_usec + MIN(MOST_REST_USEC, (uint64_t)plan->steps * USEC_A_STEP);
    idmap_free(&plan->copies);
    vec_free(&plan->advances);
    vec_free(&plan->allocations);
    vec_free(&plan->off);
    vec_free(&plan->stopping);
    MAP_EACH (void, count, &plan->counts)
        free(count);
    map_free(&plan->counts);
    map_free(&plan->wanted);
    free(plan);
}

bool wake_plan_is_outdated(const struct core *core)
{
    return core->last.event != core->planned_event || sched_totals(core->sched).waiting != core->planned_jobs;
}

void wake_plan_outdate(struct core *core)
{
    core->planned_jobs = 0;
}

void wake_plan_begin(struct core *core, void (*done)(struct core *core, const struct map *wanted))
{
    struct sched_hooks hooks = { set_states, .ready_tasks = ready_tasks, .context = core };
    struct sched *shadow = core->uptime_usec < core->next_wake_plan_usec
                               ? NULL
                               : shadow_open(core->sched, &core->accounts, hooks, core->now_usec);
    if (!shadow)
        return;
    struct wake_plan *plan = xmalloc(sizeof *plan);
    *plan = (struct wake_plan){ { plan_step, plan_free }, done, core, shadow };
    core->planned_event = core->last.event;
    core->planned_jobs = sched_totals(core->sched).waiting;
    operation_queue(core, &plan->operation);
}
