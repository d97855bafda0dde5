/* Submitting a job as qsub would, from the user's home and with the script on its standard input. */
#include "client/submit.h"
#include "api/api.h"
#include "api/body.h"
#include "base/file.h"
#include "client/submission.h"

#include <math.h>
#include <pwd.h>
#include <sys/mman.h>

#define MOST_KEY_BYTES 255

/* -V and -v pass on what they find, and that must not be the daemon's. */
static int become_qsub(struct call *call, struct remote_user *ret, struct error *err)
{
    const struct cell *cell = &call->session.cell;
    const struct passwd *entry = getpwnam(call->session.user->who.user);
    if (!entry)
        return call_fail(call, PROBLEM_UNAVAILABLE, err, "host %s cannot find the home of \"%s\"", cell->host,
                         call->session.user->who.user);
    AUTO(freep) char *port = xasprintf("%u", cell->qmaster_port);
    const char *const variables[][2] = { { "HOME", entry->pw_dir },
                                         { "USER", entry->pw_name },
                                         { "LOGNAME", entry->pw_name },
                                         { "SHELL", entry->pw_shell },
                                         { "PATH", "/usr/local/bin:/usr/bin:/bin" },
                                         { "SGE_ROOT", cell->root },
                                         { "SGE_CELL", cell->name },
                                         { "SGE_QMASTER_PORT", port } };
    clearenv();
    for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
        setenv(variables[i][0], variables[i][1], true);
    program_invocation_short_name = "qsub";
    *ret = (struct remote_user){ object_copy(&identity_type, &call->session.user->who), getenv("HOME"),
                                 call->idempotency_key };
    return 0;
}

/* Warnings, and what a JSV says, gather in the place of the answer. */
static int redirect(struct call *call, const char *script, struct error *err)
{
    AUTO(closep) int input = memfd_create("script", MFD_CLOEXEC);
    if (input < 0 || fd_write_all(input, script, strlen(script)) < 0 || lseek(input, 0, SEEK_SET) < 0 ||
        dup2(input, STDIN_FILENO) < 0 || dup2(STDOUT_FILENO, STDERR_FILENO) < 0)
        return call_fail(call, PROBLEM_UNAVAILABLE, err, "cannot hold the script: %s", strerror(errno));
    return 0;
}

/* By themselves, or one that lacks its value would take the word that follows them. */
static int check_options(struct call *call, const struct remote_user *user, const struct strv *options, bool has_script,
                         struct error *err)
{
    AUTO(submission_free) struct submission trial = { .remote = user };
    AUTO(words_free) struct words words = { 0 };
    if (options->count == 0)
        return 0;
    words_from_arguments(options->items, &words);
    int used = options_apply(&trial, &words, err);
    if (used >= 0 && has_script && (uint32_t)used < options->count)
        used = error_set(err, -EINVAL,
                         "\"%s\" is no option; each word is a string of its own, and a script's go into \"arguments\"",
                         options->items[used]);
    call->problem = used < 0 ? PROBLEM_REFUSED : PROBLEM_NONE;
    return MIN(used, 0);
}

static int read_words(struct call *call, struct remote_user *user, struct strv *words, const char **ret_script,
                      struct error *err)
{
    struct buf *fingerprint = &user->fingerprint;
    json_t *body;
    if (body_parse(call, "script options arguments", &body, err) < 0 ||
        body_text(call, body, "script", ret_script, err) < 0 || body_list(call, body, "options", words, err) < 0)
        return -EINVAL;
    if (*ret_script ? !**ret_script : words->count == 0)
        return call_fail(call, PROBLEM_BAD_REQUEST, err, "give a script, or options that end with -b y and a command");
    if (check_options(call, user, words, *ret_script, err) < 0)
        return -EINVAL;
    if (*ret_script)
        strv_push(words, "-");
    if (body_list(call, body, "arguments", words, err) < 0)
        return -EINVAL;
    if (call->idempotency_key && (!*call->idempotency_key || strlen(call->idempotency_key) > MOST_KEY_BYTES))
        return call_fail(call, PROBLEM_BAD_REQUEST, err, "an Idempotency-Key has 1 to %d bytes", MOST_KEY_BYTES);
    EACH (char, word, words)
        buf_append(fingerprint, word, strlen(word) + 1);
    buf_puts(fingerprint, text_or(*ret_script, ""));
    return 0;
}

static int build(struct call *call, const struct strv *words, bool has_script, struct submission *submission,
                 struct buf *script, struct error *err)
{
    const struct job_spec *spec = &submission->spec;
    if (submission_build(&call->session.cell, words->items, submission, script, err) < 0) {
        call->problem = PROBLEM_REFUSED;
        return -EINVAL;
    }
    if (has_script && spec->binary)
        return call_fail(call, PROBLEM_REFUSED, err, "a job under -b y has no script");
    const char *flag = spec->sync || spec->sync_start ? "-sync"
                       : spec->request.immediate      ? "-now y"
                       : submission->verify           ? "-verify"
                                                      : NULL;
    return flag ? call_fail(call, PROBLEM_REFUSED, err, "%s is not available through the API", flag) : 0;
}

static void put_answer(struct call *call, const struct job_spec *spec, uint32_t job)
{
    AUTO(buf_free) struct buf said = { 0 };
    AUTO(freep) char *number = job_spec_announcement(spec, job, true);
    if (fflush(stdout) == 0 && lseek(STDOUT_FILENO, 0, SEEK_SET) == 0)
        fd_read_all(STDOUT_FILENO, MIB, &said);
    call_start_over(call);
    if (job) {
        call->status = 201;
        call_add_header(call, "Location", "/api/v1/jobs/%u", job);
    }
    json_open(&call->json, NULL, '{');
    json_put_number(&call->json, "job", job ? (double)job : NAN);
    json_put_text(&call->json, "name", spec->name);
    json_put_text(&call->json, "tasks", strchr(number, '.') ? strchr(number, '.') + 1 : NULL);
    call_put_messages(call, said.data);
    json_close(&call->json, '}');
}

int serve_submit(struct call *call, struct error *err)
{
    static struct remote_user user;
    AUTO(submission_free) struct submission submission = { .remote = &user };
    AUTO(strv_free) struct strv words = { 0 };
    AUTO(buf_free) struct buf script = { 0 };
    const char *text = NULL;
    uint32_t job = 0;
    if (call->session.user->token.read_only) /* as qmaster would say, but no JSV is to run for it */
        return call_fail(call, PROBLEM_READ_ONLY, err, "denied: this token can only read");
    if (become_qsub(call, &user, err) < 0 || read_words(call, &user, &words, &text, err) < 0 ||
        redirect(call, text_or(text, ""), err) < 0 || build(call, &words, text, &submission, &script, err) < 0)
        return -EINVAL;
    int rc = submit_job(&call->session, &submission, &script, &job, err);
    if (rc < 0 && !is_outage(rc) && !call->session.status)
        call->problem = problem_of_refusal(call->session.refusal);
    if (rc == 0 && submission.all_variables)
        puts("-V passes only HOME, USER, PATH and the like here; give other variables as -v NAME=VALUE");
    if (rc == 0)
        put_answer(call, &submission.spec, job);
    return rc;
}
