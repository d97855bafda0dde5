/* Answers to qstat, qhost and qselect. */
#pragma once

#include "peer.h"
#include "run.h"

/* The queue instances that a query selects, by name; the values mean nothing. */
struct selection {
    bool narrowed;        /* if not, all are selected and the set is empty */
    bool narrows_waiting; /* a choice by state alone does not */
    struct map instances;
};

/* In query_queues.c. Sends the rows of hosts and queue instances that the query asks for. */
int query_queues(struct peer *peer, struct query *query, struct selection *ret, struct error *err);
/* In query_jobs.c. */
void query_send_job_rows(struct peer *peer, const struct query *query, const struct selection *selection,
                         const struct job *job, bool with_waiting);
void query_send_job_details(struct peer *peer, const struct query *query, const struct job *job);
void query_send_finished(struct peer *peer, const struct query *query);

/* In query_policies.c. */
void query_send_shares(struct peer *peer);
void query_send_quotas(struct peer *peer, const struct query *query);

/* As qstat shows them. Use as instance_letters(...).text within one expression. */
struct state_letters {
    char text[16];
};
struct state_letters instance_letters(const struct instance *instance);
