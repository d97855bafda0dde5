#include "sched/together.h"

#include "sched/allocation.h"
#include "sched/booking.h"
#include "sched/funds.h"
#include "sched/maps.h"
#include "sched/meter.h"
#include "sched/place.h"
#include "sched/units.h"

void allocation_choose(struct sched *sched, struct allocation *allocation)
{
    maps_choose(sched, allocation);
    if (allocation->category->binding.amount)
        units_choose(sched, allocation);
}

uint32_t together_count(const struct sched *sched, const struct category *category, const struct outlook *outlook)
{
    uint32_t all = MAX(1, category->request.together);
    uint32_t ready = all > 1 && outlook->job && sched->hooks.ready_tasks
                         ? sched->hooks.ready_tasks(outlook->job, sched->hooks.context)
                         : all;
    return ready ? MIN(all, ready) : all;
}

/* An empty cluster counts only trials. */
static void hold(struct sched *sched, const struct allocation *allocation, enum sched_view view, int sign)
{
    if (view == VIEW_NOW) {
        for (uint32_t i = 0; i < allocation->count; i++)
            sched->trial_cost += sign * funds_claim(sched, allocation->category, &allocation->shares[i]);
        booking_add(sched, allocation, sign);
        return;
    }
    for (uint32_t i = 0; i < allocation->count; i++)
        booking_add_share(sched, allocation, &allocation->shares[i], BOOK_TRIAL, sign);
    if (allocation->pe && !allocation->advance)
        meter_book(sched, pe_meter(sched, allocation->pe), allocation, BOOK_TRIAL, sign * (double)allocation->slots);
}

static uint32_t room_of_user(const struct sched *sched, const struct category *category, enum sched_view view)
{
    uint32_t most = sched->config->maxujobs, runs = view == VIEW_NOW ? category->holders[HOLDER_USER]->runs : 0;
    return most ? most - MIN(most, runs) : UNLIMITED;
}

uint32_t together_place(struct sched *sched, struct category *category, struct outlook outlook, struct vec *ret)
{
    AUTO(vec_free) struct vec placed = { 0 };
    uint32_t count = together_count(sched, category, &outlook),
             most = MIN(count, room_of_user(sched, category, outlook.view));
    for (struct allocation *allocation; placed.count < most && (allocation = place(sched, category, outlook));) {
        if (outlook.view == VIEW_NOW)
            allocation_choose(sched, allocation);
        hold(sched, allocation, outlook.view, 1);
        vec_push(&placed, allocation);
    }
    EACH (struct allocation, allocation, &placed) {
        hold(sched, allocation, outlook.view, -1);
        if (ret && placed.count == count)
            vec_push(ret, allocation);
        else
            allocation_free(allocation);
    }
    return placed.count;
}

bool together_is_possible(struct sched *sched, struct category *category, struct outlook outlook)
{
    return category->request.together > 1
               ? together_place(sched, category, outlook, NULL) == together_count(sched, category, &outlook)
               : place_is_possible(sched, category, outlook);
}
