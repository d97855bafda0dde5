/* Asking qmaster for rows of jobs, queue instances and hosts. */
#pragma once

#include "base/clock.h"

#include "base/json.h"
#include "base/map.h"
#include "client/dialect/style.h"
#include "client/flags.h"
#include "client/session.h"

struct status {
    struct vec hosts, queues; /* of host_row and queue_row, by name */
    struct vec running;       /* of job_row, by number */
    struct vec waiting;       /* of job_row, in the order in which they would start */
    struct vec finished;      /* of job_row, for -s z */
    struct vec ended;         /* of job_row, for -s f; by number */
    struct vec details, reservations, quotas, budgets, shares;
    struct map by_instance; /* vecs of the running jobs; only if there are queues */
};

void status_free(struct status *status);
int status_fetch(struct session *session, struct query *query, struct status *ret, struct error *err);
/* Like date_format(), but quick for the time of the call before. The text lasts until the next call. */
const char *status_date(uint64_t usec, enum date_style style);
/* The start of a job's line: number, priority, name, owner, state and time. */
void status_format_job(const struct job_row *row, struct buf *out);
#define STATUS_JOB_WIDTH 59 /* of all that but the number */
/* The rule under a heading of jobs. It is as long as if job numbers had 7 places, in any dialect. */
void status_format_job_rule(size_t heading_length, struct buf *out);
/* The bytes of the whole characters that fit into a column. */
int status_fitting(const char *text, size_t width);
/* One for each slot, and one for a master that takes none. */
uint32_t status_slot_lines(const struct job_row *row, const struct grant *grant);
const struct vec *status_jobs_in(const struct status *status, const struct queue_row *queue);

/* A document with one list; and what the lists of several commands share. */
void status_open_json(struct json_writer *json, const char *list);
void status_close_json(struct json_writer *json);
void status_put_grants(struct json_writer *json, const struct vec *grants);
/* Into the object that is open. */
void status_put_job(struct json_writer *json, const struct job_row *row);
void status_put_queue(struct json_writer *json, const struct queue_row *row);
/* Offers such as hl:arch=lx-amd64. */
void status_put_offers(struct json_writer *json, const struct strv *offers);

/* Opens the session, and reads the cluster's file of default options, the user's, and the command line.
 * A later list of users replaces an earlier one; the first is the caller alone. */
int status_read_options(struct session *session, const struct command *command, const char *file,
                        char *const *arguments, void *settings, struct query *query, struct error *err);
/* A line of dashes. */
void status_format_rule(size_t length, struct buf *out);
/* What the job has in the queue instance, or NULL. */
const struct grant *status_grant_in(const struct job_row *row, const struct queue_row *queue);
/* Writes the text to standard output and empties it: if `force`, or once there is enough. */
void status_flush(struct buf *text, bool force);

/* The flags that select queue instances, for a settings struct with a `query`. */
#define QUEUE_SELECTION_FLAGS(type) \
    { "-l", "resources", flag_list, offsetof(type, query.resources), "only queues that offer these, in use or not" }, \
        { "-pe", "names", flag_list, offsetof(type, query.pes), \
          "only queues with one of these parallel environments" }, \
        { "-q", "queues", flag_list, offsetof(type, query.queues), "only these queues: queue[@host|@@group],..." }, \
        { "-qs", "states", flag_text, offsetof(type, query.queue_states), \
          "only queues in one of the states acdosuACDES" }, \
    { \
        "-U", "users", flag_list, offsetof(type, query.access_users), "only queues that one of these users may use" \
    }
