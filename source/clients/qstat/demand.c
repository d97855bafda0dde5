#include "demand.h"

#include "client/aliases.h"

#include <inttypes.h>

/* With the headings and the totals, this fills a screen of 24 lines and leaves one for the prompt. */
#define MOST_ROWS 16
#define FEWEST_QUEUES 5

/* The words are `before`, the subject or else the resource, and `after`; without either, `alone`. */
static const struct wording {
    const char *key, *alone, *before, *after;
} wordings[DEMAND_CAUSES] = {
    /* clang-format off */
    [DEMAND_NONE]              = { "other",             "another cause" },
    [DEMAND_ERROR]             = { "error",             "in the error state" },
    [DEMAND_HOLD]              = { "hold",              "on hold" },
    [DEMAND_DEPENDENCY]        = { "dependency",        "dependency on other jobs" },
    [DEMAND_START_TIME]        = { "start_time",        "start time (-a) has not come" },
    [DEMAND_RETRY]             = { "retry",             "pause before the next try" },
    [DEMAND_TASK_LIMIT]        = { "task_limit",        "task limit (-tc or max_aj_instances)" },
    [DEMAND_BEING_CHANGED]     = { "being_changed",     "being changed or deleted" },
    [DEMAND_NAME_SERVICE]      = { "name_service",      "the name service does not answer" },
    [DEMAND_SCHEDULER_STOPPED] = { "scheduler_stopped", "the scheduler is stopped" },
    [DEMAND_NEVER]             = { "never",             "can never run as configured", "can never run: too little or no such ", "" },
    [DEMAND_USER_LIMIT]        = { "user_limit",        "the owner's limit of jobs (maxujobs)" },
    [DEMAND_OWN_ADVANCE]       = { "own_advance_reservation", NULL, "no room now in its advance reservation ", "" },
    [DEMAND_CLUSTER_RESOURCE]  = { "cluster_resource",  NULL, "", ": too little is free in the cluster" },
    [DEMAND_PE_SLOTS]          = { "pe_slots",          NULL, "parallel environment ", " is full" },
    [DEMAND_QUOTA]             = { "quota",             NULL, "quota ", "" },
    [DEMAND_BUDGET]            = { "budget",            NULL, "budget ", " does not cover it" },
    [DEMAND_UNKNOWN]           = { "unknown_hosts",     "its hosts are closed: down" },
    [DEMAND_HOST_FAILED]       = { "failed_hosts",      "its hosts are closed: failed to come up or to reboot" },
    [DEMAND_HOST_OFF]          = { "off_hosts",         "its hosts are closed: switched off, or coming up" },
    [DEMAND_HOST_REBOOTS]      = { "rebooting_hosts",   "its hosts are closed: for a reboot" },
    [DEMAND_HOST_SICK]         = { "sick_hosts",        "its hosts are closed: sick, or not yet checked" },
    [DEMAND_QUEUE_ERROR]       = { "queue_error",       "its queues are closed: in error" },
    [DEMAND_DISABLED]          = { "disabled",          "its queues are closed: disabled" },
    [DEMAND_CALENDAR]          = { "calendar",          "its queues are closed by a calendar" },
    [DEMAND_SUSPENDED]         = { "suspended",         "its queues are closed: suspended" },
    [DEMAND_TURNED_AWAY]       = { "turned_away",       "its hosts have turned it away" },
    [DEMAND_FULL]              = { "full",              "its queues are full" },
    [DEMAND_SCATTERED]         = { "scattered",         "too few free slots on any one host" },
    [DEMAND_LOAD]              = { "load",              "its hosts are over a load threshold" },
    [DEMAND_HOST_RESOURCE]     = { "host_resource",     NULL, "", ": too little is free on its hosts" },
    [DEMAND_BINDING]           = { "binding",           "too few free cores for its binding" },
    [DEMAND_ADVANCE]           = { "advance_reservation", NULL, "advance reservation ", " is in the way" },
    [DEMAND_RESERVATION]       = { "reservation",       NULL, "the reservation of job ", " is in the way" },
    [DEMAND_LAYOUT]            = { "layout",            "no room for all of its slots together" },
    [DEMAND_FITS]              = { "fits",              "none: about to start" },
    /* clang-format on */
};

struct demand {
    struct vec causes, queues; /* of struct demand_row */
};

static void demand_free(struct demand *demand)
{
    struct vec *lists[] = { &demand->causes, &demand->queues };
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
        EACH (struct demand_row, row, lists[i])
            object_free(&demand_row_type, row);
        vec_free(lists[i]);
    }
}

static bool keep_row(unsigned type, void *message, void *context)
{
    struct demand *demand = context;
    if (type == MSG_DEMAND_ROW)
        vec_push(((struct demand_row *)message)->cause ? &demand->causes : &demand->queues,
                 object_copy(&demand_row_type, message));
    return type == MSG_DEMAND_ROW;
}

static const struct wording *wording_of(const struct demand_row *row)
{
    return &wordings[row->cause < DEMAND_CAUSES ? row->cause : DEMAND_NONE];
}

static char *words_of(const struct demand_row *row)
{
    const struct wording *wording = wording_of(row);
    const char *name = row->subject ? row->subject : row->resource;
    if (!name || !wording->before)
        return xstrdup(text_or(wording->alone, wording->key));
    return row->subject && row->resource ? xasprintf("%s%s (%s)", wording->before, name, row->resource)
                                         : xasprintf("%s%s%s", wording->before, name, wording->after);
}

static int compare_causes(const void *a, const void *b)
{
    const struct demand_row *x = *(struct demand_row *const *)a, *y = *(struct demand_row *const *)b;
    return x->slots != y->slots           ? (x->slots > y->slots ? -1 : 1)
           : x->first_job != y->first_job ? (x->first_job < y->first_job ? -1 : 1)
                                          : (x->cause > y->cause) - (x->cause < y->cause);
}

static int compare_queues(const void *a, const void *b)
{
    const struct demand_row *x = *(struct demand_row *const *)a, *y = *(struct demand_row *const *)b;
    uint64_t idle[] = { x->free + x->reserved + x->closed, y->free + y->reserved + y->closed };
    return idle[0] != idle[1] ? (idle[0] > idle[1] ? -1 : 1) : strcmp(text_or(x->subject, ""), text_or(y->subject, ""));
}

static struct demand_row sum_from(const struct vec *rows, uint32_t first)
{
    struct demand_row sum = { 0 };
    for (uint32_t i = first; i < rows->count; i++) {
        const struct demand_row *row = rows->items[i];
        sum.slots += row->slots;
        sum.tasks += row->tasks;
        sum.used += row->used;
        sum.free += row->free;
        sum.reserved += row->reserved;
        sum.closed += row->closed;
    }
    return sum;
}

static void format_cause(const struct demand_row *row, const char *words, struct buf *out)
{
    AUTO(freep) char *job = row->first_job ? xasprintf("%u", row->first_job) : xstrdup("");
    AUTO(freep) char *own = words ? NULL : words_of(row);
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
    struct demand_row rest = sum_from(rows, shown);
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
    struct demand_row total = sum_from(&demand->causes, 0);
    buf_printf(out, "%9s %9s %10s  %s\n", "SLOTS", "TASKS", "FIRST JOB", "WAITING FOR");
    format_rows(&demand->causes, for_causes, "causes", format_cause, out);
    format_cause(&total, "in all", out);
    buf_printf(out, "\n%9s %9s %10s %9s %9s  %s\n", "FREE", "CLOSED", "RESERVED", "USED", "TOTAL", "CLUSTER QUEUE");
    format_rows(&demand->queues, MOST_ROWS - for_causes, "queues", format_queue, out);
}

static void format_json(const struct demand *demand, struct buf *out)
{
    struct json_writer json = { .out = out };
    struct demand_row total = sum_from(&demand->causes, 0);
    json_open(&json, NULL, '{');
    json_put_integer(&json, "waiting_slots", (int64_t)total.slots);
    json_put_integer(&json, "waiting_tasks", (int64_t)total.tasks);
    json_open(&json, "causes", '[');
    EACH (struct demand_row, row, &demand->causes) {
        AUTO(freep) char *words = words_of(row);
        json_open(&json, NULL, '{');
        json_put_text(&json, "cause", wording_of(row)->key);
        json_put_text(&json, "subject", row->subject);
        json_put_text(&json, "resource", row->resource);
        json_put_text(&json, "text", words);
        json_put_integer(&json, "slots", (int64_t)row->slots);
        json_put_integer(&json, "tasks", (int64_t)row->tasks);
        json_put_integer(&json, "first_job", row->first_job);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_open(&json, "cluster_queues", '[');
    EACH (struct demand_row, row, &demand->queues) {
        json_open(&json, NULL, '{');
        json_put_text(&json, "name", row->subject);
        json_put_integer(&json, "free", (int64_t)row->free);
        json_put_integer(&json, "closed", (int64_t)row->closed);
        json_put_integer(&json, "reserved", (int64_t)row->reserved);
        json_put_integer(&json, "used", (int64_t)row->used);
        json_put_integer(&json, "total", (int64_t)row->slots);
        json_close(&json, '}');
    }
    status_close_json(&json);
}

int show_demand(struct session *session, struct settings *settings, struct error *err)
{
    AUTO(aliases_free) struct aliases aliases = { &session->cell };
    AUTO(demand_free) struct demand demand = { 0 };
    AUTO(buf_free) struct buf out = { 0 };
    aliases_in_queues(&aliases, &settings->query.queues);
    aliases_in_resources(&aliases, &settings->query.resources);
    if (session_call(session, MSG_DEMAND, &settings->query, keep_row, &demand, err) < 0) {
        error_prefix(err, "error: ");
        return -EIO;
    }
    if (session->status)
        return error_usage(err, session->status, "%s", "");
    vec_sort(&demand.causes, compare_causes);
    vec_sort(&demand.queues, compare_queues);
    (settings->format == FORMAT_JSON ? format_json : format_text)(&demand, &out);
    status_flush(&out, true);
    return 0;
}
