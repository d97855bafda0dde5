#include "rows.h"

#include "acct/spending.h"
#include "base/text.h"

struct usage_row *row_new(const struct report *report)
{
    struct usage_row *row = xcalloc(1, sizeof *row + report->amount_count * sizeof *row->amounts);
    row->amount_count = report->amount_count;
    return row;
}

void row_add(struct usage_row *row, const struct usage_row *more)
{
    row->jobs += more->jobs;
    row->failed += more->failed;
    row->running += more->running;
    row->cents += more->cents;
    row->seconds_run += more->seconds_run;
    row->seconds_allowed += more->seconds_allowed;
    for (enum end_state state = 0; state < END_STATE_COUNT; state++)
        row->outcomes[state] += more->outcomes[state];
    for (uint32_t i = 0; i < row->amount_count; i++)
        row->amounts[i] += more->amounts[i];
    waits_merge(&row->waits, &more->waits);
    waits_merge(&row->eligible_waits, &more->eligible_waits);
}

void row_clear(struct usage_row *row)
{
    free(row->waits.items);
    free(row->eligible_waits.items);
}

void row_freep(struct usage_row **row)
{
    row_clear(*row);
    free(*row);
}

money row_cost(const struct report *report, const struct usage_row *row)
{
    money cost = 0;
    for (uint32_t i = 0; i < report->rates.resources.count; i++)
        cost += row->amounts[report->costs_at + i];
    return cost;
}

void groups_merge(void *into, void *from)
{
    if (is_month_cost(into)) {
        month_costs_merge(into, from);
        return;
    }
    row_add(into, from);
    row_clear(from);
}

static int compare_keys(const void *a, const void *b)
{
    const struct buf *x = &(*(struct acct_group *const *)a)->key, *y = &(*(struct acct_group *const *)b)->key;
    int order = 0;
    for (size_t at = 0; at < x->size && order == 0; at += strlen(x->data + at) + 1)
        order = strverscmp(x->data + at, y->data + at);
    return order;
}

static int compare_amounts(const void *a, const void *b, void *amount)
{
    __int128 x = (*(struct usage_row *const *)a)->amounts[*(uint32_t *)amount],
             y = (*(struct usage_row *const *)b)->amounts[*(uint32_t *)amount];
    return x != y ? (x > y ? -1 : 1) : compare_keys(a, b);
}

void rows_rank(struct vec *rows, uint32_t amount)
{
    if (rows->count)
        qsort_r(rows->items, rows->count, sizeof(void *), compare_amounts, &amount);
}

/* The rows that have the same month, owner and project, as far as the view goes by those. */
static struct apportioning *pool_of(struct map *pools, const struct view *view, const struct acct_group *group)
{
    AUTO(buf_free) struct buf key = { 0 };
    for (size_t i = 0; i < view->count; i++) {
        const struct key *own = &view->keys[i];
        enum month_key part = own->period                  ? MONTH_KEY_DATE
                              : own->field == ACCT_OWNER   ? MONTH_KEY_OWNER
                              : own->field == ACCT_PROJECT ? MONTH_KEY_PROJECT
                                                           : MONTH_KEY_TAG;
        const char *text = part ? acct_key_part(group, is_month_cost(group) ? part : i + 1) : "";
        acct_key_add(&key, (struct slice){ text, strnlen(text, own->period ? strlen("2030-12") : SIZE_MAX) });
    }
    struct apportioning *pool = map_get_bytes(pools, buf_text(&key), key.size);
    if (!pool)
        map_put_bytes(pools, buf_text(&key), key.size, pool = xcalloc(1, sizeof *pool));
    return pool;
}

/* Only the costs of months are rounded. A row is the sum of some of them, or gets its part of such a sum. */
static void give_cents(const struct report *report, const struct view *view, const struct vec *months)
{
    AUTO(map_free) struct map pools = { 0 };
    EACH (struct month_cost, cost, months)
        pool_of(&pools, view, &cost->group)->cents += month_cost_cents(cost);
    EACH (struct usage_row, row, &view->rows)
        pool_of(&pools, view, &row->group)->whole += row_cost(report, row);
    EACH (struct usage_row, row, &view->rows)
        row->cents = cents_share(pool_of(&pools, view, &row->group), row_cost(report, row));
    MAP_EACH (struct apportioning, pool, &pools)
        free(pool);
}

/* Unless a run can be in several rows at once, the total is their sum. */
static void make_total(struct report *report, struct map *groups)
{
    struct usage_row *total = row_new(report);
    buf_printf(&total->group.key, "%d%c", VIEW_TOTAL, '\0');
    map_put_bytes(groups, total->group.key.data, total->group.key.size, total);
    vec_push(&report->views[VIEW_TOTAL].rows, total);
    EACH (struct usage_row, row, &report->views[VIEW_ASKED].rows)
        row_add(total, row);
}

void rows_finish(struct report *report, struct map *groups)
{
    AUTO(vec_free) struct vec months = { 0 };
    MAP_EACH (struct acct_group, group, groups)
        vec_push(is_month_cost(group) ? &months : &report->views[*group->key.data - '0'].rows, group);
    if (report->views[VIEW_TOTAL].rows.count == 0)
        make_total(report, groups);
    struct usage_row *total = report->views[VIEW_TOTAL].rows.items[0];
    total->running = (uint32_t)report->running;
    for (struct view *view = report->views; view < report->views + VIEW_COUNT; view++) {
        vec_sort(&view->rows, compare_keys);
        if (report->judge.rates && view != &report->views[VIEW_WASTERS])
            give_cents(report, view, &months);
    }
}
