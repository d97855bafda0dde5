#include "core/future.h"

#include "core/preempt.h"
#include "core/relatives.h"
#include "core/run.h"
#include "core/setbacks.h"
#include "core/usage.h"

/* Calendars go on for ever. */
#define MOST_IDLE_USEC (USEC_PER_SEC * 35 * 24 * 3600)

struct happening {
    struct heap_node node;
    uint64_t usec;
    /* At equal times, in this order. */
    enum happening_kind { RUN_ENDS, JOB_IS_EVICTED, ADVANCE_ENDS, ADVANCE_BEGINS, TIME_COMES, PAUSE_ENDS } kind;
    uint32_t number; /* of the task or the reservation */
    struct twin *twin;
    /* Of a run. */
    struct allocation *allocation;
    struct consumption used; /* by `known_usec` */
    uint64_t since_usec, known_usec;
    bool is_real;
};

static bool happens_before(const struct heap_node *a, const struct heap_node *b)
{
    const struct happening *x = CONTAINER_OF(a, struct happening, node), *y = CONTAINER_OF(b, struct happening, node);
    return x->usec != y->usec ? x->usec < y->usec : x->kind < y->kind;
}

static struct happening *expect(struct future *future, uint64_t usec, enum happening_kind kind, struct twin *twin,
                                uint32_t number)
{
    struct happening *happening = xmalloc(sizeof *happening);
    *happening = (struct happening){ .usec = MAX(usec, future->now_usec), kind, number, twin };
    heap_update(&future->happenings, &happening->node);
    return happening;
}

/* ---- What the shadow asks */

static uint32_t set_states(const struct instance *instance, void *core)
{
    const struct queue_state *known = map_get(&((struct core *)core)->queue_states, instance_name(instance));
    return known ? known->state : 0;
}

static uint32_t ready_tasks(const struct sched_job *job, UNUSED void *core)
{
    const struct twin *twin = CONTAINER_OF(job, struct twin, sched);
    uint32_t ready = taskset_count_ready(&twin->tasks);
    return MIN(ready, twin->most_runs - MIN(twin->most_runs, twin->run_count));
}

/* From now on each slot counts as busy. */
static struct consumption charge(const struct allocation *allocation, uint64_t now_usec, uint64_t *ret_since_usec,
                                 UNUSED void *core)
{
    const struct happening *run = allocation->owner;
    struct consumption used = run->used;
    double seconds = usec_to_seconds(now_usec - run->known_usec) * allocation->slots;
    used.of[USAGE_CPU] += seconds;
    used.of[USAGE_WALLCLOCK] += seconds;
    *ret_since_usec = MIN(run->since_usec, now_usec);
    return used;
}

static bool has_share_tree(const struct future *future)
{
    return catalog_sched_config(future->catalog)->tickets_share;
}

bool future_open(struct future *future, struct core *core)
{
    struct sched_hooks hooks = { set_states, .ready_tasks = ready_tasks, .charge = charge, .context = core };
    *future = (struct future){ .catalog = &core->catalog,
                               .happenings.before = happens_before,
                               .now_usec = core->now_usec,
                               .active_usec = core->now_usec };
    if (!(future->shadow = shadow_open(core->sched, &future->accounts, hooks, core->now_usec)))
        return false;
    if (has_share_tree(future)) {
        MAP_EACH (const struct usage_account, account, &core->accounts) {
            AUTO(freep) char *key = usage_key(account->user, account->project);
            struct usage_account *copy = xmalloc(sizeof *copy);
            *copy = (struct usage_account){ xstrdup(account->user), xstrdup(account->project), account->as_of_usec,
                                            account->decayed };
            map_put(&future->accounts, key, copy);
        }
    }
    return true;
}

/* ---- Tasks */

static void change_tasks(struct twin *twin, struct range tasks, struct task_change change)
{
    AUTO(ids_free) struct ids dropped = { 0 };
    taskset_change(&twin->tasks, tasks, change, &dropped);
}

/* As job_reconsider() does. */
static void reconsider(struct future *future, struct twin *twin)
{
    uint32_t count = twin->awaited || twin->awaits_time || twin->awaits_failure ? 0 : ready_tasks(&twin->sched, NULL);
    if (count && sched_job_request(&twin->sched)->together) {
        SPANS_EACH(span, &twin->tasks)
        count = (span->state & TASK_NOT_READY) && !(span->state & TASK_RUNNING) ? 0 : count;
        count = count < taskset_count_ready(&twin->tasks) ? 0 : count;
    }
    twin->kin->ready += (uint32_t)((count > 0) - twin->sched.ready);
    sched_job_set_ready(future->shadow, &twin->sched, count > 0);
}

void twin_settle(struct future *future, struct twin *twin)
{
    future->unsettled -= twin->is_asked;
    twin->is_asked = false;
}

static bool has_counterpart(const struct future *future, const struct twin *twin, uint32_t task)
{
    for (uint32_t i = 0; i < twin->arrays.count; i++) {
        const struct twin *array = idmap_get(&future->twins, twin->arrays.items[i]);
        if (!array || taskset_first(&array->tasks, tasks_overlapping(one_task(task), twin->step, array->step), 0, 0))
            return true;
    }
    return false;
}

static void release_counterparts(struct future *future, const struct twin *ended, uint32_t task)
{
    for (uint32_t i = 0; i < ended->array_successors.count; i++) {
        struct twin *twin = idmap_get(&future->twins, ended->array_successors.items[i]);
        struct range tasks = tasks_overlapping(one_task(task), ended->step, twin->step);
        for (uint32_t own; tasks.first <= tasks.last && (own = taskset_first(&twin->tasks, tasks, TASK_HOLD_ARRAY, 0));
             tasks.first = own + 1)
            if (!has_counterpart(future, twin, own))
                change_tasks(twin, one_task(own), (struct task_change){ .clear = TASK_HOLD_ARRAY });
        reconsider(future, twin);
    }
}

static void hear_end(struct future *future, struct twin *twin, const struct twin *ended)
{
    bool is_fallible = twin->awaits_failure && ids_contain(&twin->fallible, ended->sched.id);
    if (is_fallible && ended->fails) {
        twin->awaits_failure = false;
        twin->hindrance = (struct hindrance){ 0 };
    }
    if (ended->fails && ids_contain(&twin->required, ended->sched.id)) {
        twin->hindrance = (struct hindrance){ WAIT_START_AFTER_DROPPED, ended->sched.id };
        expect(future, 0, JOB_IS_EVICTED, twin, 0);
    } else if (is_fallible && twin->awaits_failure && --twin->awaited_fallible == 0) {
        expect(future, 0, JOB_IS_EVICTED, twin, 0);
    } else {
        twin->awaited--;
    }
    reconsider(future, twin);
}

static void after_ends(struct future *future, struct twin *twin)
{
    reconsider(future, twin);
    if (twin->tasks.page_count || twin->is_over)
        return;
    twin->is_over = true;
    for (uint32_t i = 0; i < twin->successors.count; i++)
        hear_end(future, idmap_get(&future->twins, twin->successors.items[i]), twin);
}

/* ---- Runs */

static struct happening *add_run(struct future *future, struct twin *twin, uint32_t task, struct allocation *allocation,
                                 uint64_t end_usec)
{
    const struct reservation *advance = idmap_get(&future->advances, allocation_request(allocation)->reservation);
    struct happening *run = expect(future, MIN(end_usec, advance ? advance->end_usec : NEVER), RUN_ENDS, twin, task);
    run->allocation = allocation;
    run->since_usec = run->known_usec = future->now_usec;
    allocation->owner = run;
    twin->run_count++;
    return run;
}

static void start(struct future *future, struct twin *twin, struct allocation *allocation)
{
    uint32_t task = taskset_first_ready(&twin->tasks);
    add_run(future, twin, task, allocation, shadow_end_of(future->shadow, allocation));
    change_tasks(twin, one_task(task), (struct task_change){ .set = TASK_RUNNING });
    twin->first_usec = twin->first_usec ? twin->first_usec : future->now_usec;
    twin->last_usec = future->now_usec;
    if (--twin->to_start == 0)
        twin_settle(future, twin);
    reconsider(future, twin);
    future->is_blind |= twin->kin->has_more && twin->kin->ready == 0;
}

static void end(struct future *future, struct happening *run)
{
    struct twin *twin = run->twin;
    if (run->allocation && has_share_tree(future)) {
        const struct request *request = allocation_request(run->allocation);
        struct usage_policy policy = usage_policy_of(catalog_sched_config(future->catalog));
        struct consumption used = charge(run->allocation, future->now_usec, &run->since_usec, NULL);
        usage_book(&future->accounts, &policy, request->owner.user, request->project, used, run->since_usec,
                   future->now_usec);
    }
    if (run->is_real)
        shadow_outlive_load(run->allocation);
    if (run->allocation) {
        sched_release(future->shadow, run->allocation);
        twin->run_count--;
    }
    change_tasks(twin, one_task(run->number), (struct task_change){ .remove = true });
    release_counterparts(future, twin, run->number);
    after_ends(future, twin);
}

/* ---- Copying */

void future_add_advance(struct future *future, const struct reservation *reservation)
{
    struct reservation *copy = object_copy(&reservation_type, reservation);
    if (copy->deleted)
        copy->end_usec = MAX(copy->start_usec + 1, MIN(copy->end_usec, future->now_usec));
    idmap_set(&future->advances, copy->id, copy);
    sched_add_advance(future->shadow, copy);
    expect(future, copy->start_usec, ADVANCE_BEGINS, NULL, copy->id);
    expect(future, copy->end_usec, ADVANCE_ENDS, NULL, copy->id);
}

static void remove_advance(struct future *future, uint32_t id)
{
    sched_remove_advance(future->shadow, id);
    object_free(&reservation_type, idmap_get(&future->advances, id));
    idmap_set(&future->advances, id, NULL);
}

struct twin *twin_new(struct future *future, const struct job *job, struct kin *kin)
{
    uint32_t site = future->catalog->config->max_aj_instances, own = job->task_concurrency;
    struct twin *twin = xmalloc(sizeof *twin);
    *twin = (struct twin){ { .since_usec = job->sched.since_usec },
                           kin,
                           { .step = job->tasks.step },
                           .step = MAX(job->array.step, 1),
                           .fails = job->has_failed,
                           .most_runs = MIN(site ? site : UINT32_MAX, own ? own : UINT32_MAX) };
    for (uint32_t i = 0; i < job->tasks.page_count; i++) {
        AUTO(ids_free) struct ids spans = { 0 };
        task_page_export(taskset_pages(&job->tasks)[i], &spans);
        taskset_import_page(&twin->tasks, i ? spans.items[0] : 0, spans.items, spans.count);
    }
    twin->to_start = taskset_count(&job->tasks, TASK_RUNNING | TASK_ERROR | TASK_HOLDS_OF_PEOPLE);
    sched_job_init(future->shadow, &twin->sched, job_id(job), job_request(job));
    twin->sched.is_array = job_is_array(job);
    idmap_set(&future->twins, job_id(job), twin);
    return twin;
}

void twin_copy_task(struct future *future, struct core *core, struct twin *twin, uint32_t task)
{
    struct job *job = job_find(core, twin->sched.id);
    if (!(taskset_find(&twin->tasks, task)->state & TASK_RUNNING)) {
        const struct setback *setback = job ? setback_find(job, task) : NULL;
        expect(future, setback ? setback->resume_usec : 0, PAUSE_ENDS, twin, task);
        return;
    }
    const struct run *run = job ? run_of(core, job, task) : NULL;
    if (!run) { /* it has ended meanwhile */
        expect(future, 0, RUN_ENDS, twin, task);
        return;
    }
    struct allocation *allocation =
        sched_restore(future->shadow, &twin->sched, allocation_request(run->allocation), run->record.pe,
                      &run->record.grants, &run->allocation->map_grants, run->record.start_usec);
    run_restore_booking(future->shadow, run, allocation);
    struct happening *copy =
        add_run(future, twin, task, allocation, run_is_ending(run) ? 0 : shadow_end_of(future->shadow, allocation));
    copy->is_real = true;
    if (has_share_tree(future))
        copy->used = usage_of_allocation(run->allocation, core->now_usec, &copy->since_usec, core);
}

/* A predecessor without a twin never ends. */
static void link_to(struct future *future, struct twin *twin, const struct ids *others, bool by_task)
{
    for (uint32_t i = 0; i < others->count; i++) {
        struct twin *other = idmap_get(&future->twins, others->items[i]);
        if (other)
            ids_push(by_task ? &other->array_successors : &other->successors, twin->sched.id);
    }
}

static void copy_links(struct future *future, const struct core *core, const struct job *job, struct twin *twin)
{
    struct relatives relatives = core_relatives(core, job);
    twin->required = relatives_list(core, job, AFTER_SUCCESS);
    twin->fallible = relatives_list(core, job, AFTER_FAILURE);
    twin->awaited_fallible = twin->fallible.count;
    twin->predecessors = relatives.predecessors;
    twin->arrays = relatives.task_predecessors;
    twin->awaited = twin->predecessors.count;
    link_to(future, twin, &twin->predecessors, false);
    link_to(future, twin, &twin->arrays, true);
    ids_free(&relatives.successors);
    ids_free(&relatives.task_successors);
}

/* Holds that have fallen since the tasks were copied. */
static void follow_array_holds(struct twin *twin, const struct job *job)
{
    SPANS_EACH(span, &job->tasks)
    if (!(span->state & TASK_HOLD_ARRAY))
        change_tasks(twin, (struct range){ span->first, span->last, 1 },
                     (struct task_change){ .with = TASK_HOLD_ARRAY, .clear = TASK_HOLD_ARRAY });
}

uint32_t twin_enter(struct future *future, const struct core *core, struct twin *twin)
{
    const struct job *job = job_find(core, twin->sched.id);
    const struct reservation *advance = idmap_get(&future->advances, sched_job_request(&twin->sched)->reservation);
    bool awaits_tasks = taskset_first(&twin->tasks, ALL_TASKS, TASK_HOLD_ARRAY, 0);
    if (!job || job_is_doomed(job)) {
        expect(future, 0, JOB_IS_EVICTED, twin, 0);
        twin->hindrance.code = WAIT_START_CHANGED;
        return 0;
    }
    if (advance)
        expect(future, advance->end_usec, JOB_IS_EVICTED, twin, 0);
    if ((twin->awaits_failure = job->extras && job->extras->links.awaits_failure))
        twin->hindrance.code = WAIT_START_AFTER_FAILURE;
    if (awaits_tasks)
        follow_array_holds(twin, job);
    if (awaits_tasks || job_awaits_jobs(job))
        copy_links(future, core, job, twin);
    if (job->start_after_usec > future->now_usec) {
        twin->awaits_time = true;
        expect(future, job->start_after_usec, TIME_COMES, twin, 0);
    }
    reconsider(future, twin);
    return twin->predecessors.count + twin->arrays.count;
}

/* ---- Time */

/* Its waiting tasks go without having run. Successors hear of them one by one. */
static void evict(struct future *future, struct twin *twin)
{
    twin->fails |= taskset_first(&twin->tasks, ALL_TASKS, 0, TASK_RUNNING) != 0;
    uint32_t task = twin->array_successors.count ? taskset_first(&twin->tasks, ALL_TASKS, 0, TASK_RUNNING) : 0;
    change_tasks(twin, task ? one_task(task) : ALL_TASKS,
                 (struct task_change){ .without = TASK_RUNNING, .remove = true });
    if (task) {
        release_counterparts(future, twin, task);
        expect(future, 0, JOB_IS_EVICTED, twin, 0);
    }
    if (twin->to_start && !twin->hindrance.code)
        twin->hindrance.code = WAIT_START_ADVANCE_ENDS;
    twin_settle(future, twin);
    after_ends(future, twin);
}

static void happen(struct future *future, struct happening *happening)
{
    struct twin *twin = happening->twin;
    switch (happening->kind) {
    case RUN_ENDS:
        end(future, happening);
        break;
    case JOB_IS_EVICTED:
        evict(future, twin);
        break;
    case ADVANCE_ENDS:
        remove_advance(future, happening->number);
        break;
    case ADVANCE_BEGINS: /* the shadow's clock sees to that */
        break;
    case TIME_COMES:
        twin->awaits_time = false;
        reconsider(future, twin);
        break;
    case PAUSE_ENDS:
        change_tasks(twin, one_task(happening->number), (struct task_change){ .clear = TASK_PAUSED });
        reconsider(future, twin);
    }
}

static struct happening *next_happening(const struct future *future)
{
    struct heap_node *first = heap_first(&future->happenings);
    return first ? CONTAINER_OF(first, struct happening, node) : NULL;
}

/* Returns whether the shadow had something to do. */
static bool dispatch(struct future *future)
{
    struct decision decision = shadow_next(future->shadow);
    if (decision.kind != DECISION_START)
        return decision.kind == DECISION_PENDING;
    for (;; decision = shadow_next(future->shadow)) {
        start(future, CONTAINER_OF(decision.job, struct twin, sched), decision.allocation);
        future->events++;
        future->active_usec = future->now_usec;
        if (!decision.is_followed)
            return true;
    }
}

bool future_step(struct future *future)
{
    struct happening *first = next_happening(future);
    uint64_t next = first ? first->usec : NEVER;
    if (first && next <= future->now_usec) {
        heap_remove(&future->happenings, &first->node);
        happen(future, first);
        free(first);
        future->events++;
        future->active_usec = future->now_usec;
        return true;
    }
    if (dispatch(future))
        return true;
    uint64_t change = shadow_next_change(future->shadow);
    if (next == NEVER && change - future->active_usec > MOST_IDLE_USEC)
        return false;
    future->now_usec = MIN(next, change);
    if (shadow_set_time(future->shadow, future->now_usec, future->events))
        future->events = 0;
    return true;
}

bool future_close_step(struct future *future, struct core *core, uint32_t *cursor)
{
    struct vec *nodes = &future->happenings.nodes;
    uint32_t id = 0;
    if (nodes->count) {
        AUTO(freep) struct happening *last = CONTAINER_OF(nodes->items[nodes->count - 1], struct happening, node);
        heap_remove(&future->happenings, &last->node);
        if (last->allocation)
            sched_release(future->shadow, last->allocation);
        return true;
    }
    struct twin *twin = idmap_next(&future->twins, cursor);
    if (twin) {
        sched_job_done(future->shadow, &twin->sched);
        taskset_free(&twin->tasks);
        ids_free(&twin->predecessors);
        ids_free(&twin->arrays);
        ids_free(&twin->required);
        ids_free(&twin->fallible);
        ids_free(&twin->successors);
        ids_free(&twin->array_successors);
        return true;
    }
    if (idmap_next(&future->advances, &id)) {
        remove_advance(future, id);
        return true;
    }
    shadow_close(core->sched);
    future->shadow = NULL;
    heap_free(&future->happenings);
    idmap_free(&future->advances);
    usage_accounts_free(&future->accounts);
    return false;
}
