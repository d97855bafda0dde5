/* What the status commands ask of the scheduler. None of it costs anything until it is asked. */
#pragma once

#include "model/quota.h"
#include "sched/sched.h"

enum offer_basis {
    OFFER_FREE,     /* what running jobs leave */
    OFFER_CAPACITY, /* all of each consumable, though a host in use is not on offer for exclusive use */
    OFFER_IDLE,     /* as if nothing ran */
};

/* Whether an instance offers these resources; or, if that is NULL, the host does. */
bool sched_offers(struct sched *sched, const struct node *node, const struct instance *instance,
                  const struct strv *resources, enum offer_basis basis);
/* Appends what is on offer, in the form hl:arch=lx-amd64: of the named resources, or with "*" of all. The instance may
 * be NULL, and for the cluster the node too. */
void sched_describe_offers(struct sched *sched, const struct node *node, const struct instance *instance,
                           const struct strv *names, struct strv *out);
/* name=used=capacity,... for the innermost of those levels; `names` may be NULL for all. */
void sched_describe_consumables(struct sched *sched, const struct node *node, const struct instance *instance,
                                const struct strv *names, struct buf *out);
/* Appends " resource=amount" for each consumable of a host that sched_nodes() has just given, or with NULL of the
 * cluster; and " queue@=slots" for each of its queues. */
void sched_describe_capacity(const struct sched *sched, const struct node *node, struct buf *out);
/* The slots that such a host has in all of its queues together. */
uint32_t sched_node_slots(const struct sched *sched, const struct node *node);
/* A load value that is a number; NAN if the host is down, or reports none. */
double sched_node_load(const struct sched *sched, const struct node *node, const char *name);
/* For each consumable but the slots that has a capacity: that, and what is booked, in the whole cluster. */
struct resource_sum {
    const struct centry *centry;
    double booked, capacity;
};
void sched_sum_resources(struct sched *sched, struct buf *out);
/* Appends a line for each load threshold that is crossed, or each suspend threshold. */
void sched_describe_alarms(struct sched *sched, const struct instance *instance, bool of_suspension, struct strv *out);
/* What a hard request adds to the job's urgency. */
double sched_job_contribution(struct sched *sched, const struct sched_job *job, const char *resource);
/* qstat -why, for a job that is in line: its place, and what stops it on each group of hosts. Each is a
 * struct reason. */
void sched_explain_job(struct sched *sched, const struct sched_job *job, struct vec *out);
/* Whether the job's request could be met, if nothing else ran. */
bool sched_could_ever_start(struct sched *sched, const struct sched_job *job);
/* For a job that is not in line: appends nothing if so, and else what each group of hosts lacks. */
void sched_explain_never(struct sched *sched, const struct sched_job *job, struct vec *out);
/* Appends a struct share_row for each branch. Returns false if there is no share tree. */
bool sched_describe_shares(struct sched *sched, uint64_t now_usec, struct vec *rows);

/* One limit of a rule, as it stands for one holder. */
struct quota_use {
    const char *rule_label; /* set/name or set/number */
    const struct quota_rule *rule;
    const char *holders[FILTER_COUNT]; /* for the filters in braces; NULL for a limit that is not consumed */
    const char *resource, *limit, *used;
};
void sched_describe_quotas(struct sched *sched, void (*visit)(const struct quota_use *use, void *context),
                           void *context);
/* Whether a filter lets this name through. For users, the groups count if `who` is given. */
bool quota_filter_admits(const struct catalog *catalog, const struct quota_rule *rule, enum quota_filter filter,
                         const char *name, const struct identity *who);

struct sched_totals {
    uint32_t categories, hosts, instances, open_instances, waiting, running, reservations;
};
struct sched_totals sched_totals(const struct sched *sched);
