/* What users and the administrator ask of the cluster. */
#pragma once

#include "sim.h"

/* Adds or changes an object: its name, and then keys and values. */
#define PUT(kind, ...) admin_put(kind, (const char *const[]){ "name", __VA_ARGS__, NULL })
void admin_put(enum kind kind, const char *const *pairs);
/* Takes the action's members. */
void user_do(const struct identity *who, struct action action);

void users_set_up(void);
/* A new job, or the retry of one that was not acknowledged. */
void user_submit(void);
void user_act(void);
void user_alter(void);
/* Waits for a job, stops waiting, reaps an outcome, starts a task of qrsh -inherit, or hangs up. */
void user_attend(void);
void admin_configure(void);
/* Takes away all that may rightly keep a job from ending. */
void admin_clear_the_way(void);
void admin_forget_ended_jobs(void);
/* Each submission that was acknowledged has its job. */
void users_check(void);
