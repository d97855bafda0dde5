/* Suspended victims, and when they resume. */
#include "sched/booking.h"
#include "sched/gauges.h"
#include "sched/maps.h"
#include "sched/node.h"
#include "sched/refresh.h"
#include "sched/want.h"

static void set_lent(struct sched *sched, struct allocation *victim, enum displacement how)
{
    victim->lent = how;
    for (uint32_t i = 0; i < victim->count; i++) {
        victim->shares[i].instance->node->suspending = true;
        node_update(sched, victim->shares[i].instance->node);
    }
}

void sched_displace(struct sched *sched, struct allocation *allocation, enum displacement how)
{
    cluster_refresh(sched);
    if (!allocation->lent)
        vec_push(&sched->victims, allocation);
    set_lent(sched, allocation, how);
}

/* A capacity that was only lowered keeps no run suspended. Where others use a resource too, the bookings prove nothing,
 * and a load value lags: so there the victims that stay suspended must cover all that is borrowed. */
static bool is_in_use(const struct gauge *gauge, void *victim)
{
    const struct meter *meter = gauge->meter;
    bool is_lent = resource_is_freed(gauge->resource, ((const struct allocation *)victim)->lent);
    return meter->borrowed > 0 && (gauge_is_exceeded_by(gauge, meter->used) ||
                                   (is_lent && gauge->load && meter->borrowed > meter->yielded + ROUNDING));
}

static bool has_room(struct sched *sched, struct allocation *victim)
{
    for (const struct share *share = victim->shares; share < victim->shares + victim->count; share++)
        for (uint32_t i = 0; i < share->threads.count && share->threads.items[i] < LAYOUT_MOST_LETTERS; i++)
            if (share->instance->node->level.bound_runs.items[share->threads.items[i]] > 1)
                return false;
    EACH (struct map_grant, grant, &victim->map_grants)
        if (maps_is_shared(sched, grant))
            return false;
    return !gauges_find(sched, victim, is_in_use, victim);
}

/* The latest comes first: it may have displaced an earlier one itself, and among equals it is the older job. */
void sched_resume_victims(struct sched *sched)
{
    if (sched->victims.count == 0 || (sched->resumed_change == sched->changes && !sched->stale))
        return;
    cluster_refresh(sched);
    AUTO(vec_free) struct vec resuming = { 0 };
    EACH (struct allocation, victim, &sched->victims)
        booking_set_yield(sched, victim, victim->lent);
    for (uint32_t i = sched->victims.count; i-- > 0;) {
        struct allocation *victim = sched->victims.items[i];
        booking_set_yield(sched, victim, 0);
        if (has_room(sched, victim)) {
            vec_push(&resuming, victim);
            vec_remove_at(&sched->victims, i);
        } else {
            booking_set_yield(sched, victim, victim->lent);
        }
    }
    EACH (struct allocation, victim, &sched->victims)
        booking_set_yield(sched, victim, 0);
    EACH (struct allocation, victim, &resuming)
        set_lent(sched, victim, 0);
    sched->resumed_change = sched->changes;
}
