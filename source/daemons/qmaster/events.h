/* What happens to all jobs, for qevent. Events are not spooled: a subscriber gets those of its connection's time. */
#pragma once

#include "job.h"

void events_post(struct master *master, enum job_event_kind kind, const struct job *job, struct range tasks);
void events_leave(struct peer *peer);
