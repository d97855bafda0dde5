/* Clients that wait for a job (-sync and -now). Its outcomes are spooled, and kept for a while after it ends,
 * so that a client which lost its connection can ask for the rest. */
#pragma once

#include "job.h"
#include "run.h"

/* Does nothing unless the job is watched. `tasks` may be NULL for the whole job. */
void watch_report(struct master *master, const struct job *job, enum outcome_kind kind, const struct ranges *tasks,
                  uint32_t code, const char *reason);
/* Lets the clients go if no task of the job can come to anything by itself. */
void watch_update(struct master *master, const struct job *job);
/* Tells the client of an interactive job where its streams are. */
void watch_send_address(struct master *master, const struct run *run);
void watch_leave(struct peer *peer);
/* The caller frees the vec. */
struct vec watch_list_peers(const struct master *master);
uint32_t watch_job_of(const struct peer *peer);
void watch_dismiss(struct peer *peer, const char *reason);
int watches_load(struct master *master, struct error *err);
void watches_expire(struct master *master);
