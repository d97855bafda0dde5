/* What a queue instance offers a job, or has against it. */
#pragma once

#include "model/quota.h"
#include "sched/state.h"

struct offer {
    struct value value;
    char level, source; /* g, h or q; and l for load, f for fixed or c for consumable */
};

/* What a queue, a host or the cluster may have against a job. */
enum rule_kind {
    RULE_KEPT,
    RULE_QUEUE_LIST,
    RULE_USER,
    RULE_PROJECT,
    RULE_PE,
    RULE_CHECKPOINT,
    RULE_INTERACTIVE,
    RULE_BATCH,
    RULE_CALENDAR,
    RULE_AVOIDED,
    RULE_CLASS,
};

/* Why an instance gives no slot. */
struct obstacle {
    enum {
        OBSTACLE_NONE,
        OBSTACLE_RULE,
        OBSTACLE_FORCED,
        OBSTACLE_RESOURCE,
        OBSTACLE_QUOTA,
        OBSTACLE_UNITS,
        OBSTACLE_BUDGET
    } kind;
    const char *text; /* the forced resource, the quota rule's label or the budget */
    const struct want *want;
    struct offer offer; /* with level 0 if nothing is on offer; of a rule or a forced resource, only the level */
    const char *holders[FILTER_COUNT];
    bool everywhere; /* no other instance would do better */
    enum rule_kind rule;
};
