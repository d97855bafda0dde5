/* Mail about jobs, through the configured mailer. */
#pragma once

#include "daemon/mailbox.h"
#include "model/run.h"

struct mail_topic {
    const struct job_spec *spec;
    uint32_t job, task; /* the task is 0 for a job that is no array */
    const char *queue, *host;
};

/* Each of these sends something only if the job asked for it. */
void mail_job_started(struct mailbox *mailbox, const struct config *config, const struct mail_topic *topic);
void mail_job_suspended(struct mailbox *mailbox, const struct config *config, const struct mail_topic *topic,
                        bool suspended);
void mail_job_ended(struct mailbox *mailbox, const struct config *config, const struct mail_topic *topic,
                    const struct run_report *report);
void mail_job_deleted(struct mailbox *mailbox, const struct config *config, const struct mail_topic *topic,
                      const char *reason);
void mail_plain(struct mailbox *mailbox, const struct config *config, const struct strv *recipients,
                const char *subject, const char *body);
/* Sends something only if administrator_mail is set. */
void mail_administrator(struct mailbox *mailbox, const struct config *config, const char *subject, const char *body);
