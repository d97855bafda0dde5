/* What qmaster wishes of the runs on this host, and what it is told of them. */
#pragma once

#include "execd.h"

void task_control(struct execd *execd, const struct run_control *control);
void tasks_terminate_all(struct execd *execd);
/* Those whose checkpointing environment asks for it when execd shuts down. */
void tasks_migrate(struct execd *execd);
/* At shutdown: gives the runs that are being killed a few seconds to end. */
void tasks_await_terminated(struct execd *execd);
/* Appends a run_report with the usage of each run; and if `registering`, with its ids. */
void tasks_report(const struct execd *execd, bool registering, struct vec *out);
/* After registering: who is ready, and the results. */
void tasks_repeat(struct execd *execd);
