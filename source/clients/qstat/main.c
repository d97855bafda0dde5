/* qstat: shows jobs and queues. */
#include "base/number.h"
#include "client/details.h"
#include "client/words.h"
#include "qstat.h"

static int set_states(UNUSED const struct flag *flag, const char *value, void *settings, struct error *err)
{
    static const struct {
        const char *letters;
        uint32_t states;
    } names[] = {
        { "hu", SHOW_HOLD_USER },
        { "ho", SHOW_HOLD_OPERATOR },
        { "hs", SHOW_HOLD_SYSTEM },
        { "hd", SHOW_HOLD_ARRAY },
        { "hj", SHOW_HOLD_JOB },
        { "ha", SHOW_HOLD_TIME },
        { "h",
          SHOW_HOLD_USER | SHOW_HOLD_OPERATOR | SHOW_HOLD_SYSTEM | SHOW_HOLD_ARRAY | SHOW_HOLD_JOB | SHOW_HOLD_TIME },
        { "p", SHOW_PENDING },
        { "r", SHOW_RUNNING },
        { "s", SHOW_SUSPENDED },
        { "a", SHOW_PENDING | SHOW_RUNNING | SHOW_SUSPENDED },
    };
    uint32_t states = 0;
    for (const char *at = value; *at;) {
        size_t i = 0;
        while (i < ARRAY_SIZE(names) && !text_after(at, names[i].letters))
            i++;
        if (i == ARRAY_SIZE(names))
            return error_set(err, -EINVAL,
                             *at == 'z' ? "error: qstat -s %s is not available in this release"
                                        : "error: invalid option argument \"-s %s\"",
                             value);
        states |= names[i].states;
        at += strlen(names[i].letters);
    }
    ((struct settings *)settings)->query.states = states;
    return 0;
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
    ((struct settings *)settings)->query.parts = QUERY_DETAILS;
    return value ? flag_list(flag, value, settings, err) : 0;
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
    { "-s",   "states", set_states,   0,                                      "only jobs in these states: p r s h hu ho hs hd hj ha a" },
    { "-u",   "users",  flag_list,    offsetof(struct settings, query.users), "the jobs of these users; '*' for everyone's" },
    { "-xml", NULL,     flag_set,     offsetof(struct settings, xml),         "print the listing as XML" },
    QUEUE_SELECTION_FLAGS(struct settings),
    { .name = "-explain" }, { .name = "-ext" }, { .name = "-F" }, { .name = "-ncb" }, { .name = "-pri" },
    { .name = "-r" }, { .name = "-t" }, { .name = "-urg" },
};
/* clang-format on */
static const struct command command = { "qstat", NULL, flags, ARRAY_SIZE(flags), add_operand };

static int take_defaults(const struct words *words, void *settings, struct error *err)
{
    return flags_parse(&command, words->plain.items, settings, err);
}

/* The cluster's file, the user's, and the command line. A later list of users replaces an earlier one. */
static int read_options(const struct cell *cell, char **arguments, struct settings *settings, struct error *err)
{
    AUTO(freep) char *site = cell_path(cell, "sge_qstat"), *home = home_file(".sge_qstat");
    AUTO(strv_free) struct strv users = { 0 };
    const char *paths[] = { site, home };
    strv_push(&users, "$user");
    for (size_t i = 0; i <= ARRAY_SIZE(paths); i++) {
        if (i == ARRAY_SIZE(paths) ? flags_parse(&command, arguments, settings, err) < 0
                                   : paths[i] && option_file_read(paths[i], false, take_defaults, settings, err) < 0)
            return -EINVAL;
        if (settings->query.users.count)
            strv_move(&users, &settings->query.users);
    }
    strv_move(&settings->query.users, &users);
    return 0;
}

static bool print_details(unsigned type, void *message, void *count)
{
    AUTO(buf_free) struct buf text = { 0 };
    if (type != MSG_JOB_DETAILS)
        return false;
    details_format(message, NULL, &text);
    printf("==============================================================\n%s", text.data);
    ++*(unsigned *)count;
    return true;
}

static int show_details(struct session *session, const struct settings *settings, struct error *err)
{
    AUTO(buf_free) struct buf names = { 0 };
    unsigned count = 0;
    if (settings->xml || settings->query.jobs.count == 0)
        return error_set(err, -ENOTSUP, "error: qstat -j %s is not available in this release",
                         settings->xml ? "with -xml" : "without a job");
    if (session_call(session, MSG_QUERY, &settings->query, print_details, &count, err) < 0)
        return -EIO;
    strv_join(&settings->query.jobs, ", ", &names);
    return count || session->status ? 0
                                    : error_set(err, -ENOENT, "Following jobs do not exist: \n%s", buf_text(&names));
}

struct summary summarize(const struct vec *queues, uint32_t *index)
{
    struct summary sum = { .name = ((struct queue_row *)queues->items[*index])->queue };
    double weight = 0;
    for (const struct queue_row *row; (row = queues->items[*index]) && streq(row->queue, sum.name); ++*index) {
        sum.used += row->used;
        sum.total += row->total;
        if (strpbrk(row->states, "cdsuE"))
            sum.needing_care += row->total;
        else if (*row->states)
            sum.unavailable += row->total;
        else if (row->total > row->used)
            sum.available += row->total - row->used;
        if (row->np_load_avg) {
            sum.load += strtod(row->np_load_avg, NULL) * row->total;
            weight += row->total;
        }
    }
    sum.load = weight > 0 ? sum.load / weight : NAN;
    return sum;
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
    bool needs_queues = settings->full || settings->by_cluster_queue || query->queues.count;
    query->parts = (settings->by_cluster_queue ? 0 : QUERY_JOBS) | (needs_queues ? QUERY_QUEUES : 0);
    if (status_fetch(session, query, &status, err) < 0)
        return -EIO;
    if (query->queues.count && status.queues.count == 0) {
        advise("no queue matches");
        session->status = 1;
        return 0;
    }
    if (settings->each_task)
        split_into_tasks(&status.waiting);
    (settings->xml ? xml_print : text_print)(settings, &status);
    return 0;
}

int main(int argc, char **argv)
{
    struct settings settings = { .query.states = SHOW_PENDING | SHOW_RUNNING | SHOW_SUSPENDED };
    struct session session = { 0 };
    struct error err;
    if (argc == 2 && streq(argv[1], "-help")) /* it needs no cluster */
        flags_parse(&command, argv + 1, &settings, &err);
    int rc = session_open(&session, &err);
    if (rc == 0 && (rc = read_options(&session.cell, argv + 1, &settings, &err)) == 0)
        rc = settings.query.parts == QUERY_DETAILS ? show_details(&session, &settings, &err)
                                                   : show_listing(&session, &settings, &err);
    query_clear(&settings.query);
    return command_finish(&session, rc, &err);
}
