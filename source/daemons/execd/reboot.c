#include "reboot.h"

#include "base/file.h"
#include "base/process.h"
#include "daemon/command.h"

/* Among the marks, which a reboot removes. It has the order's id, and while the program runs its process id. */
#define ORDER_FILE ".reboot"
#define LOOK_USEC (USEC_PER_SEC / 4)
/* For a shutdown that was the program's last act to reach us. */
#define GRACE_USEC (3 * USEC_PER_SEC)

struct attempt {
    struct execd *execd;
    uint64_t id;
};

uint64_t reboot_last_obeyed(const struct execd *execd)
{
    AUTO(buf_free) struct buf text = { 0 };
    return file_read(execd->marks, ORDER_FILE, KIB, &text) < 0 ? 0 : strtoull(buf_text(&text), NULL, 10);
}

static int write_order(const struct execd *execd, uint64_t id)
{
    AUTO(freep) char *line = xasprintf("%" PRIu64 "\n", id);
    return file_replace(execd->marks, ORDER_FILE, 0644, line, strlen(line));
}

/* The program that an earlier execd has left running. */
static struct {
    bool was_sought;
    struct event *timer; /* while it counts as running */
    int process;         /* -1 once it has ended */
    uint64_t id;
} inherited;

static void on_look(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct execd *execd = context;
    if (inherited.process < 0) {
        event_free(TAKE(inherited.timer));
        if (reboot_last_obeyed(execd) == inherited.id)
            write_order(execd, inherited.id);
        if (execd->registered)
            execd_send(execd, MSG_REBOOT, &(struct reboot_order){ inherited.id });
    } else if (process_is_running(inherited.process)) {
        timer_start(inherited.timer, LOOK_USEC);
    } else {
        close(inherited.process);
        inherited.process = -1;
        timer_start(inherited.timer, GRACE_USEC);
    }
}

bool reboot_is_under_way(struct execd *execd)
{
    AUTO(buf_free) struct buf text = { 0 };
    if (!inherited.was_sought && file_read(execd->marks, ORDER_FILE, KIB, &text) >= 0) {
        char *rest;
        inherited.id = strtoull(buf_text(&text), &rest, 10);
        pid_t pid = (pid_t)strtol(rest, NULL, 10);
        if (pid > 0 && pid != getpid() && getsid(pid) == pid && (inherited.process = process_open(pid)) >= 0)
            timer_start(inherited.timer = timer_new(execd->loop, on_look, execd), LOOK_USEC);
    }
    inherited.was_sought = true;
    return inherited.timer;
}

static void report_failure(struct execd *execd, uint64_t id, const char *failure)
{
    log_error("the reboot has failed: %s", failure);
    execd_send(execd, MSG_REBOOT, &(struct reboot_order){ id, .failure = (char *)failure });
}

/* A host that goes down kills the program too. */
static void on_done(struct command_result result, void *context)
{
    AUTO(freep) struct attempt *attempt = context;
    if (reboot_last_obeyed(attempt->execd) == attempt->id)
        write_order(attempt->execd, attempt->id);
    if (result.failure && !result.was_killed)
        report_failure(attempt->execd, attempt->id, result.failure);
}

void reboot_take(struct execd *execd, const struct reboot_order *order)
{
    char *program = execd->config->execd.reboot_program;
    AUTO(freep) char *reason = xasprintf("SGE_REBOOT_REASON=%s", text_or(order->reason, ""));
    if (reboot_last_obeyed(execd) == order->id)
        return;
    if (!program) {
        report_failure(execd, order->id, "no REBOOT_PROGRAM is set");
    } else if (write_order(execd, order->id) < 0) {
        AUTO(freep) char *failure = xasprintf("cannot write in %s: %s", execd->marks_directory, strerror(errno));
        report_failure(execd, order->id, failure);
    } else {
        AUTO(closep) int file = openat(execd->marks, ORDER_FILE, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
        struct attempt *attempt = xmalloc(sizeof *attempt);
        *attempt = (struct attempt){ execd, order->id };
        log_milestone("rebooting with %s%s%s", program, order->reason ? ": " : "", text_or(order->reason, ""));
        command_start(execd->loop, &execd->cell,
                      (struct command_call){ &(struct strv){ (char *[]){ program, NULL }, 1 },
                                             &(struct strv){ (char *[]){ reason, NULL }, 1 }, 0, on_done, attempt,
                                             .pid_file = file < 0 ? NULL : &file },
                      NULL);
    }
}
