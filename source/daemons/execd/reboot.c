#include "reboot.h"

#include "base/file.h"
#include "daemon/command.h"

#define ORDER_FILE ".reboot" /* among the marks, which a reboot removes */

struct attempt {
    struct execd *execd;
    uint64_t id;
};

uint64_t reboot_last_obeyed(const struct execd *execd)
{
    AUTO(buf_free) struct buf text = { 0 };
    return file_read(execd->marks, ORDER_FILE, KIB, &text) < 0 ? 0 : strtoull(buf_text(&text), NULL, 10);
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
    if (result.failure && !result.was_killed)
        report_failure(attempt->execd, attempt->id, result.failure);
}

void reboot_take(struct execd *execd, const struct reboot_order *order)
{
    char *program = execd->config->execd.reboot_program;
    AUTO(freep) char *id = xasprintf("%" PRIu64 "\n", order->id),
                     *reason = xasprintf("SGE_REBOOT_REASON=%s", text_or(order->reason, ""));
    if (reboot_last_obeyed(execd) == order->id)
        return;
    if (!program) {
        report_failure(execd, order->id, "no REBOOT_PROGRAM is set");
    } else if (file_replace(execd->marks, ORDER_FILE, 0644, id, strlen(id)) < 0) {
        AUTO(freep) char *failure = xasprintf("cannot write in %s: %s", execd->marks_directory, strerror(errno));
        report_failure(execd, order->id, failure);
    } else {
        struct attempt *attempt = xmalloc(sizeof *attempt);
        *attempt = (struct attempt){ execd, order->id };
        log_milestone("rebooting with %s%s%s", program, order->reason ? ": " : "", text_or(order->reason, ""));
        command_start(execd->loop, &execd->cell,
                      (struct command_call){ &(struct strv){ (char *[]){ program, NULL }, 1 },
                                             &(struct strv){ (char *[]){ reason, NULL }, 1 }, 0, on_done, attempt },
                      NULL);
    }
}
