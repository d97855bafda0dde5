/* A host in brief, from its row of FAMILY_HOST. */
#pragma once

#include "client/status.h"

/* The second opens an object, adds the name and the load too, and leaves it open. */
void brief_put(struct json_writer *json, const struct metric_row *host);
void brief_open(struct json_writer *json, const struct metric_row *host);
/* The full row that goes with one, or NULL. */
const struct host_row *status_find_host(const struct status *status, const char *name);
