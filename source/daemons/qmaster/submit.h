/* Taking a job in. */
#pragma once

#include "job.h"
#include "peer.h"

/* Checks a request, and completes it with its defaults and the full names of its resources. */
int submit_check(const struct peer *peer, struct job_spec *spec, size_t script_size, struct error *err);
/* The same for a job that qalter has changed. */
int submit_check_altered(const struct peer *peer, struct job_spec *spec, const struct request *before,
                         struct error *err);
/* Only the resources, the queues and the PE. */
int submit_check_placement(const struct peer *peer, struct request *request, struct error *err);
/* -w. Returns 1 if the job was only to be verified. */
int submit_validate(struct peer *peer, const struct job_spec *spec, uint32_t id, struct error *err);
/* Gives resources their full names, and checks their values. */
int submit_check_resources(const struct catalog *catalog, struct strv *resources, bool for_job, struct error *err);
/* qresub. `holds` are bits of enum task_state. */
int submit_copy(struct peer *peer, const struct job *original, uint32_t holds, struct error *err);
