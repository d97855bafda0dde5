/* qstat: shows jobs and queues. */
#include "base/number.h"
#include "client/details.h"
#include "client/words.h"
#include "demand.h"
#include "jobs.h"
#include "listing.h"
#include "starts.h"
#include "table.h"
#include "views/fields.h"

#define STATES "p r s z h hu ho hs hd hj ha a qw hqw Eqw"

static int set_states(UNUSED const struct flag *flag, const char *value, void *settings, struct error *err)
{
    ((struct settings *)settings)->has_states = true;
    int rc = job_filter_parse(value, &((struct settings *)settings)->query.states, err);
    if (rc < 0)
        advise("The states are " STATES "; f lists those that have ended, with their outcomes.");
    return rc;
}

static int set_columns(UNUSED const struct flag *flag, const char *value, void *context, struct error *err)
{
    struct settings *settings = context;
    if (streq(value, "help")) {
        table_print_help();
        exit(fflush(stdout) != 0);
    }
    vec_free(&settings->columns);
    return row_fields_parse(value, &settings->columns, err);
}

static int set_grouping(UNUSED const struct flag *flag, const char *value, void *context, struct error *err)
{
    struct settings *settings = context;
    if (value[strspn(value, "cdt,")])
        return error_set(err, -EINVAL, "error: invalid option argument \"-g %s\"", value);
    settings->by_cluster_queue |= strchr(value, 'c') != NULL;
    settings->each_task |= strchr(value, 'd') != NULL;
    settings->each_slot |= strchr(value, 't') != NULL;
    return 0;
}

static int set_jobs(const struct flag *flag, const char *value, void *settings, struct error *err)
{
    ((struct settings *)settings)->of_jobs = true;
    ((struct settings *)settings)->why |= streq(flag->name, "-why");
    return value ? flag_list(flag, value, settings, err) : 0;
}

static int set_explain(const struct flag *flag, const char *value, void *settings, struct error *err)
{
    if (value[strspn(value, "acAEm")])
        return error_set(err, -EINVAL, "error: invalid option argument \"-explain %s\"", value);
    return flag_text(flag, value, settings, err);
}

/* `qstat -j 1 2` and `qstat -u a b` go on with the list. */
static int add_operand(const char *word, void *context, struct error *err)
{
    struct query *query = &((struct settings *)context)->query;
    if (query->jobs.count == 0 && query->users.count == 0)
        return error_set(err, -EINVAL, "error: invalid option argument \"%s\"; see qstat -help", word);
    strv_split(query->jobs.count ? &query->jobs : &query->users, word, LIST_SEPARATORS);
    return 0;
}

/* clang-format off */
static const struct flag flags[] = {
    { "-f",   NULL,     flag_set,     offsetof(struct settings, full),        "list the queue instances, with their jobs" },
    { "-g",   "c|d|t",  set_grouping, 0,                                      "a line for each cluster queue, array task, or slot" },
    { "-j",   "[jobs]", set_jobs,     offsetof(struct settings, query.jobs),  "all about these jobs, by number, name or pattern" },
    { "-ne",  NULL,     flag_set,     offsetof(struct settings, hide_empty),  "with -f: leave out empty queues" },
    { "-o",   "columns", set_columns, 0,                                     "print these columns, uncut; -o help lists them" },
    { "-s",   "states", set_states,   0,                                      "only jobs in these states: " STATES "; f for ended ones" },
    { "-u",   "users",  flag_list,    offsetof(struct settings, query.users), "the jobs of these users; '*' for everyone's" },
    { "-explain", "a|c|A|E|m", set_explain, offsetof(struct settings, explain), "say why queues are in these states" },
    { "-ext", NULL,      flag_set,     offsetof(struct settings, tickets),     "add projects, usage and tickets" },
    { "-F",   "[names]", flag_list,    offsetof(struct settings, query.shown_resources), "like -f, with all resources, or these" },
    { "-ncb", NULL,      flag_set,     offsetof(struct settings, no_binding),  "with -r: leave out the binding" },
    { "-nenv", NULL,     flag_set,     offsetof(struct settings, no_variables), "with -j: leave out the environment" },
    { "-njd", NULL,      flag_set,     offsetof(struct settings, no_tasks),    "with -j: leave out the running tasks" },
    { "-pri", NULL,      flag_set,     offsetof(struct settings, priority),    "add what makes up the priority" },
    { "-r",   NULL,      flag_set,     offsetof(struct settings, requests),    "add what each job has requested" },
    { "-start", "[jobs]", set_starts,  offsetof(struct settings, query.jobs),  "when waiting jobs are expected to start" },
    { "-t",   NULL,      flag_set,     offsetof(struct settings, pe_tasks),    "like -g t, with the tasks of parallel jobs" },
    { "-urg", NULL,      flag_set,     offsetof(struct settings, urgency),     "add what makes up the urgency" },
    { "-why", "[jobs]",  set_jobs,     offsetof(struct settings, query.jobs),  "say in plain words why these jobs wait; with -g c, sum up all by cause" },
    FORMAT_FLAGS(struct settings),
    QUEUE_SELECTION_FLAGS(struct settings),
    SESSION_FLAG,
};
/* clang-format on */
static const struct command command = { "qstat", NULL, flags, ARRAY_SIZE(flags), add_operand };

static void settings_clear(struct settings *settings)
{
    query_clear(&settings->query);
    vec_free(&settings->columns);
    free(settings->explain);
}

static bool has_job_layout(const struct settings *settings)
{
    return settings->starts || settings->full || settings->each_slot || settings->explain ||
           settings->query.shown_resources.count || settings->tickets || settings->urgency || settings->priority ||
           settings->requests || settings->pe_tasks || settings->format == FORMAT_XML;
}

/* The summary is of the whole cluster, whatever the files of defaults select. */
static int show_why(struct session *session, struct settings *settings, char *const *arguments, struct error *err)
{
    AUTO(settings_clear) struct settings own = { 0 };
    flags_parse(&command, arguments, &own, &(struct error){ 0 }); /* it has been read once */
    if (!own.by_cluster_queue)
        return settings->query.jobs.count
                   ? show_jobs(session, settings, err)
                   : error_set(err, -EINVAL, "error: -why needs a list of jobs, or -g c to sum up all that wait");
    if (own.query.jobs.count || own.has_states || own.columns.count || own.query.queue_states || own.each_task ||
        own.hide_empty || has_job_layout(&own))
        return error_set(err, -EINVAL,
                         "error: -why -g c takes no jobs, and of the other options only -u, -q, -l, -pe, -U and "
                         "-fmt json");
    own.format = settings->format == FORMAT_JSON ? FORMAT_JSON : FORMAT_TEXT;
    return show_demand(session, &own, err);
}

/* The files of defaults do not stand in the way of what the command line asks for. */
static void prefer_command_line(struct settings *settings, char *const *arguments)
{
    AUTO(settings_clear) struct settings own = { 0 };
    struct query *query = &settings->query;
    if (!has_tables(settings))
        return;
    flags_parse(&command, arguments, &own, &(struct error){ 0 }); /* it has been read once */
    bool has_layout = own.of_jobs || own.by_cluster_queue || has_job_layout(&own);
    settings->has_states = own.has_states;
    if (!has_tables(&own) && has_layout) {
        vec_free(&settings->columns);
        query->states &= ~(uint32_t)SHOW_ENDED;
    }
    if (!has_tables(&own))
        return;
    settings->by_cluster_queue = own.by_cluster_queue;
    settings->format = settings->format == FORMAT_XML ? own.format : settings->format;
    if (own.query.jobs.count && !own.has_states)
        query->states = SHOW_PRESENT;
    if (own.query.jobs.count || (own.query.states & SHOW_ENDED)) {
        strv_move(&query->queues, &own.query.queues);
        strv_move(&query->resources, &own.query.resources);
        strv_move(&query->pes, &own.query.pes);
        strv_move(&query->access_users, &own.query.access_users);
        text_replace(&query->queue_states, own.query.queue_states);
    }
}

int main(UNUSED int argc, char **argv)
{
    AUTO(settings_clear) struct settings settings = { .query.states = SHOW_PRESENT };
    struct session session = { 0 };
    struct error err;
    int rc = status_read_options(&session, &command, "sge_qstat", argv + 1, &settings, &settings.query, &err);
    if (rc == 0)
        prefer_command_line(&settings, argv + 1);
    if (settings.format == FORMAT_JSON) /* it is ours alone */
        dialect_use(DIALECT_SGE);
    if (rc == 0 && settings.why && (settings.by_cluster_queue || !settings.query.jobs.count))
        rc = show_why(&session, &settings, argv + 1, &err);
    else if (rc == 0)
        rc = (settings.starts         ? show_starts
              : has_tables(&settings) ? show_listing
              : settings.of_jobs      ? show_jobs
                                      : show_listing)(&session, &settings, &err);
    return command_finish(&session, rc, &err);
}
