#include "daemon/mail.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/number.h"
#include "base/signals.h"
#include "base/text.h"
#include "model/names.h"

#include <ctype.h>

static void post_tagged(struct mailbox *mailbox, const struct config *config, const char *recipient,
                        const char *subject, const char *body)
{
    AUTO(freep) char *line = config->mail_tag ? xasprintf("%s %s", config->mail_tag, subject) : xstrdup(subject);
    for (char *at = line; *at; at++) /* it is one line of a header */
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    mailbox_post(mailbox, config->mailer, recipient, line, body);
}

static void post(struct mailbox *mailbox, const struct config *config, const struct strv *recipients,
                 const char *subject, const char *body)
{
    EACH (char, address, recipients) {
        AUTO(freep) char *recipient = mail_recipient(address);
        if (recipient)
            post_tagged(mailbox, config, recipient, subject, body);
        else
            log_warning("\"%s\" is not sent to \"%s\", which is no mail address", subject, address);
    }
}

static void post_about_job(struct mailbox *mailbox, const struct config *config, const struct mail_topic *topic,
                           const char *event, const char *details)
{
    AUTO(freep) char *subject =
        topic->task ? xasprintf("Job-array task %u.%u (%s) %s", topic->job, topic->task, topic->spec->name, event)
                    : xasprintf("Job %u (%s) %s", topic->job, topic->spec->name, event);
    AUTO(freep) char *body = xasprintf("%s\n%s", subject, details);
    post(mailbox, config, &topic->spec->mail_list, subject, body);
}

/* A user's text stays on its line, where no mailer takes it for a command. */
static void end_line(struct buf *body, const char *value)
{
    for (; *value; value++)
        buf_putc(body, (char)((unsigned char)*value < ' ' ? ' ' : *value));
    buf_putc(body, '\n');
}

static void add_line(struct buf *body, int width, const char *label, const char *value)
{
    buf_printf(body, " %-*s = ", width, label);
    end_line(body, value);
}

static void post_short(struct mailbox *mailbox, const struct config *config, const struct mail_topic *topic,
                       const char *event, const char *time_label)
{
    AUTO(buf_free) struct buf body = { 0 };
    add_line(&body, 10, "User", topic->spec->request.owner.user);
    add_line(&body, 10, "Queue", topic->queue);
    add_line(&body, 10, "Host", topic->host);
    add_line(&body, 10, time_label, date_format(now_usec(), DATE_TABLE).text);
    post_about_job(mailbox, config, topic, event, body.data);
}

void mail_job_started(struct mailbox *mailbox, const struct config *config, const struct mail_topic *topic)
{
    if (topic->spec->mail_events & MAIL_BEGIN)
        post_short(mailbox, config, topic, "Started", "Start Time");
}

void mail_job_suspended(struct mailbox *mailbox, const struct config *config, const struct mail_topic *topic,
                        bool suspended)
{
    if (topic->spec->mail_events & MAIL_SUSPEND)
        post_short(mailbox, config, topic, suspended ? "Suspended" : "Continued", "Time");
}

static void add_duration(struct buf *body, const char *label, double seconds)
{
    AUTO(buf_free) struct buf text = { 0 };
    format_duration(&text, seconds);
    add_line(body, 16, label, text.data);
}

/* How a letter words a failure, and whether that leaves the job in the error state. */
static const char *failure_words(uint32_t failed, bool *ret_in_error)
{
    static const struct {
        enum failure failure;
        bool in_error;
        const char *words;
    } failures[] = {
        { FAILED_IN_PROLOG, false, "in prolog" },
        { FAILED_IN_EPILOG, false, "in epilog" },
        { FAILED_MIGRATING, false, "migrating" },
        { FAILED_RESCHEDULED, false, "rescheduling" },
        { FAILED_TO_OPEN_FILE, true, "opening input/output file" },
        { FAILED_NO_SHELL, true, "searching requested shell" },
        { FAILED_NO_DIRECTORY, true, "changing into working directory" },
        { FAILED_APPLICATION_ERROR, true, "rescheduling on application error" },
        { FAILED_LIMIT, false, "qmaster enforced h_rt, h_cpu, or h_vmem limit" },
        { FAILED_AFTER_JOB, false, "assumedly after job" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(failures); i++) {
        if (failures[i].failure == failed) {
            *ret_in_error = failures[i].in_error;
            return failures[i].words;
        }
    }
    *ret_in_error = false;
    return "on its host";
}

static void add_run(struct buf *body, const struct mail_topic *topic, const struct run_report *report)
{
    AUTO(buf_free) struct buf vmem = { 0 };
    AUTO(freep) char *instance = xasprintf("%s@%s", topic->queue, topic->host);
    bool ran = report->start_usec != 0;
    format_size(&vmem, report->usage.maxvmem, 3);
    add_line(body, 16, "User", topic->spec->request.owner.user);
    add_line(body, 16, "Queue", instance);
    add_line(body, 16, "Host", topic->host);
    add_line(body, 16, "Start Time", ran ? date_format(report->start_usec, DATE_TABLE).text : "<unknown>");
    add_line(body, 16, "End Time", ran ? date_format(report->end_usec, DATE_TABLE).text : "<unknown>");
    if (!report->failed) {
        add_duration(body, "User Time", report->usage.utime);
        add_duration(body, "System Time", report->usage.stime);
        add_duration(body, "Wallclock Time", usec_to_seconds(report->end_usec) - usec_to_seconds(report->start_usec));
    }
    if (ran)
        add_duration(body, "CPU", report->usage.cpu);
    else
        add_line(body, 16, "CPU", "NA");
    add_line(body, 16, "Max vmem", report->usage.maxvmem > 0 ? vmem.data : "NA");
}

void mail_job_ended(struct mailbox *mailbox, const struct config *config, const struct mail_topic *topic,
                    const struct run_report *report)
{
    bool again = report->failed == FAILED_RESCHEDULED || report->blame == BLAME_JOB_ON_HOST, in_error;
    if (!(topic->spec->mail_events & (report->failed ? MAIL_ABORT | (again ? 0 : MAIL_END) : MAIL_END)))
        return;
    AUTO(buf_free) struct buf body = { 0 };
    AUTO(freep) char *status = report->start_usec ? xasprintf("%u", report->exit_status) : xstrdup("-1");
    if (!report->failed) {
        add_run(&body, topic, report);
        add_line(&body, 16, "Exit Status", status);
        post_about_job(mailbox, config, topic, "Complete", body.data);
        return;
    }
    add_line(&body, 16, "Exit Status", status);
    add_line(&body, 16, "Signal",
             report->signal ? signal_name((int)report->signal).text + strlen("SIG") : "unknown signal");
    add_run(&body, topic, report);
    buf_printf(&body, "failed %s because:\n", failure_words(report->failed, &in_error));
    in_error = report->blame ? report->blame == BLAME_JOB : in_error;
    if (report->signal)
        buf_printf(&body, "job %u.%u died through signal %s (%u)\n", topic->job, MAX(topic->task, 1),
                   signal_name((int)report->signal).text + strlen("SIG"), report->signal);
    if (report->reason && (!report->signal || report->failed == FAILED_LIMIT)) {
        buf_printf(&body, "%s: ", date_format(now_usec(), DATE_TABLE).text);
        end_line(&body, report->reason);
    }
    if (in_error)
        buf_puts(&body, "Use \"qmod -c <jobid>\" to clear job error state\nonce the problem is fixed.\n");
    post_about_job(mailbox, config, topic,
                   again      ? "Rescheduled"
                   : in_error ? "Set in error state"
                              : "Aborted",
                   body.data);
}

void mail_job_deleted(struct mailbox *mailbox, const struct config *config, const struct mail_topic *topic,
                      const char *reason)
{
    if (!(topic->spec->mail_events & MAIL_ABORT))
        return;
    AUTO(buf_free) struct buf body = { 0 };
    add_line(&body, 6, "Reason", reason);
    post_about_job(mailbox, config, topic, "Killed", body.data);
}

void mail_plain(struct mailbox *mailbox, const struct config *config, const struct strv *recipients,
                const char *subject, const char *body)
{
    post(mailbox, config, recipients, subject, body);
}

void mail_administrator(struct mailbox *mailbox, const struct config *config, const char *subject, const char *body)
{
    AUTO(strv_free) struct strv recipients = { 0 };
    AUTO(buf_free) struct buf text = { 0 };
    strv_split(&recipients, text_or(config->administrator_mail, ""), LIST_SEPARATORS);
    add_line(&text, 6, "Reason", body);
    EACH (char, recipient, &recipients) /* a manager may name a file or a command */
        post_tagged(mailbox, config, recipient, subject, text.data);
}
