/* The one cause that an administrator would name for each job in line, for a whole backlog at a time. */
#pragma once

#include "model/demand_cause.h"
#include "sched/sched.h"

/* The names last until the scheduler is next called. */
struct cause {
    enum demand_cause code;
    const char *subject, *resource;
    uint32_t number; /* in the place of a subject */
};

/* One round of questions. The scheduler may change between any two. */
struct inquiry;

/* `selection` has the names of the instances that the questions are about, and is borrowed; NULL for all. */
struct inquiry *inquiry_new(struct sched *sched, const struct map *selection);
/* closing() says why a host is kept closed: from DEMAND_HOST_FAILED to DEMAND_HOST_SICK, or else DEMAND_NONE. */
void inquiry_know_hosts(struct inquiry *inquiry, enum demand_cause (*closing)(const char *host, const void *context),
                        const void *context);
void inquiry_free(struct inquiry *inquiry);
/* Whether one of those instances would take the job, which need not be in line. */
bool inquiry_concerns(struct inquiry *inquiry, const struct sched_job *job);
struct cause inquiry_cause(struct inquiry *inquiry, const struct sched_job *job);

/* A place where the caller can keep something for the jobs of a category. It starts as NULL. */
void **category_memo(struct category *category);
/* NULL if none is. */
const struct sched_job *category_first_in_line(const struct category *category);
/* The fewest slots that a task of the job starts with. */
uint32_t sched_job_least_slots(const struct sched_job *job);

/* The slots of an instance that are not in use, as far as its host has room for them. */
struct idle_slots {
    uint32_t free, reserved, closed;
};
struct idle_slots sched_idle_slots(struct sched *sched, const struct instance *instance);
