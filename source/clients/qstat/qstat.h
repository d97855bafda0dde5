/* qstat's views of the same rows. */
#pragma once

#include "base/clock.h"
#include "base/text.h"
#include "client/markup.h"
#include "client/status.h"

#include <math.h>

struct settings {
    struct query query;
    enum format format;
    char *explain; /* the letters of the states to explain */
    bool full, hide_empty, of_jobs, why;
    bool by_cluster_queue, each_task, each_slot; /* -g c, d and t */
    bool by_instance;                            /* running jobs are listed in the order of their queue instances */
    bool tickets, urgency, priority, requests, pe_tasks, no_binding;
};

/* The states that -g c -ext counts, in the order of its columns. */
#define SUMMARY_STATES "sASCuadDcoE"

/* One queue's sums, for -g c. */
struct summary {
    const char *name;
    double load; /* NAN if no host reports one */
    uint32_t used, reserved, available, total, unavailable, needing_care;
    uint32_t by_state[sizeof SUMMARY_STATES];
};
/* Sums the rows from *index on that belong to one queue, and moves *index past them. */
struct summary summarize(const struct vec *queues, uint32_t *index);

/* Empty details, and no usage, unless they were asked for. */
const struct job_details *row_details(const struct job_row *row);
const struct usage *row_usage(const struct job_row *row);

static inline bool shows_time(const struct settings *settings)
{
    return !settings->tickets || settings->urgency || settings->priority || settings->pe_tasks;
}

/* Cut, as Grid Engine does, but not for what rounding has taken. */
static inline double whole_tickets(double tickets)
{
    return (double)(uint64_t)(tickets + 1e-7);
}

/* Calls visit() for each running job in the listing without -f; under -g t, for each of its grants. */
void visit_running(const struct settings *settings, const struct status *status,
                   void (*visit)(const struct job_row *row, const struct grant *grant, void *context), void *context);

/* columns.c */
void text_format_heading(const struct settings *settings, int width, struct buf *out);
void text_format_columns(const struct settings *settings, const struct job_row *row, struct buf *out);
/* Blanks for NULL. */
void text_format_usage(const struct usage *usage, struct buf *out);
void text_format_requests(const struct settings *settings, const struct job_row *row, struct buf *out);

void text_print(const struct settings *settings, const struct status *status);
void xml_print(const struct settings *settings, const struct status *status);
void json_print(const struct settings *settings, const struct status *status);

/* jobs.c: qstat -j and -why. */
int show_jobs(struct session *session, struct settings *settings, struct error *err);
void xml_format_details(const struct vec *jobs, struct buf *out);
void json_put_details(struct json_writer *json, const struct job_details *job);
/* What qstat -j without a job calls a reason, and its number in XML. */
const char *reason_class(const char *reason, uint32_t *ret_number);
