/* Tasks that wait for their counterparts in other arrays (-hold_jid_ad and -hold_jid_ad_ok). All are held at first, and
 * released in steps, so a hold is never missing, whenever qmaster stops.
 *
 * A barrier counts as an array with every task id, whose tasks end as soon as they are released. A failure dooms the
 * tasks that need its success at once, and so never goes through a barrier. */
#pragma once

#include "core/links.h"

void array_holds_replace(struct core *core, struct job *job, enum dependency_kind kind, const struct ids *predecessors);
/* For a job that was loaded, and for a barrier, once its lists are filled. */
void array_holds_link(struct core *core, uint32_t id);
/* The job has lost tasks within the range. */
void array_holds_tasks_ended(struct core *core, struct job *job, struct range tasks);
/* These of its tasks have failed. */
void array_holds_tasks_failed(struct core *core, const struct job *job, const struct ranges *tasks);
bool array_holds_work(struct core *core);
void array_holds_free(struct core *core);
