/* A job as the parameters of the JSV protocol. */
#pragma once

#include "model/job.h"

/* Appends "name=value" pairs. A job that has scopes always gets the aliases too, such as global_l_hard. */
void jsv_params_describe(const struct job_spec *spec, bool with_aliases, struct strv *out);
/* Gives the job those that differ from `before`, as if they were submit options. */
int jsv_params_apply(struct job_spec *spec, const struct strv *before, const struct strv *after, struct error *err);
