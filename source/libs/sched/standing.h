/* A job's place among all that wait. */
#pragma once

#include "sched/state.h"

#define MOST_LINES_TO_COUNT 20000U /* each question searches them all */

/* How many rank before it. Asking this of many jobs in a row costs about as much as sorting them. */
uint32_t standing_of(struct sched *sched, const struct sched_job *job, double priority);
void standings_free(struct sched *sched);
