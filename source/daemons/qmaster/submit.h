/* Taking a job in. */
#pragma once

#include "job.h"
#include "peer.h"

/* Checks a request, and completes it with its defaults and the full names of its resources. */
int submit_check(const struct peer *peer, struct job_spec *spec, size_t script_size, struct error *err);
/* Gives resources their full names, and checks their values. */
int submit_check_resources(const struct catalog *catalog, struct strv *resources, bool for_job, struct error *err);
/* qresub. `holds` are bits of enum task_state. */
int submit_copy(struct peer *peer, const struct job *original, uint32_t holds, struct error *err);
