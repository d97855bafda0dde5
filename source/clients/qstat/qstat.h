/* qstat's views of the same rows. */
#pragma once

#include "client/status.h"

struct settings {
    struct query query;
    bool full, hide_empty, xml;
    bool by_cluster_queue, each_task, each_slot; /* -g c, d and t */
};

/* One queue's sums, for -g c. */
struct summary {
    const char *name;
    double load; /* NAN if no host reports one */
    uint32_t used, available, total, unavailable, needing_care;
};

/* Sums the rows from *index on that belong to one queue, and moves *index past them. */
struct summary summarize(const struct vec *queues, uint32_t *index);

void text_print(const struct settings *settings, const struct status *status);
void xml_print(const struct settings *settings, const struct status *status);
