#include "attach.h"

#include "base/file.h"
#include "shepherds.h"
#include "task.h"

#include <sys/wait.h>

/* The line to a shepherd until it has answered, or to a reader until it has ended. */
struct line {
    struct execd *execd;
    struct event *event;
    struct attach_answer answer;
    pid_t reader;
    char *label;
};

static void on_shepherd(evutil_socket_t fd, UNUSED short what, void *context)
{
    AUTO(freep) struct line *line = context;
    AUTO(attach_answer_clear) struct attach_answer answer = { 0 };
    char message[4 * KIB];
    ssize_t size = recv(fd, message, sizeof message, 0);
    if (size <= 0 || object_unpack(&attach_answer_type, &answer, message, (size_t)size, &(struct error){ 0 }) < 0)
        answer.refusal = REPLY_ATTACH_NOT_NOW;
    answer.ticket = line->answer.ticket;
    answer.port = line->answer.port;
    execd_send(line->execd, MSG_ATTACHED, &answer);
    event_free(line->event);
    close(fd);
}

static void on_reader(evutil_socket_t fd, UNUSED short what, void *context)
{
    AUTO(freep) struct line *line = context;
    while (waitpid(line->reader, NULL, 0) < 0 && errno == EINTR)
        continue;
    counter_add(&line->execd->readers, line->label, -1);
    free(line->label);
    event_free(line->event);
    close(fd);
}

static void watch_line(struct line given, int fd, event_callback_fn callback)
{
    struct line *line = xmalloc(sizeof *line);
    *line = given;
    line->event = event_new(line->execd->loop, fd, EV_READ, callback, line);
    if (!line->event || event_add(line->event, NULL) < 0)
        abort(); /* out of memory; the next execd takes over */
}

static int call_shepherd(const struct task *task, const struct attach_answer *answer, int request, int listener)
{
    AUTO(closep) int fd = shepherd_reach(task->execd, task->report.id, task->name);
    if (fd < 0 || fd_send_descriptors(fd, &(char){ GREETING_ATTACH }, 1, (int[]){ request, listener }, 2, 0) < 0)
        return -ESRCH;
    watch_line((struct line){ task->execd, .answer = *answer }, take_fd(&fd), on_shepherd);
    return 0;
}

/* `task` is NULL for a run that is over. The readers of those are counted by their owner. */
static int start_reader(struct execd *execd, const struct task *task, const char *owner, int request, int listener,
                        struct error *err)
{
    AUTO(freep) char *name = task ? xasprintf("%" PRIu64, task->report.id) : xstrdup("/dev/null");
    AUTO(closep) int mark = openat(execd->marks, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    const char *label = task ? task->label : text_or(owner, "");
    int ends[2];
    pid_t pid;
    if (counter_get(&execd->readers, label) >= ATTACH_MOST_EACH_RUN)
        return error_set(err, -EMFILE, "it has %d readers already", ATTACH_MOST_EACH_RUN);
    if (mark < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(err, "cannot start a reader");
    AUTO(closep) int ours = ends[0], theirs = ends[1];
    if ((errno = reader_spawn(execd, (int[]){ theirs, request, mark, listener }, &pid)))
        return error_errno(err, "cannot start a reader");
    counter_add(&execd->readers, label, 1);
    watch_line((struct line){ execd, .reader = pid, .label = xstrdup(label) }, take_fd(&ours), on_reader);
    return 0;
}

/* Returns whether the shepherd will give the answer. */
static bool pass_on(struct execd *execd, const struct task *task, const struct attach_request *request,
                    struct attach_answer *answer)
{
    struct error err;
    AUTO(closep) int listener = shepherd_listen_for_qrsh(execd, &answer->port, &err),
                     stored = listener < 0 ? -1 : attach_request_store(request);
    if (listener >= 0 && stored < 0)
        error_format(&err, 1, "cannot pass the request on: %s", strerror(-stored));
    if (stored < 0 ||
        (attach_reads(request) && start_reader(execd, task, request->owner, stored, listener, &err) < 0)) {
        answer->refusal = REPLY_ATTACH_FAILED;
        answer->detail = xstrdup(err.text);
    } else if (!attach_reads(request)) {
        if (call_shepherd(task, answer, stored, listener) == 0)
            return true;
        answer->refusal = REPLY_ATTACH_NOT_NOW;
    }
    return false;
}

void attach_take(struct execd *execd, const struct attach_request *request)
{
    AUTO(attach_answer_clear) struct attach_answer answer = { request->ticket };
    const struct task *task = map_get_bytes(&execd->tasks, &request->run, sizeof request->run);
    if (request->past_launch.size && attach_reads(request))
        pass_on(execd, NULL, request, &answer);
    else if (!task || !task->name || (task->finished && !attach_reads(request)))
        answer.refusal = REPLY_ATTACH_NOT_NOW;
    else if (!task->attachable && !attach_reads(request))
        answer.refusal = REPLY_ATTACH_TOO_OLD;
    else if (pass_on(execd, task, request, &answer))
        return;
    execd_send(execd, MSG_ATTACHED, &answer);
}
