#include "wait.h"

#include "base/signals.h"
#include "client/submit.h"

struct waiter {
    struct session *session;
    const struct submission *submission;
    struct watch_request request;
    bool started, done;
};

static volatile sig_atomic_t interrupted;
static const volatile int *socket_in_use;

/* Shutting the socket wakes the reader, even if the signal came just before it began to wait. */
static void on_signal(UNUSED int number)
{
    interrupted = true;
    shutdown(*socket_in_use, SHUT_RDWR);
}

static void report_task(struct waiter *waiter, const struct outcome *outcome, const char *label)
{
    int status = 1;
    if (outcome->kind == OUTCOME_EXITED) {
        status = (int)outcome->code;
        if (status || !waiter->submission->terse)
            fprintf(status ? stderr : stdout, "Job %s exited with exit code %d.\n", label, status);
        status = status ? status : outcome->is_imposed; /* a limit has killed one of its tasks */
    } else if (outcome->kind == OUTCOME_SIGNALLED) {
        fprintf(stderr, "Job %s exited because of signal %s\n", label, signal_name((int)outcome->code).text);
    } else if (outcome->kind == OUTCOME_IN_ERROR) {
        fprintf(stderr, "Job %s is in error state, and stays queued: %s\n", label,
                text_or(outcome->reason, "no reason is known"));
        status = outcome->code ? (int)outcome->code : 1;
    } else {
        fprintf(stderr, "Unable to run job %s\n", label);
    }
    if (outcome->reason && outcome->is_imposed && outcome->kind != OUTCOME_IN_ERROR)
        fprintf(stderr, "job %s: %s\n", label, outcome->reason);
    else if (outcome->reason && outcome->kind != OUTCOME_IN_ERROR)
        advise("job %s: %s", label, outcome->reason);
    if (waiter->session->status == 0)
        waiter->session->status = status;
}

static void report(struct waiter *waiter, const struct outcome *outcome)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    char label[32];
    snprintf(label, sizeof label, "%u", waiter->request.job);
    if (!outcome->tasks || ranges_parse(outcome->tasks, RANGE_TASKS, &tasks, &(struct error){ 0 }) < 0)
        report_task(waiter, outcome, label);
    for (const struct range *range = tasks.items; range < tasks.items + tasks.count; range++) {
        for (uint32_t task = range->first; task <= range->last; task += range->step) {
            snprintf(label, sizeof label, "%u.%u", waiter->request.job, task);
            report_task(waiter, outcome, label);
        }
    }
}

/* -sync r. A task that ends without a start, as when it is deleted, ends the wait too. */
static void report_start(struct waiter *waiter, const struct outcome *outcome)
{
    waiter->started = true;
    if (outcome->kind == OUTCOME_NEVER_RAN || outcome->kind == OUTCOME_IN_ERROR) {
        report(waiter, outcome);
    } else {
        if (!waiter->submission->terse)
            printf("Job %u has started.\n", waiter->request.job);
        if (outcome->kind != OUTCOME_STARTED && waiter->submission->spec.sync)
            report(waiter, outcome);
    }
    fflush(stdout);
    waiter->done = !waiter->submission->spec.sync;
    if (waiter->done)
        shutdown(waiter->session->fd, SHUT_RDWR);
}

static bool on_outcome(unsigned type, void *message, void *context)
{
    struct waiter *waiter = context;
    const struct outcome *outcome = message;
    if (type != MSG_OUTCOME)
        return false;
    waiter->request.seen++;
    if (waiter->done || (waiter->started && outcome->kind == OUTCOME_STARTED))
        return true;
    if (!waiter->started && !waiter->submission->spec.request.immediate) {
        report_start(waiter, outcome);
        return true;
    }
    if (waiter->started) {
        report(waiter, outcome);
        fflush(stdout);
        return true;
    }
    waiter->started = outcome->kind != OUTCOME_NEVER_RAN;
    if (waiter->started) {
        fprintf(stderr, "\nYour immediate job %u has been successfully scheduled.\n", waiter->request.job);
    } else if (outcome->is_imposed) {
        report(waiter, outcome);
    } else {
        fprintf(stderr, "\nYour qsub request could not be scheduled; try again later.\n");
        waiter->session->status = 1;
    }
    waiter->done = !waiter->started || !waiter->submission->spec.sync;
    if (waiter->done)
        shutdown(waiter->session->fd, SHUT_RDWR);
    else if (outcome->kind != OUTCOME_STARTED)
        report(waiter, outcome);
    return true;
}

static int delete_job(struct session *session, uint32_t job, struct error *err)
{
    AUTO(action_clear) struct action action = { .verb = VERB_DELETE };
    fprintf(stderr, "\nInterrupted!\n");
    signals_reset();
    session_disconnect(session);
    session->successes = stderr;
    session->status = 1;
    strv_push_owned(&action.targets, xasprintf("%u", job));
    return session_call(session, MSG_ACTION, &action, NULL, NULL, err);
}

static void catch_signal(int number)
{
    struct sigaction before;
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &(struct sigaction){ .sa_handler = on_signal }, NULL);
}

int wait_for_job(struct session *session, const struct submission *submission, uint32_t job, struct error *err)
{
    const struct job_spec *spec = &submission->spec;
    struct waiter waiter = {
        session, submission, { .job = job }, .started = !spec->request.immediate && !spec->sync_start
    };
    socket_in_use = &session->fd;
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    fflush(stdout);
    if (spec->request.immediate)
        fprintf(stderr, "Waiting for immediate job to be scheduled.\n");
    for (struct backoff backoff = { 0 }; !interrupted; backoff_sleep(&backoff)) {
        int rc = session_call(session, MSG_WATCH, &waiter.request, on_outcome, &waiter, err);
        if (rc == 0 || waiter.done)
            return 0;
        if (rc != -ECONNRESET && rc != -ECONNREFUSED && rc != -EINTR)
            return rc;
        if (rc == -ECONNRESET && !interrupted)
            advise("lost the connection to qmaster; waiting for it to come back");
    }
    return delete_job(session, job, err);
}
