#include "run.h"

#include "accounting.h"
#include "actions.h"
#include "daemon/service.h"
#include "events.h"
#include "execds.h"
#include "leftovers.h"
#include "reporting.h"
#include "sched/describe.h"
#include "watch.h"

#define MOST_STARTS_A_SLICE 256
#define HEAD_START_USEC (2 * USEC_PER_SEC)

static const struct codec codec_usage = CODEC_OBJECT(usage_type);
static const struct codec codec_report = CODEC_OBJECT(run_report_type);

/* clang-format off */
static const struct field run_record_fields[] = {
    MEMBER( 1, struct run_record, id,          codec_u64),
    MEMBER( 2, struct run_record, start_usec,  codec_u64),
    MEMBER( 3, struct run_record, job,         codec_u32),
    MEMBER( 4, struct run_record, task,        codec_u32),
    MEMBER( 5, struct run_record, grants,      codec_grants),
    MEMBER( 6, struct run_record, pe,          codec_string),
    MEMBER( 7, struct run_record, incarnation, codec_string),
    MEMBER( 8, struct run_record, deleted_by,  codec_string),
    MEMBER( 9, struct run_record, requeued_by, codec_string),
    MEMBER(10, struct run_record, suspended,   codec_bool),
    MEMBER(11, struct run_record, abort_reason,       codec_string),
    MEMBER(12, struct run_record, abort_failure,      codec_u32),
    MEMBER(13, struct run_record, map_grants,         codec_map_grants),
    MEMBER(14, struct run_record, tight,              codec_bool),
    MEMBER(15, struct run_record, job_is_first_task,  codec_bool),
    MEMBER(16, struct run_record, accounting_summary, codec_bool),
    MEMBER(17, struct run_record, task_counts,        codec_strings),
    MEMBER(18, struct run_record, task_usage,         codec_usage),
    MEMBER(19, struct run_record, cleared_usec,       codec_u64),
    MEMBER(20, struct run_record, simulated,          codec_bool),
    MEMBER(21, struct run_record, simulated_seconds,  codec_u32),
    MEMBER(22, struct run_record, result,             codec_report),
    MEMBER(23, struct run_record, deleted_by_master,  codec_bool),
    MEMBER(24, struct run_record, over_threshold,     codec_bool),
    MEMBER(25, struct run_record, usage,              codec_usage),
};
/* clang-format on */

DECLARE_OBJECT(run_record)
const struct object_type run_record_type =
    OBJECT_TYPE("run", struct run_record, run_record_fields, KEEPS_UNKNOWN(struct run_record));

struct run *run_find(const struct master *master, uint64_t id)
{
    return map_get_bytes(&master->runs, &id, sizeof id);
}

bool run_may_repeat(const struct run *run)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    job_unpack(run->job, false, &spec);
    if (spec.interaction)
        return false;
    return spec.rerun == CHOICE_DEFAULT ? run_instance(run)->values->rerun || spec.request.checkpoint
                                        : spec.rerun == CHOICE_YES;
}

const char *run_activity(const struct run *run)
{
    static const char *const letters[] = {
        [SUSPENDED_NOT] = "r", [SUSPENDED_WITH_QUEUE] = "S", [SUSPENDED_BY_THRESHOLD] = "T"
    };
    return run->record.suspended ? "s" : simulation_is_in_transfer(run) ? "t" : letters[run->allocation->suspension];
}

enum run_wish run_wish(const struct run *run)
{
    if (run->record.deleted_by || run->record.requeued_by || run->record.abort_failure || run_is_winding_up(run))
        return WISH_TERMINATE;
    return run->record.suspended || run->allocation->suspension ? WISH_SUSPEND : WISH_RUN;
}

static void tell_parts(const struct run *run)
{
    const struct part *part;
    LIST_FOREACH (part, &run->parts, of_run)
        execd_send_wish(part->execd, part->record.id, run_wish(run));
}

static void on_head_start_over(UNUSED evutil_socket_t fd, UNUSED short what, void *run)
{
    tell_parts(run);
}

/* A script that saw its tasks end before it was killed would go on to its next command. So the parts are killed when
 * the master has ended, or has had some time to. */
void run_send_wish(struct master *master, struct run *run)
{
    if (run->record.simulated)
        simulation_update(master, run);
    if (run->unsent || run->record.simulated)
        return;
    execd_send_wish(run->execd, run->record.id, run_wish(run));
    if (run_wish(run) != WISH_TERMINATE || run_is_winding_up(run) || LIST_EMPTY(&run->parts)) {
        tell_parts(run);
    } else if (!run->head_start) {
        run->head_start = timer_new(master->loop, on_head_start_over, run);
        timer_start(run->head_start, HEAD_START_USEC);
    }
}

void run_save(struct master *master, const struct run *run)
{
    struct spool_key key = number_key(TABLE_RUN, run->record.id);
    store_put(master, &key, &run_record_type, &run->record);
}

void run_changed(struct master *master, struct run *run)
{
    run_save(master, run);
    run_send_wish(master, run);
}

void run_abort(struct master *master, struct run *run, enum failure failed, const char *reason)
{
    run->record.abort_failure = failed;
    text_replace(&run->record.abort_reason, reason);
    run_changed(master, run);
}

static void on_suspension_changed(const struct allocation *allocation, void *master)
{
    struct run *run = allocation->owner;
    if (run->record.over_threshold !=
        allocation->over_threshold) { /* the other causes are found again after a restart */
        run->record.over_threshold = allocation->over_threshold;
        run_save(master, run);
    }
    run_send_wish(master, run);
}

static void on_reserved(const struct allocation *allocation, void *master)
{
    monitor_allocation(master, allocation,
                       taskmap_first_ready(&CONTAINER_OF(allocation->job, struct job, sched)->tasks), "RESERVING");
}

static uint32_t ready_tasks(const struct sched_job *job, void *master)
{
    return job_ready_tasks(master, CONTAINER_OF(job, struct job, sched));
}

void runs_set_hooks(struct sched_hooks *hooks)
{
    hooks->ready_tasks = ready_tasks;
    hooks->suspension_changed = on_suspension_changed;
    hooks->reserved = on_reserved;
    hooks->charge = usage_of_allocation;
}

void run_send_again(struct master *master, struct run *run)
{
    if (!run->unsent)
        TAILQ_INSERT_TAIL(&master->unsent_runs, run, of_unsent);
    run->unsent = true;
    master_wake(master);
}

static void mark_sent(struct master *master, struct run *run)
{
    if (run->unsent)
        TAILQ_REMOVE(&master->unsent_runs, run, of_unsent);
    run->unsent = false;
}

/* Takes the record's members. */
static struct run *run_new(struct master *master, struct job *job, struct run_record *record,
                           struct allocation *allocation)
{
    struct run *run = xmalloc(sizeof *run);
    *run = (struct run){ .record = *record, .job = job, .allocation = allocation };
    *record = (struct run_record){ 0 };
    allocation->owner = run;
    run->execd = execd_get(master, run_instance(run)->node->name);
    map_put_bytes(&master->runs, &run->record.id, sizeof run->record.id, run);
    LIST_INSERT_HEAD(&job->runs, run, of_job);
    LIST_INSERT_HEAD(&run->execd->runs, run, of_host);
    job->run_count++;
    return run;
}

void run_remove(struct master *master, struct run *run)
{
    struct spool_key key = number_key(TABLE_RUN, run->record.id);
    store_remove(master, &key);
    mark_sent(master, run);
    map_remove_bytes(&master->runs, &run->record.id, sizeof run->record.id);
    LIST_REMOVE(run, of_job);
    LIST_REMOVE(run, of_host);
    run->job->run_count--;
    heap_remove(&master->simulations, &run->simulation);
    sched_release(master->sched, run->allocation);
    report_consumables(master, &run->record.grants);
    run_record_clear(&run->record);
    if (run->head_start)
        event_free(run->head_start);
    free(run->binding);
    free(run);
}

static void start(struct master *master, struct job *job, struct allocation *allocation)
{
    struct run_record record = { .id = ++master->last_run,
                                 .start_usec = allocation->start_usec,
                                 .job = job_id(job),
                                 .task = taskmap_first_ready(&job->tasks),
                                 .pe = xstrdup(allocation->pe) };
    const struct pe *pe = catalog_find(&master->catalog, KIND_PE, allocation->pe);
    record.tight = pe && pe->control_slaves;
    record.job_is_first_task = pe && pe->job_is_first_task;
    record.accounting_summary = pe && pe->accounting_summary;
    allocation_list_grants(allocation, &record.grants);
    EACH (struct map_grant, grant, &allocation->map_grants)
        vec_push(&record.map_grants, object_copy(&map_grant_type, grant));
    master->counters_changed = true;
    struct run *run = run_new(master, job, &record, allocation);
    if (master->catalog.config->qmaster.simulate_execds) {
        simulation_plan(run);
    } else {
        run->record.incarnation = xstrdup(run->execd->incarnation);
        parts_create(master, run);
        run_send_again(master, run);
    }
    run_changed(master, run);
    monitor_allocation(master, allocation, run->record.task, "STARTING");
    events_post(master, EVENT_TASK_START, job, one_task(run->record.task));
    report_job_event(master, job, run->record.task, "sent", "t", NULL, NULL, "sent to execd");
    report_consumables(master, &run->record.grants);
    taskmap_change(&job->tasks, one_task(run->record.task), TASK_RUNNING, 0);
    job_changed(master, job);
}

/* -now y: all of a job's tasks start at once, or the job goes. */
static void judge_immediate_jobs(struct master *master)
{
    for (uint32_t i = 0; i < master->immediate_jobs.count; i++) {
        struct job *job = job_find(master, master->immediate_jobs.items[i]);
        AUTO(ranges_free) struct ranges waiting = { 0 };
        if (!job || job->started_at_once)
            continue;
        taskmap_select(&job->tasks, ALL_TASKS, 0, TASK_RUNNING | TASK_RESTARTED | TASK_ERROR, &waiting);
        if (waiting.count) {
            job_delete(master, job, "qmaster", "it could not be scheduled at once");
            continue;
        }
        watch_report(master, job, OUTCOME_STARTED, NULL, 0, NULL);
        job->started_at_once = true;
        job_changed(master, job);
    }
    ids_free(&master->immediate_jobs);
}

static void send_orders(struct master *master)
{
    for (struct run *run = TAILQ_FIRST(&master->unsent_runs), *next; run; run = next) {
        struct content *script = run->job->script;
        next = TAILQ_NEXT(run, of_unsent);
        if (!run->execd->peer) { /* it is queued again if the host comes back without it */
            mark_sent(master, run);
        } else if (run_wish(run) == WISH_TERMINATE) {
            run_abandon(master, run, FAILED_AFTER_JOB, NULL);
        } else if (script && script->lost) {
            run_abandon(master, run, FAILED_TO_OPEN_FILE, "the job's script cannot be read from the spool");
        } else if (!script || content_fetch(master, script)) {
            mark_sent(master, run);
            parts_send_leaders(master, run);
            run_send_order(master, run, NULL, NULL);
            report_job_event(master, run->job, run->record.task, "delivered", "r", NULL, NULL, "job received by execd");
            if (run_wish(run) != WISH_RUN)
                run_send_wish(master, run);
        }
    }
}

static void log_profile(const struct master *master, unsigned starts, uint64_t usec)
{
    struct sched_totals totals = sched_totals(master->sched);
    log_milestone("PROF: scheduled in %.3f s: %u started, %u H, %u Q, %u QA, %u J(qw), %u J(r), %u C, %u res",
                  usec_to_seconds(usec), starts, totals.hosts, totals.instances, totals.open_instances, totals.waiting,
                  totals.running, totals.categories, totals.reservations);
}

void runs_dispatch(struct master *master)
{
    uint64_t now = now_usec();
    struct allocation *allocation;
    struct sched_job *next;
    unsigned ends = 0, starts = 0;
    while (ends < MOST_STARTS_A_SLICE && simulations_end_one(master, now))
        ends++;
    for (; !master->scheduler_paused && starts < MOST_STARTS_A_SLICE &&
           (allocation = sched_next(master->sched, now, &next));
         starts++)
        start(master, CONTAINER_OF(next, struct job, sched), allocation);
    if (starts && master->sched_params.profile)
        log_profile(master, starts, now_usec() - now);
    if (ends || (!master->scheduler_paused && sched_has_more(master->sched)))
        master_wake(master);
    else
        judge_immediate_jobs(master);
    send_orders(master);
}

static int read_run(UNUSED const struct spool_key *key, const void *data, size_t size, void *context, struct error *err)
{
    struct master *master = context;
    AUTO(run_record_clear) struct run_record record = { 0 };
    if (object_unpack(&run_record_type, &record, data, size, err) < 0)
        return -EBADMSG;
    struct job *job = job_find(master, record.job);
    bool whole = job && record.grants.count && taskmap_find(&job->tasks, record.task);
    EACH (struct grant, grant, &record.grants)
        whole &= grant->queue && grant->host;
    EACH (struct map_grant, grant, &record.map_grants)
        whole &= grant->resource && grant->id && grant->host;
    if (!whole)
        return error_set(err, -EBADMSG, "a run of job %u is damaged, or has lost its job", record.job);
    struct run *run = run_new(
        master, job, &record,
        sched_restore(master->sched, &job->sched, record.pe, &record.grants, &record.map_grants, record.start_usec));
    if (run->record.over_threshold)
        sched_restore_threshold(run->allocation);
    if (run->record.simulated)
        simulation_update(master, run);
    return 0;
}

/* A task whose run was set aside may have started, so it must not start again unless somebody says so. */
static void fence_lost_runs(struct master *master, struct job *job)
{
    AUTO(ranges_free) struct ranges running = { 0 };
    const struct run *run;
    LIST_FOREACH (run, &job->runs, of_job)
        taskmap_change(&job->tasks, one_task(run->record.task), 0, TASK_RUNNING);
    taskmap_select(&job->tasks, ALL_TASKS, TASK_RUNNING, 0, &running);
    for (uint32_t i = 0; i < running.count; i++) {
        taskmap_change(&job->tasks, running.items[i], TASK_ERROR, TASK_RUNNING);
        strv_push_owned(&job_extras(job)->errors,
                        xasprintf("%u=the spool lost the record of its run", running.items[i].first));
    }
    LIST_FOREACH (run, &job->runs, of_job)
        taskmap_change(&job->tasks, one_task(run->record.task), TASK_RUNNING, 0);
    job_reconsider(master, job);
}

int runs_load(struct master *master, struct error *err)
{
    struct job *job;
    if (store_scan(master, TABLE_RUN, read_run, err) < 0)
        return -EIO;
    for (uint32_t id = 0; (job = idmap_next(&master->jobs, &id));)
        fence_lost_runs(master, job);
    return leftovers_load(master, err);
}
