#include "core/budgets.h"

#include "core/costs.h"
#include "core/output.h"

/* clang-format off */
DECLARE_OBJECT(budget_mail)
MESSAGE(budget_mail,
    MEMBER(1, struct budget_mail, period_from, codec_u32),
    MEMBER(2, struct budget_mail, percent,     codec_u32),
    MEMBER(3, struct budget_mail, cents,       codec_u64))
/* clang-format on */

static uint32_t now_of(const struct core *core)
{
    return (uint32_t)(core->now_usec / USEC_PER_SEC);
}

static bool is_known(const struct core *core, const struct purse *purse)
{
    return costs_are_kept(core) && core->costs->since <= purse->period.from;
}

static struct funds funds_of(const struct request *request, void **memo, void *core)
{
    struct payer *payer = *memo ? *memo : (*memo = payer_of(core, request->owner.user, request->project));
    struct funds least = { 0 };
    EACH (struct purse, purse, &payer->purses) {
        struct funds own = { purse->name, is_known(core, purse), purse->amount - purse->spent - purse->claimed };
        if (!own.is_known)
            return own;
        least = !least.budget || own.left < least.left ? own : least;
    }
    return least;
}

void budgets_init(struct core *core)
{
    struct costs *costs = core->costs = xcalloc(1, sizeof *costs);
    costs->prices = (struct price_lists){ &costs->rates, &core->catalog };
    costs->treasury = (struct treasury){ funds_of, &costs->prices, core };
}

static void forget_spending(struct core *core)
{
    MAP_EACH (struct run, run, &core->runs)
        costs_drop_run(run);
    MAP_EACH (struct payer, payer, &core->costs->payers)
        buf_free(&payer->months);
    price_lists_clear(&core->costs->prices);
    rates_free(&core->costs->rates);
}

void budgets_free(struct core *core)
{
    struct costs *costs = core->costs;
    forget_spending(core);
    MAP_EACH (struct payer, payer, &costs->payers) {
        free(payer->user);
        free(payer->project);
        vec_free(&payer->purses);
        free(payer);
    }
    MAP_EACH (struct purse, purse, &costs->purses)
        free(purse);
    map_free(&costs->payers);
    map_free(&costs->purses);
    buf_free(&costs->scratch);
    free(costs->problem);
    free(costs);
}

static void tell_scheduler(struct core *core)
{
    sched_set_treasury(core->sched, map_count(&core->costs->purses) ? &core->costs->treasury : NULL);
}

static void add_payer(struct purse *purse, const struct payer *payer)
{
    purse->claimed += payer->claimed;
    ITEMS_EACH (struct month_sum, entry, &payer->months)
        purse->spent += entry->month >= purse->period.from && entry->month < purse->period.until ? entry->sum : 0;
}

static void add_up_all(struct core *core)
{
    MAP_EACH (struct purse, purse, &core->costs->purses) {
        purse->period = period_around(purse->budget->period, now_of(core));
        purse->spent = purse->claimed = 0;
    }
    MAP_EACH (struct payer, payer, &core->costs->payers)
        EACH (struct purse, purse, &payer->purses)
            add_payer(purse, payer);
}

static bool has_left_reckoned_time(const struct core *core)
{
    return now_of(core) < core->costs->reckoned.from || now_of(core) >= core->costs->reckoned.until;
}

/* Brings the runs' costs up to now. */
static void accrue(struct core *core)
{
    struct costs *costs = core->costs;
    uint32_t now = now_of(core);
    if (has_left_reckoned_time(core)) {
        costs->month = period_around(PERIOD_OF_MONTH, now);
        costs->reckoned = (struct span){ now, MIN(costs->month.until, rates_next_change(&costs->rates, now)) };
        add_up_all(core);
        tell_scheduler(core);
    }
    MAP_EACH (struct run, run, costs_are_kept(core) ? &core->runs : &(struct map){ 0 })
        costs_accrue_run(core, run);
}

static struct spool_key key_of(const char *name)
{
    struct spool_key key;
    spool_key_init(&key, TABLE_BUDGET_MAIL);
    spool_key_add(&key, name, strlen(name));
    return key;
}

static struct purse *purse_for(struct core *core, const struct budget *budget)
{
    struct purse *purse = map_get(&core->costs->purses, budget->name);
    if (!purse)
        map_put(&core->costs->purses, budget->name, purse = xcalloc(1, sizeof *purse));
    purse->budget = budget;
    return purse;
}

static void follow_budget(struct core *core, const char *name)
{
    const struct budget *budget = catalog_find(&core->catalog, KIND_BUDGET, name);
    struct purse *purse = budget ? purse_for(core, budget) : map_remove(&core->costs->purses, name);
    if (budget)
        *purse = (struct purse){ budget, budget->name, period_around(budget->period, now_of(core)),
                                 budget_cents(budget) * MONEY_A_CENT, .told = purse->told };
    MAP_EACH (struct payer, payer, &core->costs->payers) {
        vec_remove(&payer->purses, purse);
        if (budget && budget_covers(&core->catalog, budget, payer->user, payer->project)) {
            vec_push(&payer->purses, purse);
            add_payer(purse, payer);
        }
    }
    if (!budget) {
        struct spool_key key = key_of(name);
        record_remove(core, &key);
        free(purse);
    }
    if (map_count(&core->costs->purses) == 0)
        forget_spending(core);
    tell_scheduler(core);
}

void budgets_follow_object(struct core *core, enum kind kind, const char *name)
{
    AUTO(freep) char *as_userset = kind == KIND_USERSET ? xasprintf("@%s", name) : NULL;
    if (kind == KIND_BUDGET)
        follow_budget(core, name);
    if (kind == KIND_HOSTGROUP)
        price_lists_clear(&core->costs->prices);
    MAP_EACH (struct purse, purse, as_userset ? &core->costs->purses : &(struct map){ 0 })
        if (strv_contains(&purse->budget->users, as_userset))
            follow_budget(core, purse->budget->name);
}

int budget_mail_read(const struct spool_key *key, const void *data, size_t size, void *context, struct error *err)
{
    struct core *core = context;
    AUTO(freep) char *name = xstrndup((const char *)key->bytes + 1, key->size - 1);
    const struct budget *budget = catalog_find(&core->catalog, KIND_BUDGET, name);
    return budget ? object_unpack(&budget_mail_type, &purse_for(core, budget)->told, data, size, err) : 0;
}

void budgets_loaded(struct core *core)
{
    MAP_EACH (const struct budget, budget, &core->catalog.objects[KIND_BUDGET])
        follow_budget(core, budget->name);
}

void core_set_spending(struct core *core, struct rates *rates, const struct vec *spendings, uint32_t since)
{
    struct costs *costs = core->costs;
    if (map_count(&costs->purses) == 0)
        return;
    forget_spending(core);
    costs->rates = *rates;
    *rates = (struct rates){ 0 };
    costs->since = since;
    costs->reckoned.until = 0;
    EACH (struct spending, spending, spendings)
        payer_spend(payer_of(core, spending->user, spending->project), spending->month, spending->sum);
    accrue(core);
}

void core_set_spending_problem(struct core *core, const char *problem)
{
    text_replace(&core->costs->problem, problem);
}

uint32_t core_budgets_begin(const struct core *core)
{
    uint32_t first = UINT32_MAX;
    MAP_EACH (const struct purse, purse, &core->costs->purses)
        first = MIN(first, purse->period.from);
    return first;
}

/* It borrows from the budget. */
static struct budget_row row_of(const struct core *core, const struct purse *purse)
{
    const struct budget *budget = purse->budget;
    return (struct budget_row){ budget->name,
                                (char *)budget_period_name(budget),
                                budget->projects,
                                budget->users,
                                purse->period.from,
                                purse->period.from ? purse->period.until : 0,
                                (uint64_t)budget_cents(budget),
                                (uint64_t)money_cents(purse->spent),
                                (uint64_t)money_cents(purse->claimed),
                                is_known(core, purse),
                                core->costs->problem };
}

/* Here the sums are rounded as in a report. */
void core_list_budgets(struct core *core, struct vec *out)
{
    AUTO(vec_free) struct vec purses = map_sorted(&core->costs->purses);
    AUTO(map_free) struct map rows = { 0 };
    accrue(core);
    EACH (struct purse, purse, &purses) {
        struct budget_row row = row_of(core, purse);
        row.spent = 0;
        vec_push(out, object_copy(&budget_row_type, &row));
        map_put(&rows, row.name, out->items[out->count - 1]);
    }
    MAP_EACH (struct payer, payer, &core->costs->payers) {
        EACH (struct purse, purse, &payer->purses) {
            struct budget_row *row = map_get(&rows, purse->budget->name);
            ITEMS_EACH (struct month_sum, entry, &payer->months)
                if (entry->month >= purse->period.from && entry->month < purse->period.until)
                    row->spent += (uint64_t)money_cents(entry->sum);
        }
    }
}

static bool has_reached(const struct purse *purse, uint32_t percent)
{
    return purse->spent > 0 && purse->spent * 100 >= purse->amount * percent;
}

/* Each mark is told once in a period, and again after a change of the amount has put the budget below it. */
static void tell_of_marks(struct core *core, struct purse *purse)
{
    static const uint32_t marks[] = { 80, 100 };
    struct budget_mail *told = &purse->told, before = *told;
    uint64_t cents = (uint64_t)budget_cents(purse->budget);
    for (size_t i = ARRAY_SIZE(marks); i-- > 0;)
        if (told->percent == marks[i] &&
            (told->period_from != purse->period.from || (told->cents != cents && !has_reached(purse, marks[i]))))
            told->percent = i ? marks[i - 1] : 0;
    for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
        if (told->percent >= marks[i] || !has_reached(purse, marks[i]))
            continue;
        struct budget_row row = row_of(core, purse);
        emit(core, (struct core_event){ CORE_BUDGET_SPENT, .budget = &row, .percent = told->percent = marks[i] });
    }
    told->period_from = purse->period.from;
    told->cents = cents;
    if ((told->percent || before.percent) && memcmp(told, &before, sizeof before) != 0) {
        struct spool_key key = key_of(purse->budget->name);
        record_put(core, &key, &budget_mail_type, told);
    }
}

void budgets_follow_clock(struct core *core)
{
    if (costs_are_kept(core) && has_left_reckoned_time(core))
        accrue(core);
}

void budgets_tick(struct core *core)
{
    if (map_count(&core->costs->purses))
        accrue(core);
    MAP_EACH (struct purse, purse, &core->costs->purses)
        if (is_known(core, purse))
            tell_of_marks(core, purse);
}
