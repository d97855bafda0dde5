#include "verifier.h"

#include "client/jsv.h"
#include "daemon/worker.h"
#include "job.h"
#include "requests.h"

#define MOST_WAITING 1000

/* The worker's. */
static struct jsv server;

struct verification {
    struct master *master;
    struct peer *peer;
    verified_handler *then;
    struct submit_request request;
    struct buf script;
    char *url;
    uint32_t job, timeout_seconds, threshold_msec;
    int rc;
    struct error err;
};

static void log_from_jsv(const char *level, const char *text)
{
    log_line(streq(level, "ERROR")     ? LOG_LEVEL_ERROR
             : streq(level, "WARNING") ? LOG_LEVEL_WARNING
                                       : LOG_LEVEL_INFO,
             "JSV: %s", text);
}

static void verify(void *chore)
{
    struct verification *verification = chore;
    uint64_t start = monotonic_usec();
    struct jsv_call call = { verification->url, "server", "qmaster", verification->job, verification->timeout_seconds,
                             log_from_jsv };
    verification->rc = jsv_verify(&server, &call, &verification->request.spec, &verification->err);
    uint64_t msec = (monotonic_usec() - start) / 1000;
    if (msec >= verification->threshold_msec)
        log_info("the JSV took %" PRIu64 " ms for job %u", msec, verification->job);
}

static void verified(void *chore)
{
    AUTO(freep) struct verification *verification = chore;
    struct peer *peer = peer_untether(&verification->peer);
    if (peer && !verification->master->stopping) { /* a client that has gone asks again, or wants no job */
        if (verification->rc == 0)
            verification->rc = verification->then(peer, &verification->request, &verification->script,
                                                  verification->job, &verification->err);
        if (verification->rc < 0)
            peer_note(peer, (unsigned)verification->err.exit_status, "%s", verification->err.text);
        peer_finish(peer);
    }
    submit_request_clear(&verification->request);
    buf_free(&verification->script);
    free(verification->url);
}

int verifier_post(struct peer *peer, struct submit_request *request, const struct frame *frame, verified_handler *then,
                  struct error *err)
{
    struct master *master = peer->master;
    const struct config *config = master->catalog.config;
    if (!master->verifier)
        master->verifier = worker_new(master->loop);
    if (worker_backlog(master->verifier) >= MOST_WAITING)
        return error_usage(err, JSV_TRY_AGAIN_LATER, "job rejected: %d jobs wait for the JSV already", MOST_WAITING);
    struct verification *verification = xmalloc(sizeof *verification);
    *verification = (struct verification){ .master = master,
                                           .then = then,
                                           .request = *request,
                                           .url = xstrdup(config->jsv_url),
                                           .job = job_next_id(master),
                                           .timeout_seconds = MAX(1, config->qmaster.jsv_timeout_seconds),
                                           .threshold_msec = config->qmaster.jsv_threshold_msec };
    *request = (struct submit_request){ 0 };
    buf_append(&verification->script, frame->tail, frame->tail_size);
    peer_tether(peer, &verification->peer);
    worker_post(master->verifier, verify, verified, verification);
    return REQUEST_CONTINUES;
}
