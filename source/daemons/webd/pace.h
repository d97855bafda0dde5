/* How often pages may ask again, so that all of them together take a small part of qmaster's time. */
#pragma once

#include "base/clock.h"

struct pace {
    uint64_t since_usec, busy_usec;
    double seconds;
};

/* For a request of a page that took so long. */
void pace_charge(struct pace *pace, uint64_t usec);
unsigned pace_seconds(struct pace *pace);
