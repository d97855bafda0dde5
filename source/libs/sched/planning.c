/* Granting and removing advance reservations. */
#include "sched/advance.h"
#include "sched/allocation.h"
#include "sched/booking.h"
#include "sched/category.h"
#include "sched/place.h"
#include "sched/pool.h"
#include "sched/refresh.h"
#include "sched/sleep.h"

static void start_planning(struct sched *sched)
{
    sched->stale |= !sched->planning;
    sched->planning = true;
    cluster_refresh(sched);
}

bool sched_plan_advance(struct sched *sched, struct reservation *reservation, uint64_t now_usec)
{
    sched->now_usec = now_usec;
    start_planning(sched);
    struct category *category = category_get(sched, &reservation->request);
    struct outlook outlook = { VIEW_LATER, reservation->start_usec, reservation->end_usec - reservation->start_usec,
                               .in_advance = true };
    struct allocation *allocation = place(sched, category, outlook);
    bool found = allocation != NULL;
    if (found) {
        allocation_list_grants(allocation, &reservation->grants);
        text_replace(&reservation->pe, allocation->pe);
    }
    allocation_free(allocation);
    category_put(sched, category);
    return found;
}

void sched_add_advance(struct sched *sched, const struct reservation *reservation)
{
    start_planning(sched);
    struct advance *advance = xcalloc(1, sizeof *advance);
    struct allocation *allocation =
        allocation_of_grants(sched, category_get(sched, &reservation->request), reservation->pe, &reservation->grants);
    allocation->holding = HELD_IN_ADVANCE;
    allocation->start_usec = reservation->start_usec;
    allocation->end_usec = reservation->end_usec;
    advance->reservation = reservation;
    advance->allocation = allocation;
    for (uint32_t i = 0; i < allocation->count; i++)
        vec_push(&advance->instances, allocation->shares[i].instance);
    map_put_bytes(&sched->advances, &reservation->id, sizeof reservation->id, advance);
    if (!sched->stale)
        advance_book(sched, advance);
    advances_update(sched);
    sched->replanning.due = true;
}

void sched_remove_advance(struct sched *sched, uint32_t id)
{
    cluster_refresh(sched);
    struct advance *advance = map_remove_bytes(&sched->advances, &id, sizeof id);
    advance_set_begun(sched, advance, false);
    booking_add(sched, advance->allocation, -1);
    EACH (struct instance, instance, &advance->instances)
        sched->stale |= (instance->state & INSTANCE_ORPHANED) != 0;
    category_put(sched, advance->allocation->category);
    allocation_free(advance->allocation);
    pools_free(advance);
    vec_free(&advance->instances);
    free(advance);
    categories_stir(sched, NULL);
    sched->replanning.due = true;
}

uint64_t sched_duration_offset(struct sched *sched)
{
    cluster_refresh(sched);
    return sched->offset_usec;
}
