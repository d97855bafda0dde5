/* Asking qmaster for the runs that have no record yet. */
#pragma once

#include "client/status.h"
#include "runs.h"

/* The jobs that -j names, in ret->details. */
int live_fetch(struct settings *settings, struct status *ret, struct error *err);
/* Calls back with each selected task of the job that runs, as if it had ended now. */
void live_read(struct settings *settings, const struct job_details *job, run_taker *take, void *context);
/* Appends a line of JSON for each run in the cluster, as if it had ended now. */
int live_fetch_records(struct settings *settings, struct buf *out, struct error *err);
/* The bit 1 << place for each of sized_resources that this cluster does not take for each slot. */
int live_find_whole_job_resources(const struct settings *settings, unsigned *ret, struct error *err);
