/* The metrics of hosts, and their sums by queue and for the cluster. */
#pragma once

#include "net/peer.h"

struct metric_sink {
    struct peer *peer;
    const struct metric_request *request;
};

static inline bool metric_is_wanted(const struct metric_sink *sink, enum metric_family family)
{
    return sink->request->families >> family & 1;
}

/* The values are doubles. */
static inline void metric_send(struct metric_sink *sink, enum metric_family family, const char *name,
                               const void *values, size_t size)
{
    if (metric_is_wanted(sink, family))
        peer_send(sink->peer, MSG_METRIC_ROW, &(struct metric_row){ family, (char *)name, { (char *)values, size } });
}

void metrics_send_hosts(struct metric_sink *sink, struct core *core);
