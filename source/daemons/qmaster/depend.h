/* Jobs that wait for other jobs (-hold_jid, -hold_jid_ok), and tasks that wait for their counterparts (-hold_jid_ad).
 */
#pragma once

#include "job.h"

struct dependencies {
    struct ids jobs, arrays, required;
};

struct depend_kinds {
    bool jobs, arrays, required;
};

void dependencies_free(struct dependencies *dependencies);
/* Turns the numbers, names and patterns of a request into the jobs that exist now. */
int depend_resolve(const struct master *master, const struct job_spec *spec, struct dependencies *ret,
                   struct error *err);
/* For qalter: resolves the lists that change, keeps the others, and refuses a cycle. */
int depend_resolve_change(const struct master *master, const struct job *job, const struct job_spec *spec,
                          struct depend_kinds changed, struct dependencies *ret, struct error *err);
void depend_replace(struct master *master, struct job *job, const struct dependencies *dependencies);
/* Ends the jobs that needed the success of one that has failed. */
void depend_end_doomed(struct master *master);
void depend_attach(struct master *master, struct job *job, const struct dependencies *dependencies);
/* Tells the job's predecessors of it, and forgets those that are gone. */
void depend_link(struct master *master, struct job *job);
/* For a job that ends: releases its successors. */
void depend_unlink(struct master *master, struct job *job);
void depend_tasks_finished(struct master *master, const struct job *job, struct range tasks);
