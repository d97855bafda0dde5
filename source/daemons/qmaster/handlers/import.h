/* Taking over the past of the cluster that this one replaces. These are verbs of MSG_ADMIN. */
#pragma once

#include "net/peer.h"

/* Each target is a line of sge_share_mon -n. It replaces what an earlier import brought for that user and project. */
int import_usage(struct peer *peer, const struct action *action, struct error *err);
/* Each target is a classic record. */
int import_accounting(struct peer *peer, const struct action *action, struct error *err);
int raise_job_number(struct peer *peer, const struct action *action, struct error *err);
