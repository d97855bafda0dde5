#include "report_page.h"

#include "base/clock.h"
#include "client/policies.h"
#include "client/status.h"
#include "report_table.h"
#include "shares/tree.h"

#include <time.h>

#define MOST_BARS 12
#define MOST_SHARE_BARS 60
/* A longer history is drawn by months. */
#define MOST_DAYS 200

static const char head[] =
    "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name=viewport content='width=device-width,initial-scale=1'>\n<title>Cluster usage</title>\n<style>\n"
    ":root{--ink:#1c2430;--dim:#5b6675;--line:#dde2e8;--card:#fff;--page:#f4f6f8;--a:#2563a8;--b:#a9c7e8;--c:#c2570c}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e6eaef;--dim:#9aa5b3;--line:#333c48;--card:#1b222b;"
    "--page:#11161c;--a:#6aa9ee;--b:#2f4d70;--c:#f59e5b}}\n"
    "*{box-sizing:border-box;print-color-adjust:exact}\n"
    "body{font:14px/1.4 system-ui,sans-serif;color:var(--ink);background:var(--page);max-width:1180px;margin:auto;"
    "padding:20px}\n"
    "h1{font-size:24px;margin:0}h2{font-size:15px;margin:0}p{color:var(--dim);margin:2px 0 12px}\n"
    ".row{display:flex;flex-wrap:wrap;gap:0 12px}.row>section{flex:1 1 310px}.row>.figure{flex:1 1 130px}\n"
    "section{background:var(--card);border:1px solid var(--line);border-radius:6px;padding:14px;margin-bottom:12px;"
    "min-width:0;overflow-x:auto}\n"
    ".figure{color:var(--dim)}.figure b{display:block;font-size:22px;color:var(--ink)}\n"
    ".bars{display:grid;grid-template-columns:fit-content(40%) 1fr auto;gap:5px 8px;align-items:center}\n"
    ".bars span{overflow:hidden;text-overflow:ellipsis;white-space:pre}.bars span:nth-child(3n){text-align:right}\n"
    ".bars div{position:relative;height:14px}.bars i,.bars u{position:absolute;height:100%;background:var(--a)}\n"
    ".bars u{width:3px;margin:-2px -1px;height:18px;background:var(--c)}\n"
    "svg{width:100%;min-width:640px}svg text{fill:var(--dim);font-size:12px}line{stroke:var(--line)}\n"
    ".a{fill:var(--a);color:var(--a)}.b{fill:var(--b);color:var(--b)}.c{color:var(--c)}\n"
    "table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:4px 8px;text-align:right;border-bottom:1px solid var(--line)}.t{text-align:left}\n"
    "th{color:var(--dim);font-weight:500}tr:last-child{font-weight:600}\n</style>\n";

struct number_text {
    char text[48];
};

/* With commas between the thousands, and a decimal if it is small. */
static struct number_text grouped(double number)
{
    struct number_text plain, result = { "" };
    bool small = number < 100 && number != floor(number);
    int length = snprintf(plain.text, 32, "%.*f", small ? 1 : 0, number);
    for (int i = 0, at = 0; i < MIN(length, 31); i++) {
        if (!small && i && (length - i) % 3 == 0)
            result.text[at++] = ',';
        result.text[at++] = plain.text[i];
    }
    return result;
}

static void put_figure(struct buf *out, double number, const char *unit, const char *label)
{
    buf_printf(out, "<section class=figure><b>%s%s</b>%s</section>\n", isnan(number) ? "-" : grouped(number).text,
               isnan(number) ? "" : unit, label);
}

static void put_summary(const struct usage_row *total, struct buf *out)
{
    double wait = waits_percentile(&total->waits, 50);
    buf_puts(out, "<div class=row>\n");
    put_figure(out, (double)total->jobs, "", "jobs");
    put_figure(out, row_hours(total, SLOT_SECONDS), "", "slot-hours");
    put_figure(out, row_hours(total, GPU_SECONDS), "", "GPU-hours");
    put_figure(out, percent_of(row_hours(total, CPU_MILLIONTHS), row_hours(total, SLOT_SECONDS)), "%",
               "CPU efficiency");
    put_figure(out, percent_of(row_hours(total, MEMORY_USED), row_hours(total, MEMORY_ASKED)), "%", "memory used");
    put_figure(out, wait >= 120 ? wait / 60 : wait, wait >= 120 ? " min" : " s", "median wait");
    put_figure(out, percent_of((double)total->failed, (double)total->jobs), "%", "failed");
    buf_puts(out, "</div>\n");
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

struct column {
    double slot_hours, cpu_hours;
};

static void draw_columns(const struct column *columns, int first, int count, bool monthly, struct buf *out)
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
            buf_printf(out, "<text x=%.1f y=208 text-anchor=middle>%s</text>\n", middle,
                       period_label(first + i, monthly).text);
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
    AUTO(freep) struct column *columns = xcalloc((size_t)count, sizeof *columns);
    for (uint32_t i = 0; i < dated; i++) {
        struct column *column = &columns[period_of(days->items[i], monthly) - first];
        column->slot_hours += row_hours(days->items[i], SLOT_SECONDS);
        column->cpu_hours += row_hours(days->items[i], CPU_MILLIONTHS);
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

static int compare_use(const void *a, const void *b)
{
    const struct usage_row *x = *(struct usage_row *const *)a, *y = *(struct usage_row *const *)b;
    if (x->amounts[SLOT_SECONDS] != y->amounts[SLOT_SECONDS])
        return x->amounts[SLOT_SECONDS] > y->amounts[SLOT_SECONDS] ? -1 : 1;
    return strcmp(row_key(x, 0), row_key(y, 0));
}

static void put_top_users(const struct vec *owners, struct buf *out)
{
    AUTO(vec_free) struct vec sorted = { 0 };
    EACH (struct usage_row, row, owners)
        vec_push(&sorted, row);
    vec_sort(&sorted, compare_use);
    buf_puts(out, "<section><h2>Top users</h2><p>Slot-hours</p><div class=bars>\n");
    for (uint32_t i = 0; i < MIN(sorted.count, MOST_BARS); i++) {
        double hours = row_hours(sorted.items[i], SLOT_SECONDS);
        put_bar(out, row_key(sorted.items[i], 0), hours / row_hours(sorted.items[0], SLOT_SECONDS), NAN,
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
        struct consumption held = { .of[USAGE_CPU] = row_hours(row, SLOT_SECONDS) };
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
    uint32_t within[SHARE_TREE_MOST_DEPTH + 3] = { 0 }, depth = 1, shown = 0;
    double most = 0;
    EACH (struct share_row, row, rows) {
        within[row->depth] += row->jobs > 0;
        most = row->depth ? MAX(most, MAX(row->actual, row->long_target)) : most;
    }
    /* As many whole levels as there is room for. */
    for (uint32_t count = within[1]; depth + 1 < ARRAY_SIZE(within) && (count += within[depth + 1]) <= MOST_SHARE_BARS;)
        depth++;
    buf_puts(out, "<p><span class=a>&#9632;</span> part of the slot-hours delivered, and "
                  "<span class=c>&#9646;</span> target</p><div class=bars>\n");
    EACH (struct share_row, row, rows) {
        if (row->depth == 0 || row->depth > depth || row->jobs == 0)
            continue;
        AUTO(freep) char *label = xasprintf("%*s%s", 3 * ((int)row->depth - 1), "", strrchr(row->path, '/') + 1),
                         *value = xasprintf("%.1f%% / %.1f%%", 100 * row->actual, 100 * row->long_target);
        put_bar(out, label, row->actual / most, most > 0 ? row->long_target / most : 0, value);
        shown++;
    }
    buf_puts(out, shown ? "</div>\n" : "</div><p>No job ran within the tree.</p>\n");
}

static void put_shares(struct settings *settings, const struct vec *usage, struct buf *out)
{
    AUTO(catalog_free) struct catalog catalog = { 0 };
    AUTO(vec_free) struct vec rows = { 0 };
    struct error err = { .text = "SGE_ROOT names no cluster" };
    catalog_init(&catalog);
    bool known = settings->has_cell && catalog_load_policies(&settings->session, &catalog, &err) == 0;
    const struct share_tree *tree = catalog_find(&catalog, KIND_SHARE_TREE, SHARE_TREE_NAME);
    buf_puts(out, "<section style=flex-grow:9><h2>Share tree</h2>");
    if (known && tree && tree->nodes.count) {
        describe_shares(&catalog, tree, usage, &rows);
        put_share_bars(&rows, out);
    } else {
        buf_puts(out, known ? "<p>The cluster has no share tree" : "<p>It is not known: ");
        html_escape(out, known ? "" : err.text);
        buf_puts(out, ".</p>");
    }
    buf_puts(out, "</section>\n");
    EACH (struct share_row, row, &rows)
        object_free(&share_row_type, row);
}

static void put_title(const struct settings *settings, struct buf *out)
{
    uint32_t begin = settings->selection.bounds.least_end, end = settings->selection.bounds.most_start;
    buf_puts(out, "<h1>Cluster usage</h1>\n<p>");
    buf_printf(out, "From %s", begin ? date_format(begin * USEC_PER_SEC, DATE_LONG).text : "the first record");
    buf_printf(out, " until %s", end ? date_format(end * USEC_PER_SEC, DATE_LONG).text : "the last");
    EACH (char, path, &settings->files) {
        buf_puts(out, path == settings->files.items[0] ? ", in " : ", ");
        html_escape(out, path);
    }
    buf_puts(out, "</p>\n");
}

void report_print_page(struct settings *settings, const struct report_result *result)
{
    AUTO(buf_free) struct buf out = { 0 };
    const struct usage_row *total = result->rows[VIEW_TOTAL].items[0];
    buf_puts(&out, head);
    put_title(settings, &out);
    put_summary(total, &out);
    put_history(&result->rows[VIEW_DAYS], &out);
    buf_puts(&out, "<div class=row>\n");
    put_top_users(&result->rows[VIEW_OWNERS], &out);
    put_waits(&total->waits, &out);
    put_shares(settings, &result->rows[VIEW_SHARES], &out);
    buf_puts(&out, "</div>\n<section><h2>By ");
    strv_join(&result->keys, ", ", &out);
    buf_puts(&out, "</h2><p>Efficiencies are in percent, and waits in seconds</p>\n");
    status_flush(&out, true);
    report_print_table(result, TABLE_HTML);
    puts("</section>\n</html>");
}
