/* Cluster queues, and their values for single hosts and host groups. */
#pragma once

#include "model/access.h"

enum limit {
    LIMIT_RT,
    LIMIT_CPU,
    LIMIT_FSIZE,
    LIMIT_DATA,
    LIMIT_STACK,
    LIMIT_CORE,
    LIMIT_RSS,
    LIMIT_VMEM,
    LIMIT_COUNT
};
/* Each without the s_ or h_ of its soft and its hard form. */
extern const char *const limit_names[LIMIT_COUNT];

/* What becomes of a task that would be run again more often than rerun_limit allows. */
enum rerun_action { RERUN_ENDS, RERUN_HOLDS, RERUN_DELETES, RERUN_FAILS };

enum initial_state { INITIAL_DEFAULT, INITIAL_ENABLED, INITIAL_DISABLED };

/* [target=value] in the line of an attribute. */
struct override {
    char *attribute, *target, *value;
};

struct queue {
    char *name;
    struct strv hosts;
    uint32_t seq_no, nsuspend, slots, shell_mode, initial_state;
    int32_t priority;
    struct strv load_thresholds, suspend_thresholds, types, checkpoints, pes, owners, subordinates, complex_values;
    struct amount suspend_interval, min_cpu_interval, notify;
    char *processors, *tmpdir, *shell, *calendar;
    char *prolog, *epilog, *starter_method, *suspend_method, *resume_method, *terminate_method;
    bool rerun;
    char *job_classes, *expected_run_time;  /* jc_list and d_rt; NULL until they are set */
    char *rerun_limit, *rerun_limit_action; /* NULL until they are set */
    struct access access;
    struct amount soft[LIMIT_COUNT], hard[LIMIT_COUNT];
    struct vec overrides;
    struct buf unknown;
};
DECLARE_OBJECT(queue)

/* 0 for no limit. */
uint32_t queue_rerun_limit(const struct queue *queue);
enum rerun_action queue_rerun_action(const struct queue *queue);

/* Sets an attribute and its overrides from "value,[target=value],...". */
int queue_set(struct queue *queue, const char *attribute, const char *text, struct error *err);
/* Like object_describe(), with the overrides. */
void queue_describe(const struct queue *queue, struct strv *out);

struct override *queue_find_override(const struct queue *queue, const char *attribute, const char *target);
int queue_put_override(struct queue *queue, const char *attribute, const char *target, const char *value,
                       struct error *err);
/* NULL stands for every attribute, or for every target. Returns how many went. */
unsigned queue_drop_overrides(struct queue *queue, const char *attribute, const char *target);

/* From the index `first`, so many overrides have made way for so many others. Those before and after are the same. */
struct override_change {
    uint32_t first, removed, added;
};
struct override_change queue_compare_overrides(const struct vec *old, const struct vec *new);

/* Splits "value,[target=value],..." into the value, which may be "", and "target=value" pairs. */
int queue_split_overrides(const char *text, char **ret_value, struct strv *ret_pairs, struct error *err);
/* A copy of the queue's plain values: no hosts and no overrides. */
struct queue *queue_copy_values(const struct queue *queue);
/* Gives such a copy the value of an override. */
void queue_apply_override(struct queue *values, const struct override *override);
