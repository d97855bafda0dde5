/* From the options to a report, and on to its output. */
#include "report.h"

#include "acct/spending.h"
#include "base/clock.h"
#include "columns.h"
#include "gather.h"
#include "report_page.h"
#include "report_table.h"
#include "rows.h"
#include "statements.h"

static int add_key(struct view *view, const char *word, struct error *err)
{
    struct key key = { ACCT_JOB_NAME, streq(word, "day") ? PERIOD_DAY : streq(word, "month") ? PERIOD_MONTH : 0 };
    bool known = key.period || streq(word, "name");
    for (enum category category = 0; category < CATEGORY_COUNT && !known; category++)
        if ((known = streq(word, categories[category].key)))
            key.field = categories[category].field;
    if (!known)
        return error_set(err, -EINVAL,
                         "error: -report cannot group by \"%s\"; it takes owner, group, project, department, account, "
                         "queue, host, pe, slots, ar, name, day and month",
                         word);
    view->keys[view->count++] = key;
    return 0;
}

/* An option such as -P without a value is a key too. */
static int choose_keys(const struct settings *settings, struct report *report, struct error *err)
{
    AUTO(strv_free) struct strv words = { 0 };
    strv_split(&words, settings->report, LIST_SEPARATORS);
    for (enum category category = 0; category < CATEGORY_COUNT; category++) {
        const struct criterion *criterion = &settings->selection.criteria[category];
        if (criterion->given && !criterion->value && (category != BY_QUEUE || settings->selection.queues.count == 0))
            strv_push(&words, categories[category].key);
    }
    if (words.count == 0)
        strv_push(&words, "owner");
    EACH (char, word, &words)
        if (strv_add(&report->keys, word) && add_key(&report->views[VIEW_ASKED], word, err) < 0)
            return -EINVAL;
    if (settings->statement && report->keys.count > 1)
        return error_set(err, -EINVAL, "error: with -statement, each filter needs a value");
    return 0;
}

static void choose_views(const struct settings *settings, struct report *report)
{
    struct view *views = report->views, *asked = &views[VIEW_ASKED];
    enum acct_field first = settings->statement ? asked->keys[0].field : ACCT_OWNER;
    bool is_page = settings->format == TABLE_HTML;
    asked->is_filled = true;
    report->step = is_page ? PERIOD_DAY : report->judge.rates ? PERIOD_MONTH : PERIOD_NONE;
    for (const struct key *key = asked->keys; key < asked->keys + asked->count; key++) {
        report->step = MAX(report->step, key->period);
        views[VIEW_TOTAL].is_filled |= key->field == ACCT_HOSTNAME || key->field == ACCT_QNAME;
    }
    views[VIEW_DAYS] = (struct view){ { { .period = PERIOD_DAY } }, 1, is_page };
    views[VIEW_OWNERS] = (struct view){ { { ACCT_OWNER } }, 1, is_page };
    views[VIEW_PAYERS] = (struct view){ { { first }, { first == ACCT_OWNER ? ACCT_PROJECT : ACCT_OWNER } },
                                        2,
                                        is_page || settings->statement };
    views[VIEW_WASTERS] =
        (struct view){ { { first }, { ACCT_JOB_NUMBER }, { ACCT_OWNER }, { ACCT_JOB_NAME }, { ACCT_PROJECT } },
                       5,
                       settings->statement != NULL };
}

static int load_rates(const struct settings *settings, struct report *report, struct error *err)
{
    const struct catalog *catalog = &settings->selection.catalog;
    AUTO(freep) char *own = settings->has_cell ? cell_path(&settings->session.cell, RATES_FILE) : NULL;
    const char *path = text_or(settings->rates, own);
    bool is_wanted = path && (settings->rates || settings->statement || columns_have_cost(&settings->columns));
    int rc = is_wanted ? rates_read(path, catalog, &report->rates, err) : -ENOENT;
    if (rc == -ENOENT && !settings->rates && settings->statement)
        return error_set(err, rc, "error: a statement needs rates: common/" RATES_FILE ", or -rates FILE");
    if (rc == -ENOENT && !settings->rates)
        return 0;
    if (rc < 0 || (rc = rates_check_groups(&report->rates, catalog, err)) < 0) {
        error_prefix(err, "error: ");
        return rc;
    }
    report->judge.rates = &report->rates;
    report->costs_at = report->amount_count;
    report->billed_at = settings->statement ? report->costs_at + report->rates.resources.count : 0;
    report->amount_count += report->rates.resources.count * (settings->statement ? 2 : 1);
    return 0;
}

static int choose_gpu(const struct settings *settings, struct report *report, struct error *err)
{
    const char *gpu = text_or(settings->gpu, "gpu"), *mode = strchrnul(gpu, '/');
    AUTO(freep) char *name = xstrndup(gpu, (size_t)(mode - gpu));
    const struct centry *centry = catalog_find_complex(report->judge.catalog, name);
    int resource = acct_judge_add(&report->judge, centry ? centry->name : name);
    if (!*name || resource < 0 || (*mode && !streq(mode, "/slot")))
        return error_set(err, -EINVAL, "error: -gpu takes NAME or NAME/slot, and not \"%s\"", gpu);
    report->gpu = (uint32_t)resource;
    if (*mode)
        report->judge.resources[resource].consumable = CONSUMABLE_PER_SLOT;
    return 0;
}

static struct date_text moment_text(uint32_t time)
{
    struct date_text date = date_format(time * USEC_PER_SEC, DATE_SORTABLE);
    char *clock = strchrnul(date.text, ' ');
    if (streq(clock, " 00:00:00"))
        *clock = '\0';
    return date;
}

static void make_title(const struct settings *settings, struct report *report, uint32_t now)
{
    AUTO(buf_free) struct buf filters = { 0 };
    struct span period = report->period;
    selection_describe(report->selection, &filters);
    buf_puts(&filters, settings->only_ended ? "; only jobs that have ended" : "");
    buf_puts(&filters, settings->of_cell ? "" : "; in ");
    strv_join(settings->of_cell ? &(struct strv){ 0 } : &settings->files, ", ", &filters);
    report->filters = buf_take(&filters);
    report->counted_until = period.until == UINT32_MAX && settings->of_cell && now > period.from ? now : period.until;
    report->title = xasprintf(
        "from %s until %s%s", period.from ? moment_text(period.from).text : "the first record",
        report->counted_until != UINT32_MAX ? moment_text(report->counted_until).text : "the last", report->filters);
}

static int prepare(struct settings *settings, struct report *report, struct error *err)
{
    const struct acct_bounds *bounds = &settings->selection.bounds;
    AUTO(freep) char *capacity = settings->has_cell ? cell_path(&settings->session.cell, CAPACITY_FILE) : NULL;
    uint32_t now = (uint32_t)(now_usec() / USEC_PER_SEC);
    report->selection = &settings->selection;
    report->period = (struct span){ bounds->least_end, bounds->most_start ? bounds->most_start : UINT32_MAX };
    report->judge = (struct acct_judge){ &settings->selection.catalog, &report->capacity };
    report->amount_count = FIXED_AMOUNTS;
    report->counts_running = settings->of_cell && !settings->only_ended && !settings->selection.states;
    if (report->period.until <= report->period.from)
        return error_set(err, -EINVAL, "error: the period of the report ends before it begins");
    if (choose_keys(settings, report, err) < 0 || load_rates(settings, report, err) < 0 ||
        (capacity && capacity_read(capacity, &report->capacity, err) < 0))
        return -EINVAL;
    if (report->capacity.since)
        report->known = span_within(report->period, report->capacity.since * USEC_PER_SEC, now * USEC_PER_SEC);
    choose_views(settings, report);
    make_title(settings, report, now);
    acct_judge_init(&report->judge);
    return choose_gpu(settings, report, err) < 0 ? -EINVAL : columns_choose(report, &settings->columns, err);
}

/* Without the cell's complexes, a resource that no record has may be right all the same. */
static int check_resources(struct report *report, struct error *err)
{
    bool wants_capacity = false;
    for (uint32_t i = 0; i < report->judge.count; i++)
        wants_capacity |= report->in_use_at[i] != 0;
    if (wants_capacity && !report->capacity.since)
        strv_push(&report->notes, "There is no record of the cluster's capacity, and so no utilisation.");
    else if (wants_capacity && report->capacity.since > report->period.from)
        strv_push_owned(&report->notes, xasprintf("Utilisation counts from %s, when the record of the capacity begins.",
                                                  moment_text(report->capacity.since).text));
    int rc = acct_judge_check_rates(&report->judge, err);
    if (rc < 0 && !report->selection->catalog_failure) {
        error_prefix(err, "error: ");
        return rc;
    }
    if (rc < 0)
        strv_push(&report->notes, err->text);
    if (acct_judge_check_places(&report->judge, err) < 0)
        strv_push(&report->notes, err->text);
    if (!acct_judge_knows(&report->judge, &report->judge.resources[report->gpu]))
        strv_push_owned(&report->notes, xasprintf("The resource \"%s\" of -gpu is no complex, and no record has it.",
                                                  report->judge.resources[report->gpu].name));
    return columns_check(report, err);
}

static void report_free(struct report *report, struct acct_scan *scan)
{
    MAP_EACH (struct usage_row, row, &scan->groups)
        if (!is_month_cost(&row->group))
            row_clear(row);
    acct_scan_free(scan);
    for (enum view_name name = 0; name < VIEW_COUNT; name++)
        vec_free(&report->views[name].rows);
    ITEMS_EACH (struct column, column, &report->columns)
        free(column->name);
    buf_free(&report->columns);
    acct_judge_free(&report->judge);
    capacity_free(&report->capacity);
    rates_free(&report->rates);
    strv_free(&report->keys);
    strv_free(&report->notes);
    strv_free(&report->doubts);
    free(report->title);
    free(report->filters);
}

int print_report(struct settings *settings, struct error *err)
{
    struct report report = { 0 };
    struct acct_scan scan = { 0 };
    int rc = prepare(settings, &report, err) < 0 || gather(settings, &report, &scan, err) < 0
                 ? -EINVAL
                 : check_resources(&report, err);
    if (rc == 0)
        rows_finish(&report, &scan.groups);
    if (rc == 0 && settings->statement)
        rc = statements_write(&report, settings->directory, err);
    if (rc == 0 && settings->format == TABLE_HTML)
        report_print_page(&report);
    else if (rc == 0)
        report_print_table(&report, settings->format);
    report_free(&report, &scan);
    return rc;
}
