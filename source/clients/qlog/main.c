/* qlog: prints or follows a job's output. */
#include "client/flags.h"
#include "client/submit.h"
#include "qlog.h"

#define MOST_FRUITLESS_TRIES 5

static int take_job(const char *word, void *settings, struct error *err)
{
    struct attach_request *request = &((struct qlog *)settings)->request;
    if (request->target)
        return error_set(err, -EINVAL, "qlog takes one job, and \"%s\" is a second", word);
    request->target = xstrdup(word);
    return 0;
}

/* A name may come to mean another job. */
static int ask(struct qlog *qlog, bool is_repeat, struct error *err)
{
    int rc = attach_ask(&qlog->session, &qlog->request, is_repeat, &qlog->answer, err);
    if (qlog->answer.job) {
        free(qlog->request.target);
        qlog->request.target = attach_answer_name(&qlog->answer);
    }
    return rc;
}

/* The task is no longer in the cluster. All is printed if the last run that was followed has been read to its end. */
static int finish_ended(struct qlog *qlog, uint64_t last_run, struct error *err)
{
    if (!last_run)
        return print_ended(qlog, err);
    return qlog->request.finished_run == last_run
               ? 0
               : error_set(err, -EIO,
                           "qlog: job %s has ended while its host could not be reached; its last output "
                           "may be missing here",
                           qlog->request.target);
}

/* A reader that is lost, as in a restart of execd, has a successor that goes on where it was. So has a run. */
static int print_log(struct qlog *qlog, struct error *err)
{
    struct attach_request *request = &qlog->request;
    struct backoff backoff = { 0 };
    uint64_t last_run = 0;
    for (unsigned tries = 0, fruitless = 0;; tries++) {
        uint64_t before = request->offset, start = monotonic_usec();
        int rc = ask(qlog, tries > 0, err);
        uint32_t refusal = qlog->answer.refusal;
        if (refusal == REPLY_ATTACH_NO_JOB || refusal == REPLY_ATTACH_ENDED)
            return finish_ended(qlog, last_run, err);
        if (rc == 0) {
            last_run = qlog->answer.run;
            rc = print_remote_file(qlog, err);
        }
        if (rc == 0 && !request->follow)
            return 0;
        if (rc == 0) {
            request->finished_run = last_run;
            continue;
        }
        bool is_away = refusal == REPLY_ATTACH_HOST_AWAY || refusal == REPLY_ATTACH_NOT_NOW;
        if (is_away && request->follow) {
            advise("host %s does not answer; waiting for it", text_or(qlog->answer.host, ""));
            continue;
        }
        if (!request->follow && !request->offset && (is_away || rc == -EHOSTUNREACH || refusal == REPLY_ATTACH_TOO_OLD))
            return print_shared_file(qlog, err) > 0 ? 0 : -EIO;
        fruitless = request->offset == before && monotonic_usec() - start < 60 * USEC_PER_SEC ? fruitless + 1 : 0;
        if ((rc != -ECONNRESET && rc != -EHOSTUNREACH) || !last_run || fruitless == MOST_FRUITLESS_TRIES)
            return rc;
        backoff_sleep(&backoff);
    }
}

int main(UNUSED int argc, char **argv)
{
    static const struct flag flags[] = {
        { "-e", NULL, flag_set, offsetof(struct qlog, errors), "its standard error, in the place of its output" },
        { "-f", NULL, flag_set, offsetof(struct qlog, request.follow), "wait for its start, and follow it to its end" },
    };
    static const struct command command = { "qlog", "job[.task]", flags, ARRAY_SIZE(flags), take_job };
    static struct qlog qlog;
    struct error err;
    int rc = flags_parse(&command, argv + 1, &qlog, &err);
    qlog.request.purpose = qlog.errors ? ATTACH_ERRORS : ATTACH_OUTPUT;
    if (rc == 0 && !qlog.request.target)
        rc = error_set(&err, -EINVAL, "usage: qlog [-f] [-e] job[.task]");
    if (rc == 0 && (rc = session_open(&qlog.session, &err)) == 0)
        rc = print_log(&qlog, &err);
    return command_finish(&qlog.session, rc, &err);
}
