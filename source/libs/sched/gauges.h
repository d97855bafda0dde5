/* The capacities that a booked run counts against, in the place that it has. */
#pragma once

#include "sched/meter.h"

/* Whether the test holds for one of them. It may see one several times. */
bool gauges_find(struct sched *sched, const struct allocation *allocation, gauge_test *test, void *context);

static inline bool gauge_is_exceeded_by(const struct gauge *gauge, double amount)
{
    return amount > gauge->capacity + ROUNDING * MAX(1, gauge->capacity);
}
