/* The figures that qmaster gives for /metrics and the overview. None of them takes a visit to each job. */
#pragma once

#include "model/demand_cause.h"
#include "model/end_state.h"
#include "model/job_search.h"

/* With what its name is, and its values. The numbers are on the wire: only append, also to the values. */
enum metric_family {
    FAMILY_JOBS,       /* none; the tasks in each present phase, and then their slots */
    FAMILY_USER,       /* the user; the same */
    FAMILY_PROJECT,    /* the project; the same */
    FAMILY_QUEUE,      /* the queue; the same */
    FAMILY_CAPACITY,   /* the queue; enum slot_value */
    FAMILY_CLUSTER,    /* none; enum slot_value, and then enum cluster_value */
    FAMILY_CAUSE_JOBS, /* none; for each enum demand_cause */
    FAMILY_CAUSE_SLOTS,
    FAMILY_HOST,     /* the host; enum host_value */
    FAMILY_HOSTS,    /* none; how many are in each enum host_condition */
    FAMILY_RESOURCE, /* the complex; enum resource_value */
    FAMILY_SHARE,    /* the node's path; target, actual share and usage */
    FAMILY_BUDGET,   /* the budget; amount, spent and claimed */
    FAMILY_MASTER,   /* its host; enum master_value */
    FAMILY_ENDS,     /* none; for each enum end_state */
    FAMILY_WAITS,    /* these four are histograms, without a name */
    FAMILY_LAG,
    FAMILY_TURNS,
    FAMILY_COMMITS,
    FAMILY_USE,     /* none; one row for each sample, with time, used, total and waiting */
    FAMILY_TROUBLE, /* as FAMILY_HOST, but only the hosts that need care */
    METRIC_FAMILIES
};

enum slot_value { SLOTS_TOTAL, SLOTS_CLOSED, SLOTS_USED, SLOT_VALUES };
enum cluster_value { CLUSTER_MEMORY_USED = SLOT_VALUES, CLUSTER_MEMORY, CLUSTER_STOPPED, CLUSTER_VALUES };
enum host_value {
    HOST_CONDITION,
    HOST_IS_UP,
    HOST_IN_SERVICE,
    HOST_USED,
    HOST_TOTAL,
    HOST_LOAD, /* these three are NAN if unknown */
    HOST_MEMORY_USED,
    HOST_MEMORY,
    HOST_IS_FAULTY, /* and nobody has disabled it, which would show that they know */
    HOST_VALUES
};
enum resource_value { RESOURCE_BOOKED, RESOURCE_CAPACITY, RESOURCE_IS_MEMORY };
enum master_value {
    MASTER_SUBMITTED,
    MASTER_STARTED,
    MASTER_START_TIME,
    MASTER_EPOCH,
    MASTER_CONNECTIONS,
    MASTER_CPU,
    MASTER_MEMORY,
    MASTER_SPOOL_SIZE,
    MASTER_SPOOL_FREE,
    MASTER_VALUES
};

/* Of several, the last counts. */
enum host_condition {
    CONDITION_OK,
    CONDITION_PARTLY_CLOSED,
    CONDITION_CLOSED,
    CONDITION_ERROR,
    CONDITION_SICK,
    CONDITION_DOWN,
    CONDITION_REBOOTING,
    CONDITION_OFF,
    CONDITION_FAILED,
    HOST_CONDITIONS
};
extern const char *const host_condition_names[HOST_CONDITIONS];

/* As a row's values: how many lie in each bucket and in none before it, how many above all, and their sum. */
#define HISTOGRAM_BOUNDS 12
struct histogram {
    double counts[HISTOGRAM_BOUNDS + 1], sum;
};
extern const double wait_bounds[HISTOGRAM_BOUNDS], latency_bounds[HISTOGRAM_BOUNDS]; /* in seconds */
void histogram_add(struct histogram *histogram, const double *bounds, double value);

struct metric_request {
    uint32_t families; /* bits */
    char *host;        /* for FAMILY_HOST: only this one */
};
DECLARE_OBJECT(metric_request)

struct metric_row {
    uint32_t family;
    char *name;
    struct buf values; /* doubles */
};
DECLARE_OBJECT(metric_row)

/* NAN if the row is NULL, or has no such value. */
double metric_value(const struct metric_row *row, size_t index);
