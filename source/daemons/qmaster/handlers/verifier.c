#include "handlers/verifier.h"

#include "client/aliases.h"
#include "client/jsv.h"
#include "daemon/worker.h"

/* The worker's. */
static struct jsv server;

struct verification {
    struct master *master;
    struct operation *operation;
    struct job_spec *spec;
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
    struct jsv_call call = { verification->url,
                             "server",
                             "qmaster",
                             verification->job,
                             verification->timeout_seconds,
                             log_from_jsv,
                             verification->master->cell.dialect == DIALECT_OCS };
    verification->rc = jsv_verify(&server, &call, verification->spec, &verification->err);
    hosts_find_in_job(&verification->master->cell, verification->spec);
    uint64_t msec = (monotonic_usec() - start) / 1000;
    if (msec >= verification->threshold_msec)
        log_info("the JSV took %" PRIu64 " ms for job %u", msec, verification->job);
}

static void verified(void *chore)
{
    AUTO(freep) struct verification *verification = chore;
    if (!verification->master->stopping) /* its client asks the next qmaster */
        core_verified(master_enter(verification->master), verification->operation,
                      verification->rc < 0 ? &verification->err : NULL);
    free(verification->url);
}

void verifier_post(struct operation *operation, struct job_spec *spec, uint32_t job, void *context)
{
    struct master *master = context;
    const struct config *config = master_config(master);
    struct verification *verification = xmalloc(sizeof *verification);
    *verification = (struct verification){ master,
                                           operation,
                                           spec,
                                           xstrdup(config->jsv_url),
                                           job,
                                           MAX(1, config->qmaster.jsv_timeout_seconds),
                                           config->qmaster.jsv_threshold_msec };
    if (!master->verifier)
        master->verifier = worker_new(master->loop);
    worker_post(master->verifier, verify, verified, verification);
}
