#include "waits.h"

#include <math.h>

static uint32_t wait_step(uint32_t seconds)
{
    return seconds < 128 ? 1 : 1U << (25 - __builtin_clz(seconds));
}

void waits_add(struct waits *waits, uint32_t seconds, uint32_t count)
{
    uint32_t low = 0;
    waits->longest = MAX(waits->longest, seconds);
    seconds &= ~(wait_step(seconds) - 1);
    for (uint32_t left = waits->size; left > 1; left -= left / 2) /* without a branch to guess */
        low += waits->items[low + left / 2].seconds <= seconds ? left / 2 : 0;
    low += waits->size && waits->items[low].seconds < seconds;
    if (low == waits->size || waits->items[low].seconds != seconds) {
        waits->items = xreallocarray(waits->items, waits->size + 1, sizeof *waits->items);
        memmove(waits->items + low + 1, waits->items + low, (waits->size++ - low) * sizeof *waits->items);
        waits->items[low] = (struct wait_count){ seconds };
    }
    waits->items[low].count += count;
    waits->count += count;
}

void waits_merge(struct waits *waits, const struct waits *more)
{
    for (uint32_t i = 0; i < more->size; i++)
        waits_add(waits, more->items[i].seconds, more->items[i].count);
    waits->longest = MAX(waits->longest, more->longest);
}

double waits_percentile(const struct waits *waits, unsigned percent)
{
    uint64_t passed = 0;
    if (percent == 100 && waits->count)
        return waits->longest;
    for (uint32_t i = 0; i < waits->size; i++)
        if ((passed += waits->items[i].count) * 100 >= waits->count * percent)
            return waits->items[i].seconds;
    return NAN;
}
