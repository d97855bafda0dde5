/* Asking qmaster for rows of jobs, queue instances and hosts. */
#pragma once

#include "client/flags.h"
#include "client/session.h"

struct status {
    struct vec hosts, queues; /* of host_row and queue_row, by name */
    struct vec running;       /* of job_row, by number */
    struct vec waiting;       /* of job_row, in the order in which they would start */
};

void status_free(struct status *status);
int status_fetch(struct session *session, const struct query *query, struct status *ret, struct error *err);
/* The start of a job's line: number, priority, name, owner, state and time. */
void status_format_job(const struct job_row *row, struct buf *out);
#define STATUS_JOB_WIDTH 66
/* A line of dashes. */
void status_format_rule(size_t length, struct buf *out);
/* What the job has in the queue instance, or NULL. */
const struct grant *status_grant_in(const struct job_row *row, const struct queue_row *queue);
/* Writes the text to standard output and empties it: if `force`, or once there is enough. */
void status_flush(struct buf *text, bool force);

/* The flags that select queue instances, for a settings struct with a `query`. */
#define QUEUE_SELECTION_FLAGS(type) \
    { "-l", "resources", flag_list, offsetof(type, query.resources), "only queues that offer these now" }, \
        { "-pe", "names", flag_list, offsetof(type, query.pes), \
          "only queues with one of these parallel environments" }, \
        { "-q", "queues", flag_list, offsetof(type, query.queues), "only these queues: queue[@host|@@group],..." }, \
        { "-qs", "states", flag_text, offsetof(type, query.queue_states), \
          "only queues in one of the states a, d, o, s, u, E" }, \
    { \
        "-U", "users", flag_list, offsetof(type, query.access_users), "only queues that one of these users may use" \
    }
