#include "report_page.h"

#include "base/clock.h"
#include "client/status.h"
#include "page.h"
#include "rows.h"
#include "select.h"
#include "shares/tree.h"

#include <time.h>

#define MOST_BARS 12
#define MOST_ROWS 15
#define MOST_DATED_ROWS 31
#define MOST_SHARE_BARS 60
/* A longer history is drawn by months. */
#define MOST_DAYS 200

static void put_summary(const struct report *report, struct buf *out)
{
    const struct usage_row *total = report_total(report);
    double gpu_hours = column_value(report, total, "gpu_hours");
    buf_puts(out, "<div class=row>\n");
    page_figure(out, report->judge.rates ? column_value(report, total, "cost") : NAN, UNIT_MONEY, "cost");
    page_figure(out, total->jobs, UNIT_COUNT, "jobs");
    page_figure(out, row_hours(total, SLOTS_HELD), UNIT_HOURS, "slot-hours");
    page_figure(out, gpu_hours > 0 ? gpu_hours : NAN, UNIT_HOURS, "GPU-hours");
    page_figure(out, column_value(report, total, "cpu_eff"), UNIT_PERCENT, "CPU efficiency");
    page_figure(out, column_value(report, total, "mem_eff"), UNIT_PERCENT, "memory used");
    page_figure(out, column_value(report, total, "wait_p50"), UNIT_SECONDS, "median wait");
    page_figure(out, percent_of(total->failed, total->jobs), UNIT_PERCENT, "failed");
    buf_puts(out, "</div>\n");
}

static struct number_text grouped(double number)
{
    return for_people(number, UNIT_HOURS);
}

/* Days since 1970, or months since 1900; -1 for a record without a date. */
static int period_of(const struct usage_row *row, bool monthly)
{
    struct tm date = { 0 };
    if (!strptime(row_key(row, 0), "%Y-%m-%d", &date))
        return -1;
    return monthly ? date.tm_year * 12 + date.tm_mon : (int)(timegm(&date) / 86400);
}

static struct date_text period_label(int period, bool monthly)
{
    struct date_text label;
    struct tm date = { .tm_year = period / 12, .tm_mon = period % 12 };
    if (!monthly)
        gmtime_r(&(time_t){ (time_t)period * 86400 }, &date);
    strftime(label.text, sizeof label.text, monthly ? "%Y-%m" : "%Y-%m-%d", &date);
    return label;
}

/* A round step, of which at most five reach the value. */
static double axis_step(double most)
{
    double unit = pow(10, floor(log10(MAX(most, 0.5) / 5))), steps = most / unit;
    return unit * (steps <= 5 ? 1 : steps <= 10 ? 2 : steps <= 25 ? 5 : 10);
}

struct bar_pair {
    double slot_hours, cpu_hours;
};

static void draw_columns(const struct bar_pair *columns, int first, int count, bool monthly, struct buf *out)
{
    const double left = 80, bottom = 190, height = 180, width = 1010.0 / count, bar = MIN(width * 0.8, 80);
    double most = 0;
    for (int i = 0; i < count; i++)
        most = MAX(most, MAX(columns[i].slot_hours, columns[i].cpu_hours));
    double step = axis_step(most);
    int steps = (int)MAX(1, ceil(most / step));
    double scale = height / (steps * step);
    buf_puts(out, "<svg viewBox='0 0 1120 214' role=img aria-label='Use over time'>\n");
    for (int i = 0; i <= steps; i++) {
        double y = bottom - i * step * scale;
        buf_printf(out, "<line x1=%.0f x2=1090 y1=%.1f y2=%.1f /><text x=%.0f y=%.1f text-anchor=end>%s</text>\n", left,
                   y, y, left - 8, y + 4, grouped(i * step).text);
    }
    for (int i = 0; i < count; i++) {
        double middle = left + (i + 0.5) * width, held = MAX(0, columns[i].slot_hours * scale),
               used = MAX(0, columns[i].cpu_hours * scale);
        buf_printf(out, "<g><title>%s: %s slot-hours, %s CPU-hours</title>", period_label(first + i, monthly).text,
                   grouped(columns[i].slot_hours).text, grouped(columns[i].cpu_hours).text);
        buf_printf(out, "<rect class=b x=%.1f y=%.1f width=%.1f height=%.1f />", middle - bar / 2, bottom - held, bar,
                   held);
        buf_printf(out, "<rect class=a x=%.1f y=%.1f width=%.1f height=%.1f /></g>\n", middle - bar * 0.3,
                   bottom - used, bar * 0.6, used);
        if (i % ((count + 9) / 10) == 0)
            buf_printf(out, "<text class='d%s' x=%.1f y=208 text-anchor=middle>%s</text>\n",
                       i / ((count + 9) / 10) % 3 ? " minor" : "", middle, period_label(first + i, monthly).text);
    }
    buf_puts(out, "</svg>\n");
}

static void put_history(const struct vec *days, struct buf *out)
{
    uint32_t dated = days->count - (days->count && period_of(days->items[days->count - 1], false) < 0);
    if (dated == 0)
        return;
    bool monthly = period_of(days->items[dated - 1], false) - period_of(days->items[0], false) >= MOST_DAYS;
    int first = period_of(days->items[0], monthly), count = period_of(days->items[dated - 1], monthly) - first + 1;
    AUTO(freep) struct bar_pair *columns = xcalloc((size_t)count, sizeof *columns);
    for (uint32_t i = 0; i < dated; i++) {
        struct bar_pair *column = &columns[period_of(days->items[i], monthly) - first];
        column->slot_hours += row_hours(days->items[i], SLOTS_HELD);
        column->cpu_hours += row_hours(days->items[i], CPU_USED);
    }
    buf_printf(out,
               "<section><h2>Use over time</h2><p><span class=b>&#9632;</span> slot-hours held and "
               "<span class=a>&#9632;</span> CPU-hours used, each %s</p>\n",
               monthly ? "month" : "day");
    draw_columns(columns, first, count, monthly, out);
    buf_puts(out, "</section>\n");
}

/* The length and the mark are parts of the whole width. The mark is NAN for none. */
static void put_bar(struct buf *out, const char *label, double length, double mark, const char *value)
{
    buf_puts(out, "<span title='");
    html_escape(out, label);
    buf_puts(out, "'>");
    html_escape(out, label);
    buf_printf(out, "</span><div><i style='width:%.1f%%'></i>", length > 0 ? 100 * length : 0);
    if (!isnan(mark))
        buf_printf(out, "<u style='left:%.1f%%'></u>", 100 * mark);
    buf_printf(out, "</div><span>%s</span>\n", value);
}

static void put_top_users(const struct vec *owners, struct buf *out)
{
    AUTO(vec_free) struct vec sorted = { 0 };
    EACH (struct usage_row, row, owners)
        if (row->amounts[SLOTS_HELD] > 0)
            vec_push(&sorted, row);
    if (sorted.count < 2)
        return;
    rows_rank(&sorted, SLOTS_HELD);
    buf_puts(out, "<section><h2>Top users</h2><p>Slot-hours</p><div class=bars>\n");
    for (uint32_t i = 0; i < MIN(sorted.count, MOST_BARS); i++) {
        double hours = row_hours(sorted.items[i], SLOTS_HELD);
        put_bar(out, row_key(sorted.items[i], 0), hours / row_hours(sorted.items[0], SLOTS_HELD), NAN,
                grouped(hours).text);
    }
    buf_puts(out, "</div></section>\n");
}

static void put_waits(const struct waits *waits, struct buf *out)
{
    static const struct {
        uint32_t below;
        const char *label;
    } classes[] = { { 10, "under 10 s" },        { 60, "10 s to 1 min" }, { 600, "1 to 10 min" },
                    { 3584, "10 min to 1 h" },   { 14336, "1 to 4 h" },   { 86016, "4 h to 1 day" },
                    { UINT32_MAX, "over 1 day" } };
    /* Each limit is a round time as struct waits holds it. */
    double counts[ARRAY_SIZE(classes)] = { 0 }, most = 0;
    if (waits->count == 0)
        return;
    for (size_t i = 0, class = 0; i < waits->size; i++) {
        while (waits->items[i].seconds >= classes[class].below)
            class ++;
        counts[class] += (double)waits->items[i].count;
        most = MAX(most, counts[class]);
    }
    buf_puts(out, "<section><h2>Waiting times</h2><p>Jobs, by the time from submission to start</p><div class=bars>\n");
    for (size_t i = 0; i < ARRAY_SIZE(classes); i++)
        put_bar(out, classes[i].label, counts[i] / most, NAN, grouped(counts[i]).text);
    buf_puts(out, "</div></section>\n");
}

/* Every leaf counts as wanting its share, and what it got is its part of the slot-hours within the tree. */
static void describe_shares(const struct catalog *catalog, const struct share_tree *tree, const struct vec *usage,
                            struct vec *rows)
{
    AUTO(live_tree_free) struct live_tree live;
    live_tree_build(&live, tree, catalog_sched_config(catalog), &catalog->objects[KIND_PROJECT], &(struct map){ 0 }, 0);
    live.policy = (struct usage_policy){ .weights[USAGE_CPU] = 1 };
    EACH (struct usage_row, row, usage) {
        struct consumption held = { .of[USAGE_CPU] = row_hours(row, SLOTS_HELD) };
        const char *project = streq(row_key(row, 1), "NONE") ? NULL : row_key(row, 1);
        branch_add(&live, live_tree_leaf(&live, row_key(row, 0), project), 0, 0, &held, &held);
    }
    EACH (struct branch, branch, &live.branches)
        if (branch->children.count == 0 && !branch->is_default)
            branch_add(&live, branch, 1, 0, NULL, NULL);
    live_tree_describe(&live, 0, rows);
}

static void put_share_bars(const struct vec *rows, struct buf *out)
{
    uint32_t within[SHARE_TREE_MOST_DEPTH + 3] = { 0 }, depth = 1;
    double most = 0;
    bool has_usage = false;
    EACH (struct share_row, row, rows) {
        within[row->depth] += row->jobs > 0;
        most = row->depth ? MAX(most, MAX(row->actual, row->long_target)) : most;
        has_usage |= row->depth && row->actual > 0;
    }
    if (!has_usage)
        return;
    /* As many whole levels as there is room for. */
    for (uint32_t count = within[1]; depth + 1 < ARRAY_SIZE(within) && (count += within[depth + 1]) <= MOST_SHARE_BARS;)
        depth++;
    buf_puts(out, "<section><h2>Share tree</h2><p><span class=a>&#9632;</span> part of the slot-hours delivered, and "
                  "<span class=c>&#9646;</span> target</p><div class=bars>\n");
    EACH (struct share_row, row, rows) {
        if (row->depth == 0 || row->depth > depth || row->jobs == 0)
            continue;
        AUTO(freep) char *label = xasprintf("%*s%s", 3 * ((int)row->depth - 1), "", strrchr(row->path, '/') + 1),
                         *value = xasprintf("%.1f%% / %.1f%%", 100 * row->actual, 100 * row->long_target);
        put_bar(out, label, row->actual / most, most > 0 ? row->long_target / most : 0, value);
    }
    buf_puts(out, "</div></section>\n");
}

static void put_shares(const struct catalog *catalog, const struct vec *usage, struct buf *out)
{
    AUTO(vec_free) struct vec rows = { 0 };
    const struct share_tree *tree = catalog_find(catalog, KIND_SHARE_TREE, SHARE_TREE_NAME);
    if (!tree || tree->nodes.count == 0)
        return;
    describe_shares(catalog, tree, usage, &rows);
    put_share_bars(&rows, out);
    EACH (struct share_row, row, &rows)
        object_free(&share_row_type, row);
}

static void put_heads(const struct report *report, struct buf *out)
{
    buf_puts(out, "<table><tr>");
    EACH (char, key, &report->keys)
        buf_printf(out, "<th class=t>%s</th>", key);
    ITEMS_EACH (const struct column, column, &report->columns) {
        AUTO(freep) char *name = xstrdup(column->name);
        for (char *at = name; (at = strchr(at, '_'));)
            *at = ' ';
        buf_printf(out, "<th title='%s'>", text_or(column->help, ""));
        html_escape(out, name);
        buf_puts(out, "</th>");
    }
    buf_puts(out, "</tr>\n");
}

/* With a label in the place of its keys, if one is given. */
static void put_row(const struct report *report, const struct usage_row *row, const char *label, struct buf *out)
{
    buf_puts(out, row == report_total(report) ? "<tr class=sum>" : "<tr>");
    for (size_t i = 0; i < report->keys.count && !label; i++)
        page_cell(out, row_key(row, i));
    if (label)
        buf_printf(out, "<td class=t colspan=%u>%s</td>", report->keys.count, label);
    ITEMS_EACH (const struct column, column, &report->columns)
        page_number_cell(out, column->value(report, row, column->parameter), column->unit);
    buf_puts(out, "</tr>\n");
    status_flush(out, false);
}

/* The largest come first, but a short table by dates keeps its order. One row stands for those that are folded. */
static void put_table(const struct report *report, struct buf *out)
{
    const struct view *view = &report->views[VIEW_ASKED];
    AUTO(vec_free) struct vec rows = { 0 };
    AUTO(row_freep) struct usage_row *others = row_new(report);
    EACH (struct usage_row, row, &view->rows)
        vec_push(&rows, row);
    bool is_dated = view->keys[0].period && rows.count <= MOST_DATED_ROWS;
    uint32_t shown = is_dated || rows.count <= MOST_ROWS + 1 ? rows.count : MOST_ROWS;
    if (!is_dated)
        rows_rank(&rows, SLOTS_HELD);
    buf_puts(out, "<section><h2>By ");
    strv_join(&report->keys, ", ", out);
    buf_puts(out, is_dated ? "</h2>\n" : "</h2><p>Those with most slot-hours first</p>\n");
    put_heads(report, out);
    for (uint32_t i = 0; i < rows.count; i++) {
        if (i < shown)
            put_row(report, rows.items[i], NULL, out);
        else
            row_add(others, rows.items[i]);
    }
    AUTO(freep) char *label = xasprintf("%s others", for_people(rows.count - shown, UNIT_COUNT).text);
    if (shown < rows.count)
        put_row(report, others, label, out);
    put_row(report, report_total(report), "Total", out);
    buf_puts(out, "</table>\n");
    if (shown < rows.count) {
        buf_printf(out, "<details><summary>Show the %s</summary>\n", label);
        put_heads(report, out);
        for (uint32_t i = shown; i < rows.count; i++)
            put_row(report, rows.items[i], NULL, out);
        buf_puts(out, "</table></details>\n");
    }
    buf_puts(out, "</section>\n");
}

void report_print_page(const struct report *report)
{
    AUTO(buf_free) struct buf out = { 0 };
    page_begin(&out, "Cluster usage", report->title, &report->notes);
    if (report->views[VIEW_ASKED].rows.count == 0) {
        buf_puts(&out, "<section>No job ran.</section>\n");
    } else {
        put_summary(report, &out);
        put_history(&report->views[VIEW_DAYS].rows, &out);
        buf_puts(&out, "<div class=row>\n");
        put_top_users(&report->views[VIEW_OWNERS].rows, &out);
        put_waits(&report_total(report)->waits, &out);
        put_shares(&report->selection->catalog, &report->views[VIEW_PAYERS].rows, &out);
        buf_puts(&out, "</div>\n");
        put_table(report, &out);
    }
    buf_puts(&out, "</html>\n");
    status_flush(&out, true);
}
