/* DRMAA sessions. How each of their tasks ended is spooled with that end, and kept until a client has reaped it, so
 * that a session outlives its connection, its program and qmaster. */
#pragma once

#include "job.h"

/* `name` is NULL for a job without a session. */
void sessions_add_job(struct master *master, const struct job *job, const char *name);
void sessions_remove_job(struct master *master, const struct job *job);
bool sessions_have_job(const struct master *master, const struct job *job);
/* The tasks are over for good. Does nothing for a job without a session. */
void sessions_note_end(struct master *master, const struct job *job, const struct ranges *tasks,
                       const struct run_report *report, bool deleted);
void sessions_leave(struct peer *peer);
int sessions_load(struct master *master, struct error *err);
void sessions_expire(struct master *master);
