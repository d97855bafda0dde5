#include "check.h"

#include "base/clock.h"
#include "client/aliases.h"
#include "client/closures.h"
#include "wire/standby.h"

#include <signal.h>

static struct buf late_text;
static enum verdict late_verdict;

static void on_alarm(UNUSED int number)
{
    _exit(write(STDOUT_FILENO, late_text.data, late_text.size) < 0 ? VERDICT_UNKNOWN : (int)late_verdict);
}

/* An alarm, since the resolver or a relay may hang as well as qmaster. */
static void give_up_after(uint32_t seconds, enum form form, const struct report *blank, bool is_master)
{
    AUTO(report_free) struct report report = { blank->daemon, blank->host };
    sigset_t signals;
    late_verdict = is_master ? VERDICT_CRITICAL : VERDICT_UNKNOWN;
    report_judge(&report, late_verdict, "qmaster has not answered in %u s", seconds);
    report_format(&report, form, &late_text);
    signal(SIGALRM, on_alarm);
    sigemptyset(&signals);
    sigaddset(&signals, SIGALRM);
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
    alarm(seconds);
}

/* Without its relay, this host cannot tell how qmaster is. */
static bool lacks_relay(const struct cell *cell)
{
    struct ucred peer;
    if (cell->security != SECURITY_KEY || cell_is_master_host(cell))
        return false;
    AUTO(closep) int fd = cell_connect(cell, "relayd", &peer, &(struct error){ 0 });
    return fd < 0;
}

static int timed_ping(struct session *session, const struct endpoint *endpoint, struct report *report,
                      struct error *err)
{
    uint64_t start = monotonic_usec();
    int rc = ping(session, endpoint, &report->pong, err);
    report->response_seconds = (double)(monotonic_usec() - start) / USEC_PER_SEC;
    report->is_up = rc == 0;
    return rc;
}

static void check_master(struct session *session, const struct endpoint *endpoint, struct report *report)
{
    struct error err;
    struct vec notes = { 0 };
    int rc = timed_ping(session, endpoint, report, &err);
    if (rc == -EPERM || (rc == -EIO && lacks_relay(&session->cell))) {
        report_judge(report, VERDICT_UNKNOWN, "%s", err.text);
    } else if (rc < 0) {
        report_judge(report, VERDICT_CRITICAL, "%s%s", err.text,
                     rc == -EIO && standby_seconds(&session->cell) ? "; a shadow stands by" : "");
    } else {
        rc = ask(session, MSG_ADMIN, &(struct action){ .verb = VERB_SHOW_SCHEDULER }, MSG_NOTE, &notes, &err);
        messages_free(&notes, MSG_NOTE);
        if (rc == -EIO)
            report_judge(report, VERDICT_CRITICAL, "%s", err.text);
        else
            report_judge(report, rc < 0 ? VERDICT_WARNING : VERDICT_OK, "qmaster on %s is up%s", report->pong.host,
                         rc < 0 ? ", but its scheduler is stopped" : "");
    }
}

static int fetch_closures(struct session *session, const char *name, struct vec *ret, struct error *err)
{
    AUTO(query_clear) struct query query = { .parts = QUERY_HOSTS | QUERY_EXPLANATIONS };
    struct vec rows = { 0 };
    bool is_found = false;
    strv_push_owned(&query.hosts, host_find(&session->cell, name));
    int rc = ask(session, MSG_QUERY, &query, MSG_HOST_ROW, &rows, err);
    EACH (struct host_row, row, &rows) {
        if (streq(row->name, GLOBAL) || !streq(row->name, query.hosts.items[0]))
            continue;
        is_found = true;
        *ret = row->closures;
        row->closures = (struct vec){ 0 };
    }
    messages_free(&rows, MSG_HOST_ROW);
    return rc < 0 || is_found ? rc : error_set(err, -ENOENT, "\"%s\" is not the name of an execution host", name);
}

/* What somebody or qmaster did on purpose is no fault. */
static enum verdict verdict_on_host(const struct report *report)
{
    enum verdict verdict = VERDICT_OK;
    bool is_excused = false;
    EACH (struct closure, closure, &report->closures) {
        uint32_t kind = closure->kind;
        is_excused |= kind == CLOSURE_REBOOTING || (kind >= CLOSURE_POWERING_OFF && kind <= CLOSURE_POWERING_ON);
        if (kind == CLOSURE_UNKNOWN)
            return VERDICT_CRITICAL;
        if (kind == CLOSURE_ERROR || kind == CLOSURE_AMBIGUOUS || kind == CLOSURE_SICK ||
            kind == CLOSURE_REBOOT_FAILED || kind == CLOSURE_POWER_FAILED)
            verdict = VERDICT_WARNING;
    }
    return report->is_up || is_excused ? verdict : VERDICT_CRITICAL;
}

/* Without qmaster the verdict is unknown, so that its outage is one alarm, and not one for each host. */
static void check_execd(struct session *session, const struct endpoint *endpoint, struct report *report)
{
    struct error err;
    if (fetch_closures(session, endpoint->host, &report->closures, &err) < 0 ||
        timed_ping(session, endpoint, report, &err) == -EIO) {
        report_judge(report, VERDICT_UNKNOWN, "%s", err.text);
        return;
    }
    report_judge(report, verdict_on_host(report), "execd on %s is %s", endpoint->host,
                 report->is_up ? "up" : "not connected");
    EACH (struct closure, closure, &report->closures) {
        buf_puts(&report->message, ", ");
        closure_format(closure, &report->message);
    }
}

enum verdict check(struct session *session, const struct endpoint *endpoint, enum form form, uint32_t seconds)
{
    AUTO(freep) char *master = NULL;
    AUTO(buf_free) struct buf text = { 0 };
    cell_master_host(&session->cell, &master, &(struct error){ 0 }); /* if it cannot be read, the question says so */
    AUTO(report_free)
    struct report report = { endpoint->is_master ? "qmaster" : "execd", text_or(endpoint->host, master) };
    give_up_after(seconds, form, &report, endpoint->is_master);
    (endpoint->is_master ? check_master : check_execd)(session, endpoint, &report);
    alarm(0);
    buf_free(&late_text);
    report_format(&report, form, &text);
    fputs(text.data, stdout);
    return report.verdict;
}
