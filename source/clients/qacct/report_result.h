/* The sums of a report. */
#pragma once

#include "acct/scan.h"
#include "waits.h"

#include <math.h>

/* Amounts that are spread over the time of a run. Memory is in byte-seconds, of the jobs that asked for some. */
enum amount_kind { SLOT_SECONDS, GPU_SECONDS, CPU_MILLIONTHS, MEMORY_USED, MEMORY_ASKED, AMOUNT_KINDS };

/* Its key is the number of its view, and then the view's own keys. */
struct usage_row {
    struct acct_group group;
    uint64_t jobs, failed;
    uint32_t longest_wait;
    struct waits waits;
    __int128 amounts[AMOUNT_KINDS];
};

/* One scan fills several tables. The last three are only for the page. */
enum view_name { VIEW_ASKED, VIEW_TOTAL, VIEW_DAYS, VIEW_OWNERS, VIEW_SHARES, VIEW_COUNT };

static inline const char *row_key(const struct usage_row *row, size_t index)
{
    return acct_key_part(&row->group, index + 1);
}

static inline double row_hours(const struct usage_row *row, enum amount_kind kind)
{
    return (double)row->amounts[kind] / (kind == CPU_MILLIONTHS ? 3600e6 : 3600);
}

/* In percent; NAN if the second is 0. */
static inline double percent_of(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : NAN;
}

struct report_result {
    struct strv keys;            /* of the view that was asked for */
    struct vec rows[VIEW_COUNT]; /* in the order of their keys; the total has exactly one */
};
