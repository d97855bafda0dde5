/* qrsh runs a command or a login as a job, or as a task of one; qlogin and qsh are the same program. */
#include "base/signals.h"
#include "client/submission.h"
#include "client/submit.h"
#include "qrsh.h"

#include <sys/prctl.h>

static bool is_called(const char *name)
{
    return streq(program_invocation_short_name, name);
}

/* Sets what follows from the program's name, and from whether there is a command. */
static int choose_interaction(struct submission *submission, bool has_command, bool has_name, struct error *err)
{
    static const char *const names[] = {
        [INTERACTION_RLOGIN] = "QRLOGIN", [INTERACTION_LOGIN] = "QLOGIN", [INTERACTION_XTERM] = "INTERACTIVE"
    };
    struct job_spec *spec = &submission->spec;
    const char *display =
        text_or(submission->display, text_or(pairs_get(&spec->variables, "DISPLAY"), getenv("DISPLAY")));
    spec->interaction = is_called("qsh")      ? INTERACTION_XTERM
                        : is_called("qlogin") ? INTERACTION_LOGIN
                        : has_command         ? INTERACTION_COMMAND
                                              : INTERACTION_RLOGIN;
    if (spec->interaction == INTERACTION_LOGIN && has_command)
        return error_set(err, -EINVAL, "error: qlogin takes no command, but \"%s\" is one; use qrsh", spec->command);
    if (spec->interaction == INTERACTION_XTERM && (!display || !*display || *display == ':'))
        return error_set(err, -EINVAL,
                         "error: qsh needs a DISPLAY that other hosts can reach, such as host:0; it is \"%s\"",
                         text_or(display, ""));
    if (spec->interaction == INTERACTION_XTERM && has_command) { /* what follows -- is for xterm */
        AUTO(strv_free) struct strv rest = spec->arguments;
        spec->arguments = (struct strv){ 0 };
        strv_push(&spec->arguments, spec->command);
        strv_extend(&spec->arguments, &rest);
    }
    if (display && (submission->display || spec->interaction == INTERACTION_XTERM)) {
        AUTO(freep) char *copy = xstrdup(display);
        pairs_set(&spec->variables, "DISPLAY", copy);
    }
    if (spec->interaction != INTERACTION_COMMAND) {
        text_replace(&spec->command, names[spec->interaction]);
        if (!has_name)
            text_replace(&spec->name, spec->command);
    }
    if (spec->terminal == CHOICE_DEFAULT)
        spec->terminal =
            spec->interaction == INTERACTION_LOGIN || spec->interaction == INTERACTION_RLOGIN ? CHOICE_YES : CHOICE_NO;
    return 0;
}

/* QRSH_WRAPPER names a program that gets the command in the place of the shell. */
static void complete(struct job_spec *spec)
{
    const char *wrapper = getenv("QRSH_WRAPPER");
    if (spec->terminal == CHOICE_YES && getenv("TERM") && !pairs_get(&spec->variables, "TERM"))
        pairs_set(&spec->variables, "TERM", getenv("TERM"));
    if (wrapper && *wrapper && spec->binary && spec->interaction == INTERACTION_COMMAND) {
        AUTO(strv_free) struct strv rest = spec->arguments;
        spec->arguments = (struct strv){ 0 };
        strv_push_owned(&spec->arguments, spec->command);
        strv_extend(&spec->arguments, &rest);
        spec->command = xstrdup(wrapper);
        spec->no_shell = true;
    }
    random_fill(buf_reserve(&spec->stream_key, STREAM_KEY_BYTES), STREAM_KEY_BYTES);
    buf_resize(&spec->stream_key, STREAM_KEY_BYTES);
}

/* It has only the command line's options: the job has had the default ones. */
static int take_command(struct qrsh *qrsh, char *const *words, struct error *err)
{
    struct job_spec *spec = &qrsh->submission.spec;
    spec->command = xstrdup(*words);
    for (words += *words != NULL; *words; words++)
        strv_push(&spec->arguments, *words);
    spec->binary = spec->command != NULL;
    spec->interaction = INTERACTION_COMMAND;
    if (submission_complete(&qrsh->session.cell, &qrsh->submission, err) < 0)
        return -EINVAL;
    complete(spec);
    return 0;
}

static int run_task(struct qrsh *qrsh, char *const *operands, struct error *err)
{
    if (!operands[0] || !operands[1])
        return error_set(err, -EINVAL, "error: \"qrsh\" called with option \"-inherit\" needs a host and a command");
    return take_command(qrsh, operands + 1, err) < 0 ? -EINVAL : task_run(qrsh, operands[0], err);
}

static int run_attached(struct qrsh *qrsh, const char *job, char *const *operands, struct error *err)
{
    static const char *const own[] = { "cwd", "j", "pty", "shell", "v" };
    struct submission *submission = &qrsh->submission;
    for (size_t row = 0; row < job_option_count; row++) {
        bool counts = !submission->given[row];
        for (size_t i = 0; i < ARRAY_SIZE(own); i++)
            counts |= streq(job_options[row].key, own[i]);
        if (!counts)
            return error_set(err, -EINVAL, "error: %s cannot go with -attach: the job has settled that",
                             text_or(job_options[row].flag, job_options[row].key));
    }
    if (submission->inherit || submission->verify || submission->display)
        return error_set(err, -EINVAL, "error: -inherit, -verify and -display cannot go with -attach");
    operands += streq(*operands, "--");
    if (!*operands && submission->spec.terminal == CHOICE_DEFAULT)
        submission->spec.terminal = CHOICE_YES;
    return take_command(qrsh, operands, err) < 0 ? -EINVAL : attach_run(qrsh, job, ATTACH_COMMAND, err);
}

static int prepare_connection(struct qrsh *qrsh, struct error *err)
{
    const struct submission *submission = &qrsh->submission;
    if (is_called("qsh") && (submission->attach || submission->reconnect || submission->forwards_x11))
        return error_set(err, -EINVAL, "error: -attach, -reconnect and -X are for qrsh and qlogin");
    return submission->forwards_x11 ? x11_prepare(&qrsh->x11, err) : 0;
}

static int run_again(struct qrsh *qrsh, char *const *arguments, struct error *err)
{
    size_t others = 0;
    for (; *arguments; arguments++)
        others += !streq(*arguments, "-X");
    if (others > 2)
        return error_set(err, -EINVAL, "error: -reconnect takes no option but -X, and no command");
    return attach_run(qrsh, qrsh->submission.reconnect, ATTACH_SESSION, err);
}

static int run(struct qrsh *qrsh, char *const *arguments, struct error *err)
{
    AUTO(words_free) struct words line = { 0 };
    struct submission *submission = &qrsh->submission;
    words_from_arguments(arguments, &line);
    int used = options_apply(submission, &line, err);
    if (used < 0) {
        error_prefix(err, "%s: ", program_invocation_short_name);
        return used;
    }
    if ((submission->reconnect || submission->attach || submission->inherit) && prepare_connection(qrsh, err) < 0)
        return -EINVAL;
    if (submission->reconnect)
        return run_again(qrsh, arguments, err);
    if (submission->attach)
        return run_attached(qrsh, submission->attach, arguments + used, err);
    if (submission->inherit)
        return run_task(qrsh, arguments + used, err);

    bool has_name = submission->spec.name;
    submission_free(submission);
    *submission = (struct submission){ .command = COMMAND_QRSH, .spec = { .binary = true, .request.immediate = true } };
    if (submission_build(&qrsh->session.cell, arguments, submission, &qrsh->script, err) < 0 ||
        choose_interaction(submission, arguments[used] != NULL, has_name, err) < 0 || prepare_connection(qrsh, err) < 0)
        return -EINVAL;
    if (submission->attach || submission->reconnect)
        return error_set(err, -EINVAL, "error: -attach and -reconnect belong on the command line");
    complete(&submission->spec);
    return job_run(qrsh, err);
}

/* make deletes a half-written target only if its recipe has died of a signal. */
static void pass_signal_on(int status)
{
    int number = status - 128;
    if (number <= 0 || number >= SIGRTMIN || (number >= SIGSTOP && number <= SIGTTOU))
        return;
    prctl(PR_SET_DUMPABLE, 0);
    signals_reset();
    raise(number);
}

int main(int argc, char **argv)
{
    static struct qrsh qrsh = { .submission.command = COMMAND_QRSH };
    struct error err;
    int rc = 0;
    if (argc == 2 && streq(argv[1], "-help")) /* it needs no cluster */
        options_print_help(COMMAND_QRSH);
    else if ((rc = session_open(&qrsh.session, &err)) == 0)
        rc = run(&qrsh, argv + 1, &err);
    int status = command_finish(&qrsh.session, rc, &err);
    if (is_recipe())
        pass_signal_on(status);
    return status;
}
