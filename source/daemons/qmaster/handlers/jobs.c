#include "handlers/jobs.h"

void client_reply(void *client, unsigned status, const struct reason *reason)
{
    peer_send_reason(client, status, reason);
}

void client_accepted(void *client, uint32_t job)
{
    peer_send(client, MSG_ACCEPTED, &(struct job_ticket){ job });
}

void client_finished(void *client)
{
    struct peer *peer = client;
    peer->operation = NULL;
    peer_finish(peer);
}

int handle_submit(struct peer *peer, void *message, const struct frame *frame, UNUSED struct error *err)
{
    struct submit_request *request = message;
    const struct buf script = { .data = (char *)frame->tail, .size = frame->tail_size };
    peer->operation = core_submit(peer->master->core, peer_caller(peer), &request->spec, &script, &request->key);
    return peer->operation ? REQUEST_CONTINUES : 0;
}

int handle_action(struct peer *peer, void *message, UNUSED const struct frame *frame, UNUSED struct error *err)
{
    peer->operation = core_act(peer->master->core, peer_caller(peer), message);
    return peer->operation ? REQUEST_CONTINUES : 0;
}

int handle_reserve(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    return core_reserve(peer->master->core, peer_caller(peer), message, err);
}

int handle_standing(struct peer *peer, void *message, UNUSED const struct frame *frame, UNUSED struct error *err)
{
    const struct standing *asked = message;
    const struct job *job = core_job(peer->master->core, asked->job);
    if (!job || (asked->task && !job_is_array(job)))
        return 0;
    struct standing standing = { asked->job, asked->task, .whole_array = job_is_array(job) && !asked->task,
                                 .waits = job_awaits_time(job) || job_awaits_jobs(job) };
    uint32_t task = MAX(asked->task, 1);
    const struct task_span *span = taskset_find(&job->tasks, task);
    if (!span && !standing.whole_array)
        return 0;
    standing.state = standing.whole_array ? 0 : span->state;
    const struct run *run = standing.whole_array ? NULL : core_run_of(peer->master->core, job, task);
    standing.suspended = run && run->record.suspended;
    standing.suspended_with_queue = run && run->allocation->suspension != SUSPENDED_NOT;
    peer_send(peer, MSG_STANDING, &standing);
    return 0;
}
