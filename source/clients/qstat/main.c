/* qstat: shows jobs and queues. */
#include "base/number.h"
#include "client/details.h"
#include "client/words.h"
#include "jobs.h"
#include "json.h"
#include "starts.h"
#include "text.h"
#include "xml.h"

static int set_states(UNUSED const struct flag *flag, const char *value, void *settings, struct error *err)
{
    return job_filter_parse(value, &((struct settings *)settings)->query.states, err);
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
    if (value[strspn(value, "acAE")])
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
    { "-s",   "states", set_states,   0,                                      "only jobs in these states: p r s z h hu ho hs hd hj ha a" },
    { "-u",   "users",  flag_list,    offsetof(struct settings, query.users), "the jobs of these users; '*' for everyone's" },
    { "-explain", "a|c|A|E", set_explain, offsetof(struct settings, explain), "say why queues are in these states" },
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
    { "-why", "jobs",    set_jobs,     offsetof(struct settings, query.jobs),  "say in plain words why these jobs wait" },
    FORMAT_FLAGS(struct settings),
    QUEUE_SELECTION_FLAGS(struct settings),
    SESSION_FLAG,
};
/* clang-format on */
static const struct command command = { "qstat", NULL, flags, ARRAY_SIZE(flags), add_operand };

static int compare_instances(const void *a, const void *b)
{
    const struct queue_row *x = *(struct queue_row *const *)a, *y = *(struct queue_row *const *)b;
    int order = x->seq_no != y->seq_no ? (x->seq_no < y->seq_no ? -1 : 1) : strcmp(x->queue, y->queue);
    return order ? order : strcmp(x->host, y->host);
}

/* -g c sums whole queues, also if the options choose only some of their instances. */
static int fetch_whole_queues(struct session *session, struct status *status, struct error *err)
{
    AUTO(query_clear) struct query query = { .parts = QUERY_QUEUES };
    EACH (struct queue_row, row, &status->queues)
        strv_add(&query.queues, row->queue);
    messages_free(&status->queues, MSG_QUEUE_ROW);
    return query.queues.count ? status_fetch(session, &query, status, err) : 0;
}

/* -g d */
static void split_into_tasks(struct vec *waiting)
{
    struct vec rows = { 0 };
    EACH (struct job_row, row, waiting) {
        AUTO(ranges_free) struct ranges tasks = { 0 };
        if (!row->tasks || ranges_parse(row->tasks, RANGE_TASKS, &tasks, &(struct error){ 0 }) < 0)
            vec_push(&rows, object_copy(&job_row_type, row));
        text_replace(&row->tasks, NULL);
        for (const struct range *range = tasks.items; range < tasks.items + tasks.count; range++) {
            for (uint32_t task = range->first; task <= range->last; task += range->step) {
                struct job_row *copy = object_copy(&job_row_type, row);
                copy->tasks = xasprintf("%u", task);
                vec_push(&rows, copy);
            }
        }
    }
    messages_free(waiting, MSG_JOB_ROW);
    *waiting = rows;
}

static int show_listing(struct session *session, struct settings *settings, struct error *err)
{
    AUTO(status_free) struct status status = { 0 };
    struct query *query = &settings->query;
    settings->full |= settings->explain || query->shown_resources.count;
    bool narrowed = query->queues.count || query->resources.count || query->pes.count || query->access_users.count ||
                    query->queue_states;
    settings->by_instance = narrowed || settings->each_slot || settings->each_task;
    settings->each_slot |= settings->pe_tasks;
    bool needs_queues = settings->full || settings->by_cluster_queue || settings->by_instance;
    bool needs_details =
        settings->tickets || settings->urgency || settings->priority || settings->requests || settings->pe_tasks;
    query->parts = (settings->by_cluster_queue ? 0 : QUERY_JOBS) | (needs_queues ? QUERY_QUEUES : 0) |
                   (needs_details ? QUERY_ROW_DETAILS : 0) | (settings->explain ? QUERY_EXPLANATIONS : 0);
    if (status_fetch(session, query, &status, err) < 0)
        return -EIO;
    if (query->queues.count && status.queues.count == 0) {
        advise("no queue matches");
        session->status = 1;
        return 0;
    }
    if (settings->by_cluster_queue && narrowed && fetch_whole_queues(session, &status, err) < 0)
        return -EIO;
    if (!settings->by_cluster_queue)
        vec_sort(&status.queues, compare_instances);
    if (settings->each_task)
        split_into_tasks(&status.waiting);
    (settings->format == FORMAT_XML    ? xml_print
     : settings->format == FORMAT_JSON ? json_print
                                       : text_print)(settings, &status);
    return 0;
}

int main(UNUSED int argc, char **argv)
{
    struct settings settings = { .query.states = SHOW_PENDING | SHOW_RUNNING | SHOW_SUSPENDED };
    struct session session = { 0 };
    struct error err;
    int rc = status_read_options(&session, &command, "sge_qstat", argv + 1, &settings, &settings.query, &err);
    if (settings.format == FORMAT_JSON) /* it is ours alone */
        dialect_use(DIALECT_SGE);
    if (rc == 0)
        rc = (settings.starts ? show_starts : settings.of_jobs ? show_jobs : show_listing)(&session, &settings, &err);
    query_clear(&settings.query);
    free(settings.explain);
    return command_finish(&session, rc, &err);
}
