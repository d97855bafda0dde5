#include "acct/spending.h"

#include "base/text.h"

struct month_cost *month_cost_of(struct acct_worker *worker, const struct acct_line *line, const struct day *day)
{
    worker->key.size = 0;
    acct_key_add(&worker->key, (struct slice){ MONTH_TAG, 1 });
    acct_key_add(&worker->key, (struct slice){ day->date, strlen("2030-12") });
    acct_key_add(&worker->key, acct_field(line, ACCT_OWNER));
    acct_key_add(&worker->key, acct_field(line, ACCT_PROJECT));
    struct month_cost *cost = acct_group(worker, line, sizeof *cost);
    cost->month = (uint32_t)day->month;
    return cost;
}

void month_costs_merge(void *into, void *from)
{
    struct month_cost *cost = into, *more = from;
    cost->sum += more->sum;
    cost->earlier += more->earlier;
}

static void run_free(void *run)
{
    acct_run_free(run);
    free(run);
}

static bool add_record(const struct acct_line *line, struct acct_worker *worker, void *context)
{
    struct tally *tally = context;
    struct acct_run *run = acct_worker_state(worker, sizeof *run, run_free);
    if (acct_is_pe_task(line))
        return false;
    acct_run_read(run, &tally->judge, line);
    for (uint32_t at = MAX(run->span.from, tally->since), next; at < run->span.until; at = next) {
        const struct day *day = day_of(at);
        struct month_cost *cost = month_cost_of(worker, line, day);
        next = (uint32_t)MIN(run->span.until, day->next_month);
        for (uint32_t i = 0; i < run->place_count; i++)
            cost->sum += place_cost(run, &tally->judge, &run->places[i], (struct span){ at, next });
    }
    return false;
}

int tally_count(struct tally *tally, const char *path, const char *capacity_path, struct error *err)
{
    tally->judge = (struct acct_judge){ tally->catalog, &tally->capacity, tally->rates };
    tally->scan = (struct acct_scan){ .bounds.least_end = tally->since,
                                      .threads = 1,
                                      .context = tally,
                                      .visit = add_record,
                                      .merge = month_costs_merge };
    tally->join = (struct acct_join){ &tally->scan, &tally->files, .is_quiet = true, .remembers = true };
    acct_judge_init(&tally->judge);
    if (capacity_read(capacity_path, &tally->capacity, err) < 0 ||
        acct_files_of_cell(path, tally->since, &tally->files, err) < 0)
        return -EIO;
    return acct_join_run(&tally->join, err);
}

void tally_finish(struct tally *tally, struct buf *later, struct vec *out)
{
    AUTO(acct_line_free) struct acct_line line = { 0 };
    struct acct_worker worker = { 0 };
    memset(buf_reserve(later, ACCT_LINE_PADDING), 0, ACCT_LINE_PADDING);
    for (const char *at = later->data, *end; (end = strchr(at, '\n')); at = end + 1)
        if (acct_line_parse(&line, at, (size_t)(end - at)) && !acct_join_has(&tally->join, &line))
            add_record(&line, &worker, tally);
    acct_scan_collect(&tally->scan, &worker);
    MAP_EACH (struct month_cost, cost, &tally->scan.groups) {
        const char *project = acct_key_part(&cost->group, MONTH_KEY_PROJECT);
        struct spending *spending = xmalloc(sizeof *spending);
        *spending = (struct spending){ xstrdup(acct_key_part(&cost->group, MONTH_KEY_OWNER)),
                                       streq(project, "NONE") ? NULL : xstrdup(project), cost->month, cost->sum };
        vec_push(out, spending);
    }
}

void tally_free(struct tally *tally)
{
    acct_join_free(&tally->join);
    acct_scan_free(&tally->scan);
    acct_files_free(&tally->files);
    acct_judge_free(&tally->judge);
    capacity_free(&tally->capacity);
}
