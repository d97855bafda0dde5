/* The rules of the enabled quota sets, numbered in order, and which of them cover a submitter or a queue instance. */
#pragma once

#include "sched/describe.h"
#include "sched/state.h"

struct limit_of_rule {
    const struct resource *resource;
    struct value value;
    struct strv terms; /* of a formula */
};

struct rule {
    struct quota_rule parsed;
    char *label;
    uint32_t following; /* how many rules of its set come after it */
    bool placeless;     /* neither it nor a rule before it in its set looks at queues or hosts */
    struct limit_of_rule *limits;
    uint32_t limit_count;
    struct map tallies;
};

struct quotas {
    struct map sets; /* of vecs of rules */
    struct vec rules;
    bool name_usersets, name_hostgroups;
    /* The numbers of the rules, by what it takes to tell whether they cover an instance. */
    uint64_t *anywhere; /* a bit each */
    struct map by_host; /* of struct ids: those that name single hosts */
    struct ids others;
};

/* Reads the set of that name anew, or with NULL all; then numbers the rules. They must have no tallies. */
void quota_rules_read(struct sched *sched, const char *name);
void quota_rules_free(struct sched *sched);
void quotas_compile(struct sched *sched, struct submitter *submitter);

/* Goes through the rules that count for a job on an instance: the first of each set that covers it. */
struct rule_walk {
    const struct sched *sched;
    const uint64_t *of_submitter, *of_instance;
    const struct pe *pe;
    uint32_t number;
};
/* For a submitter that matches some rule. */
struct rule_walk rule_walk_start(const struct sched *sched, const struct submitter *submitter,
                                 const struct instance *instance, const struct pe *pe);
/* NULL after the last. */
struct rule *rule_walk_next(struct rule_walk *walk);
