#include "totals.h"

#include "client/status.h"
#include "files.h"
#include "model/names.h"
#include "runs.h"

#include <math.h>

static const struct sum {
    const char *title, *key;
    enum acct_field field;
    int width;
} sums[] = {
    { "WALLCLOCK", "wallclock", ACCT_WALLCLOCK, 13 },
    { "UTIME", "utime", ACCT_UTIME, 13 },
    { "STIME", "stime", ACCT_STIME, 13 },
    { "CPU", "cpu", ACCT_CPU, 13 },
    { "MEMORY", "mem", ACCT_MEM, 18 },
    { "IO", "io", ACCT_IO, 18 },
    { "IOW", "iow", ACCT_IOW, 18 },
};

struct total {
    struct acct_group group;
    uint64_t records;
    millionths of[ARRAY_SIZE(sums)];
};

void totals_add(const struct totals *totals, const struct acct_line *line, struct acct_worker *worker)
{
    worker->key.size = 0;
    for (size_t i = 0; i < totals->count; i++)
        acct_key_add(&worker->key, acct_field(line, categories[totals->columns[i]].field));
    struct total *total = acct_group(worker, line, sizeof *total);
    total->records++;
    for (size_t i = 0; i < ARRAY_SIZE(sums); i++)
        total->of[i] += acct_millionths(line, sums[i].field);
}

static bool add_record(const struct acct_line *line, struct acct_worker *worker, void *context)
{
    const struct totals *totals = context;
    if (selection_admits(totals->selection, line, worker))
        totals_add(totals, line, worker);
    return false;
}

static void merge(void *into, void *from)
{
    struct total *total = into, *more = from;
    total->records += more->records;
    for (size_t i = 0; i < ARRAY_SIZE(sums); i++)
        total->of[i] += more->of[i];
}

/* Joins the groups that differ only in how a host or a number is spelt. A host keeps its first spelling, or the one
 * that was asked for. The keys of the map sort as the rows do. */
static void join_spellings(const struct totals *totals, const struct map *groups, struct map *rows)
{
    AUTO(vec_free) struct vec in_order = acct_groups_in_order(groups);
    AUTO(map_free) struct map spellings = { 0 };
    const struct criterion *asked = &totals->selection->criteria[BY_HOST];
    EACH (struct total, total, &in_order) {
        AUTO(buf_free) struct buf order = { 0 };
        struct buf key = { 0 };
        for (size_t i = 0; i < totals->count; i++) {
            const char *part = acct_key_part(&total->group, i);
            AUTO(freep) char *label = totals->columns[i] == BY_HOST ? host_label(part) : NULL;
            if (label && !map_get(&spellings, label))
                map_put(&spellings, label, asked->value && !asked->is_pattern ? asked->value : (char *)part);
            part = label ? map_get(&spellings, label) : part;
            acct_key_add(&key, (struct slice){ part, strlen(part) });
            if (categories[totals->columns[i]].is_number)
                buf_printf(&order, "%020.0f\1", strtod(part, NULL));
            else
                buf_printf(&order, "%s\1", part);
        }
        struct total *row = map_get(rows, buf_text(&order));
        if (!row) {
            map_put(rows, buf_text(&order), row = xcalloc(1, sizeof *row));
            buf_append(&row->group.key, key.data, key.size);
        }
        merge(row, total);
        buf_free(&key);
    }
}

/* Grid Engine's widths, slips and all: programs cut these lines by position. The title of a column of numbers never
 * grows, and where there can be only one row no blank follows such a column. */
static void format_key(const struct totals *totals, const struct total *row, const size_t *widths, struct buf *out)
{
    for (size_t i = 0; i < totals->count; i++) {
        const struct category_info *category = &categories[totals->columns[i]];
        bool asked = totals->selection->criteria[totals->columns[i]].value;
        char number[32];
        if (!category->is_number) {
            buf_printf(out, "%-*s ", (int)widths[i], row ? acct_key_part(&row->group, i) : category->title);
        } else if (!row) {
            buf_printf(out, "%-5s%s", category->title, totals->one_row ? "" : " ");
        } else {
            snprintf(number, sizeof number, "%5.0f", strtod(acct_key_part(&row->group, i), NULL));
            buf_printf(out, "%-*s", (int)(asked ? 5 : MAX(5, widths[i])) + !totals->one_row, number);
        }
    }
}

static void print_classic(const struct totals *totals, const struct vec *rows)
{
    AUTO(buf_free) struct buf out = { 0 };
    size_t widths[CATEGORY_COUNT];
    for (size_t i = 0; i < totals->count; i++) {
        const struct criterion *criterion = &totals->selection->criteria[totals->columns[i]];
        widths[i] = MAX(strlen(categories[totals->columns[i]].title), strlen(text_or(criterion->value, "")));
        EACH (struct total, row, rows)
            widths[i] = MAX(widths[i], strlen(acct_key_part(&row->group, i)));
    }
    buf_puts(&out, totals->selection->homeless ? "\n" : "");
    buf_puts(&out, totals->count ? "" : "Total System Usage\n");
    size_t start = out.size;
    format_key(totals, NULL, widths, &out);
    for (size_t i = 0; i < ARRAY_SIZE(sums); i++)
        buf_printf(&out, "%*s", sums[i].width + (i > 0), sums[i].title);
    size_t length = out.size - start;
    buf_putc(&out, '\n');
    while (length--)
        buf_putc(&out, '=');
    buf_putc(&out, '\n');
    EACH (struct total, row, rows) {
        format_key(totals, row, widths, &out);
        buf_printf(&out, "%13.0f", floor(from_millionths(row->of[0])));
        for (size_t i = 1; i < ARRAY_SIZE(sums); i++)
            buf_printf(&out, " %*.3f", sums[i].width, from_millionths(row->of[i]));
        buf_putc(&out, '\n');
        status_flush(&out, false);
    }
    status_flush(&out, true);
}

static void print_table(const struct totals *totals, const struct vec *rows, enum table_format format)
{
    struct table table = { .format = format };
    for (size_t i = 0; i < totals->count; i++)
        table_add_column(&table, categories[totals->columns[i]].key, !categories[totals->columns[i]].is_number);
    table_add_column(&table, "records", false);
    for (size_t i = 0; i < ARRAY_SIZE(sums); i++)
        table_add_column(&table, sums[i].key, false);
    table_start(&table, "totals");
    EACH (struct total, row, rows) {
        for (size_t i = 0; i < totals->count; i++) {
            if (categories[totals->columns[i]].is_number)
                table_number(&table, strtod(acct_key_part(&row->group, i), NULL), 0);
            else
                table_text(&table, acct_key_part(&row->group, i));
        }
        table_number(&table, (double)row->records, 0);
        for (size_t i = 0; i < ARRAY_SIZE(sums); i++)
            table_number(&table, from_millionths(row->of[i]), 6);
        table_end_row(&table);
    }
    table_end_rows(&table);
    table_finish(&table);
}

struct totals totals_prepare(struct selection *selection, struct acct_scan *scan)
{
    struct totals totals = { selection, .one_row = true };
    for (enum category category = 0; category < CATEGORY_COUNT; category++)
        if (selection->criteria[category].given || (category == BY_HOST && selection->queues.count))
            totals.columns[totals.count++] = category;
    for (size_t i = 0; i < totals.count; i++)
        totals.one_row &= selection->criteria[totals.columns[i]].value != NULL;
    scan->merge = merge;
    return totals;
}

void totals_print(const struct totals *totals, const struct acct_scan *scan, enum table_format format)
{
    AUTO(acct_scan_free) struct acct_scan joined = { 0 };
    join_spellings(totals, &scan->groups, &joined.groups);
    AUTO(vec_free) struct vec rows = map_sorted(&joined.groups);
    if (format == TABLE_TEXT)
        print_classic(totals, &rows);
    else
        print_table(totals, &rows, format);
}

static int scan_all(struct settings *settings, struct acct_scan *scan, struct error *err)
{
    EACH (char, path, &settings->files) {
        int rc = scan_by_state(settings, scan, path, err);
        if (rc == -ENOENT && settings->of_cell && settings->format == TABLE_TEXT)
            puts("no jobs running since startup");
        if (rc < 0)
            return rc;
    }
    return 0;
}

int print_totals(struct settings *settings, struct error *err)
{
    AUTO(acct_scan_free) struct acct_scan scan = scan_for(settings, NULL);
    struct totals totals = totals_prepare(&settings->selection, &scan);
    scan.context = &totals;
    scan.visit = add_record;
    if (scan_all(settings, &scan, err) < 0)
        return -EIO;
    totals_print(&totals, &scan, settings->format);
    return 0;
}
