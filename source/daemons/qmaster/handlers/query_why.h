/* Why a job waits: for qstat -j in Grid Engine's words, and for qstat -why in plain ones. */
#pragma once

#include "core/core.h"
#include "wire/rows.h"

/* Adds the reasons to details that have the job's predecessors. */
void query_explain(const struct core *core, const struct job *job, bool plain, struct job_details *details);
