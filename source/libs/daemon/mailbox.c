#include "daemon/mailbox.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/process.h"
#include "base/signals.h"
#include "daemon/worker.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/queue.h>
#include <sys/wait.h>
#include <syslog.h>

#define MAILER_SECONDS 60
#define MOST_WAITING_LETTERS 10000
#define FINISH_USEC USEC_PER_SEC
#define MOST_PAUSE_USEC 100000
/* After so many time-outs in a row, what a daemon left behind is given up. */
#define MOST_LATE_TIMEOUTS 3

enum { WORD_MAILER, WORD_SUBJECT = 2, WORD_RECIPIENT };

struct letter {
    struct strv command;
    char *body;
    STAILQ_ENTRY(letter) link;
};

struct mailbox {
    struct worker *worker;
    struct account sender;
    STAILQ_HEAD(, letter) waiting;
    unsigned count;
    struct letter *current; /* the worker's */
    bool closing;
};

struct mailbox *mailbox_new(struct event_base *loop, struct account sender)
{
    struct mailbox *mailbox = xmalloc(sizeof *mailbox);
    *mailbox = (struct mailbox){ worker_new(loop), sender };
    STAILQ_INIT(&mailbox->waiting);
    return mailbox;
}

/* The child lets go of our sockets and locks before it touches a path that may hang. Its alarm is for when we have
 * gone. */
static pid_t start_mailer(const struct letter *letter, struct account sender)
{
    AUTO(closep) int body = memfd_create("mail", MFD_CLOEXEC);
    if (body < 0 || fd_write_all(body, letter->body, strlen(letter->body)) < 0 || lseek(body, 0, SEEK_SET) < 0)
        return -errno;
    pid_t child = fork();
    if (child == 0) {
        signals_reset();
        alarm(MAILER_SECONDS + 1);
        if (setsid() >= 0 && dup2(body, STDIN_FILENO) >= 0 && service_become(sender) == 0) {
            process_close_from(STDERR_FILENO + 1);
            execve(letter->command.items[WORD_MAILER], letter->command.items,
                   (char *[]){ "PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin", NULL });
        }
        _exit(127);
    }
    return child < 0 ? -errno : child;
}

static bool has_ended(pid_t child, uint64_t patience_usec, int *ret_status)
{
    uint64_t start = monotonic_usec();
    for (uint64_t waited = 0; waited < patience_usec; waited = monotonic_usec() - start) {
        if (waitpid(child, ret_status, WNOHANG) != 0)
            return true;
        usleep((useconds_t)MIN(MOST_PAUSE_USEC, 200 + waited / 10));
    }
    return false;
}

static void log_failure(const struct letter *letter, const char *reason)
{
    char **words = letter->command.items;
    log_error("the mailer %s failed to send \"%s\" to %s: %s", words[WORD_MAILER], words[WORD_SUBJECT],
              words[WORD_RECIPIENT], reason);
}

/* Returns false if the mailer hung. */
static bool deliver(const struct letter *letter, struct account sender)
{
    int status = 0;
    pid_t child = start_mailer(letter, sender);
    if (child < 0) {
        log_failure(letter, strerror(-child));
    } else if (!has_ended(child, MAILER_SECONDS * USEC_PER_SEC, &status)) {
        kill(-child, SIGKILL);
        has_ended(child, USEC_PER_SEC, &status); /* one that hangs on a file server stays */
        log_failure(letter, "it took over a minute, and was killed");
        return false;
    } else if (status != 0) {
        log_failure(letter, WIFSIGNALED(status) ? "it was killed" : "it is missing, or its exit status was not 0");
    }
    return true;
}

static void deliver_current(void *chore)
{
    const struct mailbox *mailbox = chore;
    deliver(mailbox->current, mailbox->sender);
}

static void take_next(void *chore)
{
    struct mailbox *mailbox = chore;
    AUTO(freep) struct letter *sent = mailbox->current;
    if (sent) {
        strv_free(&sent->command);
        free(sent->body);
    }
    mailbox->current = mailbox->closing ? NULL : STAILQ_FIRST(&mailbox->waiting);
    if (!mailbox->current)
        return;
    STAILQ_REMOVE_HEAD(&mailbox->waiting, link);
    mailbox->count--;
    worker_post(mailbox->worker, deliver_current, take_next, mailbox);
}

void mailbox_post(struct mailbox *mailbox, const char *mailer, const char *recipient, const char *subject,
                  const char *body)
{
    if (!mailer || mailbox->count >= MOST_WAITING_LETTERS) {
        log_error("\"%s\" is not sent to %s: there is no mailer, or it is %d letters behind", subject, recipient,
                  MOST_WAITING_LETTERS);
        return;
    }
    struct letter *letter = xmalloc(sizeof *letter);
    *letter = (struct letter){ .body = xstrdup(body) };
    const char *words[] = { mailer, "-s", subject, recipient };
    for (size_t i = 0; i < ARRAY_SIZE(words); i++)
        strv_push(&letter->command, words[i]);
    STAILQ_INSERT_TAIL(&mailbox->waiting, letter, link);
    mailbox->count++;
    if (!mailbox->current)
        take_next(mailbox);
}

/* It must hold nothing that the next daemon needs, or that the daemon's starter waits for. */
static void deliver_the_rest(const struct mailbox *mailbox)
{
    unsigned timeouts = 0;
    int null = open("/dev/null", O_RDWR);
    for (int fd = 0; fd <= STDERR_FILENO && null >= 0; fd++)
        dup2(null, fd);
    closelog();
    process_close_from(STDERR_FILENO + 1);
    signals_reset();
    setsid();
    prctl(PR_SET_NAME, "sge_mail");
    for (const struct letter *letter = STAILQ_FIRST(&mailbox->waiting); letter; letter = STAILQ_NEXT(letter, link)) {
        if (timeouts == MOST_LATE_TIMEOUTS)
            log_failure(letter, "it hangs, and the daemon has stopped");
        else
            timeouts = deliver(letter, mailbox->sender) ? 0 : timeouts + 1;
    }
}

void mailbox_finish(struct mailbox *mailbox)
{
    worker_finish_within(mailbox->worker, FINISH_USEC);
    mailbox->closing = true;
    worker_finish_within(mailbox->worker, FINISH_USEC); /* a mailer that still runs then goes on without us */
    if (mailbox->current)
        log_warning("the mailer has not finished with \"%s\" to %s, which is lost if it hangs",
                    mailbox->current->command.items[WORD_SUBJECT], mailbox->current->command.items[WORD_RECIPIENT]);
    if (mailbox->count == 0)
        return;
    log_warning("%u letters are still to be sent, which a process of their own does", mailbox->count);
    pid_t child = fork();
    if (child == 0) {
        deliver_the_rest(mailbox);
        _exit(0);
    }
    if (child < 0)
        log_error("%u letters are lost: %s", mailbox->count, strerror(errno));
}
