#include "budgets.h"

#include "views/policies.h"

#define PAUSE_USEC 10000
#define PATIENCE_USEC (5 * USEC_PER_SEC)

static void put_list(const char *key, const struct strv *names, struct buf *out)
{
    if (names->count == 0)
        return;
    buf_printf(out, " %s ", key);
    strv_join(names, ",", out);
}

static void format_text(const struct vec *rows, struct buf *out)
{
    int width = (int)strlen("budget");
    EACH (struct budget_row, row, rows)
        width = MAX(width, (int)strlen(row->name));
    buf_printf(out, "%-*s %-7s %12s %12s %12s %12s  filter\n", width, "budget", "period", "amount", "spent", "claimed",
               "left");
    status_format_rule(MAX(80, out->size - 1), out);
    EACH (struct budget_row, row, rows) {
        const int64_t figures[] = { (int64_t)row->spent, (int64_t)row->claimed, budget_cents_left(row) };
        buf_printf(out, "%-*s %-7s %12s", width, row->name, row->period, cents_format((int64_t)row->amount).text);
        for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
            buf_printf(out, " %12s", row->is_known ? cents_format(figures[i]).text : "-");
        buf_puts(out, row->projects.count || row->users.count ? " " : "  -");
        put_list("projects", &row->projects, out);
        put_list("users", &row->users, out);
        buf_putc(out, '\n');
    }
}

static void warn(const struct vec *rows)
{
    const struct budget_row *first = rows->items[0];
    bool is_known = true;
    EACH (struct budget_row, row, rows)
        is_known &= row->is_known;
    if (first->problem)
        fprintf(stderr, "qquota: %s\n", first->problem);
    if (first->is_outdated)
        fputs("qquota: qmaster is still counting the accounting files, so the figures may change\n", stderr);
    if (!is_known)
        fputs("qquota: no job starts under a budget whose figures are not known\n", stderr);
}

/* A count after a change is mostly over in a moment. */
int print_budgets(struct session *session, struct query *query, enum format format, struct error *err)
{
    AUTO(status_free) struct status status = { 0 };
    AUTO(buf_free) struct buf out = { 0 };
    if (format == FORMAT_XML || query->hosts.count || query->shown_resources.count || query->pes.count ||
        query->queues.count)
        return error_set(err, -EINVAL, "error: -budget goes only with -u, -P and -fmt text or json");
    query->parts = QUERY_BUDGETS;
    for (uint64_t end = monotonic_usec() + PATIENCE_USEC;;) {
        if (status_fetch(session, query, &status, err) < 0)
            return -EIO;
        if (!status.budgets.count || !((struct budget_row *)status.budgets.items[0])->is_outdated ||
            monotonic_usec() > end)
            break;
        status_free(&status);
        usleep(PAUSE_USEC);
    }
    if (format == FORMAT_JSON)
        view_budgets(&status.budgets, &out);
    else if (status.budgets.count)
        format_text(&status.budgets, &out);
    status_flush(&out, true);
    fflush(stdout); /* command_finish() looks for errors */
    if (status.budgets.count)
        warn(&status.budgets);
    return 0;
}
