/* Hosts and queues as JSON. */
#pragma once

#include "client/status.h"

/* To be called for each of status->hosts in turn, with *next 0 at first. The caller frees the vec. */
struct vec queues_of_host(struct status *status, const struct host_row *host, uint32_t *next);
void view_put_host(struct json_writer *json, const struct status *status, const struct host_row *host,
                   const struct vec *queues);
void view_host(struct json_writer *json, const struct status *status, const struct host_row *host,
               const struct vec *queues);
/* The sums of qstat -g c, from rows in qmaster's order. */
void view_cluster_queues(struct json_writer *json, const struct vec *queues);
/* In the order of qstat -f. */
void queues_sort_for_listing(struct vec *queues);
