/* What allocations take, as the lines of common/schedule. */
#pragma once

#include "sched/sched.h"

/* Whether jobs may reserve, or there is an advance reservation. */
bool sched_has_reservations(struct sched *sched);
/* The allocations for jobs with -R y. They last until the scheduler is next called to decide or change something. */
const struct vec *sched_claims(struct sched *sched);
/* Appends head:level:object:resource:amount for each capacity and each quota that it takes from. */
void sched_describe_holdings(struct sched *sched, const struct allocation *allocation, const char *head,
                             struct buf *out);
