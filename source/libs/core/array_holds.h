/* Tasks that wait for their counterparts in other arrays (-hold_jid_ad). All are held at first, and released in steps,
 * so a hold is never missing, whenever qmaster stops.
 *
 * A barrier counts as an array with every task id, whose tasks end as soon as they are released. */
#pragma once

#include "core/internal.h"

void array_holds_replace(struct core *core, struct job *job, const struct ids *predecessors);
/* For a job that was loaded, and for a barrier, once links.arrays is filled. */
void array_holds_link(struct core *core, uint32_t id);
/* The job has lost tasks within the range. */
void array_holds_tasks_ended(struct core *core, struct job *job, struct range tasks);
bool array_holds_work(struct core *core);
void array_holds_free(struct core *core);
