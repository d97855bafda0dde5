/* Days and months in local time, quickly: the calendar functions are slow, and take a lock. */
#pragma once

#include "base/core.h"

#define NO_DATE "unknown"

struct day {
    int64_t start, next, month, next_month;
    char date[16]; /* 2030-12-31 */
};

/* It lasts until the thread's next call. The time 0 has a day without end. */
const struct day *day_of(uint32_t time);
