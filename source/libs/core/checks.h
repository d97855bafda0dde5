/* What a job must pass to be accepted: a row of named checks. */
#pragma once

#include "core/internal.h"

/* Tasks that do not lie in a row take memory each. */
#define MOST_SCATTERED_TASKS 1000000U

/* Checks a request, and completes it with its defaults and the full names of its resources. */
int check_new_job(struct core *core, const struct identity *who, struct job_spec *spec, size_t script_size,
                  struct error *err);
/* The same for a job that qalter has changed. */
int check_altered_job(struct core *core, const struct identity *who, struct job_spec *spec,
                      const struct request *before, struct error *err);
/* Only the resources, the queues and the PE. */
int check_placement(struct core *core, const struct identity *who, struct request *request, struct error *err);
/* -w. Returns 1 if the job was only to be verified. */
int check_fit(struct core *core, struct caller caller, const struct job_spec *spec, enum validation validation,
              uint32_t id, struct error *err);
