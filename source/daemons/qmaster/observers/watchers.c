#include "observers/watchers.h"

#include "client/dialect/dialect.h"
#include "observers/clients.h"

static struct vec *watchers_of(const struct master *master, uint32_t job)
{
    return map_get_bytes(&master->watchers, &job, sizeof job);
}

static void send_outcome(struct peer *peer, const struct ended *ended)
{
    const struct run_report *report = &ended->report;
    uint32_t code = ended->kind == OUTCOME_SIGNALLED   ? report->signal
                    : ended->kind == OUTCOME_NEVER_RAN ? 0
                                                       : report->exit_status;
    peer_send(peer, MSG_OUTCOME,
              &(struct outcome){ ended->kind, ended->tasks, code, report->reason, ended->is_imposed });
}

static void send_address(struct peer *peer, const struct exec_host *host, uint32_t port, enum interaction interaction)
{
    const char *daemon = config_daemon_for(core_host_config(peer->master->core, host), interaction);
    peer_send(peer, MSG_STREAM, &(struct stream_address){ host->name, host->address, port, (char *)daemon });
}

static void send_address_of_run(struct peer *peer, const struct run *run)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    spec_unpack(run->terms->spec, NULL, &spec);
    send_address(peer, run->host, run->port, spec.interaction);
}

static void forget_list(struct master *master, uint32_t job)
{
    AUTO(freep) struct vec *peers = map_remove_bytes(&master->watchers, &job, sizeof job);
    vec_free(peers);
}

bool watcher_leave(struct peer *peer)
{
    struct vec *peers = watchers_of(peer->master, peer->watched_job);
    bool was_waiting = peers && vec_remove(peers, peer);
    if (was_waiting && peers->count == 0)
        forget_list(peer->master, peer->watched_job);
    core_unwatch(peer->master->core, peer->watched_job);
    peer->watched_job = 0;
    return was_waiting;
}

/* A client that has been answered still counts for the core, until it goes or asks again. */
int handle_watch(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    const struct watch_request *request = message;
    struct master *master = peer->master;
    const struct job *job = core_job(master->core, request->job);
    if (peer->watched_job)
        watcher_leave(peer);
    if (job && !job->interactive && client_enroll(peer, "qsub", err) < 0)
        return -ESHUTDOWN;
    const struct vec *outcomes = request->job ? core_watch(master->core, request->job) : NULL;
    if (!outcomes)
        return error_refuse(err, REPLY_END_FORGOTTEN, "%u", request->job);
    peer->watched_job = request->job;
    for (uint32_t i = request->seen; i < outcomes->count; i++)
        send_outcome(peer, outcomes->items[i]);
    if (job && job->run_count && LIST_FIRST(&job->runs)->port)
        send_address_of_run(peer, LIST_FIRST(&job->runs));
    if (!job || job_is_settled(job))
        return 0;
    if (!watchers_of(master, request->job))
        map_put_bytes(&master->watchers, &request->job, sizeof request->job, xcalloc(1, sizeof(struct vec)));
    vec_push(watchers_of(master, request->job), peer);
    return REQUEST_CONTINUES;
}

int handle_task(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    const struct task_request *request = message;
    struct master *master = peer->master;
    const struct part *part;
    if (!request->host)
        return error_refuse(err, REPLY_TASK_WITHOUT_HOST, "");
    if (core_start_task(master->core, &peer->who,
                        (struct task_wish){ request->job, request->task, request->host, &request->command }, &part,
                        err) < 0) {
        AUTO(stream_address_clear) struct stream_address answer = { .reason = reason_of_error(err) };
        AUTO(freep) char *words = dialect_words(&answer.reason);
        log_warning("no task of job %u for %s on %s: %s", request->job, peer->who.user, request->host, words);
        peer_send(peer, MSG_STREAM, &answer);
        return 0;
    }
    struct peer **caller = part ? map_get_bytes(&master->task_callers, &part->record.id, sizeof part->record.id) : NULL;
    if (part && part->port) {
        send_address(peer, part->host, part->port, INTERACTION_COMMAND);
        return 0;
    }
    if (!part || (caller && *caller)) {
        peer_send(peer, MSG_STREAM, &(struct stream_address){ .try_again = true });
        return 0;
    }
    if (!caller)
        map_put_bytes(&master->task_callers, &part->record.id, sizeof part->record.id,
                      caller = xmalloc(sizeof(void *)));
    peer_tether(peer, caller);
    return REQUEST_CONTINUES;
}

static void answer_task_caller(struct master *master, const struct core_event *event)
{
    const struct part *part = event->part;
    AUTO(freep) struct peer **place = map_remove_bytes(&master->task_callers, &part->record.id, sizeof part->record.id);
    struct peer *caller = place ? peer_untether(place) : NULL;
    if (!caller)
        return;
    if (event->kind == CORE_PART_LISTENS)
        send_address(caller, part->host, part->port, INTERACTION_COMMAND);
    else if (!event->report)
        peer_send(caller, MSG_STREAM, &(struct stream_address){ .try_again = true });
    else if (event->report->reason)
        peer_send(caller, MSG_STREAM, &(struct stream_address){ .refusal = event->report->reason });
    else
        peer_send(caller, MSG_STREAM, &(struct stream_address){ .reason.code = REPLY_TASK_ENDED_EARLY });
    peer_finish(caller);
}

void watchers_observe(struct master *master, const struct core_event *event)
{
    if (event->kind == CORE_PART_LISTENS || event->kind == CORE_PART_ENDED)
        answer_task_caller(master, event);
    if (event->kind != CORE_OUTCOME_NOTED && event->kind != CORE_RUN_LISTENS && event->kind != CORE_JOB_SETTLED)
        return;
    uint32_t job = event->ended ? event->ended->job : job_id(event->job);
    const struct vec *peers = watchers_of(master, job);
    if (!peers)
        return;
    EACH (struct peer, peer, peers) {
        if (event->ended)
            send_outcome(peer, event->ended);
        else if (event->run)
            send_address_of_run(peer, event->run);
        else
            peer_finish(peer);
    }
    if (event->kind == CORE_JOB_SETTLED)
        forget_list(master, job);
}
