#include "store/spending.h"

#include "acct/spending.h"
#include "daemon/worker.h"
#include "model/implicit.h"
#include "store/store.h"

#define FRESH_USEC 50000
#define RETRY_USEC (10 * USEC_PER_SEC)
/* Under a stream of changes, counting gets about a tenth of the time. */
#define REST_FACTOR 10

/* The worker has the members from `catalog` on to itself while it has a chore. */
struct recount {
    struct master *master;
    struct worker *worker;
    char *rates_path, *accounting_path, *capacity_path;
    bool is_due, awaits_commit, is_counting;
    uint64_t looked_usec, began_usec, rests_until_usec; /* of the uptime */
    struct buf later;                                   /* the records that the files did not have when it began */
    char *failure, *logged;

    struct catalog catalog;
    struct stat seen; /* of the rates, when they were last read */
    bool has_new_rates, has_usable_rates;
    struct buf good_text; /* the last that could be used */
    struct rates rates;
    struct tally tally;
    struct error err;
    int rc, rates_rc;
};

static struct recount *recount_of(struct master *master)
{
    if (master->recount)
        return master->recount;
    struct recount *recount = master->recount = xmalloc(sizeof *recount);
    *recount = (struct recount){ master,
                                 NULL,
                                 cell_path(&master->cell, RATES_FILE),
                                 cell_path(&master->cell, ACCOUNTING_FILE),
                                 cell_path(&master->cell, CAPACITY_FILE),
                                 .is_due = true };
    return recount;
}

static bool has_budgets(const struct master *master)
{
    return map_count(&core_catalog(master->core)->objects[KIND_BUDGET]);
}

void spending_doubt(struct master *master)
{
    if (master->recount)
        master->recount->is_due = master->recount->awaits_commit = true;
}

void spending_observe(struct master *master, const struct core_event *event)
{
    enum kind kind = event->kind == CORE_OBJECT_CHANGED ? event->object_kind : KIND_NONE;
    if (master->recount && (kind == KIND_BUDGET || kind == KIND_COMPLEX || kind == KIND_HOSTGROUP))
        master->recount->is_due = true;
}

void spending_note_record(struct master *master, const struct buf *line)
{
    if (master->recount && master->recount->is_counting)
        buf_append(&master->recount->later, line->data, line->size);
}

static struct stat status_of(const char *path)
{
    struct stat status = { 0 };
    stat(path, &status); /* or else it stays empty, and the reading says why */
    return status;
}

static void look_at_rates(void *chore)
{
    struct recount *recount = chore;
    struct stat now = status_of(recount->rates_path);
    recount->has_new_rates = now.st_ino != recount->seen.st_ino || now.st_size != recount->seen.st_size ||
                             memcmp(&now.st_ctim, &recount->seen.st_ctim, sizeof now.st_ctim) != 0;
}

static void looked(void *chore)
{
    struct recount *recount = chore;
    recount->looked_usec = monotonic_usec();
    recount->is_due |= recount->has_new_rates;
    recount->rests_until_usec = recount->has_new_rates && recount->rc < 0 ? 0 : recount->rests_until_usec;
    master_wake(recount->master);
}

static int parse_rates(struct recount *recount, const struct buf *text, struct error *err)
{
    AUTO(buf_free) struct buf copy = { 0 };
    buf_append(&copy, text->data, text->size);
    rates_free(&recount->rates);
    int rc = rates_parse(recount->rates_path, &copy, &recount->catalog, &recount->rates, err);
    return rc < 0 ? rc : rates_check_groups(&recount->rates, &recount->catalog, err);
}

/* A slip in the file must not lift the budgets, nor stop the cluster: the last good rates stay. */
static void count(void *chore)
{
    struct recount *recount = chore;
    AUTO(buf_free) struct buf text = { 0 };
    recount->seen = status_of(recount->rates_path);
    recount->rates_rc = rates_read_text(recount->rates_path, &text, &recount->err);
    if (recount->rates_rc == 0 && (recount->rates_rc = parse_rates(recount, &text, &recount->err)) == 0) {
        recount->good_text.size = 0;
        buf_append(&recount->good_text, text.data, text.size);
    }
    recount->has_usable_rates =
        recount->rates_rc == 0 || parse_rates(recount, &recount->good_text, &(struct error){ 0 }) == 0;
    catalog_resolve_groups(&recount->catalog);
    recount->rc = recount->has_usable_rates
                      ? tally_count(&recount->tally, recount->accounting_path, recount->capacity_path, &recount->err)
                      : 0;
    if (recount->rc == 0 && recount->rates_rc == 0)
        recount->rates_rc = acct_judge_check_rates(&recount->tally.judge, &recount->err);
    if (recount->rc == 0 && recount->rates_rc == 0 && recount->tally.capacity.since)
        recount->rates_rc = acct_judge_check_places(&recount->tally.judge, &recount->err);
}

static void tell_of_problem(struct recount *recount)
{
    struct master *master = recount->master;
    const char *problem =
        recount->failure || master_config(master)->reporting.accounting
            ? recount->failure
            : "reporting_params has accounting=false, so what is spent is forgotten at each new count";
    if (problem && !streq(problem, recount->logged))
        log_error("budgets: %s", problem);
    text_replace(&recount->logged, problem);
    core_set_spending_problem(master->core, problem);
}

static void counted(void *chore)
{
    struct recount *recount = chore;
    AUTO(spendings_free) struct vec spendings = { 0 };
    uint64_t now = monotonic_usec();
    if (recount->rc == 0 && recount->has_usable_rates && !recount->master->stopping) {
        tally_finish(&recount->tally, &recount->later, &spendings);
        core_set_spending(master_enter(recount->master), &recount->rates, &spendings, recount->tally.since);
    }
    text_replace(&recount->failure, recount->rc < 0 || recount->rates_rc < 0 ? recount->err.text : NULL);
    tell_of_problem(recount);
    recount->looked_usec = now;
    recount->is_counting = false;
    recount->is_due |= recount->rc < 0;
    recount->rests_until_usec = now + (recount->rc < 0 ? RETRY_USEC : REST_FACTOR * (now - recount->began_usec));
    tally_free(&recount->tally);
    rates_free(&recount->rates);
    catalog_free(&recount->catalog);
    buf_free(&recount->later);
    master_wake(recount->master);
}

static void copy_catalog(const struct catalog *catalog, struct catalog *ret)
{
    static const enum kind needed[] = { KIND_COMPLEX, KIND_HOSTGROUP };
    *ret = (struct catalog){ 0 };
    catalog_init(ret);
    for (size_t i = 0; i < ARRAY_SIZE(needed); i++)
        MAP_EACH (void, object, &catalog->objects[needed[i]])
            if (!object_is_implicit(needed[i], object))
                catalog_put(ret, needed[i], object_copy(kinds[needed[i]].type, object));
}

void spending_turn(struct master *master)
{
    struct recount *recount = has_budgets(master) ? recount_of(master) : NULL;
    if (recount && recount->awaits_commit) {
        recount->awaits_commit = false;
        store_confirm(master);
        return;
    }
    const struct buf *unwritten = recount && recount->is_due ? store_unwritten_json(master) : NULL;
    if (!unwritten || monotonic_usec() < recount->rests_until_usec)
        return;
    recount->worker = recount->worker ? recount->worker : worker_new(master->loop);
    if (worker_backlog(recount->worker))
        return;
    recount->is_due = false;
    recount->is_counting = true;
    recount->began_usec = monotonic_usec();
    buf_append(&recount->later, unwritten->data, unwritten->size);
    copy_catalog(core_catalog(master->core), &recount->catalog);
    recount->tally = (struct tally){ &recount->catalog, &recount->rates, core_budgets_begin(master->core) };
    worker_post(recount->worker, count, counted, recount);
}

static void look(struct recount *recount)
{
    if (!recount->worker || worker_backlog(recount->worker))
        return;
    worker_post(recount->worker, look_at_rates, looked, recount);
}

bool spending_is_outdated(struct master *master)
{
    struct recount *recount = recount_of(master);
    if (monotonic_usec() - recount->looked_usec > FRESH_USEC)
        look(recount);
    return (recount->worker && worker_backlog(recount->worker)) || (recount->is_due && recount->rc == 0);
}

void spending_tick(struct master *master)
{
    struct recount *recount = master->recount;
    if (!recount || !has_budgets(master))
        return;
    tell_of_problem(recount);
    look(recount);
}
