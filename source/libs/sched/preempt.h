/* Placing a job where others have to give way. Both return an allocation that is not booked, or NULL; `victims` gets
 * those others, as struct victim. */
#pragma once

#include "sched/state.h"

/* Under PREEMPT, for a category that does not fit: for the first of its jobs that may pre-empt. */
struct allocation *preempt_place(struct sched *sched, struct category *category, struct buf *victims);
/* In any queue, and in the place of some of the candidates. */
struct allocation *preempt_place_by_hand(struct sched *sched, const struct sched_job *job, const struct buf *candidates,
                                         struct buf *victims);
