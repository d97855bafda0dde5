/* The JSV protocol, version 1.0. */
#include "client/jsv.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/nss.h"
#include "base/process.h"
#include "base/signals.h"
#include "base/text.h"
#include "client/jsv_params.h"

#include <grp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define MOST_LINE_BYTES MIB
#define MOST_CHANGES 10000
#define MOST_STDERR_LINES 20 /* for each try */
#define MOST_STDERR_LINE_BYTES 1000
#define PARTING_MSEC 1000
#define NOT_EXECUTABLE 3 /* qsub's exit status */

struct dialogue {
    struct jsv *jsv;
    const struct jsv_call *call;
    uint64_t end_usec;
    struct strv params, variables;
    uint32_t changes, stderr_lines;
    struct buf stderr_line; /* so far */
    bool is_reused;         /* so what it says before STARTED may be about the job before */
    bool wants_environment, started, decided;
};

static void end_process(const struct jsv *jsv)
{
    char rest[256];
    send(jsv->fd, "QUIT\n", strlen("QUIT\n"), MSG_NOSIGNAL | MSG_DONTWAIT);
    shutdown(jsv->fd, SHUT_WR);
    if (poll(&(struct pollfd){ jsv->fd, POLLIN }, 1, PARTING_MSEC) <= 0 || read(jsv->fd, rest, sizeof rest) != 0)
        kill(-jsv->pid, SIGKILL);
    kill(jsv->pid, SIGKILL);
    close(jsv->fd);
    waitpid(jsv->pid, NULL, 0);
}

/* Of one whose process has ended, or was never started. */
static void forget(struct jsv *jsv)
{
    if (jsv->pid)
        closep(&jsv->stderr_fd);
    free(jsv->url);
    buf_free(&jsv->input);
    *jsv = (struct jsv){ 0 };
}

void jsv_stop(struct jsv *jsv)
{
    if (jsv->pid)
        end_process(jsv);
    forget(jsv);
}

/* Returns the path. */
static const char *split_url(const char *url, char **ret_user)
{
    const char *rest = text_or(text_after(url, "script:"), url);
    size_t length = strcspn(rest, "@/");
    *ret_user = rest[length] == '@' ? xstrndup(rest, length) : NULL;
    return *ret_user ? rest + length + 1 : rest;
}

static int start(struct jsv *jsv, const char *path, const char *user, bool take_stderr, struct error *err)
{
    uid_t uid = geteuid();
    gid_t gid = 0;
    int ends[2], pipe_ends[2] = { -1, -1 };
    if (user && (nss_user_ids(user, &uid, &gid) < 0 || (geteuid() != 0 && uid != geteuid())))
        return error_set(err, -EPERM, "JSV \"%s\" cannot be started as user \"%s\"", path, user);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(err, "cannot start JSV \"%s\"", path);
    AUTO(closep) int ours = ends[0], theirs = ends[1];
    if (take_stderr && pipe2(pipe_ends, O_CLOEXEC) < 0)
        return error_errno(err, "cannot start JSV \"%s\"", path);
    AUTO(closep) int reader = pipe_ends[0], writer = pipe_ends[1];
    /* Only the owner of a pipe can open it as /dev/stderr. */
    if (take_stderr && (fcntl(reader, F_SETFL, O_NONBLOCK) < 0 || (user && fchown(writer, uid, (gid_t)-1) < 0)))
        return error_errno(err, "cannot start JSV \"%s\"", path);
    pid_t child = fork();
    if (child < 0)
        return error_errno(err, "cannot start JSV \"%s\"", path);
    if (child == 0) {
        signals_reset();
        theirs = fcntl(theirs, F_DUPFD, STDERR_FILENO + 1); /* it may have the number of one that was closed */
        if (setpgid(0, 0) == 0 && dup2(theirs, STDIN_FILENO) >= 0 && dup2(theirs, STDOUT_FILENO) >= 0 &&
            (!take_stderr || dup2(writer, STDERR_FILENO) >= 0) &&
            (uid == geteuid() || (setgroups(0, NULL) == 0 && setgid(gid) == 0 && setuid(uid) == 0))) {
            process_close_from(STDERR_FILENO + 1);
            execl(path, path, NULL);
            execl("/bin/sh", "sh", path, NULL);
        }
        _exit(127);
    }
    jsv->pid = child;
    jsv->fd = take_fd(&ours);
    jsv->stderr_fd = take_fd(&reader);
    return 0;
}

static int ensure_running(struct jsv *jsv, const struct jsv_call *call, struct error *err)
{
    const char *url = call->url;
    AUTO(freep) char *user = NULL;
    const char *path = split_url(url, &user);
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || access(path, X_OK) < 0)
        return error_usage(err, NOT_EXECUTABLE, "JSV \"%s\" is either not a file or not executable", path);
    if (jsv->pid && streq(jsv->url, url) && status.st_mtim.tv_sec == jsv->modified.tv_sec &&
        status.st_mtim.tv_nsec == jsv->modified.tv_nsec)
        return 0;
    jsv_stop(jsv);
    jsv->url = xstrdup(url);
    jsv->modified = status.st_mtim;
    return start(jsv, path, user, streq(call->context, "server"), err);
}

static void log_stderr_line(struct dialogue *dialogue)
{
    if (dialogue->stderr_line.size == 0)
        return;
    if (dialogue->stderr_lines++ < MOST_STDERR_LINES)
        dialogue->call->log("WARNING", dialogue->stderr_line.data);
    else
        dialogue->call->log("WARNING", "the rest of its standard error is left out");
    buf_resize(&dialogue->stderr_line, 0);
}

/* One read, which takes all that a pipe holds. What is not logged is read too, or the verifier would block. */
static void read_stderr(struct dialogue *dialogue)
{
    int *fd = &dialogue->jsv->stderr_fd;
    char text[64 * KIB];
    ssize_t size = *fd < 0 ? -1 : read(*fd, text, sizeof text);
    if (size == 0)
        close(take_fd(fd));
    for (ssize_t i = 0; i < size && dialogue->stderr_lines <= MOST_STDERR_LINES; i++) {
        if (text[i] == '\n')
            log_stderr_line(dialogue);
        else if (text[i] && dialogue->stderr_line.size < MOST_STDERR_LINE_BYTES)
            buf_putc(&dialogue->stderr_line, text[i]);
    }
}

/* It may return early. */
static int await(struct dialogue *dialogue, short event, struct error *err)
{
    struct pollfd fds[] = { { dialogue->jsv->fd, event }, { dialogue->jsv->stderr_fd, POLLIN } };
    uint64_t now = monotonic_usec();
    if (now >= dialogue->end_usec ||
        poll(fds, ARRAY_SIZE(fds), (int)MIN((dialogue->end_usec - now) / 1000 + 1, INT32_MAX)) == 0)
        return error_set(err, -ETIMEDOUT, "got no response from JSV script \"%s\"", dialogue->call->url);
    if (fds[1].revents)
        read_stderr(dialogue);
    return 0;
}

static int say(struct dialogue *dialogue, const struct buf *text, struct error *err)
{
    for (size_t done = 0; done < text->size;) {
        ssize_t size = send(dialogue->jsv->fd, text->data + done, text->size - done, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (size < 0 && errno != EAGAIN && errno != EINTR)
            return error_set(err, -EPIPE, "JSV \"%s\" has ended", dialogue->call->url);
        if (size < 0 && await(dialogue, POLLOUT, err) < 0)
            return -ETIMEDOUT;
        done += (size_t)MAX(size, 0);
    }
    return 0;
}

static int hear(struct dialogue *dialogue, char **ret_line, struct error *err)
{
    struct buf *input = &dialogue->jsv->input;
    char *end;
    while (!(end = input->size ? memchr(input->data, '\n', input->size) : NULL)) {
        if (input->size > MOST_LINE_BYTES)
            return error_set(err, -EPROTO, "JSV \"%s\" sent a line of more than 1 MiB", dialogue->call->url);
        if (await(dialogue, POLLIN, err) < 0)
            return -ETIMEDOUT;
        ssize_t size = recv(dialogue->jsv->fd, buf_reserve(input, 4 * KIB), 4 * KIB, MSG_DONTWAIT);
        if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
            return error_set(err, -EPIPE, "JSV \"%s\" has ended", dialogue->call->url);
        buf_resize(input, input->size + (size_t)MAX(size, 0));
    }
    size_t length = (size_t)(end - input->data);
    *ret_line = xstrndup(input->data, length);
    memmove(input->data, end + 1, input->size - length - 1);
    buf_resize(input, input->size - length - 1);
    return 0;
}

/* No value can start a line of its own. */
static void add_line(struct buf *out, const char *command, const char *pair)
{
    buf_printf(out, "%s ", command);
    for (const char *at = pair, *equals = strchr(pair, '='); *at; at++)
        buf_append(out, at == equals ? " " : *at == '\n' ? "\\n" : at, *at == '\n' ? 2 : 1);
    buf_putc(out, '\n');
}

static char *next_word(char **rest)
{
    char *word = strsep(rest, " ");
    if (!*rest)
        *rest = word + strlen(word);
    return word;
}

static int take_result(struct dialogue *dialogue, char *rest, struct error *err)
{
    const char *state = next_word(&rest);
    state = streq(state, "STATE") ? next_word(&rest) : state;
    dialogue->decided = true;
    if (streq(state, "ACCEPT") || streq(state, "CORRECT"))
        return 0;
    if (streq(state, "REJECT_WAIT"))
        return error_set(err, -EAGAIN, "%s", *rest ? rest : "JSV temporarily rejected job");
    return error_set(err, -EPERM, "%s", *rest && streq(state, "REJECT") ? rest : "JSV rejected job");
}

static int take_line(struct dialogue *dialogue, char *line, struct error *err)
{
    const char *command = next_word(&line);
    if (dialogue->changes++ > MOST_CHANGES)
        return error_set(err, -EPROTO, "JSV \"%s\" sent more than %d lines", dialogue->call->url, MOST_CHANGES);
    if (dialogue->is_reused && !dialogue->started && !streq(command, "STARTED") && !streq(command, "SEND") &&
        !streq(command, "LOG"))
        return 0;
    if (streq(command, "RESULT"))
        return take_result(dialogue, line, err);
    if (streq(command, "ERROR"))
        return error_set(err, -EPROTO, "%s", line);
    const char *word = next_word(&line);
    if (streq(command, "STARTED"))
        dialogue->started = true;
    else if (streq(command, "SEND") && streq(word, "ENV"))
        dialogue->wants_environment = true;
    else if (streq(command, "LOG"))
        dialogue->call->log(word, line);
    else if (streq(command, "PARAM") && (*line || text_after(word, "CMDARG")))
        pairs_set(&dialogue->params, word, line);
    else if (streq(command, "PARAM"))
        pairs_remove(&dialogue->params, word);
    else if (streq(command, "ENV") && streq(word, "DEL"))
        pairs_remove(&dialogue->variables, next_word(&line));
    else if (streq(command, "ENV") && (word = next_word(&line)))
        pairs_set(&dialogue->variables, word, line);
    else if (*command)
        return error_set(err, -EPROTO, "%s got unknown command from JSV: \"%s\"",
                         dialogue->call->job ? "master" : "client", command);
    return 0;
}

static int listen_until(struct dialogue *dialogue, const bool *done, struct error *err)
{
    int rc = 0;
    while (rc == 0 && !*done && !dialogue->decided) {
        AUTO(freep) char *line = NULL;
        if ((rc = hear(dialogue, &line, err)) == 0)
            rc = take_line(dialogue, line, err);
    }
    return rc;
}

static int converse(struct dialogue *dialogue, struct error *err)
{
    AUTO(buf_free) struct buf text = { 0 };
    dialogue->end_usec = monotonic_usec() + dialogue->call->timeout_seconds * USEC_PER_SEC;
    buf_puts(&text, "START\n");
    int rc = say(dialogue, &text, err);
    if (rc < 0 || (rc = listen_until(dialogue, &dialogue->started, err)) < 0)
        return rc;
    buf_resize(&text, 0);
    EACH (char, pair, &dialogue->params)
        add_line(&text, "PARAM", pair);
    EACH (char, pair, dialogue->wants_environment ? &dialogue->variables : &(struct strv){ 0 })
        add_line(&text, "ENV ADD", pair);
    buf_puts(&text, "BEGIN\n");
    rc = say(dialogue, &text, err);
    return rc < 0 ? rc : listen_until(dialogue, &dialogue->decided, err);
}

/* A verifier without a verdict is stopped first, so that its last words are logged too. */
static void conclude(struct dialogue *dialogue)
{
    if (!dialogue->decided)
        end_process(dialogue->jsv);
    read_stderr(dialogue);
    log_stderr_line(dialogue);
    buf_free(&dialogue->stderr_line);
    if (!dialogue->decided)
        forget(dialogue->jsv);
}

static void describe(const struct jsv_call *call, const struct job_spec *spec, struct strv *out)
{
    pairs_set(out, "VERSION", "1.0");
    pairs_set(out, "CONTEXT", call->context);
    pairs_set(out, "CLIENT", call->client);
    pairs_set(out, "USER", text_or(spec->request.owner.user, ""));
    pairs_set(out, "GROUP", text_or(spec->request.owner.group, ""));
    if (call->job)
        strv_push_owned(out, xasprintf("JOB_ID=%u", call->job));
    jsv_params_describe(spec, call->with_aliases, out);
}

/* A verifier that has ended or hangs gets one more try, from a fresh start. */
int jsv_verify(struct jsv *jsv, const struct jsv_call *call, struct job_spec *spec, struct error *err)
{
    AUTO(strv_free) struct strv before = { 0 };
    int rc = -EPIPE;
    describe(call, spec, &before);
    for (int tries = 0; tries < 2 && (rc == -EPIPE || rc == -ETIMEDOUT); tries++) {
        struct dialogue dialogue = { jsv, call };
        pid_t earlier = jsv->pid;
        if (ensure_running(jsv, call, err) < 0)
            return -ENOEXEC;
        dialogue.is_reused = jsv->pid == earlier;
        strv_extend(&dialogue.params, &before);
        strv_extend(&dialogue.variables, &spec->variables);
        rc = converse(&dialogue, err);
        conclude(&dialogue);
        if (rc == 0 && (rc = jsv_params_apply(spec, &before, &dialogue.params, err)) == 0)
            strv_move(&spec->variables, &dialogue.variables);
        strv_free(&dialogue.params);
        strv_free(&dialogue.variables);
    }
    return rc;
}
