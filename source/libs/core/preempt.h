/* Runs that give way to others. The job that pre-empts is booked at once, so nobody else gets what is freed, and its
 * order waits until the victims have ended or stopped. */
#pragma once

#include "core/internal.h"

/* The scheduler's hooks. */
bool preempt_judge(struct victim *victim, void *core);
bool preempt_may_be_tried(const struct sched_job *job, void *core);
/* Like the first, for qmod -p. */
bool preempt_judge_any(struct victim *victim, struct core *core);
/* For a new run that has yet to be saved. The victims are a decision's; `who` is NULL for the scheduler. */
void preempt_for(struct core *core, struct run *run, const struct buf *victims, const struct identity *who);

enum room { ROOM_IS_FREE, ROOM_IS_AWAITED, ROOM_IS_LOST };
/* Of a run that has `awaited` victims. */
enum room preempt_room(struct core *core, const struct run *run);
/* Gives the scheduler's copy of a run what was decided about it since its start. */
void run_restore_booking(struct sched *sched, const struct run *run, struct allocation *allocation);
