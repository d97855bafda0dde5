/* qstat -start: a forecast, and then a row for each job. */
#pragma once

#include "handlers/query_queues.h"

/* It starts zeroed. */
struct starts {
    struct master *master;
    const struct query *query;
    struct map references; /* the literal ones of the query */
    struct strv patterns;
    struct forecast *forecast;
    uint64_t spent_usec;
    struct selector selector;
    uint32_t next_reference;
    bool has_match; /* that reference has */
    struct map sent;
};

/* Does one slice, and returns whether there are more. */
bool query_send_starts(struct peer *peer, const struct query *query, const struct selection *selection,
                       struct starts *starts);
void starts_clear(struct starts *starts);
