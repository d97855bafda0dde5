#include "handlers/attach.h"

/* For a host that is away or silent, and for a job that is in its prolog. */
#define PATIENCE_USEC (15 * USEC_PER_SEC)
#define FIRST_PAUSE_USEC 20000

/* A request that has no answer yet. It is looked at again from time to time, and so follows any change of its job. */
struct call {
    struct peer *client;
    struct peer *asked; /* the execd whose answer is due, or NULL */
    struct attach_request request;
    struct attach_answer answer; /* with the refusal that it gets if patience runs out */
    uint64_t until_usec, pause_usec;
    struct event *due;
};

static struct {
    struct vec calls, spared_hosts;
    uint64_t last_ticket;
} pending;

static void drop(struct call *call)
{
    vec_remove(&pending.calls, call);
    event_free(call->due);
    attach_request_clear(&call->request);
    attach_answer_clear(&call->answer);
    free(call);
}

static void finish(struct call *call, uint32_t refusal)
{
    struct peer *client = call->client;
    call->answer.refusal = refusal;
    peer_send(client, MSG_ATTACHED, &call->answer);
    drop(call);
    peer_finish(client);
}

static bool is_spared(const struct peer *execd)
{
    EACH (struct peer, peer, &pending.spared_hosts)
        if (peer == execd)
            return true;
    return false;
}

/* A name may mean another job by the next look, so the number takes its place. */
static uint32_t locate(struct call *call, const struct run **ret_run)
{
    struct attach_answer *answer = &call->answer;
    struct attach_target target;
    uint32_t refusal = core_find_attached(call->client->master->core, &call->client->who, &call->request, &target);
    if (target.job && !answer->job) {
        answer->job = target.job;
        answer->task = target.task;
        free(call->request.target);
        call->request.target = xasprintf("%u.%u", target.job, MAX(target.task, 1));
    }
    *ret_run = target.run;
    return refusal;
}

static void note_spec(struct call *call, const struct content *content)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    if (!attach_reads(&call->request))
        return;
    spec_unpack(content, NULL, &spec);
    buf_free(&spec.stream_key);
    buf_free(&call->answer.spec);
    object_pack(&job_spec_type, &spec, &call->answer.spec);
}

static void note_run(struct call *call, const struct run *run)
{
    struct attach_answer *answer = &call->answer;
    if (answer->run != run->record.id)
        note_spec(call, run->terms->spec);
    answer->run = run->record.id;
    text_replace(&answer->host, run->host->name);
    text_replace(&answer->full_host, run->host->full_name);
    text_replace(&answer->address, run->host->address);
}

/* It depends on no commit, and must not fall behind the go. */
static void ask(struct call *call, const struct run *run)
{
    note_run(call, run);
    call->asked = run->host->link;
    call->answer.refusal = REPLY_ATTACH_HOST_AWAY;
    call->request.run = run->record.id;
    call->request.ticket = ++pending.last_ticket;
    channel_send(call->asked->channel, MSG_ATTACH, &call->request);
}

static bool has_run_before(uint32_t refusal)
{
    return refusal == REPLY_ATTACH_NO_JOB || refusal == REPLY_ATTACH_ENDED || refusal == REPLY_ATTACH_REQUEUED ||
           refusal == REPLY_ATTACH_IN_ERROR;
}

static uint32_t ask_for_past_output(struct call *call)
{
    AUTO(buf_free) struct buf packed = { 0 };
    struct past_output past = { 0 };
    const struct identity *who = &call->client->who;
    uint32_t refusal = core_find_past_output(call->client->master->core, who, call->request.target, &past);
    if (refusal && refusal != REPLY_ATTACH_NOT_NOW)
        return refusal;
    text_replace(&call->answer.away_host, past.is_host_away ? past.launch.host : NULL);
    object_pack(&launch_type, &past.launch, &packed);
    launch_clear(&past.launch);
    call->answer.refusal = REPLY_ATTACH_NO_READER;
    if (refusal || monotonic_usec() > call->until_usec)
        return monotonic_usec() > call->until_usec ? call->answer.refusal : 0;
    text_replace(&call->answer.host, past.reader->name);
    text_replace(&call->answer.address, past.reader->address);
    call->asked = past.reader->link;
    call->request.run = 0;
    call->request.ticket = ++pending.last_ticket;
    struct attach_request request = call->request;
    request.past_launch = packed;
    request.since = past.since;
    request.until = past.until;
    request.owner = who->user;
    channel_send(call->asked->channel, MSG_ATTACH, &request);
    return 0;
}

/* Returns the refusal that ends the call, or 0. */
static uint32_t advance(struct call *call)
{
    const struct run *run = NULL;
    uint32_t refusal = call->asked ? 0 : locate(call, &run);
    bool is_early = run && run->state < RUN_READY;
    bool waits = refusal == REPLY_ATTACH_WAITING || refusal == REPLY_ATTACH_REQUEUED || is_early;
    if (call->request.seeks && has_run_before(refusal))
        return ask_for_past_output(call);
    if (call->request.follow && !call->request.seeks &&
        (waits || (run && run->record.id == call->request.finished_run))) {
        call->until_usec = monotonic_usec() + PATIENCE_USEC;
        return 0;
    }
    if (refusal == REPLY_ATTACH_REQUEUED || refusal == REPLY_ATTACH_IN_ERROR)
        note_spec(call, core_job(call->client->master->core, call->answer.job)->spec);
    if (refusal)
        return refusal;
    if (run)
        note_run(call, run);
    if (monotonic_usec() > call->until_usec)
        return call->answer.refusal;
    if (!run)
        return 0;
    if (is_spared(run->host->link))
        return REPLY_ATTACH_TOO_OLD;
    if (is_early || !run->host->link)
        call->answer.refusal = is_early ? REPLY_ATTACH_WAITING : REPLY_ATTACH_HOST_AWAY;
    else
        ask(call, run);
    return 0;
}

static void look(struct call *call)
{
    uint32_t refusal = advance(call);
    if (refusal) {
        finish(call, refusal);
        return;
    }
    call->pause_usec = MIN(USEC_PER_SEC, MAX(FIRST_PAUSE_USEC, 2 * call->pause_usec));
    timer_start(call->due, call->pause_usec);
}

static void on_due(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct call *call = context;
    master_enter(call->client->master);
    look(call);
}

int handle_attach(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    struct attach_request *request = message;
    if (!request->target || request->purpose >= ATTACH_PURPOSES || request->key.size != STREAM_KEY_BYTES ||
        request->command.size > JOB_MOST_ENVIRONMENT_BYTES + JOB_MOST_OPTION_BYTES ||
        strlen(text_or(request->file, "")) > 2 * (size_t)PATH_MAX ||
        (!attach_reads(request) && (request->follow || request->seeks)) ||
        request->past_launch.size || /* it says as whom a file is read */
        (attach_reads(request) && request->command.size))
        return error_refuse(err, REPLY_TASK_MALFORMED, "");
    struct call *call = xmalloc(sizeof *call);
    *call = (struct call){ peer, .request = *request, .answer.refusal = REPLY_ATTACH_HOST_AWAY,
                           .until_usec = monotonic_usec() + PATIENCE_USEC,
                           .due = timer_new(peer->master->loop, on_due, call) };
    *request = (struct attach_request){ 0 };
    vec_push(&pending.calls, call);
    timer_start(call->due, 0);
    return REQUEST_CONTINUES;
}

int handle_attached(struct peer *peer, void *message, UNUSED const struct frame *frame, UNUSED struct error *err)
{
    const struct attach_answer *given = message;
    EACH (struct call, call, &pending.calls) {
        if (call->asked != peer || call->request.ticket != given->ticket)
            continue;
        call->asked = NULL;
        call->answer.port = given->port;
        call->answer.refusal = given->refusal;
        text_replace(&call->answer.detail, given->detail);
        if (given->refusal != REPLY_ATTACH_NOT_NOW)
            finish(call, given->refusal);
        break;
    }
    return 0;
}

void attach_spare_host(struct peer *execd)
{
    vec_push(&pending.spared_hosts, execd);
}

void attach_before_start(struct peer *execd, uint64_t id)
{
    EACH (struct call, call, &pending.calls) {
        const struct job *job = call->request.follow ? core_job(execd->master->core, call->answer.job) : NULL;
        const struct run *run =
            job && job->run_count ? core_run_of(execd->master->core, job, MAX(call->answer.task, 1)) : NULL;
        if (run && run->record.id == id && run->host->link == execd && !call->asked && !is_spared(execd))
            ask(call, run);
    }
}

void attach_leave(struct peer *peer)
{
    vec_remove(&pending.spared_hosts, peer);
    for (uint32_t i = pending.calls.count; i-- > 0;) {
        struct call *call = pending.calls.items[i];
        if (call->client == peer)
            drop(call);
        else if (call->asked == peer)
            call->asked = NULL;
    }
}
