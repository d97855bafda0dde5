/* Taking over from the cluster that this one replaces. */
#pragma once

#include "net/peer.h"

request_handler handle_import;

/* The others are verbs of MSG_ADMIN. */

/* Each target is a line of sge_share_mon -n. It replaces what an earlier import brought for that user and project. */
int import_usage(struct peer *peer, const struct action *action, struct error *err);
/* Each target is a classic record. The held copy of a task that has run there is removed. */
int import_accounting(struct peer *peer, const struct action *action, struct error *err);
int raise_job_number(struct peer *peer, const struct action *action, struct error *err);
