#include "core/costs.h"

#include "core/lifecycle.h"

#include <math.h>

/* What a run has been put down for, so that it can be taken back. */
struct run_cost {
    struct payer *payer;
    struct buf months;
    uint32_t until;
    bool has_started;
    money a_second, a_second_awake, claimed; /* the second as if it were not suspended */
};

struct payer *payer_of(struct core *core, const char *user, const char *project)
{
    AUTO(buf_free) struct buf key = { 0 };
    buf_append(&key, user, strlen(user) + 1);
    buf_puts(&key, text_or(project, ""));
    struct payer *payer = map_get_bytes(&core->costs->payers, key.data, key.size);
    if (payer)
        return payer;
    map_put_bytes(&core->costs->payers, key.data, key.size, payer = xmalloc(sizeof *payer));
    *payer = (struct payer){ xstrdup(user), xstrdup(project) };
    MAP_EACH (struct purse, purse, &core->costs->purses)
        if (budget_covers(&core->catalog, purse->budget, user, project))
            vec_push(&payer->purses, purse);
    return payer;
}

static void months_add(struct buf *months, uint32_t month, money sum)
{
    for (size_t i = months->size / sizeof(struct month_sum); i-- > 0;) {
        struct month_sum *entry = (struct month_sum *)months->data + i;
        if (entry->month == month) {
            entry->sum += sum;
            return;
        }
    }
    buf_append(months, &(struct month_sum){ month, sum }, sizeof(struct month_sum));
}

void payer_spend(struct payer *payer, uint32_t month, money sum)
{
    months_add(&payer->months, month, sum);
    EACH (struct purse, purse, &payer->purses)
        purse->spent += month >= purse->period.from && month < purse->period.until ? sum : 0;
}

static void claim(struct run_cost *cost, money sum)
{
    cost->claimed += sum;
    cost->payer->claimed += sum;
    EACH (struct purse, purse, &cost->payer->purses)
        purse->claimed += sum;
}

static money cost_over(struct core *core, const struct run *run, struct span span, bool with_suspensions)
{
    const struct run_record *record = &run->record;
    struct buf *list = &core->costs->scratch;
    money sum = 0;
    for (uint32_t place = 0, i = 0; place < record->grants.count && span.from < span.until; place++) {
        const struct grant *grant = record->grants.items[place];
        struct holding slots = { "slots", .booked = grant->slots };
        list->size = 0;
        buf_append(list, &slots, sizeof slots);
        for (; i < record->holdings.count && ((struct holding *)record->holdings.items[i])->place <= place; i++)
            buf_append(list, record->holdings.items[i], sizeof slots);
        sum += holdings_cost((const struct holding *)list->data, list->size / sizeof slots, &core->costs->rates,
                             prices_in(&core->costs->prices, grant->queue, grant->host), span,
                             with_suspensions ? &record->suspensions : NULL);
    }
    return sum;
}

/* `noted` may be NULL. */
static void spend_over(struct core *core, const struct run *run, struct payer *payer, struct span span,
                       struct buf *noted)
{
    for (struct span month = core->costs->month; span.from < span.until; span.from = month.until) {
        if (span.from < month.from || span.from >= month.until)
            month = period_around(PERIOD_OF_MONTH, span.from);
        money sum = cost_over(core, run, (struct span){ span.from, MIN(span.until, month.until) }, true);
        payer_spend(payer, month.from, sum);
        if (noted)
            months_add(noted, month.from, sum);
    }
}

static struct payer *payer_of_run(struct core *core, const struct run *run)
{
    const struct request *request = allocation_request(run->allocation);
    struct payer *payer = run->cost ? run->cost->payer : allocation_payer(run->allocation);
    return payer ? payer : payer_of(core, request->owner.user, request->project);
}

void costs_drop_run(struct run *run)
{
    if (!run->cost)
        return;
    ITEMS_EACH (struct month_sum, entry, &run->cost->months)
        payer_spend(run->cost->payer, entry->month, -entry->sum);
    claim(run->cost, -run->cost->claimed);
    buf_free(&run->cost->months);
    free(TAKE(run->cost));
}

/* By its h_rt, or its advance reservation; 0 if it has neither. */
static uint32_t latest_end(const struct core *core, const struct run *run, uint32_t start)
{
    const struct reservation *advance = idmap_get(&core->advances, allocation_request(run->allocation)->reservation);
    uint64_t end = advance ? advance->end_usec / USEC_PER_SEC : UINT64_MAX;
    if (run->terms->has_h_rt)
        end = MIN(end, start + (uint64_t)MAX(1, MIN(ceil(run->terms->seconds), LONGEST_CLAIM_SECONDS)));
    return end == UINT64_MAX ? 0 : (uint32_t)MIN(end, UINT32_MAX);
}

void costs_follow_run(struct core *core, struct run *run)
{
    if (!costs_are_kept(core))
        return;
    struct payer *payer = payer_of_run(core, run);
    costs_drop_run(run);
    struct run_cost *cost = run->cost = xmalloc(sizeof *cost);
    uint32_t now = (uint32_t)(core->now_usec / USEC_PER_SEC),
             start = run_awaits_go(run) ? now : (uint32_t)MIN(now, run->record.start_usec / USEC_PER_SEC);
    *cost = (struct run_cost){ payer, .until = now, .has_started = !run_awaits_go(run) };
    spend_over(core, run, payer, (struct span){ start, now }, &cost->months);
    cost->a_second = cost->a_second_awake = cost_over(core, run, (struct span){ now, now + 1 }, false);
    if (run->record.suspensions.count)
        cost->a_second = cost_over(core, run, (struct span){ now, now + 1 }, true);
    claim(cost, cost_over(core, run, (struct span){ now, latest_end(core, run, start) }, false));
}

void costs_accrue_run(struct core *core, struct run *run)
{
    uint32_t now = (uint32_t)(core->now_usec / USEC_PER_SEC);
    struct run_cost *cost = run->cost;
    if (!cost || !cost->has_started || now < cost->until || cost->until < core->costs->reckoned.from) {
        costs_follow_run(core, run);
        return;
    }
    months_add(&cost->months, core->costs->month.from, cost->a_second * (now - cost->until));
    payer_spend(cost->payer, core->costs->month.from, cost->a_second * (now - cost->until));
    claim(cost, -MIN(cost->claimed, cost->a_second_awake * (now - cost->until)));
    cost->until = now;
}

void costs_settle_run(struct core *core, const struct run *run, const struct run_report *report)
{
    struct span span = { (uint32_t)(report->start_usec / USEC_PER_SEC), (uint32_t)(report->end_usec / USEC_PER_SEC) };
    if (costs_are_kept(core) && span.from)
        spend_over(core, run, payer_of_run(core, run), span, NULL);
}
