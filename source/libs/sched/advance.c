#include "sched/advance.h"

#include "sched/booking.h"
#include "sched/category.h"
#include "sched/pool.h"
#include "sched/sleep.h"

void advance_book(struct sched *sched, struct advance *advance)
{
    pools_free(advance);
    category_refresh(sched, advance->allocation->category);
    booking_add(sched, advance->allocation, 1);
    for (uint32_t i = 0; i < advance->allocation->count; i++)
        pools_fill(sched, advance, &advance->allocation->shares[i]);
}

void advances_rebook(struct sched *sched)
{
    MAP_EACH (struct advance, advance, &sched->advances)
        advance_book(sched, advance);
}

void advance_set_begun(struct sched *sched, struct advance *advance, bool begun)
{
    if (advance->begun == begun)
        return;
    advance->begun = begun;
    sched->changes++;
    for (const struct share *share = advance->allocation->shares;
         share < advance->allocation->shares + advance->allocation->count; share++)
        share->instance->reserved += begun ? share->slots : -share->slots;
    categories_stir(sched, NULL);
}

void advances_update(struct sched *sched)
{
    MAP_EACH (struct advance, advance, &sched->advances)
        advance_set_begun(sched, advance, sched->now_usec >= advance->reservation->start_usec);
}
