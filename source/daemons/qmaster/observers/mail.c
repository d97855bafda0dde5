#include "observers/mail.h"

#include "daemon/mail.h"

static void mail_about_job(struct master *master, const struct job *job, const char *reason)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    spec_unpack(job->spec, NULL, &spec);
    mail_job_deleted(master->mailbox, master_config(master), &(struct mail_topic){ .spec = &spec, .job = job_id(job) },
                     reason);
}

static void mail_about_advance(struct master *master, const struct reservation *reservation, enum mail_event event,
                               const char *what)
{
    AUTO(strv_free) struct strv recipients = { 0 };
    AUTO(freep) char *subject =
        xasprintf("Advance reservation %u (%s) %s", reservation->id, text_or(reservation->name, ""), what);
    strv_extend(&recipients, &reservation->mail_list);
    if (recipients.count == 0)
        strv_push_owned(&recipients,
                        xasprintf("%s@%s", reservation->request.owner.user, reservation->request.owner.host));
    if (reservation->mail_events & event)
        mail_plain(master->mailbox, master_config(master), &recipients, subject, subject);
}

static void tell_administrator(struct master *master, const struct core_event *event)
{
    AUTO(freep) char *subject =
        xasprintf("Job %u.%u failed in %s", job_id(event->job), event->tasks.first, instance_name(event->instance));
    log_warning("%s: %s", subject, event->text);
    mail_administrator(master->mailbox, master_config(master), subject, event->text);
}

static void tell_of_host(struct master *master, const struct core_event *event)
{
    AUTO(freep) char *subject = xasprintf("Host %s needs attention", event->host->name);
    log_error("%s", event->text);
    mail_administrator(master->mailbox, master_config(master), subject, event->text);
}

void mail_observe(struct master *master, const struct core_event *event)
{
    const struct reservation *reservation = event->reservation;
    if (event->kind == CORE_JOB_ABORTED)
        mail_about_job(master, event->job, event->text);
    else if (event->kind == CORE_RUN_FAILED)
        tell_administrator(master, event);
    else if (event->kind == CORE_HOST_FAILED)
        tell_of_host(master, event);
    else if (event->kind == CORE_ADVANCE_BEGAN)
        mail_about_advance(master, reservation, MAIL_BEGIN, "Started");
    else if (event->kind == CORE_ADVANCE_ENDED)
        mail_about_advance(master, reservation, reservation->deleted ? MAIL_ABORT : MAIL_END,
                           reservation->deleted ? "Deleted" : "Complete");
}
