/* What the command line asks for. */
#pragma once

#include "base/clock.h"
#include "base/text.h"
#include "client/markup.h"
#include "client/status.h"

struct settings {
    struct query query;
    enum format format;
    struct vec columns; /* of row_field: -o */
    bool has_states;
    char *explain; /* the letters of the states to explain */
    bool full, hide_empty, of_jobs, why, starts;
    bool by_cluster_queue, each_task, each_slot; /* -g c, d and t */
    bool by_instance;                            /* running jobs are listed in the order of their queue instances */
    bool tickets, urgency, priority, requests, pe_tasks, no_binding;
    bool no_tasks, no_variables; /* -njd and -nenv */
};

static inline bool has_tables(const struct settings *settings)
{
    return settings->columns.count || (settings->query.states & SHOW_ENDED);
}

static inline bool shows_time(const struct settings *settings)
{
    return !settings->tickets || settings->urgency || settings->priority || settings->pe_tasks;
}
