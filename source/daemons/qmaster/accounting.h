/* What is recorded of jobs that end: accounting records, and usage for the share tree. */
#pragma once

#include "parts.h"

void account_run(struct master *master, const struct run *run, const struct run_report *report);
void account_task(struct master *master, const struct part *part, const struct run_report *report);
/* For a job that ends without having run. */
void account_unrun(struct master *master, const struct job *job, const char *reason);
/* What the run and its parts have used so far. */
struct usage run_usage(const struct run *run);

/* For struct sched_hooks. */
struct consumption usage_of_allocation(const struct allocation *allocation, uint64_t now_usec, uint64_t *ret_since_usec,
                                       void *context);
/* Of these users, or with an empty list of everybody. */
void usage_forget(struct master *master, const struct strv *users);
void usage_save(struct master *master, const struct usage_account *account);
int usage_load(struct master *master, struct error *err);
