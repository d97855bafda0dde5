/* The slots of a parallel job while they are being found. They are booked on trial as they are taken, so that limits
 * which several instances share hold by themselves. The first slot is the master's. */
#pragma once

#include "sched/obstacle.h"

struct plan {
    struct sched *sched;
    struct category *category;
    struct outlook outlook;
    struct allocation *trial; /* says who books */
    struct vec hosts;         /* the best instance on each host that may be used, as far as they have been listed */
    uint32_t listed;          /* how many of the outlook's instances that has passed */
    uint32_t *taken;          /* slots, by instance index; UNLIMITED for one that is no choice */
    uint8_t *leads;           /* by instance index: whether it gave the first slot on its host, and the first slave's */
    struct vec used;          /* the instances that gave some, the master's first */
    uint32_t slots;
};

/* The outlook has a PE. */
void plan_open(struct plan *plan, struct sched *sched, struct category *category, struct outlook outlook);
/* Undoes the trial. */
void plan_close(struct plan *plan);
/* NULL after the last. */
struct instance *plan_host_at(struct plan *plan, uint32_t place);
/* How many more slots the instance offers, or else why none. */
uint32_t plan_match(const struct plan *plan, const struct instance *instance, struct obstacle *ret);
/* Returns how many slots the host gave. */
uint32_t plan_take_on_host(struct plan *plan, struct instance *choice, uint32_t most);
/* Gives back what the instances after the first `keep` gave. */
void plan_undo(struct plan *plan, uint32_t keep);
/* NULL if the plan is empty. */
struct allocation *plan_allocation(const struct plan *plan);
