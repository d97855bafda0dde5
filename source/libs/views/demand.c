#include "views/demand.h"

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
    [DEMAND_OWN_ADVANCE]       = { "own_advance_reservation", "no room now in its advance reservation", "no room now in its advance reservation ", "" },
    [DEMAND_CLUSTER_RESOURCE]  = { "cluster_resource",  "too little of a resource is free in the cluster", "", ": too little is free in the cluster" },
    [DEMAND_PE_SLOTS]          = { "pe_slots",          "its parallel environment is full", "parallel environment ", " is full" },
    [DEMAND_QUOTA]             = { "quota",             "a quota", "quota ", "" },
    [DEMAND_BUDGET]            = { "budget",            "a budget does not cover it", "budget ", " does not cover it" },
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
    [DEMAND_HOST_RESOURCE]     = { "host_resource",     "too little of a resource is free on its hosts", "", ": too little is free on its hosts" },
    [DEMAND_BINDING]           = { "binding",           "too few free cores for its binding" },
    [DEMAND_ADVANCE]           = { "advance_reservation", "an advance reservation is in the way", "advance reservation ", " is in the way" },
    [DEMAND_RESERVATION]       = { "reservation",       "the reservation of another job is in the way", "the reservation of job ", " is in the way" },
    [DEMAND_LAYOUT]            = { "layout",            "no room for all of its slots together" },
    [DEMAND_FITS]              = { "fits",              "none: about to start" },
    /* clang-format on */
};

void demand_free(struct demand *demand)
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

char *demand_words(const struct demand_row *row)
{
    const struct wording *wording = wording_of(row);
    const char *name = row->subject ? row->subject : row->resource;
    if (!name || !wording->before)
        return xstrdup(wording->alone);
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

struct demand_row demand_sum_from(const struct vec *rows, uint32_t first)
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

const char *demand_key(const struct demand_row *row)
{
    return wording_of(row)->key;
}

int demand_fetch(struct session *session, const struct query *query, struct demand *ret, struct error *err)
{
    if (session_call(session, MSG_DEMAND, query, keep_row, ret, err) < 0) {
        error_prefix(err, "error: ");
        return -EIO;
    }
    vec_sort(&ret->causes, compare_causes);
    vec_sort(&ret->queues, compare_queues);
    return session->status ? error_usage(err, session->status, "%s", "") : 0;
}

void view_demand(const struct demand *demand, struct buf *out)
{
    struct json_writer json = { .out = out };
    struct demand_row total = demand_sum_from(&demand->causes, 0);
    json_open(&json, NULL, '{');
    json_put_integer(&json, "waiting_slots", (int64_t)total.slots);
    json_put_integer(&json, "waiting_tasks", (int64_t)total.tasks);
    json_open(&json, "causes", '[');
    EACH (struct demand_row, row, &demand->causes) {
        AUTO(freep) char *words = demand_words(row);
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
