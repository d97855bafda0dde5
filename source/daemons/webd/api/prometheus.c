/* /metrics, in Prometheus's text format. doc/monitoring.md explains them. */
#include "api/api.h"
#include "api/figures.h"
#include "base/version.h"
#include "views/demand.h"

#include <math.h>

#define EXPIRY "sge_token_expiry_time_seconds"

/* What a metric's values are told apart by, beside the name of their row. */
struct dimension {
    const char *label;
    size_t count;
    const char *(*name)(size_t index);
};

static const char *phase_name(size_t index)
{
    return phase_names[index];
}

static const char *condition_name(size_t index)
{
    return host_condition_names[index];
}

static const char *cause_name(size_t index)
{
    return demand_key(&(struct demand_row){ .cause = (uint32_t)index });
}

static const char *outcome_name(size_t index)
{
    return end_state_name((enum end_state)index);
}

static const char *version_name(UNUSED size_t index)
{
    return PRODUCT_VERSION;
}

static const struct dimension phases = { "state", PRESENT_PHASES, phase_name },
                              conditions = { "state", HOST_CONDITIONS, condition_name },
                              causes = { "cause", DEMAND_CAUSES, cause_name },
                              outcomes = { "outcome", END_STATE_COUNT, outcome_name },
                              versions = { "version", 1, version_name };

/* A name that ends in _total is a counter, and one with bounds a histogram. */
static const struct metric {
    const char *name, *help;
    enum metric_family family;
    unsigned first;    /* of its values in a row */
    const char *label; /* for the row's name */
    const struct dimension *dimension;
    const double *bounds;
} metrics[] = {
    /* clang-format off */
    { "sge_jobs",          "Jobs; each task of an array counts.", FAMILY_JOBS,    0,              NULL,      &phases },
    { "sge_slots",         "Slots that jobs have or ask for.",    FAMILY_JOBS,    PRESENT_PHASES, NULL,      &phases },
    { "sge_user_jobs",     "Jobs by owner.",                      FAMILY_USER,    0,              "user",    &phases },
    { "sge_user_slots",    "Slots of jobs by owner.",             FAMILY_USER,    PRESENT_PHASES, "user",    &phases },
    { "sge_project_jobs",  "Jobs by project.",                    FAMILY_PROJECT, 0,              "project", &phases },
    { "sge_project_slots", "Slots of jobs by project.",           FAMILY_PROJECT, PRESENT_PHASES, "project", &phases },
    { "sge_queue_jobs",    "Jobs by the queue that they run in or ask for.", FAMILY_QUEUE, 0,     "queue",   &phases },
    { "sge_queue_slots",   "Slots of jobs by queue.",             FAMILY_QUEUE,   PRESENT_PHASES, "queue",   &phases },
    { "sge_queue_capacity_slots", "Slots of a queue.",                        FAMILY_CAPACITY, SLOTS_TOTAL,  "queue" },
    { "sge_queue_closed_slots",   "Idle slots of a queue that take no jobs.", FAMILY_CAPACITY, SLOTS_CLOSED, "queue" },
    { "sge_capacity_slots",       "Slots of all hosts.",                      FAMILY_CLUSTER,  SLOTS_TOTAL },
    { "sge_closed_slots",         "Idle slots that take no jobs.",            FAMILY_CLUSTER,  SLOTS_CLOSED },
    { "sge_waiting_jobs",  "Waiting jobs by cause.",           FAMILY_CAUSE_JOBS,  .dimension = &causes },
    { "sge_waiting_slots", "Slots of waiting jobs by cause.",  FAMILY_CAUSE_SLOTS, .dimension = &causes },
    { "sge_hosts",         "Execution hosts.",                 FAMILY_HOSTS,       .dimension = &conditions },
    { "sge_host_up",             "Whether the host's sge_execd answers.",       FAMILY_HOST, HOST_IS_UP,      "host" },
    { "sge_host_in_service",     "Whether a queue of the host takes jobs.",     FAMILY_HOST, HOST_IN_SERVICE, "host" },
    { "sge_host_faulty",         "Whether it is broken, and not yet disabled.", FAMILY_HOST, HOST_IS_FAULTY,  "host" },
    { "sge_host_used_slots",     "Slots in use on the host.",                   FAMILY_HOST, HOST_USED,       "host" },
    { "sge_host_capacity_slots", "Slots of the host.",                          FAMILY_HOST, HOST_TOTAL,      "host" },
    { "sge_resource_booked",   "What running jobs hold of a consumable.",  FAMILY_RESOURCE, RESOURCE_BOOKED,   "resource" },
    { "sge_resource_capacity", "What there is of a consumable.",           FAMILY_RESOURCE, RESOURCE_CAPACITY, "resource" },
    { "sge_memory_used_bytes",      "Memory in use on the hosts that are up.", FAMILY_CLUSTER, CLUSTER_MEMORY_USED },
    { "sge_memory_installed_bytes", "Memory of the hosts that are up.",        FAMILY_CLUSTER, CLUSTER_MEMORY },
    { "sge_share_target_ratio", "The share that a node of the share tree is entitled to.", FAMILY_SHARE, 0, "node" },
    { "sge_share_actual_ratio", "The share that it has had.",                              FAMILY_SHARE, 1, "node" },
    { "sge_share_usage",        "Its weighted and decayed usage.",                         FAMILY_SHARE, 2, "node" },
    { "sge_budget_amount",  "A budget for its present period.",        FAMILY_BUDGET, 0, "budget" },
    { "sge_budget_spent",   "What has been spent of it.",              FAMILY_BUDGET, 1, "budget" },
    { "sge_budget_claimed", "What running jobs may still cost it.",    FAMILY_BUDGET, 2, "budget" },
    { "sge_jobs_submitted_total", "Jobs that were accepted.",          FAMILY_MASTER, MASTER_SUBMITTED },
    { "sge_jobs_started_total",   "Starts of jobs.",                   FAMILY_MASTER, MASTER_STARTED },
    { "sge_job_ends_total",       "Ends of runs, and of waiting jobs.",FAMILY_ENDS,   .dimension = &outcomes },
    { "sge_job_wait_seconds",     "From when a job could have started until it did.", FAMILY_WAITS, .bounds = wait_bounds },
    { "sge_scheduler_stopped",    "Whether a manager has stopped the scheduler.", FAMILY_CLUSTER, CLUSTER_STOPPED },
    { "sge_qmaster_info",         "The acting master.",                FAMILY_MASTER, 0, "host", &versions },
    { "sge_qmaster_start_time_seconds",    "When qmaster started.",                     FAMILY_MASTER, MASTER_START_TIME },
    { "sge_qmaster_epoch",                 "Rises when the spool changes hands.",       FAMILY_MASTER, MASTER_EPOCH },
    { "sge_qmaster_connections",           "Connections of hosts and clients.",         FAMILY_MASTER, MASTER_CONNECTIONS },
    { "sge_qmaster_cpu_seconds_total",     "CPU time of qmaster.",                      FAMILY_MASTER, MASTER_CPU },
    { "sge_qmaster_resident_memory_bytes", "Real memory of qmaster.",                   FAMILY_MASTER, MASTER_MEMORY },
    { "sge_qmaster_loop_lag_seconds", "How late qmaster's loop comes to its tick of each second.", FAMILY_LAG, .bounds = latency_bounds },
    { "sge_qmaster_turn_seconds",     "One turn of pending work and dispatch.",   FAMILY_TURNS,   .bounds = latency_bounds },
    { "sge_qmaster_commit_seconds",   "One commit of the spool.",                 FAMILY_COMMITS, .bounds = latency_bounds },
    { "sge_spool_size_bytes", "The spool's database and logs.",        FAMILY_MASTER, MASTER_SPOOL_SIZE },
    { "sge_spool_free_bytes", "Free room in the spool's file system.", FAMILY_MASTER, MASTER_SPOOL_FREE },
    /* clang-format on */
};

static void put_label(struct buf *out, const char *label, const char *value)
{
    AUTO(buf_free) struct buf printable = { 0 };
    text_append_printable(&printable, text_or(value, ""));
    buf_printf(out, "%s=\"", label);
    for (const char *at = buf_text(&printable); *at; at++) {
        if (strchr("\\\"\n", *at))
            buf_putc(out, '\\');
        buf_append(out, *at == '\n' ? "n" : at, 1);
    }
    buf_putc(out, '"');
}

static void put_value(struct buf *out, double value)
{
    if (isnan(value))
        buf_puts(out, " NaN\n");
    else
        buf_printf(out, " %.15g\n", value);
}

static void put_series(struct buf *out, const struct metric *metric, const struct metric_row *row)
{
    const struct dimension *dimension = metric->dimension;
    for (size_t i = 0; i < (dimension ? dimension->count : 1); i++) {
        buf_puts(out, metric->name);
        buf_puts(out, metric->label || dimension ? "{" : "");
        if (metric->label)
            put_label(out, metric->label, row->name);
        buf_puts(out, metric->label && dimension ? "," : "");
        if (dimension)
            put_label(out, dimension->label, dimension->name(i));
        buf_puts(out, metric->label || dimension ? "}" : "");
        put_value(out, dimension == &versions ? 1 : metric_value(row, metric->first + i));
    }
}

static void put_histogram(struct buf *out, const struct metric *metric, const struct metric_row *row)
{
    double count = 0;
    for (size_t i = 0; i <= HISTOGRAM_BOUNDS; i++) {
        if (i < HISTOGRAM_BOUNDS)
            buf_printf(out, "%s_bucket{le=\"%g\"}", metric->name, metric->bounds[i]);
        else
            buf_printf(out, "%s_bucket{le=\"+Inf\"}", metric->name);
        put_value(out, count += metric_value(row, i));
    }
    buf_printf(out, "%s_sum", metric->name);
    put_value(out, metric_value(row, HISTOGRAM_BOUNDS + 1));
    buf_printf(out, "%s_count", metric->name);
    put_value(out, count);
}

int serve_metrics(struct call *call, struct error *err)
{
    static struct figures figures;
    struct metric_request request = { 0 };
    for (size_t i = 0; i < ARRAY_SIZE(metrics); i++)
        request.families |= FAMILY_BIT(metrics[i].family);
    if (figures_fetch(call, request, &figures, err) < 0)
        return -EIO;
    call->type = "text/plain; version=0.0.4; charset=utf-8";
    for (const struct metric *metric = metrics; metric < metrics + ARRAY_SIZE(metrics); metric++) {
        buf_printf(&call->out, "# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help, metric->name,
                   metric->bounds                                ? "histogram"
                   : streq(strrchr(metric->name, '_'), "_total") ? "counter"
                                                                 : "gauge");
        EACH (struct metric_row, row, &figures.rows[metric->family])
            (metric->bounds ? put_histogram : put_series)(&call->out, metric, row);
    }
    buf_puts(&call->out, "# HELP " EXPIRY " When the token of this scrape ends.\n# TYPE " EXPIRY " gauge\n" EXPIRY);
    put_value(&call->out, floor(usec_to_seconds(call->session.user->token.expires_usec)));
    return 0;
}
