/* The waiting times of many jobs, in little memory. */
#pragma once

#include "base/core.h"

/* How often each waiting time came, to seven significant bits. */
struct waits {
    struct wait_count {
        uint32_t seconds; /* the least of those that it stands for */
        uint32_t count;
    } * items; /* sorted */
    uint32_t size, longest;
    uint64_t count;
};

void waits_add(struct waits *waits, uint32_t seconds, uint32_t count);
/* Adds all of `more`. */
void waits_merge(struct waits *waits, const struct waits *more);
/* The nearest rank; NAN without any. That of 100 is exact. */
double waits_percentile(const struct waits *waits, unsigned percent);
