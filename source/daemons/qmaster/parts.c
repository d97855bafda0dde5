#include "parts.h"

#include "accounting.h"
#include "leftovers.h"
#include "requests.h"

static const struct codec codec_usage = CODEC_OBJECT(usage_type);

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
DECLARE_OBJECT(part_record)
const struct object_type part_record_type =
    OBJECT_TYPE("part", struct part_record, part_record_fields, KEEPS_UNKNOWN(struct part_record));

struct part *part_find(const struct master *master, uint64_t id)
{
    return map_get_bytes(&master->parts, &id, sizeof id);
}

char *part_name(const struct part *part)
{
    return xasprintf("%u.%s", part->record.number, part->record.host);
}

/* Takes the record's members. */
static struct part *adopt(struct master *master, struct run *run, struct part_record *record)
{
    struct part *part = xmalloc(sizeof *part);
    *part = (struct part){ .record = *record, .run = run, .execd = execd_get(master, record->host) };
    *record = (struct part_record){ 0 };
    map_put_bytes(&master->parts, &part->record.id, sizeof part->record.id, part);
    LIST_INSERT_HEAD(&run->parts, part, of_run);
    LIST_INSERT_HEAD(&part->execd->parts, part, of_host);
    return part;
}

void part_save(struct master *master, const struct part *part)
{
    struct spool_key key = number_key(TABLE_PART, part->record.id);
    store_put(master, &key, &part_record_type, &part->record);
}

static struct part *create(struct master *master, struct run *run, const char *host, uint32_t number,
                           const struct buf *stream_key)
{
    struct part_record record = { ++master->last_run,
                                  run->record.id,
                                  now_usec(),
                                  xstrdup(host),
                                  xstrdup(execd_get(master, host)->incarnation),
                                  number };
    if (stream_key)
        buf_append(&record.key, stream_key->data, stream_key->size);
    master->counters_changed = true;
    struct part *part = adopt(master, run, &record);
    part_save(master, part);
    return part;
}

void parts_create(struct master *master, struct run *run)
{
    for (const struct share *share = run->allocation->shares + 1;
         share < run->allocation->shares + run->allocation->count; share++)
        if (share->first_on_host)
            create(master, run, share->instance->node->name, 0, NULL)->unsent = true;
}

static void send_leader(struct master *master, struct part *part)
{
    part->unsent = false;
    run_send_order(master, part->run, part, NULL);
}

void parts_send_leaders(struct master *master, const struct run *run)
{
    struct part *part;
    LIST_FOREACH (part, &run->parts, of_run)
        if (part->record.number == 0 && part->execd->peer)
            send_leader(master, part);
}

static void refuse(struct peer *peer, const struct task_request *request, const char *reason)
{
    log_warning("no task of job %u for %s on %s: %s", request->job, peer->who.user, request->host, reason);
    peer_send(peer, MSG_STREAM, &(struct stream_address){ .refusal = (char *)reason });
}

static void remove_part(struct master *master, struct part *part)
{
    struct spool_key key = number_key(TABLE_PART, part->record.id);
    struct peer *caller = peer_untether(&part->caller);
    if (caller) {
        peer_send(caller, MSG_STREAM, &(struct stream_address){ .refusal = "the task ended before it began" });
        peer_finish(caller);
    }
    store_remove(master, &key);
    map_remove_bytes(&master->parts, &part->record.id, sizeof part->record.id);
    LIST_REMOVE(part, of_run);
    LIST_REMOVE(part, of_host);
    part_record_clear(&part->record);
    free(part);
}

static void send_address(struct peer *peer, const struct part *part)
{
    peer_send(peer, MSG_STREAM,
              &(struct stream_address){ .host = part->record.host,
                                        .address = part->execd->address,
                                        .port = part->port,
                                        .daemon_command = (char *)config_daemon_for(
                                            execd_config(peer->master, part->execd), INTERACTION_COMMAND) });
}

void part_report(struct part *part, const struct run_report *report)
{
    part->record.usage = report->usage;
    part->port = report->port;
    struct peer *caller = part->port ? peer_untether(&part->caller) : NULL;
    if (caller) {
        send_address(caller, part);
        peer_finish(caller);
    }
}

void part_end(struct master *master, struct part *part, const struct run_report *report)
{
    struct run *run = part->run;
    AUTO(freep) char *loss =
        part->record.number == 0 && run->record.tight && run_wish(run) != WISH_TERMINATE
            ? xasprintf("it lost its host %s: %s", part->record.host, text_or(report->reason, "no reason is known"))
            : NULL;
    if (part->record.number || report->usage.cpu > 0) /* a leader uses something only if it has adopted a login */
        account_task(master, part, report);
    struct peer *caller = report->reason ? peer_untether(&part->caller) : NULL;
    if (caller) {
        peer_send(caller, MSG_STREAM, &(struct stream_address){ .refusal = report->reason });
        peer_finish(caller);
    }
    remove_part(master, part);
    if (loss)
        run_abort(master, run, FAILED_UNKNOWN_TO_HOST, loss);
    else if (report->failed == FAILED_LIMIT && run_wish(run) != WISH_TERMINATE) /* the limits are the whole job's */
        run_abort(master, run, FAILED_LIMIT, text_or(report->reason, "a task exceeded a limit"));
    if (run_is_winding_up(run) && LIST_EMPTY(&run->parts))
        run_end(master, run, &run->record.result);
}

static struct run_report last_known(const struct part *part, const char *reason)
{
    return (struct run_report){ .start_usec = part->record.start_usec,
                                .end_usec = now_usec(),
                                .failed = FAILED_UNKNOWN_TO_HOST,
                                .reason = (char *)reason,
                                .usage = part->record.usage };
}

/* A leader outlasts the tasks on its host, and so stands for them all. */
static void leave_behind(struct master *master, const struct part *part)
{
    if (part->record.number == 0 && !part->unsent)
        leftover_add(master, part->execd, part->record.id, &part->run->record.map_grants);
}

void part_abandon(struct master *master, struct part *part, const char *reason)
{
    struct run_report report = last_known(part, reason);
    leave_behind(master, part);
    part_end(master, part, &report);
}

/* A task's command is not kept, but its qrsh asks again. */
void part_missed(struct master *master, struct part *part)
{
    struct run *run = part->run;
    if (!streq(part->record.incarnation, part->execd->incarnation)) {
        part_abandon(master, part, "it was restarted, or lost its spool directory");
    } else if (part->record.number == 0 && run_wish(run) != WISH_TERMINATE) {
        send_leader(master, part);
    } else {
        struct peer *caller = peer_untether(&part->caller);
        if (caller) {
            peer_send(caller, MSG_STREAM, &(struct stream_address){ .try_again = true });
            peer_finish(caller);
        }
        remove_part(master, part);
        if (run_is_winding_up(run) && LIST_EMPTY(&run->parts))
            run_end(master, run, &run->record.result);
    }
}

void parts_drop(struct master *master, struct run *run)
{
    for (struct part *part = LIST_FIRST(&run->parts), *next; part; part = next) {
        struct run_report report = last_known(part, "its job was ended without waiting for it");
        next = LIST_NEXT(part, of_run);
        execd_send_wish(part->execd, part->record.id, WISH_TERMINATE);
        leave_behind(master, part);
        if (part->record.number)
            account_task(master, part, &report);
        remove_part(master, part);
    }
}

static struct run *find_run(const struct master *master, const struct task_request *request)
{
    const struct job *job = job_find(master, request->job);
    struct run *run;
    if (job)
        LIST_FOREACH (run, &job->runs, of_job)
            if (!job_is_array(job) || run->record.task == request->task)
                return run;
    return NULL;
}

/* Returns why not; or NULL, and in *ret_same the task if this request has been here before. */
static const char *check_task(const struct peer *peer, const struct task_request *request, const struct run *run,
                              struct part **ret_same)
{
    uint32_t slots = 0, busy = 0;
    struct part *part;
    if (!run || run_wish(run) == WISH_TERMINATE || run->record.simulated)
        return "the job is not running";
    if (!streq(job_owner(run->job), peer->who.user))
        return "the job is another user's";
    if (!run->record.tight)
        return "the job has no parallel environment with control_slaves";
    if (request->command.stream_key.size != STREAM_KEY_BYTES || !request->command.command ||
        job_spec_check_sizes(&request->command, 0, &(struct error){ 0 }) < 0)
        return "the command is missing or too large";
    EACH (struct grant, grant, &run->record.grants)
        slots += streq(grant->host, request->host) ? grant->slots : 0;
    LIST_FOREACH (part, &run->parts, of_run) {
        busy += part->record.number && streq(part->record.host, request->host);
        if (part->record.key.size == STREAM_KEY_BYTES &&
            memcmp(part->record.key.data, request->command.stream_key.data, STREAM_KEY_BYTES) == 0)
            *ret_same = part;
    }
    busy += run->record.job_is_first_task && streq(run->execd->host, request->host);
    return slots == 0 ? "the job has no slots on that host" : busy >= slots && !*ret_same ? TASK_SLOTS_BUSY : NULL;
}

static uint32_t next_number(struct master *master, struct run *run, const char *host)
{
    uint32_t number = 1 + (uint32_t)strtoul(text_or(pairs_get(&run->record.task_counts, host), "0"), NULL, 10);
    AUTO(freep) char *text = xasprintf("%u", number);
    pairs_set(&run->record.task_counts, host, text);
    run_save(master, run);
    return number;
}

/* The slots were granted, so the scheduler has no say in this. */
int handle_task(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    struct task_request *request = message;
    struct master *master = peer->master;
    if (!request->host)
        return error_set(err, -EINVAL, "a task needs a host");
    struct run *run = find_run(master, request);
    struct part *part = NULL;
    const char *refusal = check_task(peer, request, run, &part);
    /* A host that is away may have ends of tasks to report. */
    if (refusal && (!streq(refusal, TASK_SLOTS_BUSY) || execd_get(master, request->host)->peer)) {
        refuse(peer, request, refusal);
        return 0;
    }
    if (part && part->port) {
        send_address(peer, part);
        return 0;
    }
    if (!execd_get(master, request->host)->peer || run->unsent || (part && part->caller)) {
        peer_send(peer, MSG_STREAM, &(struct stream_address){ .try_again = true });
        return 0;
    }
    if (!part) {
        part =
            create(master, run, request->host, next_number(master, run, request->host), &request->command.stream_key);
        run_send_order(master, run, part, &request->command);
        if (run_wish(run) != WISH_RUN)
            execd_send_wish(part->execd, part->record.id, run_wish(run));
    }
    peer_tether(peer, &part->caller);
    return REQUEST_CONTINUES;
}

static int read_part(UNUSED const struct spool_key *key, const void *data, size_t size, void *master, struct error *err)
{
    AUTO(part_record_clear) struct part_record record = { 0 };
    if (object_unpack(&part_record_type, &record, data, size, err) < 0)
        return -EBADMSG;
    struct run *run = run_find(master, record.run);
    if (!run || !record.host)
        return error_set(err, -EBADMSG, "a part of a parallel job is damaged, or has lost its run");
    adopt(master, run, &record);
    return 0;
}

int parts_load(struct master *master, struct error *err)
{
    return store_scan(master, TABLE_PART, read_part, err);
}
