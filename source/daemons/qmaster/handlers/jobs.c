#include "handlers/jobs.h"

#include <openssl/sha.h>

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

static void add_digest(const struct buf *data, struct buf *key)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    buf_append(key, SHA256((const unsigned char *)buf_text(data), data->size, digest), SUBMIT_KEY_BYTES);
}

void submit_settle_key(const struct peer *peer, struct submit_request *request)
{
    AUTO(buf_free) struct buf name = { 0 };
    if (request->named_key || request->key.size != SUBMIT_KEY_BYTES)
        buf_free(&request->key);
    if (!request->named_key)
        return;
    buf_printf(&name, "%s:%s", peer->who.user, request->named_key);
    add_digest(&name, &request->key);
    add_digest(&request->fingerprint, &request->key);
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
