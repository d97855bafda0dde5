/* The `reporting` file, and the scheduler's `schedule` file. Each function does nothing unless its file is switched on.
 */
#pragma once

#include "run.h"

void report_new_job(struct master *master, const struct job *job);
/* `user` and `host` say who did it; NULL is qmaster. */
void report_job_event(struct master *master, const struct job *job, uint32_t task, const char *event, const char *state,
                      const char *user, const char *host, const char *message);
void report_accounting(struct master *master, const struct buf *line);
/* After a run took or gave back its consumables. */
void report_consumables(struct master *master, const struct vec *grants);
void report_load(struct master *master, const char *host, const struct strv *load);
void report_queue_state(struct master *master, const struct instance *instance);
void report_new_advance(struct master *master, const struct reservation *reservation);
void report_advance_event(struct master *master, const struct reservation *reservation, const char *state,
                          const char *event, const char *message);
void report_advance_end(struct master *master, const struct reservation *reservation);
/* For each second: writes the share log when that is due, and keeps up the files beside the accounting file. */
void reporting_tick(struct master *master);
/* `action` is STARTING or RESERVING. */
void monitor_allocation(struct master *master, const struct allocation *allocation, uint32_t task, const char *action);
