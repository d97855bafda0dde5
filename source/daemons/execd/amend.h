/* New limits for a run, which its shepherd applies. */
#pragma once

#include "execd.h"

struct task;

void amendment_take(struct execd *execd, const struct run_amendment *amendment);
/* Sends the latest to the task's shepherd, unless that has it. */
void amendment_deliver(struct task *task);
/* The hard rlimits, if it lacks the right to raise them: without root, and in most containers. */
void amendment_list_fixed_limits(const struct execd *execd, struct strv *out);
/* For a byte from a shepherd, whatever it says. */
void amendment_hear(const struct task *task, char news);
