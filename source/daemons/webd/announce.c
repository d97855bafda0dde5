#include "announce.h"

#include "base/log.h"
#include "base/process.h"
#include "client/session.h"
#include "daemon/service.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>

#define LINE_FD 3
#define FIRST_TRY_MSEC 5000
#define RETRY_MSEC 500

static bool keep_refusal(unsigned type, void *message, void *err)
{
    if (type == MSG_NOTE)
        error_format(err, 1, "%s", text_or(((struct note *)message)->text, ""));
    return true;
}

/* Asking again and again also notices a qmaster that was replaced while it stood still. */
static void keep_telling(const struct cell *cell, const char *url)
{
    struct session session = { .cell = *cell, .fd = -1, .impatient = true };
    for (bool is_first = true, was_known = true;; is_first = false) {
        struct error err = { 0 };
        bool is_known = session_call(&session, MSG_WEB_ADDRESS, &(struct web_address){ (char *)url }, keep_refusal,
                                     &err, &err) == 0 &&
                        !*err.text;
        if (is_known != was_known)
            log_milestone("qmon's links %s here%s%s", is_known ? "lead" : "do not lead",
                          is_known ? "" : " at present: ", err.text);
        if (!is_known)
            session_disconnect(&session);
        if (is_first && (write(LINE_FD, err.text, strlen(err.text) + 1) < 0))
            return;
        was_known = is_known;
        poll(&(struct pollfd){ session.fd, POLLIN, 0 }, 1, is_known ? 1000 * CELL_FOLLOW_SECONDS : RETRY_MSEC);
    }
}

/* The end of the line raises SIGIO, which ends it. A parent without rights could not send it a signal. */
static void run(const struct cell *cell, const char *url, struct account admin, int line)
{
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int fd = 0; fd <= STDERR_FILENO && !getenv("SGE_ND"); fd++)
        dup2(null, fd);
    if (dup2(line, LINE_FD) < 0 || service_become(admin) < 0)
        return;
    process_close_from(LINE_FD + 1);
    prctl(PR_SET_NAME, "sge_announcer");
    if (fcntl(LINE_FD, F_SETOWN, getpid()) == 0 && fcntl(LINE_FD, F_SETFL, O_ASYNC) == 0)
        keep_telling(cell, url);
}

int announce_start(const struct cell *cell, const char *url, struct error *err)
{
    struct account admin;
    char problem[sizeof err->text] = "";
    int ends[2];
    if (service_admin_account(cell, &admin, err) < 0)
        return -ENOENT;
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ? -1 : fork();
    if (pid < 0)
        return error_errno(err, "cannot start a process");
    if (pid == 0) {
        run(cell, url, admin, ends[1]);
        _exit(1);
    }
    close(ends[1]); /* ours stays open for as long as we live */
    if (poll(&(struct pollfd){ ends[0], POLLIN, 0 }, 1, FIRST_TRY_MSEC) > 0 &&
        read(ends[0], problem, sizeof problem - 1) > 1)
        fprintf(stderr, "sge_webd: warning: it serves, but qmon's links do not lead here at present: %s\n", problem);
    return 0;
}
