/* Holding jobs to their classes. Clients put a class's values under a job; what counts is checked here. */
#pragma once

#include "core/internal.h"
#include "model/job_class.h"

/* Whether each value of each variant can be read. */
int class_check_values(const struct core *core, const struct job_class *class, struct error *err);
/* Whether the owner may use the job's class, or do without one. */
int class_check_access(const struct core *core, const struct job_spec *spec, struct error *err);
/* Whether the class allows all that differs from `before`, or with NULL from the class itself. */
int class_check_job(const struct core *core, const struct job_spec *before, struct job_spec *spec, struct error *err);
/* The same for a job that was submitted, and so has an account, a mail address and perhaps a project unasked. */
int class_check_joining(const struct core *core, const struct job_spec *spec, struct error *err);
/* For a class that a JSV or qalter has named: its fixed values win, and the others fill in what the job lacks. */
int class_impose(const struct core *core, struct job_spec *spec, struct error *err);
