/* Making, loading and turning the core. */
#include "core/advances.h"
#include "core/array_holds.h"
#include "core/arrivals.h"
#include "core/audit.h"
#include "core/blame.h"
#include "core/budgets.h"
#include "core/closures.h"
#include "core/content.h"
#include "core/depend.h"
#include "core/dispatch.h"
#include "core/finish.h"
#include "core/finished.h"
#include "core/health.h"
#include "core/history.h"
#include "core/host.h"
#include "core/hosts.h"
#include "core/job.h"
#include "core/journal.h"
#include "core/leftovers.h"
#include "core/lost_hosts.h"
#include "core/named_keys.h"
#include "core/names.h"
#include "core/objects.h"
#include "core/operation.h"
#include "core/output.h"
#include "core/power.h"
#include "core/queues.h"
#include "core/reboots.h"
#include "core/receipts.h"
#include "core/run.h"
#include "core/setbacks.h"
#include "core/tally.h"
#include "core/task_ends.h"
#include "core/terms.h"
#include "core/timeline.h"
#include "core/tokens.h"
#include "core/usage.h"
#include "core/verdicts.h"

#define HOUSEKEEPING_TICKS 60
#define HISTORY_TICKS 3

/* clang-format off */
DECLARE_OBJECT(counters)
MESSAGE(counters,
    MEMBER(1, struct counters, job,     codec_u32),
    MEMBER(2, struct counters, run,     codec_u64),
    MEMBER(3, struct counters, advance, codec_u32),
    MEMBER(4, struct counters, barrier, codec_u32),
    MEMBER(5, struct counters, event,   codec_u64),
    MEMBER(6, struct counters, journal, codec_u64))
/* clang-format on */

struct core *core_new(const char *master_host, struct core_output output, uint64_t seed)
{
    struct core *core = xmalloc(sizeof *core);
    *core = (struct core){ .master_host = xstrdup(master_host),
                           .output = output,
                           .contents.seed = seed,
                           .receipt_keys.seed = seed,
                           .named_key_set.seed = seed };
    TAILQ_INIT(&core->operations);
    TAILQ_INIT(&core->waiting_operations);
    TAILQ_INIT(&core->successful_names);
    TAILQ_INIT(&core->notices);
    TAILQ_INIT(&core->stale_holds);
    TAILQ_INIT(&core->listed);
    TAILQ_INIT(&core->unsent_runs);
    STAILQ_INIT(&core->receipts);
    STAILQ_INIT(&core->finished_line);
    STAILQ_INIT(&core->named_keys);
    tallies_init(core);
    catalog_init(&core->catalog);
    budgets_init(core);
    struct sched_hooks hooks = { queue_instance_added, queue_instance_removed, .context = core };
    dispatch_set_hooks(&hooks);
    core->sched = sched_new(&core->catalog, &core->accounts, hooks);
    return core;
}

static void ignore_event(UNUSED const struct core_event *event, UNUSED void *context)
{
}

static void free_jobs(struct core *core)
{
    struct job *job;
    MAP_EACH (struct part, part, &core->parts)
        part_remove(core, part, NULL);
    MAP_EACH (struct run, run, &core->runs)
        run_remove(core, run);
    for (uint32_t id = 0; (job = idmap_next(&core->jobs, &id));) {
        history_remove_job(core, job);
        job_free(core, job);
    }
    idmap_free(&core->jobs);
    ids_free(&core->changed_jobs);
    ids_free(&core->immediate_jobs);
    heap_free(&core->start_times);
    heap_free(&core->simulations);
}

void core_free(struct core *core)
{
    core->output.event = ignore_event;
    EACH (struct exec_host, host, &core->host_list) {
        host->link = NULL;
        leftovers_keep_only(core, host, &(struct map){ 0 });
    }
    operations_free(core);
    free_jobs(core);
    advances_free(core);
    history_free(core);
    task_ends_free(core);
    finished_free(core);
    depend_free(core);
    array_holds_free(core);
    alarms_free(core);
    names_free(core);
    verdicts_free(core);
    arrivals_free(core);
    receipts_free(core);
    named_keys_free(core);
    tokens_free(core);
    tallies_free(core);
    buf_free(&core->timeline.samples);
    audit_free(core);
    contents_free(core);
    hosts_free(core);
    sched_free(core->sched);
    budgets_free(core);
    MAP_EACH (struct queue_state, state, &core->queue_states)
        object_free(&queue_state_type, state);
    map_free(&core->queue_states);
    usage_accounts_free(&core->accounts);
    catalog_free(&core->catalog);
    journal_free(core);
    spool_batch_free(&core->records);
    free(core->master_host);
    free(core);
}

void core_set_time(struct core *core, uint64_t now_usec, uint64_t uptime_usec)
{
    core->now_usec = now_usec;
    core->uptime_usec = uptime_usec;
    budgets_follow_clock(core);
}

static int counters_read(UNUSED const struct spool_key *key, const void *data, size_t size, void *core,
                         struct error *err)
{
    struct counters counters = { 0 };
    if (object_unpack(&counters_type, &counters, data, size, err) < 0)
        return -EBADMSG;
    ((struct core *)core)->last = counters;
    ((struct core *)core)->journal_count = 0; /* what the loading has caused so far was counted from 0 */
    return 0;
}

static void jobs_loaded(struct core *core)
{
    struct job *job;
    depend_loaded(core);
    for (uint32_t id = 0; (job = idmap_next(&core->jobs, &id));) {
        task_ends_loaded(core, job);
        job_loaded(core, job);
    }
    history_loaded(core);
    tallies_loaded(core);
    contents_sweep(core);
}

int core_load(struct core *core, table_scan *scan, void *context, struct error *err)
{
    /* Each needs only those before it. */
    static const struct {
        enum table table;
        spool_reader *read;
        void (*then)(struct core *core);
    } tables[] = {
        { TABLE_OBJECT, object_record_read, objects_loaded },
        { TABLE_BUDGET_MAIL, budget_mail_read, budgets_loaded },
        { TABLE_AUDIT, audit_read },
        { TABLE_QUEUE_STATE, queue_state_read },
        { TABLE_USAGE, usage_read },
        { TABLE_VERDICT, verdicts_read },
        { TABLE_ARRIVAL, arrival_read },
        { TABLE_ADVANCE, advance_read },
        { TABLE_CONTENT, content_read },
        { TABLE_BATCH, batch_read },
        { TABLE_JOB, job_read, names_loaded },
        { TABLE_COUNTERS, counters_read },
        { TABLE_TASKS, task_page_read },
        { TABLE_TASK_ENDS, task_ends_read },
        { TABLE_SETBACK, setback_read },
        { TABLE_BARRIER, barrier_read },
        { TABLE_TERMS, terms_read },
        { TABLE_RUN, run_read, terms_loaded },
        { TABLE_PART, part_read },
        { TABLE_LEFTOVER, leftover_read },
        { TABLE_HOST_STATE, host_record_read },
        { TABLE_RECEIPT, receipt_read },
        { TABLE_NAMED_KEY, named_key_read },
        { TABLE_TOKEN, token_read },
        { TABLE_TIMELINE, timeline_read },
        { TABLE_FINISHED, finished_read, finished_loaded },
        { TABLE_ENDED, ended_read },
        { TABLE_OLD_OUTCOME, old_outcome_read, jobs_loaded },
    };
    core->last.run = core->now_usec; /* if the counters are lost, run ids still never repeat */
    for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
        if (scan(tables[i].table, tables[i].read, core, context, err) < 0)
            return -EIO;
        if (tables[i].then)
            tables[i].then(core);
    }
    return 0;
}

static void delete_forsaken_jobs(struct core *core)
{
    AUTO(ids_free) struct ids jobs = { 0 };
    history_list_forsaken(core, &jobs);
    for (uint32_t i = 0; i < jobs.count; i++)
        job_delete(core, job_find(core, jobs.items[i]), "qmaster", "its client has gone");
}

void core_tick(struct core *core, bool can_commit)
{
    double interval = catalog_sched_config(&core->catalog)->interval.value;
    if (core->ticks == 0 ||
        core->uptime_usec >= core->last_sched_usec + seconds_to_usec(MAX(0, MIN(60, interval - 0.5)))) {
        core->last_sched_usec = core->uptime_usec;
        dispatch_tick(core);
    }
    sched_clock(core->sched, core->now_usec);
    budgets_tick(core);
    advances_tick(core);
    hosts_time_runs(core, can_commit);
    queue_states_tick(core);
    closures_tick(core);
    health_tick(core);
    reboots_tick(core);
    power_tick(core);
    lost_hosts_tick(core);
    contents_tick(core);
    operations_hear_news(core);
    history_trim(core);
    timeline_tick(core);
    if (++core->ticks % HISTORY_TICKS == 0) {
        delete_forsaken_jobs(core);
        history_expire(core);
    }
    if (core->ticks % HOUSEKEEPING_TICKS == 0) {
        names_expire(core);
        tokens_expire(core);
        objects_expire_users(core);
    }
}

bool core_work(struct core *core)
{
    static bool (*const chores[])(struct core * core) = {
        operations_work, depend_work,   array_holds_work, doomed_jobs_work, start_times_work,
        pauses_work,     receipts_work, finished_work,    audit_work,       named_keys_work,
    };
    for (size_t tries = 0; tries < ARRAY_SIZE(chores); tries++)
        if (chores[core->turn++ % ARRAY_SIZE(chores)](core))
            return true;
    return false;
}

void core_script_read(struct core *core, const struct spool_key *key, const struct buf *data)
{
    content_arrived(core, key, data);
    operations_hear_news(core);
}

void core_take_records(struct core *core, struct spool_batch *batch)
{
    jobs_flush(core);
    task_ends_flush(core);
    names_flush(core);
    verdicts_flush(core);
    if (core->counters_changed || core->records.changes.size)
        record_save(core, TABLE_COUNTERS, 0, &counters_type, &core->last);
    core->counters_changed = false;
    *batch = core->records;
    batch->last_job = core->last.job;
    core->records = (struct spool_batch){ 0 };
}

void core_pause_scheduler(struct core *core, bool paused)
{
    struct spool_key key;
    spool_key_init(&key, TABLE_SALVAGED); /* which keeps it stopped until a manager starts it */
    if (!paused)
        record_remove(core, &key);
    core->scheduler_paused = paused;
}

void core_note_action(struct core *core, const struct identity *who, const char *kind, const char *object,
                      const char *action, const char *detail)
{
    audit_note(core, who, kind, object, action, detail);
}

struct core_totals core_totals(const struct core *core)
{
    return (struct core_totals){ core->jobs.count, map_count(&core->runs), core->last.job, core->last.event,
                                 core->scheduler_paused };
}

const struct catalog *core_catalog(const struct core *core)
{
    return &core->catalog;
}

struct sched *core_sched(const struct core *core)
{
    return core->sched;
}

const struct sched_params *core_sched_params(const struct core *core)
{
    return &core->sched_params;
}
