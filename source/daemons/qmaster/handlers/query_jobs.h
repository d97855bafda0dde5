/* Describing jobs. */
#pragma once

#include "handlers/query_queues.h"

void query_send_job_rows(struct peer *peer, const struct query *query, const struct selection *selection,
                         const struct job *job, bool with_waiting);
/* One row for all of its waiting tasks. */
void query_send_start_row(struct peer *peer, const struct query *query, const struct job *job,
                          struct estimate *estimate);
void query_send_job_details(struct peer *peer, const struct query *query, const struct job *job);
void query_send_finished(struct peer *peer, const struct query *query, const struct ended *entry);
bool query_takes_owner(const struct query *query, const char *owner);
/* Adds a resource_row for each request of the spec. The job is NULL if it has ended. */
void query_measure_requests(struct master *master, const struct job *job, struct job_details *details);
