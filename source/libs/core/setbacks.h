/* What a job remembers of its failed starts: the errors and pauses of its tasks, and the hosts that it avoids. */
#pragma once

#include "core/internal.h"

/* How long a task that asked to be run again keeps from its last host, once its pause is over. */
#define OTHER_HOST_FIRST_USEC (5 * USEC_PER_SEC)

struct setback *setback_get(struct job *job, uint32_t task);
void setback_save(struct core *core, const struct job *job, const struct setback *setback);
void setback_note_error(struct core *core, struct job *job, uint32_t task, const char *error, uint64_t usec);
void setbacks_drop(struct core *core, struct job *job, struct range tasks);
void refusals_free(struct job_extras *extras);
void setbacks_free(struct job_extras *extras);

/* The hosts that the job's next task is to keep from. */
void setbacks_list_avoided(const struct core *core, const struct job *job, struct strv *out);

/* Has the job, and the task if that is not 0, looked at again at that time. The second returns one that is due. */
void alarm_set(struct core *core, const struct job *job, uint32_t task, uint64_t usec);
bool alarm_take(struct core *core, uint32_t *ret_job, uint32_t *ret_task);
void alarms_free(struct core *core);

spool_reader setback_read;
