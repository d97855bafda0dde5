/* Jobs that wait for other jobs (-hold_jid), and tasks that wait for their counterparts (-hold_jid_ad). */
#pragma once

#include "job.h"

struct dependencies {
    struct ids jobs, arrays;
};

void dependencies_free(struct dependencies *dependencies);
/* Turns the numbers, names and patterns of a request into the jobs that exist now. */
int depend_resolve(const struct master *master, const struct job_spec *spec, struct dependencies *ret,
                   struct error *err);
void depend_attach(struct master *master, struct job *job, const struct dependencies *dependencies);
/* Tells the job's predecessors of it, and forgets those that are gone. */
void depend_link(struct master *master, struct job *job);
/* For a job that ends: releases its successors. */
void depend_unlink(struct master *master, struct job *job);
void depend_tasks_finished(struct master *master, const struct job *job, struct range tasks);
