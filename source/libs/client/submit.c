#include "client/submit.h"

#include "base/clock.h"
#include "base/nss.h"
#include "base/number.h"
#include "base/text.h"
#include "client/aliases.h"
#include "client/dialect/dialect.h"
#include "client/jsv.h"
#include "client/lookup.h"
#include "client/submission.h"

#define USUAL_JSV_SECONDS 10

struct answer {
    const struct submission *submission;
    uint32_t job;
    struct buf refusal;
    int status;
    uint32_t code;
    char *due_class; /* default_jc, for a job that names no class */
};

void backoff_sleep(struct backoff *backoff)
{
    backoff->usec = MIN(1000000, MAX(10000, backoff->usec * 2));
    usleep(backoff->usec);
}

void submit_guess_owner(const struct cell *cell, struct job_spec *spec)
{
    struct identity *owner = &spec->request.owner;
    identity_clear(owner);
    *owner = (struct identity){ .uid = getuid(), .gid = getgid() };
    if (nss_user_name(owner->uid, &owner->user) < 0)
        owner->user = xstrdup("");
    if (nss_group_name(owner->gid, &owner->group) < 0)
        owner->group = xasprintf("%u", owner->gid);
    text_replace(&owner->host, cell->host);
}

static void print_from_jsv(UNUSED const char *level, const char *text)
{
    puts(text);
}

static void drop_from_jsv(UNUSED const char *level, UNUSED const char *text)
{
}

/* The last to be named runs first. */
static int run_verifiers(const struct cell *cell, struct submission *submission, struct error *err)
{
    struct jsv_call call = { .context = "client",
                             .client = submission->client,
                             .timeout_seconds = USUAL_JSV_SECONDS,
                             .log = print_from_jsv,
                             .with_aliases = cell->dialect == DIALECT_OCS };
    if (streq(call.client, DRMAA_CLIENT))
        call.log = drop_from_jsv;
    call.client = text_or(call.client, program_invocation_short_name);
    parse_u32(text_or(getenv("SGE_JSV_TIMEOUT"), ""), &call.timeout_seconds);
    for (uint32_t i = submission->verifiers.count; i-- > 0;) {
        AUTO(jsv_stop) struct jsv jsv = { 0 };
        submit_guess_owner(cell, &submission->spec);
        if (submission->remote) {
            AUTO(freep) struct identity *who = object_copy(&identity_type, submission->remote->who);
            identity_clear(&submission->spec.request.owner);
            submission->spec.request.owner = *who;
        }
        call.url = submission->verifiers.items[i];
        int rc = jsv_verify(&jsv, &call, &submission->spec, err);
        if (rc < 0)
            return rc == -ENOEXEC ? rc : -EPERM;
    }
    return 0;
}

/* A program that gave the value on its own command line gets the classic words alone. */
static void add_fault(struct answer *answer, const struct reason *reason)
{
    AUTO(freep) char *fault = reason->arguments.count > 1 ? dialect_option_at_fault(reason) : NULL;
    if (!fault)
        return;
    const char *place = submission_place_of(answer->submission, reason->arguments.items[0], reason->arguments.items[1]);
    if (place || advice_is_wanted())
        buf_printf(&answer->refusal, "\n%s%s%s", text_or(place, ""), place ? ": " : "", fault);
}

static bool on_reply(unsigned type, void *message, void *context)
{
    struct answer *answer = context;
    const struct note *note = message;
    if (type == MSG_ACCEPTED)
        answer->job = ((struct job_ticket *)message)->job;
    if (type != MSG_NOTE || note->status == 0)
        return false;
    if (note->reason.code == REPLY_CLASS_IS_DUE && note->reason.arguments.count)
        text_replace(&answer->due_class, note->reason.arguments.items[0]);
    buf_separate(&answer->refusal, "\n");
    buf_puts(&answer->refusal, note->text);
    add_fault(answer, &note->reason);
    answer->status = (int)note->status;
    answer->code = note->reason.code;
    return true;
}

/* If the answer was lost, the job may exist. The key makes it safe to ask again until qmaster is back. */
static int send_job(struct session *session, struct submit_request *request, const struct buf *script,
                    uint64_t patience_usec, struct answer *answer, struct error *err)
{
    bool may_have_arrived = false;
    uint64_t start = monotonic_usec();
    for (struct backoff backoff = { 0 };; backoff_sleep(&backoff)) {
        int rc = session_call_with_tail(session, MSG_SUBMIT, request, script, on_reply, answer, err);
        if (rc == 0 || answer->job)
            return 0;
        if (rc == -ECONNRESET && !may_have_arrived)
            advise("lost the connection to qmaster; asking again");
        may_have_arrived |= rc == -ECONNRESET || rc == -EINTR;
        if (!is_outage(rc) || monotonic_usec() - start >= (may_have_arrived ? SUBMIT_RETRY_USEC : patience_usec))
            return rc;
    }
}

/* A client's JSV is to see the job with its class, so then it is worth asking for the default one first. */
static void name_default_class(const struct cell *cell, struct submission *submission)
{
    AUTO(catalog_free) struct catalog catalog = { 0 };
    if (submission->verifiers.count && !submission->spec.request.job_class &&
        lookup_objects(cell, KIND_CONFIG, GLOBAL, &catalog, &(struct error){ 0 }) == 0 && catalog.config)
        text_replace(&submission->spec.request.job_class, catalog.config->default_class);
}

static int prepare(const struct cell *cell, struct submission *submission, struct error *err)
{
    name_default_class(cell, submission);
    AUTO(freep) char *class = xstrdup(submission->spec.request.job_class);
    int rc = submission_take_class(cell, submission, err);
    if (rc < 0 || (rc = run_verifiers(cell, submission, err)) < 0)
        return rc;
    return streq(class, submission->spec.request.job_class) ? 0 : submission_take_class(cell, submission, err);
}

static int offer_job(struct session *session, struct submission *submission, const struct buf *script,
                     uint64_t patience_usec, struct answer *answer, struct error *err)
{
    char key[SUBMIT_KEY_BYTES];
    hosts_find_in_job(&session->cell, &submission->spec);
    if (job_spec_check_sizes(&submission->spec, script->size, err) < 0)
        return -EPERM;
    random_fill(key, sizeof key);
    struct submit_request request = { .spec = submission->spec, .key = { .data = key, .size = sizeof key } };
    if (submission->remote) {
        request.named_key = submission->remote->key;
        request.fingerprint = submission->remote->fingerprint;
    }
    return send_job(session, &request, script, patience_usec, answer, err);
}

/* A site without a default class is spared the question: qmaster names it, and gets the job a second time. */
int submit_job_patiently(struct session *session, struct submission *submission, const struct buf *script,
                         uint64_t patience_usec, uint32_t *ret_job, struct error *err)
{
    struct answer answer = { submission };
    int rc = prepare(&session->cell, submission, err);
    if (rc == 0)
        rc = offer_job(session, submission, script, patience_usec, &answer, err);
    if (rc == 0 && answer.due_class) {
        text_replace(&submission->spec.request.job_class, answer.due_class);
        buf_free(&answer.refusal);
        if ((rc = submission_take_class(&session->cell, submission, err)) == 0)
            rc = offer_job(session, submission, script, patience_usec, &answer, err);
    }
    free(answer.due_class);
    if (rc == 0 && answer.refusal.size) {
        size_t extra =
            answer.refusal.size - MIN(answer.refusal.size, sizeof err->text - 1); /* the verdict comes last */
        const char *start = extra ? strchr(answer.refusal.data + extra, '\n') : NULL;
        error_format(err, answer.status, "%s", start ? start + 1 : answer.refusal.data);
        session->refusal = answer.code;
        rc = -EPERM;
    }
    buf_free(&answer.refusal);
    *ret_job = answer.job;
    return rc;
}

int submit_job(struct session *session, struct submission *submission, const struct buf *script, uint32_t *ret_job,
               struct error *err)
{
    return submit_job_patiently(session, submission, script, 0, ret_job, err);
}
