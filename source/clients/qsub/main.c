/* qsub: submits a job. */
#include "client/details.h"
#include "client/submission.h"
#include "wait.h"

#include <grp.h>
#include <pwd.h>

struct answer {
    uint32_t job;
    struct buf refusal;
    int status;
};

static int verify(const struct session *session, struct job_spec *spec, const struct buf *script)
{
    AUTO(buf_free) struct buf text = { 0 };
    struct identity *owner = &spec->request.owner;
    const struct passwd *user = getpwuid(owner->uid = getuid());
    const struct group *group = getgrgid(owner->gid = getgid());
    owner->user = xstrdup(user ? user->pw_name : "");
    owner->group = xstrdup(group ? group->gr_name : "");
    if (spec->mail_list.count == 0)
        strv_push_owned(&spec->mail_list, xasprintf("%s@%s", owner->user, session->cell.host));
    details_format(&(struct job_details){ .spec = *spec }, script, &text);
    fputs(text.data, stdout);
    return 0;
}

static bool on_reply(unsigned type, void *message, void *context)
{
    struct answer *answer = context;
    const struct note *note = message;
    if (type == MSG_ACCEPTED)
        answer->job = ((struct job_ticket *)message)->job;
    if (type != MSG_NOTE || note->status == 0)
        return false;
    buf_printf(&answer->refusal, "%s\n", note->text);
    answer->status = (int)note->status;
    return true;
}

/* If the answer was lost, the job may exist. The key makes it safe to ask again until qmaster is back. */
static int send_job(struct session *session, struct submit_request *request, const struct buf *script,
                    struct answer *answer, struct error *err)
{
    uint64_t end = monotonic_usec() + SUBMIT_RETRY_USEC;
    for (struct backoff backoff = { 0 };; backoff_sleep(&backoff)) {
        int rc = session_call_with_tail(session, MSG_SUBMIT, request, script, on_reply, answer, err);
        if (rc == 0 || answer->job)
            return 0;
        if (rc == -ECONNRESET && !request->retry)
            advise("lost the connection to qmaster; asking again");
        request->retry |= rc == -ECONNRESET;
        if (!request->retry || (rc != -ECONNRESET && rc != -ECONNREFUSED) || monotonic_usec() > end)
            return rc;
    }
}

static int submit(struct session *session, const struct submission *submission, const struct buf *script,
                  struct error *err)
{
    char key[SUBMIT_KEY_BYTES];
    struct submit_request request = { .spec = submission->spec, .key = { .data = key, .size = sizeof key } };
    const struct job_spec *spec = &submission->spec;
    struct answer answer = { 0 };
    random_fill(key, sizeof key);
    if (submission->terse && spec->validation == VALIDATE_WARN) /* nothing may stand before the number */
        session->successes = stderr;
    if (job_spec_check_sizes(spec, script->size, err) < 0 || send_job(session, &request, script, &answer, err) < 0)
        buf_printf(&answer.refusal, "%s\n", err->text);
    if (answer.refusal.size) {
        fprintf(stderr, "Unable to run job: %sExiting.\n", answer.refusal.data);
        buf_free(&answer.refusal);
        session->status = MAX(answer.status, 1);
    }
    if (answer.job == 0)
        return 0;

    AUTO(freep) char *announcement = job_spec_announcement(spec, answer.job, submission->terse);
    printf("%s\n", announcement);
    return spec->sync || spec->request.immediate ? wait_for_job(session, submission, answer.job, err) : 0;
}

int main(int argc, char **argv)
{
    AUTO(submission_free) struct submission submission = { 0 };
    AUTO(buf_free) struct buf script = { 0 };
    struct session session = { 0 };
    struct error err;
    int rc = 0;
    if (argc == 2 && streq(argv[1], "-help")) /* it needs no cluster */
        options_print_help();
    else if ((rc = session_open(&session, &err)) == 0 &&
             (rc = submission_build(&session.cell, argv + 1, &submission, &script, &err)) == 0)
        rc = submission.verify ? verify(&session, &submission.spec, &script)
                               : submit(&session, &submission, &script, &err);
    return command_finish(&session, rc, &err);
}
