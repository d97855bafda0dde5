#include "demand.h"

#include "client/aliases.h"
#include "views/demand.h"

#include <inttypes.h>

/* With the headings and the totals, this fills a screen of 24 lines and leaves one for the prompt. */
#define MOST_ROWS 16
#define FEWEST_QUEUES 5

static void format_cause(const struct demand_row *row, const char *words, struct buf *out)
{
    AUTO(freep) char *job = row->first_job ? xasprintf("%u", row->first_job) : xstrdup("");
    AUTO(freep) char *own = words ? NULL : demand_words(row);
    buf_printf(out, "%9" PRIu64 " %9" PRIu64 " %10s  %s\n", row->slots, row->tasks, job, words ? words : own);
}

static void format_queue(const struct demand_row *row, const char *words, struct buf *out)
{
    buf_printf(out, "%9" PRIu64 " %9" PRIu64 " %10" PRIu64 " %9" PRIu64 " %9" PRIu64 "  %s\n", row->free, row->closed,
               row->reserved, row->used, row->slots, words ? words : text_or(row->subject, ""));
}

/* In no more than `room` lines, of which the last may sum up the rest. */
static void format_rows(const struct vec *rows, uint32_t room, const char *plural,
                        void (*format)(const struct demand_row *row, const char *words, struct buf *out),
                        struct buf *out)
{
    uint32_t shown = rows->count <= room ? rows->count : room - 1;
    struct demand_row rest = demand_sum_from(rows, shown);
    AUTO(freep) char *words = xasprintf("%u more %s; see -fmt json", rows->count - shown, plural);
    status_format_rule(79, out);
    for (uint32_t i = 0; i < shown; i++)
        format(rows->items[i], NULL, out);
    if (shown < rows->count)
        format(&rest, words, out);
}

static void format_text(const struct demand *demand, struct buf *out)
{
    uint32_t for_causes = MIN(demand->causes.count, MOST_ROWS - MIN(demand->queues.count, FEWEST_QUEUES));
    struct demand_row total = demand_sum_from(&demand->causes, 0);
    buf_printf(out, "%9s %9s %10s  %s\n", "SLOTS", "TASKS", "FIRST JOB", "WAITING FOR");
    format_rows(&demand->causes, for_causes, "causes", format_cause, out);
    format_cause(&total, "in all", out);
    buf_printf(out, "\n%9s %9s %10s %9s %9s  %s\n", "FREE", "CLOSED", "RESERVED", "USED", "TOTAL", "CLUSTER QUEUE");
    format_rows(&demand->queues, MOST_ROWS - for_causes, "queues", format_queue, out);
}

int show_demand(struct session *session, struct settings *settings, struct error *err)
{
    AUTO(aliases_free) struct aliases aliases = { &session->cell };
    AUTO(demand_free) struct demand demand = { 0 };
    AUTO(buf_free) struct buf out = { 0 };
    aliases_in_queues(&aliases, &settings->query.queues);
    aliases_in_resources(&aliases, &settings->query.resources);
    if (demand_fetch(session, &settings->query, &demand, err) < 0)
        return -EIO;
    (settings->format == FORMAT_JSON ? view_demand : format_text)(&demand, &out);
    status_flush(&out, true);
    return 0;
}
