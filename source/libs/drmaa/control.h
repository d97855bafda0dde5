/* The state of a job, and changes to it. */
#pragma once

#include "membership.h"

int read_job_id(const char *text, struct task_id *ret, struct diagnosis why);
/* Asks qmaster. ret->job is 0 if it has no such job or task. */
int ask_standing(struct membership *membership, struct task_id id, struct standing *ret, struct diagnosis why);
int fail_no_job(struct task_id id, struct diagnosis why);
