/* Jobs that have ended: their rows for qstat -s f, and the progress that qwait asks for. */
#pragma once

#include "net/peer.h"
#include "wire/rows.h"

/* How far either has come. It starts zeroed. */
struct ended_walk {
    uint32_t reference; /* of query.jobs */
    uint32_t last;
    bool past_arrays; /* those that are still there come first, so that none is missed that ends meanwhile */
    bool awaits_disk;
    struct roundup roundup;
};

/* These return whether they have more to say. */
bool query_send_ended(struct peer *peer, const struct query *query, struct ended_walk *walk);
bool query_send_progress(struct peer *peer, const struct query *query, struct ended_walk *walk);
/* Of one job. False if its request has yet to be read. */
bool query_send_ends_of(struct peer *peer, const struct query *query, uint32_t id, struct ended_walk *walk);
