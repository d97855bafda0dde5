/* An interactive job: submitting it, waiting for its start, and learning its end. */
#include "client/details.h"
#include "client/submit.h"
#include "qrsh.h"

#include <signal.h>

struct watcher {
    struct qrsh *qrsh;
    struct watch_request request;
    bool wants_start, has_news, over;
    struct outcome end;
};

static volatile sig_atomic_t interrupted;
static const volatile int *socket_in_use;

static void on_signal(UNUSED int number)
{
    interrupted = true;
    shutdown(*socket_in_use, SHUT_RDWR);
}

static void catch_signals(void (*handler)(int))
{
    static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
    struct sigaction before;
    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &(struct sigaction){ .sa_handler = handler }, NULL);
}

static bool on_news(unsigned type, void *message, void *context)
{
    struct watcher *watcher = context;
    struct outcome *outcome = message;
    if (type != MSG_STREAM && type != MSG_OUTCOME)
        return false;
    if (watcher->has_news)
        return true;
    watcher->request.seen += type == MSG_OUTCOME;
    if (type == MSG_STREAM && watcher->wants_start) {
        watcher->qrsh->address = *(struct stream_address *)message;
        *(struct stream_address *)message = (struct stream_address){ 0 };
        watcher->has_news = true;
    } else if (type == MSG_OUTCOME && outcome->kind == OUTCOME_STARTED) {
        watcher->has_news = watcher->qrsh->submission.spec.interaction == INTERACTION_XTERM;
    } else if (type == MSG_OUTCOME) {
        watcher->end =
            (struct outcome){ outcome->kind, NULL, outcome->code, TAKE(outcome->reason), outcome->is_imposed };
        watcher->has_news = watcher->over = true;
    }
    if (watcher->has_news)
        shutdown(watcher->qrsh->session.fd, SHUT_RDWR);
    return true;
}

/* Waiting for the start rides out any outage of qmaster. */
static int await_news(struct watcher *watcher, struct error *err)
{
    struct session *session = &watcher->qrsh->session;
    int rc = 0;
    watcher->has_news = false;
    catch_signals(on_signal);
    for (struct backoff backoff = { 0 }; !interrupted; backoff_sleep(&backoff)) {
        rc = session_call(session, MSG_WATCH, &watcher->request, on_news, watcher, err);
        if (watcher->has_news || !watcher->wants_start || (rc != -ECONNRESET && rc != -ECONNREFUSED && rc != -EINTR))
            break;
    }
    catch_signals(SIG_DFL);
    session_disconnect(session);
    return watcher->has_news ? 0 : interrupted || rc == 0 ? error_set(err, -EINTR, "\nRequest was cancelled!") : rc;
}

static bool say_nothing(UNUSED unsigned type, UNUSED void *message, UNUSED void *context)
{
    return true;
}

/* If this fails, qmaster deletes the job once it has missed its client for long enough. */
static void delete_job(struct watcher *watcher)
{
    AUTO(action_clear) struct action action = { .verb = VERB_DELETE };
    strv_push_owned(&action.targets, xasprintf("%u", watcher->request.job));
    session_call(&watcher->qrsh->session, MSG_ACTION, &action, say_nothing, NULL, &(struct error){ 0 });
}

static int explain_end(struct watcher *watcher, struct error *err)
{
    const struct outcome *end = &watcher->end;
    const char *reason = text_or(end->reason, "no reason is known");
    if (end->kind == OUTCOME_IN_ERROR)
        delete_job(watcher);
    if (end->kind != OUTCOME_NEVER_RAN || end->is_imposed || watcher->request.seen > 1 ||
        !watcher->qrsh->submission.spec.request.immediate)
        return error_set(err, -ECANCELED, "error: job %u has ended: %s", watcher->request.job, reason);
    fprintf(stderr, "\nYour \"%s\" request could not be scheduled, try again later.\n", program_invocation_short_name);
    advise("No interactive queue that suits it has room now. With -now n it waits its turn, and may use batch queues.");
    watcher->qrsh->session.status = 1;
    return 0;
}

static int attend_to_job(struct watcher *watcher, struct error *err)
{
    struct qrsh *qrsh = watcher->qrsh;
    qrsh->job = watcher->request.job;
    int status = attend(qrsh, err);
    if (status == -ENOLINK)
        return status;
    watcher->wants_start = false;
    if (status < 0 && status != -ECONNRESET)
        delete_job(watcher);
    /* Its slot is free for the next command once qmaster knows of the end. */
    await_news(watcher, &(struct error){ 0 });
    if (status < 0)
        return status == -ECONNRESET && watcher->end.reason ? explain_end(watcher, err) : status;
    if (watcher->end.reason && watcher->end.is_imposed && is_recipe())
        fprintf(stderr, "job %u: %s\n", watcher->request.job, watcher->end.reason);
    else if (watcher->end.reason)
        advise("job %u: %s", watcher->request.job, watcher->end.reason);
    qrsh->session.status = status;
    return 0;
}

int job_run(struct qrsh *qrsh, struct error *err)
{
    struct submission *submission = &qrsh->submission;
    enum interaction interaction = submission->spec.interaction;
    struct watcher watcher = { qrsh, .wants_start = true };
    bool talks = submission->verbose || interaction == INTERACTION_LOGIN || interaction == INTERACTION_XTERM;
    if (submission->verify) {
        details_print_unsent(&qrsh->session.cell, &submission->spec, &qrsh->script);
        return 0;
    }
    if (submission->spec.validation < VALIDATE_JUST_VERIFY)
        qrsh->session.successes = stderr; /* standard output is the command's */
    if (submit_job(&qrsh->session, submission, &qrsh->script, &watcher.request.job, err) < 0)
        return -EPERM;
    if (watcher.request.job == 0)
        return 0;
    AUTO(freep) char *announcement = job_spec_announcement(&submission->spec, watcher.request.job, false);
    if (talks) {
        puts(announcement);
        fflush(stdout);
        fputs("waiting for interactive job to be scheduled ...\n", stderr);
    }
    socket_in_use = &qrsh->session.fd;
    int rc = await_news(&watcher, err);
    if (rc < 0)
        delete_job(&watcher);
    if (rc < 0 || watcher.over) {
        rc = rc < 0 ? rc : explain_end(&watcher, err);
    } else {
        if (talks)
            fprintf(stderr, "Your interactive job %u has been successfully scheduled.\n", watcher.request.job);
        if (talks && interaction != INTERACTION_XTERM)
            fprintf(stderr, "Establishing %s session to host %s ...\n", qrsh->address.daemon_command ? "a" : "builtin",
                    qrsh->address.host);
        rc = interaction == INTERACTION_XTERM ? 0 : attend_to_job(&watcher, err);
    }
    outcome_clear(&watcher.end);
    return rc;
}
