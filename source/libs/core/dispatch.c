#include "core/dispatch.h"

#include "core/content.h"
#include "core/eligible.h"
#include "core/finish.h"
#include "core/history.h"
#include "core/job.h"
#include "core/order.h"
#include "core/output.h"
#include "core/preempt.h"
#include "core/run.h"
#include "core/run_end.h"
#include "core/setbacks.h"
#include "core/terms.h"
#include "core/usage.h"
#include "model/pe.h"

#include <signal.h>

#define MOST_STARTS_A_SLICE 256
#define USUAL_SIMULATED_SECONDS 3

static void on_suspension_changed(const struct allocation *allocation, void *core)
{
    struct run *run = allocation->owner;
    if (run->record.over_threshold !=
        allocation->over_threshold) { /* the other causes are found again after a restart */
        run->record.over_threshold = allocation->over_threshold;
        run_save(core, run);
    }
    if (run->record.lent && !allocation->lent) {
        run->record.lent = 0;
        run->record.displacement = run_is_ending(run) ? run->record.displacement : 0;
        run_save(core, run);
    }
    run_send_wish(core, run);
}

static uint32_t ready_tasks(const struct sched_job *job, void *core)
{
    return job_ready_tasks(core, CONTAINER_OF(job, struct job, sched));
}

void dispatch_set_hooks(struct sched_hooks *hooks)
{
    hooks->ready_tasks = ready_tasks;
    hooks->suspension_changed = on_suspension_changed;
    hooks->judge_victim = preempt_judge;
    hooks->may_preempt = preempt_may_be_tried;
    hooks->charge = usage_of_allocation;
}

static uint32_t simulated_seconds_of(const struct content *packed)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    spec_unpack(packed, NULL, &spec);
    return spec.arguments.count ? (uint32_t)MIN(strtoul(spec.arguments.items[0], NULL, 10), RANGE_MAX)
                                : USUAL_SIMULATED_SECONDS;
}

static void simulate(struct core *core, struct run *run)
{
    if (!run->terms->simulated_seconds)
        run->terms->simulated_seconds = simulated_seconds_of(run->terms->spec);
    run->record.simulated = true;
    run->record.simulated_seconds = run->terms->simulated_seconds;
    run_apply(core, run, RUN_IS_SIMULATED);
    job_note_start(core, run->job);
}

static bool end_a_simulated_run(struct core *core)
{
    struct heap_node *first = heap_first(&core->simulations);
    struct run *run = first ? CONTAINER_OF(first, struct run, simulation) : NULL;
    if (!run || run->simulated_end_usec > core->now_usec)
        return false;
    bool killed = run->simulated_end_usec == 0;
    run_end(core, run,
            &(struct run_report){ .start_usec = MIN(core->now_usec, run->record.start_usec + SIMULATED_TRANSFER_USEC),
                                  .end_usec = killed ? core->now_usec : run->simulated_end_usec,
                                  .failed = killed ? FAILED_AFTER_JOB : FAILED_NOT,
                                  .signal = killed ? SIGKILL : 0,
                                  .exit_status = killed ? 128 + SIGKILL : 0 });
    return true;
}

/* Its hosts are as they are now, and not as they were when it began to wait for its victims. */
static void prepare(struct core *core, struct run *run)
{
    const struct allocation *allocation = run->allocation;
    if (core->catalog.config->qmaster.simulate_execds) {
        simulate(core, run);
        return;
    }
    run->record.incarnation = xstrdup(run->host->incarnation);
    run->record.amendable = run->host->amends;
    run->awaits_port = run->job->has_streams;
    for (const struct share *share = allocation->shares + 1; share < allocation->shares + allocation->count; share++)
        if (share->first_on_host)
            run->record.amendable &=
                part_create(core, run, node_name(instance_node(share->instance)), 0, NULL)->host->amends;
}

struct run *dispatch_start(struct core *core, const struct decision *decision, const struct identity *who)
{
    struct job *job = CONTAINER_OF(decision->job, struct job, sched);
    struct allocation *allocation = decision->allocation;
    struct run_record record = { .id = ++core->last.run,
                                 .start_usec = allocation->start_usec,
                                 .job = job_id(job),
                                 .task = taskset_first_ready(&job->tasks),
                                 .pe = xstrdup(allocation->pe) };
    const struct pe *pe = catalog_find(&core->catalog, KIND_PE, allocation->pe);
    record.tight = pe && pe->control_slaves;
    record.job_is_first_task = pe && pe->job_is_first_task;
    record.accounting_summary = pe && pe->accounting_summary;
    record.master_forks = pe && pe_switch_is_on(pe->master_forks);
    record.daemon_forks = pe && pe_switch_is_on(pe->daemon_forks);
    record.eligible = eligible_since(job, record.task);
    allocation_list_grants(allocation, &record.grants);
    EACH (struct map_grant, grant, &allocation->map_grants)
        vec_push(&record.map_grants, object_copy(&map_grant_type, grant));
    struct run *run = run_new(core, job, &record, terms_make(core, job, allocation), allocation);
    tasks_apply(core, job, one_task(run->record.task), TASK_STARTS);
    run_apply(core, run, RUN_IS_GRANTED);
    preempt_for(core, run, &decision->victims, who);
    if (run->record.awaited.size == 0)
        prepare(core, run);
    run_changed(core, run);
    emit(core, (struct core_event){ CORE_RUN_ORDERED, .run = run });
    job_touch(core, job);
    return run;
}

/* -now y: all of a job's tasks start at once, or the job goes. */
static void judge_immediate_jobs(struct core *core)
{
    for (uint32_t i = 0; i < core->immediate_jobs.count; i++) {
        struct job *job = job_find(core, core->immediate_jobs.items[i]);
        if (!job || job->started_at_once)
            continue;
        if (taskset_first(&job->tasks, ALL_TASKS, 0, TASK_RUNNING | TASK_RESTARTED | TASK_ERROR)) {
            job_delete(core, job, "qmaster", "it could not be scheduled at once");
            continue;
        }
        history_note_news(core, job, OUTCOME_STARTED, NULL, &(struct run_report){ 0 });
        job->started_at_once = true;
        job_settle(core, job);
    }
    ids_free(&core->immediate_jobs);
}

static bool has_all_hosts(const struct run *run)
{
    const struct part *part;
    LIST_FOREACH (part, &run->parts, of_run)
        if (!part->host->link)
            return false;
    return run->host->link;
}

static void send_order(struct core *core, struct run *run)
{
    const struct part *part;
    run_apply(core, run, RUN_IS_SENT);
    LIST_FOREACH (part, &run->parts, of_run)
        run_send_order(core, run, part, NULL);
    run_send_order(core, run, NULL, NULL);
    emit(core, (struct core_event){ CORE_RUN_SENT, .run = run });
    if (run_wish(run) != WISH_RUN)
        run_send_wish(core, run);
}

/* Returns whether it is now to be sent. */
static bool finds_room(struct core *core, struct run *run)
{
    enum room room = preempt_room(core, run);
    if (room == ROOM_IS_LOST)
        run_withdraw(core, run, RUN_IS_RECALLED, NULL, NULL);
    if (room != ROOM_IS_FREE)
        return false;
    buf_free(&run->record.awaited);
    sched_delay_start(core->sched, run->allocation, core->now_usec);
    run->record.start_usec = run->allocation->start_usec;
    prepare(core, run);
    run_changed(core, run);
    return !run->record.simulated;
}

static void send_orders(struct core *core)
{
    for (struct run *run = TAILQ_FIRST(&core->unsent_runs), *next; run; run = next) {
        struct content *script = run->job->script;
        next = TAILQ_NEXT(run, of_unsent);
        if (run_wish(run) == WISH_TERMINATE)
            run_abandon(core, run, FAILED_AFTER_JOB, NULL);
        else if (run->record.awaited.size && !finds_room(core, run))
            continue;
        else if (!has_all_hosts(run))
            run_withdraw(core, run, RUN_IS_RECALLED, NULL, NULL);
        else if (script && script->lost)
            run_abandon(core, run, FAILED_TO_OPEN_FILE, "the job's script cannot be read from the spool");
        else if (!script || content_fetch(core, script))
            send_order(core, run);
    }
}

/* Returns whether the scheduler may have more to say. */
static bool follow_decisions(struct core *core, unsigned *starts)
{
    for (bool is_followed = false; *starts < MOST_STARTS_A_SLICE || is_followed; ++*starts) {
        struct decision decision = sched_next(core->sched, core->now_usec);
        if (decision.kind != DECISION_START)
            return decision.kind == DECISION_PENDING;
        dispatch_start(core, &decision, NULL);
        if (decision.victims.size) { /* to choose them was work enough for a slice */
            buf_free(&decision.victims);
            return ++*starts;
        }
        is_followed = decision.is_followed;
    }
    return true;
}

/* Observers hear of an interval once the scheduler has caught up with it, or else when the next begins. */
static void tell_of_interval(struct core *core)
{
    if (core->interval_untold && !core->scheduler_paused)
        emit(core, (struct core_event){ CORE_INTERVAL_BEGAN });
    core->interval_untold = false;
}

void dispatch_tick(struct core *core)
{
    tell_of_interval(core);
    sched_tick(core->sched, core->now_usec);
    core->interval_untold = true;
}

bool core_dispatch(struct core *core, unsigned *ret_starts)
{
    unsigned ends = 0;
    while (ends < MOST_STARTS_A_SLICE && end_a_simulated_run(core))
        ends++;
    *ret_starts = 0;
    /* As after a real end, the jobs that waited for it get in line before its slots are given away. */
    bool releases = ends && !(TAILQ_EMPTY(&core->notices) && TAILQ_EMPTY(&core->stale_holds));
    bool more = !core->scheduler_paused && (releases || follow_decisions(core, ret_starts));
    if (!more)
        tell_of_interval(core);
    if (!ends && !more)
        judge_immediate_jobs(core);
    send_orders(core);
    /* A waiting job comes first, or a victim would resume only to be suspended again. */
    if (!more || *ret_starts == MOST_STARTS_A_SLICE)
        sched_resume_victims(core->sched);
    return ends || more || core->immediate_jobs.count;
}

static bool is_whole(const struct run_record *record)
{
    bool whole = record->grants.count > 0;
    EACH (struct grant, grant, &record->grants)
        whole &= grant->queue && grant->host;
    EACH (struct map_grant, grant, &record->map_grants)
        whole &= grant->resource && grant->id && grant->host;
    EACH (struct holding, holding, &record->holdings)
        whole &= holding->resource && holding->place < record->grants.count;
    return whole;
}

/* A run of format 1 has no terms, and gets them from its job. So does one whose terms were lost. */
int run_read(UNUSED const struct spool_key *key, const void *data, size_t size, void *context, struct error *err)
{
    struct core *core = context;
    AUTO(run_record_clear) struct run_record record = { 0 };
    AUTO(job_spec_clear) struct job_spec granted = { 0 };
    if (object_unpack(&run_record_type, &record, data, size, err) < 0)
        return -EBADMSG;
    struct job *job = job_find(core, record.job);
    if (!job || !is_whole(&record) || !taskset_find(&job->tasks, record.task) || run_find(core, record.id) ||
        run_of(core, job, record.task) || (!job_is_array(job) && record.task != 1))
        return error_set(err, -EBADMSG, "a run of job %u is damaged, or has lost its job", record.job);
    struct terms *terms = terms_of_record(core, job, &record);
    buf_free(&record.own_terms);
    if (terms && terms->spec != job->spec)
        spec_unpack(terms->spec, NULL, &granted);
    struct allocation *allocation =
        sched_restore(core->sched, &job->sched, granted.request.owner.user ? &granted.request : job_request(job),
                      record.pe, &record.grants, &record.map_grants, record.start_usec);
    bool lacks_holdings = !record.has_holdings;
    struct run *run = run_new(core, job, &record, terms ? terms : terms_make(core, job, allocation), allocation);
    if (!terms || lacks_holdings)
        run_save(core, run);
    run_apply(core, run,
              run->record.simulated      ? RUN_IS_SIMULATED
              : run->record.awaited.size ? RUN_IS_GRANTED
                                         : RUN_IS_LOADED);
    run->waits_since_usec = core->uptime_usec;
    if (run->record.had_go)
        run_apply(core, run, RUN_GETS_GO);
    if (run->record.result && run->record.result->id)
        run_apply(core, run, RUN_LEAVES_PARTS);
    if (run->record.over_threshold)
        sched_restore_threshold(run->allocation);
    if (run->record.lent)
        sched_displace(core->sched, allocation, MIN(run->record.lent, DISPLACE_MEMORY));
    run_restore_booking(core->sched, run, allocation); /* last, since its hooks would undo those two in the record */
    if (run->record.simulated)
        run_send_wish(core, run);
    return 0;
}

/* A task whose run was set aside may have started, so it must not start again unless somebody says so. */
static void fence_lost_runs(struct core *core, struct job *job)
{
    AUTO(ranges_free) struct ranges running = { 0 };
    const struct run *run;
    LIST_FOREACH (run, &job->runs, of_job)
        tasks_apply(core, job, one_task(run->record.task), TASK_RETURNS);
    taskset_select(&job->tasks, ALL_TASKS, TASK_RUNNING, 0, &running);
    for (uint32_t i = 0; i < running.count; i++) {
        tasks_apply(core, job, running.items[i], TASK_FAILS);
        setback_note_error(core, job, running.items[i].first, "the spool lost the record of its run", 0);
    }
    LIST_FOREACH (run, &job->runs, of_job)
        tasks_apply(core, job, one_task(run->record.task), TASK_STARTS);
    if (running.count)
        job_touch(core, job);
}

/* A task whose pause was set aside would wait for ever. */
static void check_pauses(struct core *core, struct job *job)
{
    tasks_apply(core, job, ALL_TASKS, TASK_RESUMES);
    MAP_EACH (const struct setback, setback, &job_extras(job)->setbacks)
        if (setback->resume_usec > core->now_usec)
            tasks_apply(core, job, one_task(setback->task), TASK_PAUSES);
    job_touch(core, job);
}

void job_loaded(struct core *core, struct job *job)
{
    uint32_t states = 0;
    SPANS_EACH(span, &job->tasks)
    states |= span->state;
    if (job->run_count || (states & TASK_RUNNING))
        fence_lost_runs(core, job);
    if (states & TASK_PAUSED)
        check_pauses(core, job);
    if (job->tasks.page_count) {
        job_reconsider(core, job);
    } else { /* its other pages were set aside */
        job->has_failed = true;
        job_settle(core, job);
    }
}
