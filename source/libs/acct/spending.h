/* What each owner has spent for each project in each month. A bill rounds these sums to cents, and no others. */
#pragma once

#include "acct/days.h"
#include "acct/granted.h"
#include "acct/joined.h"
#include "model/budget.h"

enum month_key { MONTH_KEY_TAG, MONTH_KEY_DATE, MONTH_KEY_OWNER, MONTH_KEY_PROJECT };
#define MONTH_TAG "$" /* sets these groups apart from others of the same scan */

static inline bool is_month_cost(const struct acct_group *group)
{
    return *group->key.data == *MONTH_TAG;
}

struct month_cost {
    struct acct_group group;
    uint32_t month;
    money sum, earlier; /* within the period, and in the same month before it */
};

/* Finds or makes that of the record's owner and project, for the month of the day. */
struct month_cost *month_cost_of(struct acct_worker *worker, const struct acct_line *line, const struct day *day);
void month_costs_merge(void *into, void *from);

/* Rounded from the start of the month, so that periods add up wherever they are cut. */
static inline int64_t month_cost_cents(const struct month_cost *cost)
{
    return money_cents(cost->earlier + cost->sum) - money_cents(cost->earlier);
}

/* One count of a cell's files, for its budgets. Start with the first three members. */
struct tally {
    const struct catalog *catalog; /* with the complexes and the resolved host groups */
    const struct rates *rates;
    uint32_t since; /* the start of a month, or 0 */

    struct capacity capacity;
    struct acct_judge judge;
    struct acct_files files;
    struct acct_scan scan;
    struct acct_join join;
};

/* `path` is that of the cell's `accounting`. It takes one thread. */
int tally_count(struct tally *tally, const char *path, const char *capacity_path, struct error *err);
/* Then appends a struct spending for each sum. `later` has lines of JSON, which the files may or may not have had. */
void tally_finish(struct tally *tally, struct buf *later, struct vec *out);
void tally_free(struct tally *tally);
