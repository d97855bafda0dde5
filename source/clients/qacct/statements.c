#include "statements.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "page.h"
#include "rows.h"
#include "table.h"

#include <ctype.h>

#define MOST_STEM_BYTES 200

/* What one user, or one project, is charged for one resource. All other sums of a statement are made of these. */
struct item {
    const struct usage_row *payer;
    uint32_t rate;
    int64_t cents;
};

struct statement {
    const struct report *report;
    const struct usage_row *whole;
    const char *key, *other_key; /* project and owner, or the other way round */
    struct vec payers, wasters;
    struct buf items;
};

static void statement_free(struct statement *statement)
{
    vec_free(&statement->payers);
    vec_free(&statement->wasters);
    buf_free(&statement->items);
}

static double billed_hours(const struct statement *statement, const struct usage_row *row, uint32_t rate)
{
    return row_hours(row, statement->report->billed_at + rate);
}

static const char *other_noun(const struct statement *statement)
{
    return streq(statement->other_key, "owner") ? "user" : "project";
}

static const char *other_key_of(const struct statement *statement, const struct usage_row *job)
{
    return row_key(job, streq(statement->other_key, "owner") ? 2 : 4);
}

static void list_items(struct statement *statement)
{
    const struct report *report = statement->report;
    EACH (struct usage_row, payer, &statement->payers) {
        struct apportioning sharing = { payer->cents, row_cost(report, payer) };
        for (uint32_t rate = 0; rate < report->rates.resources.count; rate++) {
            struct item item = { payer, rate, cents_share(&sharing, payer->amounts[report->costs_at + rate]) };
            if (billed_hours(statement, payer, rate) > 0)
                buf_append(&statement->items, &item, sizeof item);
        }
    }
}

static void put_csv_start(const struct statement *statement, const char *kind, struct buf *out)
{
    struct span period = { statement->report->period.from, statement->report->counted_until };
    csv_escape(out, row_key(statement->whole, 0));
    buf_printf(out, ",%s", period.from ? date_format(period.from * USEC_PER_SEC, DATE_SORTABLE).text : "");
    buf_printf(out, ",%s,%s,",
               period.until != UINT32_MAX ? date_format(period.until * USEC_PER_SEC, DATE_SORTABLE).text : "", kind);
}

static void put_csv_end(const struct statement *statement, const struct usage_row *row, struct buf *out)
{
    buf_printf(out, ",%u,", row->running);
    csv_escape(out, text_or(text_after(statement->report->filters, "; "), ""));
    buf_putc(out, '\n');
}

/* It has no total, and the jobs cost nothing here, so that the column adds up to the statement. */
static void format_csv(const struct statement *statement, struct buf *out)
{
    buf_printf(out, "%s,from,until,kind,%s,resource,hours,cost,job,name,wasted_hours,running,filters\n", statement->key,
               statement->other_key);
    ITEMS_EACH (const struct item, item, &statement->items) {
        put_csv_start(statement, "charge", out);
        csv_escape(out, row_key(item->payer, 1));
        buf_putc(out, ',');
        csv_escape(out, statement->report->rates.resources.items[item->rate]);
        buf_printf(out, ",%.6f,%s,,,", billed_hours(statement, item->payer, item->rate),
                   cents_format(item->cents).text);
        put_csv_end(statement, item->payer, out);
    }
    EACH (struct usage_row, job, &statement->wasters) {
        put_csv_start(statement, "waste", out);
        csv_escape(out, other_key_of(statement, job));
        buf_printf(out, ",,,0.00,%s,", row_key(job, 1));
        csv_escape(out, row_key(job, 3));
        buf_printf(out, ",%.6f", row_hours(job, CPU_WASTED));
        put_csv_end(statement, job, out);
    }
}

static void put_total(const struct statement *statement, unsigned blanks, struct buf *out)
{
    buf_printf(out, "<tr class=sum><td class=t colspan=%u>Total</td>", blanks + 1);
    page_number_cell(out, (double)statement->whole->cents / 100, UNIT_MONEY);
    buf_puts(out, "</tr>\n</table></section>\n");
}

/* To four digits, and at least to cents. */
static void put_price(struct buf *out, double price)
{
    AUTO(freep) char *text = xasprintf("%.*f", price > 0 ? MAX(2, 3 - (int)floor(log10(price))) : 2, price);
    for (char *last = text + strlen(text) - 1; *last == '0' && last[-2] != '.';)
        *last-- = '\0';
    buf_printf(out, "<td>%s</td>", text);
}

static void put_resources(const struct statement *statement, struct buf *out)
{
    const struct report *report = statement->report;
    int64_t cents[RATES_MOST_RESOURCES] = { 0 };
    ITEMS_EACH (const struct item, item, &statement->items)
        cents[item->rate] += item->cents;
    buf_puts(out,
             "<section><h2>By resource</h2><p>Memory is in GB. Where a price differs by place or date, this is its "
             "mean.</p>\n<table><tr><th class=t>resource<th>unit-hours<th>price<th>cost</tr>\n");
    for (uint32_t rate = 0; rate < report->rates.resources.count; rate++) {
        double hours = billed_hours(statement, statement->whole, rate),
               price = row_hours(statement->whole, report->costs_at + rate) / hours;
        if (hours <= 0)
            continue;
        buf_puts(out, "<tr>");
        page_cell(out, report->rates.resources.items[rate]);
        page_number_cell(out, hours, UNIT_HOURS);
        put_price(out, price);
        page_number_cell(out, (double)cents[rate] / 100, UNIT_MONEY);
        buf_puts(out, "</tr>\n");
    }
    put_total(statement, 2, out);
}

static int compare_cents(const void *a, const void *b)
{
    const struct usage_row *x = *(struct usage_row *const *)a, *y = *(struct usage_row *const *)b;
    return x->cents != y->cents ? (x->cents > y->cents ? -1 : 1) : strcmp(row_key(x, 1), row_key(y, 1));
}

static void put_payers(const struct statement *statement, struct buf *out)
{
    const char *noun = other_noun(statement);
    buf_printf(out,
               "<section><h2>By %s</h2>\n<table class=names><tr><th class=t>%s<th>jobs<th>slot-hours<th>CPU "
               "used<th>cost</tr>\n",
               noun, noun);
    EACH (struct usage_row, payer, &statement->payers) {
        buf_puts(out, "<tr>");
        page_cell(out, row_key(payer, 1));
        page_number_cell(out, payer->jobs, UNIT_COUNT);
        page_number_cell(out, row_hours(payer, SLOTS_HELD), UNIT_HOURS);
        page_number_cell(out, column_value(statement->report, payer, "cpu_eff"), UNIT_PERCENT);
        page_number_cell(out, (double)payer->cents / 100, UNIT_MONEY);
        buf_puts(out, "</tr>\n");
    }
    put_total(statement, 3, out);
}

static void put_wasters(const struct statement *statement, struct buf *out)
{
    if (statement->wasters.count == 0)
        return;
    buf_printf(out,
               "<section><h2>Jobs that wasted most</h2><p>Core-hours that were held and not used. An array is one "
               "job.</p>\n<table class=names><tr><th class=t>job<th class=t>%s<th>wasted<th>of<th>cost</tr>\n",
               other_noun(statement));
    EACH (struct usage_row, job, &statement->wasters) {
        AUTO(freep) char *name =
            xasprintf("%s %s%s", row_key(job, 1), row_key(job, 3), job->running ? " (running)" : "");
        buf_puts(out, "<tr>");
        page_cell(out, name);
        page_cell(out, other_key_of(statement, job));
        page_number_cell(out, row_hours(job, CPU_WASTED), UNIT_HOURS);
        page_number_cell(out, row_hours(job, SLOTS_HELD), UNIT_HOURS);
        page_number_cell(out, (double)money_cents(row_cost(statement->report, job)) / 100, UNIT_MONEY);
        buf_puts(out, "</tr>\n");
    }
    buf_puts(out, "</table></section>\n");
}

static void format_page(const struct statement *statement, struct buf *out)
{
    const struct usage_row *whole = statement->whole;
    const char *name = row_key(whole, 0);
    AUTO(freep) char *heading = streq(statement->key, "project") && streq(name, "NONE")
                                    ? xstrdup("Statement for jobs without a project")
                                    : xasprintf("Statement for %s %s", statement->key, name);
    page_begin(out, heading, statement->report->title, &statement->report->doubts);
    buf_puts(out, "<div class=row>\n");
    page_figure(out, (double)whole->cents / 100, UNIT_MONEY, "total cost");
    page_figure(out, whole->jobs, UNIT_COUNT, "jobs");
    page_figure(out, whole->running ? (double)whole->running : NAN, UNIT_COUNT, "still running");
    page_figure(out, row_hours(whole, SLOTS_HELD), UNIT_HOURS, "slot-hours");
    page_figure(out, column_value(statement->report, whole, "cpu_eff"), UNIT_PERCENT, "CPU efficiency");
    buf_puts(out, "</div>\n");
    put_resources(statement, out);
    put_payers(statement, out);
    put_wasters(statement, out);
    buf_puts(out, "</html>\n");
}

/* A foreign record may have any name. The number keeps apart those that are cut. */
static char *stem_of(const char *name, uint32_t number)
{
    struct buf stem = { 0 };
    const char *at = name;
    for (; *at && stem.size < MOST_STEM_BYTES; at++) {
        if (isalnum((unsigned char)*at) || *at == '_' || (at > name && strchr(".-", *at)))
            buf_putc(&stem, *at);
        else
            buf_printf(&stem, "%%%02X", (unsigned char)*at);
    }
    if (*at || !*name)
        buf_printf(&stem, "~%u", number);
    return buf_take(&stem);
}

static int write_files(const struct statement *statement, const char *directory, uint32_t number, struct error *err)
{
    AUTO(freep) char *stem = stem_of(row_key(statement->whole, 0), number);
    for (int is_page = 0; is_page < 2; is_page++) {
        AUTO(freep) char *path = xasprintf("%s/%s.%s", directory, stem, is_page ? "html" : "csv");
        AUTO(buf_free) struct buf text = { 0 };
        (is_page ? format_page : format_csv)(statement, &text);
        if (file_replace(AT_FDCWD, path, 0666, text.data, text.size) < 0)
            return error_errno(err, "error: cannot write %s", path);
    }
    return 0;
}

/* The rows of all views are in the order of their first key. */
static void take_rows(const struct view *view, const char *key, uint32_t *next, struct vec *out)
{
    for (; *next < view->rows.count && streq(row_key(view->rows.items[*next], 0), key); ++*next)
        vec_push(out, view->rows.items[*next]);
}

int statements_write(const struct report *report, const char *directory, struct error *err)
{
    const char *key = report->keys.items[0];
    uint32_t next_payer = 0, next_waster = 0, number = 0;
    if (directory_make(directory, 0777) < 0)
        return error_errno(err, "error: cannot make %s", directory);
    EACH (struct usage_row, whole, &report->views[VIEW_ASKED].rows) {
        AUTO(statement_free) struct statement statement = { report, whole, key,
                                                            streq(key, "owner") ? "project" : "owner" };
        struct vec *wasters = &statement.wasters;
        take_rows(&report->views[VIEW_PAYERS], row_key(whole, 0), &next_payer, &statement.payers);
        take_rows(&report->views[VIEW_WASTERS], row_key(whole, 0), &next_waster, wasters);
        vec_sort(&statement.payers, compare_cents);
        rows_rank(wasters, CPU_WASTED);
        vec_truncate(wasters, MIN(wasters->count, MOST_WASTERS));
        while (wasters->count && row_hours(wasters->items[wasters->count - 1], CPU_WASTED) <= 0)
            vec_truncate(wasters, wasters->count - 1);
        list_items(&statement);
        if (write_files(&statement, directory, ++number, err) < 0)
            return -EIO;
    }
    return 0;
}
