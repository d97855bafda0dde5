#include "core/run.h"

#include "core/content.h"
#include "core/costs.h"
#include "core/granted.h"
#include "core/lifecycle.h"
#include "core/operation.h"
#include "core/output.h"
#include "core/tally.h"
#include "core/terms.h"
#include "model/checkpoint.h"
#include "model/codecs.h"
#include "model/unbound.h"

/* A start usually takes a moment, and is not shown as a transfer. */
#define QUIET_TRANSFER_TICKS 2
#define MOST_RUNS_TO_WALK 4

static const struct codec codec_usage = CODEC_OBJECT(usage_type);
static const struct codec codec_task_usage = { .storage = STORE_POINTER, .type = &usage_type };
static const struct codec codec_report = { .storage = STORE_POINTER, .type = &run_report_type };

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
    MEMBER(18, struct run_record, task_usage,         codec_task_usage),
    MEMBER(19, struct run_record, cleared_usec,       codec_u64),
    MEMBER(20, struct run_record, simulated,          codec_bool),
    MEMBER(21, struct run_record, simulated_seconds,  codec_u32),
    MEMBER(22, struct run_record, result,             codec_report),
    MEMBER(23, struct run_record, deleted_by_master,  codec_bool),
    MEMBER(24, struct run_record, over_threshold,     codec_bool),
    MEMBER(25, struct run_record, usage,              codec_usage),
    MEMBER(26, struct run_record, terms,              codec_u64),
    MEMBER(27, struct run_record, had_go,             codec_bool),
    MEMBER(28, struct run_record, own_terms,          codec_bytes),
    MEMBER(29, struct run_record, unbound,            codec_unbound_hosts),
    MEMBER(30, struct run_record, master_forks,       codec_bool),
    MEMBER(31, struct run_record, daemon_forks,       codec_bool),
    MEMBER(32, struct run_record, displacement,       codec_u32),
    MEMBER(33, struct run_record, displaced_usec,     codec_u64),
    MEMBER(34, struct run_record, preempted_by,       codec_strings),
    MEMBER(35, struct run_record, preempted,          codec_strings),
    MEMBER(36, struct run_record, awaited,            codec_bytes),
    MEMBER(37, struct run_record, amendable,          codec_bool),
    MEMBER(38, struct run_record, changes,            codec_resource_changes),
    MEMBER(39, struct run_record, lent,               codec_u32),
    MEMBER(40, struct run_record, by_hand,            codec_bool),
    MEMBER(41, struct run_record, borrows,            codec_bool),
    MEMBER(42, struct run_record, holdings,           codec_holdings),
    MEMBER(43, struct run_record, suspensions,        codec_suspended_times),
    MEMBER(44, struct run_record, has_holdings,       codec_bool),
    MEMBER(45, struct run_record, eligible,           codec_u32),
};
/* clang-format on */

const struct object_type run_record_type =
    OBJECT_TYPE("run", struct run_record, run_record_fields, KEEPS_UNKNOWN(struct run_record));

/* clang-format off */
static const struct field part_record_fields[] = {
    MEMBER(1, struct part_record, id,          codec_u64),
    MEMBER(2, struct part_record, run,         codec_u64),
    MEMBER(3, struct part_record, start_usec,  codec_u64),
    MEMBER(4, struct part_record, host,        codec_string),
    MEMBER(5, struct part_record, incarnation, codec_string),
    MEMBER(6, struct part_record, number,      codec_u32),
    MEMBER(7, struct part_record, key,         codec_bytes),
    MEMBER(8, struct part_record, usage,       codec_usage),
};
/* clang-format on */
const struct object_type part_record_type =
    OBJECT_TYPE("part", struct part_record, part_record_fields, KEEPS_UNKNOWN(struct part_record));

struct run *run_find(const struct core *core, uint64_t id)
{
    return map_get_bytes(&core->runs, &id, sizeof id);
}

static uint64_t task_key(const struct job *job, uint32_t task)
{
    return (uint64_t)job_id(job) << 32 | task;
}

static void index_run(struct core *core, struct run *run)
{
    uint64_t key = task_key(run->job, run->record.task);
    map_put_bytes(&core->task_runs, &key, sizeof key, run);
}

/* Most arrays are never asked for a single run, and so have no index. */
struct run *run_of(struct core *core, struct job *job, uint32_t task)
{
    uint64_t key = task_key(job, task);
    struct run *run;
    if (!job->runs_indexed) {
        LIST_FOREACH (run, &job->runs, of_job) {
            if (job->run_count > MOST_RUNS_TO_WALK)
                index_run(core, run);
            else if (run->record.task == task)
                return run;
        }
        job->runs_indexed = job->run_count > MOST_RUNS_TO_WALK;
    }
    return job->runs_indexed ? map_get_bytes(&core->task_runs, &key, sizeof key) : NULL;
}

const struct run *core_run_of(struct core *core, const struct job *job, uint32_t task)
{
    return run_of(core, job_find(core, job_id(job)), task);
}

static int compare_tasks(const void *a, const void *b)
{
    uint32_t x = (*(struct run *const *)a)->record.task, y = (*(struct run *const *)b)->record.task;
    return (x > y) - (x < y);
}

struct vec job_runs(const struct job *job)
{
    struct vec runs = { 0 };
    struct run *run;
    LIST_FOREACH (run, &job->runs, of_job)
        vec_push(&runs, run);
    vec_sort(&runs, compare_tasks);
    return runs;
}

struct run *run_new(struct core *core, struct job *job, struct run_record *record, struct terms *terms,
                    struct allocation *allocation)
{
    struct run *run = xmalloc(sizeof *run);
    *run = (struct run){ .record = *record, .job = job, .terms = terms, .allocation = allocation };
    *record = (struct run_record){ 0 };
    run->record.terms = terms->id;
    run->scales_usage = terms_scale_usage(terms);
    allocation->owner = run;
    if (!run->record.has_holdings)
        granted_note(core, run);
    run->host = core_host(core, node_name(instance_node(run_instance(run))));
    map_put_bytes(&core->runs, &run->record.id, sizeof run->record.id, run);
    if (job->runs_indexed)
        index_run(core, run);
    LIST_INSERT_HEAD(&job->runs, run, of_job);
    LIST_INSERT_HEAD(&run->host->runs, run, of_host);
    job->run_count++;
    tally_run(core, run);
    return run;
}

void run_save(struct core *core, const struct run *run)
{
    struct run_record record = run->record; /* borrowed, but for the terms */
    if (!run->terms->id)
        terms_pack_own(run, &record.own_terms);
    record_save(core, TABLE_RUN, record.id, &run_record_type, &record);
    buf_free(&record.own_terms);
}

void run_remove(struct core *core, struct run *run)
{
    uint64_t key = task_key(run->job, run->record.task);
    run_apply(core, run, RUN_IS_OVER);
    record_drop(core, TABLE_RUN, run->record.id);
    map_remove_bytes(&core->runs, &run->record.id, sizeof run->record.id);
    if (run->job->runs_indexed)
        map_remove_bytes(&core->task_runs, &key, sizeof key);
    LIST_REMOVE(run, of_job);
    LIST_REMOVE(run, of_host);
    run->job->run_count--;
    heap_remove(&core->simulations, &run->simulation);
    costs_drop_run(run);
    tally_drop_run(core, run);
    sched_release(core->sched, TAKE(run->allocation));
    emit(core, (struct core_event){ CORE_RUN_RELEASED, .run = run });
    terms_release(core, run->terms);
    run_record_clear(&run->record);
    free(run->binding);
    free(run);
}

bool run_may_repeat(struct core *core, const struct run *run)
{
    const struct job *job = run->job;
    sched_instances(core->sched); /* takes in any change of the configuration */
    if (job->interactive)
        return false;
    return job->rerun == CHOICE_DEFAULT ? instance_values(run_instance(run))->rerun || job_request(job)->checkpoint
                                        : job->rerun == CHOICE_YES;
}

bool run_may_go_elsewhere(struct core *core, const struct run *run)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    spec_unpack(run->job->spec, NULL, &spec);
    const struct checkpoint *checkpoint = catalog_find(&core->catalog, KIND_CHECKPOINT, spec.request.checkpoint);
    return checkpoint ? strchr(checkpoint_occasions(checkpoint, &spec), 'r') != NULL : run_may_repeat(core, run);
}

const char *core_run_activity(const struct core *core, const struct run *run)
{
    static const char *const letters[] = { [SUSPENDED_NOT] = "r",
                                           [SUSPENDED_WITH_QUEUE] = "S",
                                           [SUSPENDED_BY_THRESHOLD] = "T",
                                           [SUSPENDED_BY_PREEMPTION] = "S" };
    bool in_transfer = run->record.simulated
                           ? core->now_usec < run->record.start_usec + SIMULATED_TRANSFER_USEC
                           : run_awaits_go(run) && (run->ticks > QUIET_TRANSFER_TICKS || run->record.awaited.size);
    uint32_t how = run->record.displacement;
    if (!run->record.suspended && (how == DISPLACE_CONSUMABLES || how == DISPLACE_MEMORY))
        return how == DISPLACE_MEMORY ? "P" : "N";
    return run->record.suspended ? "s" : in_transfer ? "t" : letters[run->allocation->suspension];
}

enum run_wish run_wish(const struct run *run)
{
    if (run->record.deleted_by || run->record.requeued_by || run->state >= RUN_FINISHING)
        return WISH_TERMINATE;
    if (run->record.abort_failure) /* only what has begun can be checkpointed */
        return run->record.abort_failure == FAILED_MIGRATING && !run->record.simulated && !run_awaits_go(run)
                   ? WISH_MIGRATE
                   : WISH_TERMINATE;
    return run->record.suspended || run->allocation->suspension ? WISH_SUSPEND : WISH_RUN;
}

static void send_limits(const struct core *core, const struct run *run, const struct part *part)
{
    const struct exec_host *host = part ? part->host : run->host;
    if (run->record.changes.count == 0 || !host->link || !host->amends || run_wish(run) == WISH_TERMINATE)
        return;
    AUTO(vec_free) struct vec limits = run_limits(run, part);
    core->output.amend(
        host, &(struct run_amendment){ part ? part->record.id : run->record.id, limits, run->record.changes.count },
        core->output.context);
}

/* The parts go on while the master is checkpointed. */
void part_send_wish(const struct core *core, const struct part *part)
{
    enum run_wish wish = run_wish(part->run);
    send_limits(core, part->run, part);
    send_wish(core, part->host, part->record.id, wish == WISH_MIGRATE ? WISH_RUN : wish);
}

void run_tell_parts(const struct core *core, const struct run *run)
{
    const struct part *part;
    LIST_FOREACH (part, &run->parts, of_run)
        part_send_wish(core, part);
}

static bool ends_earlier(const struct heap_node *a, const struct heap_node *b)
{
    return CONTAINER_OF(a, struct run, simulation)->simulated_end_usec <
           CONTAINER_OF(b, struct run, simulation)->simulated_end_usec;
}

static void plan_simulated_end(struct core *core, struct run *run)
{
    uint64_t length = SIMULATED_TRANSFER_USEC + run->record.simulated_seconds * USEC_PER_SEC;
    core->simulations.before = ends_earlier;
    run->simulated_end_usec = run_wish(run) == WISH_TERMINATE ? 0 : run->record.start_usec + length;
    heap_update(&core->simulations, &run->simulation);
}

/* A script that saw its tasks end before it was killed would go on to its next command. So the parts are killed when
 * the master has ended, or has been timed for a while. */
void run_send_wish(struct core *core, struct run *run)
{
    run->has_stopped &= run_wish(run) == WISH_SUSPEND;
    if (granted_note_suspension(core, run))
        run_save(core, run);
    costs_follow_run(core, run);
    tally_run(core, run);
    if (run->record.simulated)
        plan_simulated_end(core, run);
    if (run->record.simulated || run->state == RUN_ORDERED)
        return;
    send_limits(core, run, NULL);
    send_wish(core, run->host, run->record.id, run_wish(run));
    if (run_wish(run) != WISH_TERMINATE || run->state == RUN_FINISHING || run_awaits_go(run) || LIST_EMPTY(&run->parts))
        run_tell_parts(core, run);
    else if (!run->timed)
        run_set_timed(core, run, true);
}

void run_changed(struct core *core, struct run *run)
{
    run_save(core, run);
    run_send_wish(core, run);
}

void run_note_unbound(struct core *core, struct run *run, const struct exec_host *host, uint32_t cause)
{
    if (!cause || unbound_find(&run->record.unbound, host->name))
        return;
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    spec_unpack(run->terms->spec, NULL, &spec);
    AUTO(freep) char *request = unbound_name_request(&spec);
    vec_push(&run->record.unbound,
             object_copy(&unbound_host_type, &(struct unbound_host){ host->name, request, cause }));
    run_save(core, run);
}

void run_note_confirmations(struct core *core, struct run *run, const struct run_report *report)
{
    if (report->changes > run->changes_confirmed) {
        run->changes_confirmed = report->changes;
        operations_hear_news(core);
    }
    run->has_stopped = report->has_stopped && run_wish(run) == WISH_SUSPEND;
    if (run->has_stopped && granted_note_suspension(core, run)) {
        run_save(core, run);
        costs_follow_run(core, run);
    }
}

void run_abort(struct core *core, struct run *run, enum failure failed, const char *reason)
{
    run->record.abort_failure = failed;
    text_replace(&run->record.abort_reason, reason);
    run_changed(core, run);
}

void run_mark_deleted(struct core *core, struct run *run, const char *by, bool by_master)
{
    run->record.deleted_by_master = by_master && (!run->record.deleted_by || run->record.deleted_by_master);
    if (!run->record.deleted_by) {
        run->record.deleted_by = xstrdup(by);
        run->deleted_usec = core->uptime_usec;
    }
    run_changed(core, run);
}

struct part *part_find(const struct core *core, uint64_t id)
{
    return map_get_bytes(&core->parts, &id, sizeof id);
}

char *part_name(const struct part *part)
{
    return xasprintf("%u.%s", part->record.number, part->record.host);
}

/* Takes the record's members. */
static struct part *part_new(struct core *core, struct run *run, struct part_record *record)
{
    struct part *part = xmalloc(sizeof *part);
    *part = (struct part){ .record = *record, .run = run, .host = core_host(core, record->host) };
    *record = (struct part_record){ 0 };
    map_put_bytes(&core->parts, &part->record.id, sizeof part->record.id, part);
    LIST_INSERT_HEAD(&run->parts, part, of_run);
    LIST_INSERT_HEAD(&part->host->parts, part, of_host);
    run->unready_leaders += part->record.number == 0;
    return part;
}

void part_save(struct core *core, const struct part *part)
{
    record_save(core, TABLE_PART, part->record.id, &part_record_type, &part->record);
}

struct part *part_create(struct core *core, struct run *run, const char *host, uint32_t number, const struct buf *key)
{
    struct part_record record = { ++core->last.run,
                                  run->record.id,
                                  core->now_usec,
                                  xstrdup(host),
                                  xstrdup(core_host(core, host)->incarnation),
                                  number };
    if (key)
        buf_append(&record.key, key->data, key->size);
    struct part *part = part_new(core, run, &record);
    part_save(core, part);
    return part;
}

void part_set_ready(struct part *part)
{
    part->run->unready_leaders -= part->record.number == 0 && !part->ready;
    part->ready = true;
}

void part_remove(struct core *core, struct part *part, const struct run_report *report)
{
    emit(core, (struct core_event){ CORE_PART_ENDED, .part = part, .report = report });
    part_set_ready(part);
    record_drop(core, TABLE_PART, part->record.id);
    map_remove_bytes(&core->parts, &part->record.id, sizeof part->record.id);
    LIST_REMOVE(part, of_run);
    LIST_REMOVE(part, of_host);
    part_record_clear(&part->record);
    free(part);
}

int part_read(UNUSED const struct spool_key *key, const void *data, size_t size, void *core, struct error *err)
{
    AUTO(part_record_clear) struct part_record record = { 0 };
    if (object_unpack(&part_record_type, &record, data, size, err) < 0)
        return -EBADMSG;
    struct run *run = run_find(core, record.run);
    if (!run || !record.host || part_find(core, record.id))
        return error_set(err, -EBADMSG, "a part of a parallel job is damaged, or has lost its run");
    part_new(core, run, &record);
    return 0;
}
