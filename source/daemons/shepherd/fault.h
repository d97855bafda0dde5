/* Why a run failed, and whose fault that is. */
#pragma once

#include "shepherd.h"

struct fault {
    enum failure failed;
    enum blame blame;
};

#define NO_FAULT ((struct fault){ FAILED_NOT, BLAME_BY_STAGE })
/* For an end that is nobody's failure to start the job, such as a signal or a limit. */
#define FAULT_AT(failed) ((struct fault){ failed, BLAME_BY_STAGE })
#define FAULT_OF_JOB ((struct fault){ FAILED_TO_START, BLAME_JOB })
#define FAULT_OF_HOST ((struct fault){ FAILED_BEFORE_JOB, BLAME_HOST })
#define FAULT_OF_JOB_ON_HOST(failed) ((struct fault){ failed, BLAME_JOB_ON_HOST })

/* The first fault and the first reason count. */
void fault_record(struct shepherd *shepherd, struct fault fault, const char *reason);
/* Such as h_vmem=1G, with a hint if it seems to lack its unit. The caller frees it. */
char *limit_describe(const struct run_limit *limit);
void fault_name_limit(struct shepherd *shepherd, const struct run_limit *limit);
bool fault_names_limit(const struct shepherd *shepherd, const struct run_limit *limit);
void fault_record_limit(struct shepherd *shepherd, const struct run_limit *limit);
struct fault fault_of_early_end(struct error *err);
/* Only the host's fault gets the step's own stage, which closes a queue. A job that has run is never sent elsewhere. */
struct fault fault_of_step(const struct step *step, enum blame blame);
