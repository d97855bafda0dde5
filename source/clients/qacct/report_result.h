/* What a report is to add up, and its sums. */
#pragma once

#include "acct/granted.h"
#include "acct/scan.h"
#include "model/end_state.h"
#include "waits.h"

#include <math.h>

/* Amounts that are spread over the time of a run, in billionths of a unit times seconds. Memory is in GiB. After these
 * a row has what its report's `at` arrays say. */
enum amount_kind {
    SLOTS_HELD,
    SLOTS_SUSPENDED,
    SLOTS_KEPT,
    CPU_USED,
    CPU_WASTED,
    MEMORY_ASKED,
    MEMORY_USED,
    MEMORY_USED_OF_ASKED, /* by the jobs that asked for some */
    FIXED_AMOUNTS
};
#define MOST_AMOUNTS (FIXED_AMOUNTS + 2 * MOST_RESOURCES + 2 * RATES_MOST_RESOURCES)

/* Its key is the number of its view, and then the view's own keys. */
struct usage_row {
    struct acct_group group;
    struct span period; /* of its day or month */
    uint64_t last_record;
    /* Of the runs that started in it. */
    uint32_t jobs, failed, outcomes[END_STATE_COUNT];
    uint64_t seconds_run, seconds_allowed; /* of those that have ended, and had an h_rt */
    struct waits waits, eligible_waits;
    uint32_t running, amount_count;
    int64_t cents;
    __int128 amounts[];
};

enum period { PERIOD_NONE, PERIOD_MONTH, PERIOD_DAY };
#define MOST_KEYS 16

struct view {
    struct key {
        enum acct_field field;
        enum period period; /* in place of the field */
    } keys[MOST_KEYS];
    size_t count;
    bool is_filled;
    struct vec rows; /* in the order of their keys, once all is added up */
};

/* One scan fills several tables. The total has exactly one row. */
enum view_name {
    VIEW_ASKED,
    VIEW_TOTAL,
    VIEW_DAYS,
    VIEW_OWNERS,
    VIEW_PAYERS,  /* by owner and project; for statements, their key comes first */
    VIEW_WASTERS, /* by the statements' key, the job's number, owner, name and project, but without most of the jobs
                     that wasted little */
    VIEW_COUNT
};
#define MOST_WASTERS 10

struct report {
    struct selection *selection;
    struct span period, known; /* the second is the part of it for which the capacity is */
    struct strv keys;          /* of the view that was asked for */
    struct view views[VIEW_COUNT];
    enum period step;   /* the shortest that any view, or the rounding of costs, goes by */
    struct buf columns; /* see columns.h */

    struct rates rates;
    struct capacity capacity;
    struct acct_judge judge;
    uint32_t gpu; /* a place in the judge's resources */
    /* Places in a row's amounts, or 0. For each resource: what was held; and what was in use while its capacity is
     * known. For each rate, from there on: the cost, and the hours that were paid for. */
    uint32_t held_at[MOST_RESOURCES], in_use_at[MOST_RESOURCES], costs_at, billed_at, amount_count;
    bool counts_running, counts_outcomes, counts_eligible_waits;

    uint64_t judged, running;
    char *title;
    char *filters;          /* its end, each after "; " */
    uint32_t counted_until; /* the end of the period; or now, for a cell */
    struct strv notes;
    struct strv doubts; /* those that concern each statement too: something may be missing */
};

static inline const char *row_key(const struct usage_row *row, size_t index)
{
    return acct_key_part(&row->group, index + 1);
}

static inline double row_hours(const struct usage_row *row, uint32_t at)
{
    return (double)MAX(row->amounts[at], 0) / (3600 * BILLION);
}

static inline const struct usage_row *report_total(const struct report *report)
{
    return report->views[VIEW_TOTAL].rows.items[0];
}

/* In percent; NAN if the second is 0. */
static inline double percent_of(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : NAN;
}
