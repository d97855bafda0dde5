/* The rows of a share tree as classic fields, as JSON, and as a table for people. */
#include "base/clock.h"
#include "client/markup.h"
#include "client/status.h"
#include "share_mon.h"
#include "views/shares.h"

#define MOST_WIDTH 4096

/* Does what printf() would with %%, and with one %s that may have a '-', a width and a precision. Returns false for
 * any other format. */
static bool format_string(const char *format, const char *text, struct buf *out)
{
    bool used = false;
    for (const char *at = format; *at; at++) {
        if (*at != '%' || *++at == '%') {
            buf_putc(out, *at);
            continue;
        }
        char *end;
        long width = strtol(at, &end, 10), precision = *end == '.' ? strtol(end + 1, &end, 10) : -1;
        end += end == at && *at == '-';
        if (used || *end != 's' || labs(width / 2) > MOST_WIDTH / 2 || precision > MOST_WIDTH || precision < -1)
            return false;
        buf_printf(out, "%*.*s", (int)width, (int)precision, text);
        used = true;
        at = end;
    }
    return used;
}

int print_prepare(struct settings *settings, struct error *err)
{
    AUTO(buf_free) struct buf trial = { 0 }, names = { 0 };
    if (settings->string_format && !format_string(settings->string_format, "", &trial))
        return error_set(err, -EINVAL, "error: -s takes a format with one %%s, and not \"%s\"",
                         settings->string_format);
    for (uint32_t i = 0; i < SHARE_COLUMNS; i++) {
        buf_printf(&names, "%s%s", i ? "," : "", share_columns[i].name);
        if (settings->field_names.count == 0 && i < CLASSIC_SHARE_COLUMNS)
            ids_push(&settings->fields, i);
    }
    EACH (char, name, &settings->field_names) {
        uint32_t i = 0;
        while (i < SHARE_COLUMNS && !streq(share_columns[i].name, name))
            i++;
        if (i == SHARE_COLUMNS)
            return error_set(err, -EINVAL, "error: there is no field \"%s\"; there are %s", name, names.data);
        ids_push(&settings->fields, i);
    }
    return 0;
}

void print_header(const struct settings *settings, struct buf *out)
{
    for (uint32_t i = 0; i < settings->fields.count; i++)
        buf_printf(out, "%s%s", share_columns[settings->fields.items[i]].name,
                   text_or(settings->field_delimiter, "\t"));
    buf_puts(out, text_or(settings->node_delimiter, "\n"));
}

static void print_classic(const struct settings *settings, const struct share_row *row, uint64_t time_usec,
                          struct buf *out)
{
    const char *format = text_or(settings->string_format, "%s");
    bool shows_all = settings->named && !settings->field_names.count && row->weighs_wallclock; /* for qconf -Ausage */
    for (size_t i = 0; i < (shows_all ? SHARE_COLUMNS : settings->fields.count); i++) {
        const struct share_column *column = &share_columns[shows_all ? i : settings->fields.items[i]];
        const void *value = share_value(column, row, &time_usec);
        if (settings->named)
            buf_printf(out, "%s=", column->name);
        if (column->style == SHARE_TEXT)
            format_string(format, text_or(*(char *const *)value, ""), out);
        else if (column->style == SHARE_COUNT)
            buf_printf(out, "%u", *(const uint32_t *)value);
        else if (column->style == SHARE_REAL)
            buf_printf(out, "%f", *(const double *)value);
        else if (settings->readable_times && *(const uint64_t *)value)
            format_string(format, date_format(*(const uint64_t *)value, DATE_LONG).text, out);
        else
            buf_printf(out, "%" PRIu64, *(const uint64_t *)value / USEC_PER_SEC);
        buf_puts(out, text_or(settings->field_delimiter, "\t"));
    }
    buf_puts(out, text_or(settings->node_delimiter, "\n"));
}

/* Without its parents above it, a node needs its whole path. */
static char *label_of(const struct settings *settings, const struct share_row *row)
{
    if (settings->leaves_only || settings->nodes.count || row->depth == 0)
        return xstrdup(row->path);
    return xasprintf("%*s%s", 2 * (int)row->depth, "", strrchr(row->path, '/') + 1);
}

static void print_tree(const struct settings *settings, const struct vec *rows, struct buf *out)
{
    int width = (int)strlen("NODE");
    bool used = false;
    EACH (struct share_row, row, rows) {
        used |= row->usage > 0;
        AUTO(freep) char *label = label_of(settings, row);
        width = MAX(width, (int)strlen(label));
    }
    buf_printf(out, "%-*s %8s %6s %8s %8s %8s %8s %8s %16s\n", width, "NODE", "SHARES", "JOBS", "OF_TREE", "TARGET",
               "ACTUAL", "GAP", "NEXT", "USAGE");
    EACH (struct share_row, row, rows) {
        AUTO(freep) char *label = label_of(settings, row);
        buf_printf(out, "%-*s %8u %6u %7.1f%% ", width, label, row->shares, row->jobs, 100 * row->total);
        if (row->jobs && used)
            buf_printf(out, "%7.1f%% %7.1f%% %+8.1f %7.1f%%", 100 * row->long_target, 100 * row->actual,
                       100 * (row->actual - row->long_target), 100 * row->short_target);
        else if (row->jobs)
            buf_printf(out, "%7.1f%% %8s %8s %7.1f%%", 100 * row->long_target, "-", "-", 100 * row->short_target);
        else
            buf_printf(out, "%8s %7.1f%% %8s %8s", "-", 100 * row->actual, "-", "-");
        buf_printf(out, " %16.1f\n", row->usage);
    }
}

int print_rows(const struct settings *settings, const struct vec *rows, uint64_t time_usec, struct buf *out,
               struct error *err)
{
    AUTO(vec_free) struct vec shown = { 0 };
    AUTO(strv_free) struct strv missing = { 0 };
    EACH (char, node, &settings->nodes)
        strv_add(&missing, node);
    EACH (struct share_row, row, rows) {
        strv_remove(&missing, row->path);
        if ((settings->nodes.count == 0 || strv_contains(&settings->nodes, row->path)) &&
            (row->is_leaf || !settings->leaves_only))
            vec_push(&shown, row);
    }
    if (missing.count)
        return error_set(err, -ENOENT, "error: the share tree has no node \"%s\"%s", missing.items[0],
                         *missing.items[0] == '/' ? "" : "; give its whole path, as in /staff/alice");
    if (settings->as_json)
        view_shares(&settings->fields, &shown, time_usec, out);
    else if (settings->as_tree)
        print_tree(settings, &shown, out);
    else
        EACH (struct share_row, row, &shown)
            print_classic(settings, row, time_usec, out);
    return 0;
}
