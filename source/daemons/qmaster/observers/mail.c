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

static void mail_about_budget(struct master *master, const struct budget_row *row, unsigned percent)
{
    const struct budget *budget = catalog_find(core_catalog(master->core), KIND_BUDGET, row->name);
    AUTO(buf_free) struct buf body = { 0 };
    AUTO(freep) char *subject = xasprintf("Budget %s has reached %u%%", row->name, percent);
    buf_printf(&body, "The budget %s has spent %s of %s", row->name, cents_format((int64_t)row->spent).text,
               cents_format((int64_t)row->amount).text);
    if (row->until)
        buf_printf(&body, " in the %s that ends at %s", row->period,
                   date_format(row->until * USEC_PER_SEC, DATE_SORTABLE).text);
    log_milestone("%s", body.data);
    buf_printf(&body,
               ".\nRunning jobs have claimed %s more. They go on; a job that the budget does not cover waits.\n"
               "qquota -budget shows the present figures.\n",
               cents_format((int64_t)row->claimed).text);
    if (budget->mail.count)
        mail_plain(master->mailbox, master_config(master), &budget->mail, subject, body.data);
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
    else if (event->kind == CORE_BUDGET_SPENT)
        mail_about_budget(master, event->budget, event->percent);
    else if (event->kind == CORE_ADVANCE_BEGAN)
        mail_about_advance(master, reservation, MAIL_BEGIN, "Started");
    else if (event->kind == CORE_ADVANCE_ENDED)
        mail_about_advance(master, reservation, reservation->deleted ? MAIL_ABORT : MAIL_END,
                           reservation->deleted ? "Deleted" : "Complete");
}
