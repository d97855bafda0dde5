/* qhost: the execution hosts, with their load, and on request their queues, jobs and resources. */
#include "base/clock.h"
#include "base/host_list.h"
#include "base/number.h"
#include "client/markup.h"
#include "client/status.h"
#include "model/host.h"
#include "model/names.h"
#include "states.h"
#include "views/hosts.h"

struct settings {
    struct query query;
    enum format format;
    bool queues, jobs, no_topology, states;
    bool job_heading_shown;
    bool names_inuse; /* -F has m_topology_inuse by name */
};

enum style { AS_TEXT, AS_LOAD, AS_SIZE };

static const struct column {
    const char *heading, *value;
    int width;
    enum style style;
    bool of_topology;
} columns[] = {
    { "ARCH", "arch", -12, AS_TEXT, false },       { "NCPU", "num_proc", 4, AS_TEXT, false },
    { "NSOC", "m_socket", 4, AS_TEXT, true },      { "NCOR", "m_core", 4, AS_TEXT, true },
    { "NTHR", "m_thread", 4, AS_TEXT, true },      { NULL, NULL, 5, AS_LOAD, false },
    { "MEMTOT", "mem_total", 7, AS_SIZE, false },  { "MEMUSE", "mem_used", 7, AS_SIZE, false },
    { "SWAPTO", "swap_total", 7, AS_SIZE, false }, { "SWAPUS", "swap_used", 7, AS_SIZE, false },
};

#define TOPOLOGY "m_topology"
#define TOPOLOGY_INUSE "m_topology_inuse"

static const struct host_style {
    const char *load_heading, *load_value; /* of the column that has none */
    int indent;                            /* of resources */
    bool joins_topologies;                 /* the one in use follows m_topology, and has no line of its own */
} styles[DIALECT_COUNT] = {
    [DIALECT_SGE] = { "LOAD", "load_avg", 3 },
    [DIALECT_OCS] = { "LOAD", "load_avg", 4, true },
    [DIALECT_UGE] = { "NLOAD", "np_load_avg", 3 },
};

static const struct host_style *host_style(void)
{
    return &styles[dialect_in_use()];
}

static const char *value_name(const struct column *column)
{
    return text_or(column->value, host_style()->load_value);
}

static void format_cell(const struct column *column, const char *text, struct buf *out)
{
    double number;
    if (!text || column->style == AS_TEXT || !parse_size(text, &number))
        buf_puts(out, text_or(text, "-"));
    else if (column->style == AS_SIZE)
        format_size(out, number, 1);
    else
        buf_printf(out, "%.*f", number < 100 ? 2 : number < 1000 ? 1 : 0, number);
}

/* NULL gives the headings. */
static void format_host(const struct settings *settings, const struct host_row *row, struct buf *out)
{
    buf_printf(out, "%-23s", row ? row->name : "HOSTNAME");
    for (const struct column *column = columns; column < columns + ARRAY_SIZE(columns); column++) {
        AUTO(buf_free) struct buf cell = { 0 };
        format_cell(column,
                    row ? pairs_get(&row->load, value_name(column))
                        : text_or(column->heading, host_style()->load_heading),
                    &cell);
        if (!column->of_topology || !settings->no_topology)
            buf_printf(out, " %*s", column->width, cell.data);
    }
    buf_putc(out, '\n');
}

/* Its place among offers such as hl:arch=lx-amd64, or their count. */
static uint32_t find_offer(const struct strv *offers, const char *prefix)
{
    uint32_t i = 0;
    while (i < offers->count && !text_after(offers->items[i] + strlen("hl:"), prefix))
        i++;
    return i;
}

static void join_topologies(const struct settings *settings, struct strv *offers)
{
    uint32_t whole = find_offer(offers, TOPOLOGY "="), inuse = find_offer(offers, TOPOLOGY_INUSE "=");
    if (inuse == offers->count)
        return;
    if (whole < offers->count) {
        AUTO(freep) char *old = offers->items[whole];
        offers->items[whole] = xasprintf("%s (%s)", old, pair_value(offers->items[inuse]));
    }
    if (!settings->names_inuse)
        strv_remove_at(offers, inuse);
}

static void format_resources(const struct settings *settings, const struct host_row *row, struct buf *out)
{
    bool all = strv_contains(&settings->query.shown_resources, "*");
    EACH (char, offer, &row->resources)
        buf_printf(out, "%*s%s\n", host_style()->indent,
                   offer == row->resources.items[0] && !all ? "    Host Resource(s):      " : "", offer);
}

static void format_jobs(struct settings *settings, const struct status *status, const struct queue_row *queue,
                        struct buf *out)
{
    static const char heading[] =
        " prior   name       user         state submit/start at     queue      master ja-task-ID ";
    AUTO(freep) char *instance = xasprintf("%s@%s", queue->queue, queue->host);
    EACH (struct job_row, job, status_jobs_in(status, queue)) {
        const struct grant *grant = status_grant_in(job, queue);
        for (uint32_t slot = 0; slot < status_slot_lines(job, grant); slot++) {
            if (!settings->job_heading_shown && !settings->queues) {
                buf_printf(out, "   %-*s%s\n   ", dialect_style()->id_width, "job-ID", heading);
                status_format_job_rule((size_t)dialect_style()->id_width + strlen(heading), out);
            }
            settings->job_heading_shown = true;
            buf_puts(out, "   ");
            if (slot == 0)
                status_format_job(job, out);
            buf_printf(out, "%*s", slot ? dialect_style()->id_width + STATUS_JOB_WIDTH : 0, "");
            if (!settings->queues)
                buf_printf(out, "%-10.10s ", instance);
            buf_printf(out, "%-6s %s\n", grant == job->grants.items[0] && slot == 0 ? "MASTER" : "SLAVE",
                       text_or(job->tasks, "       "));
        }
    }
}

static void format_text(struct settings *settings, const struct status *status, const struct host_row *host,
                        const struct vec *queues, struct buf *out)
{
    if (host == status->hosts.items[0]) {
        format_host(settings, NULL, out);
        status_format_rule(out->size - 1, out);
    }
    format_host(settings, host, out);
    format_resources(settings, host, out);
    EACH (struct queue_row, queue, queues) {
        AUTO(freep) char *slots = xasprintf("%u/%u/%u", queue->reserved, queue->used, queue->total);
        if (settings->queues)
            buf_printf(out, "   %-20s %-5s %-13s %s\n", queue->queue, queue->type, slots, queue->states);
        format_jobs(settings, status, queue, out);
    }
}

static void format_xml_job(const struct job_row *job, const struct queue_row *queue, bool is_master, struct buf *out)
{
    AUTO(freep) char *priority = xasprintf("'%f'", job->priority),
                     *instance = xasprintf("%s@%s", queue->queue, queue->host);
    AUTO(freep) char *start = xasprintf("%" PRIu64, job->time_usec / USEC_PER_SEC);
    const char *const values[][2] = { { "qinstance_name", instance },
                                      { "job_name", job->name },
                                      { "job_owner", job->owner },
                                      { "job_state", job->state },
                                      { "start_time", start },
                                      { "queue_name", instance },
                                      { "pe_master", is_master ? "MASTER" : "SLAVE" },
                                      { "taskid", job->tasks } };
    buf_printf(out, " <job name='%u'>\n   <jobvalue jobid='%u' name='priority'>%s</jobvalue>\n", job->job, job->job,
               priority);
    for (size_t i = 0; i < ARRAY_SIZE(values); i++)
        if (values[i][1])
            xml_append(out, "   <jobvalue jobid='%u' name='%s'>%s</jobvalue>\n", job->job, values[i][0], values[i][1]);
    buf_puts(out, " </job>\n");
}

static void format_xml_queue(const struct queue_row *queue, struct buf *out)
{
    const struct {
        const char *name;
        uint32_t value;
    } numbers[] = { { "slots_used", queue->used }, { "slots", queue->total }, { "slots_resv", queue->reserved } };
    xml_append(out, " <queue name='%s'>\n   <queuevalue qname='%s' name='qtype_string'>%s</queuevalue>\n", queue->queue,
               queue->queue, queue->type);
    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
        xml_append(out, "   <queuevalue qname='%s' name='%s'>%u</queuevalue>\n", queue->queue, numbers[i].name,
                   numbers[i].value);
    xml_append(out, "   <queuevalue qname='%s' name='state_string'>%s</queuevalue>\n </queue>\n", queue->queue,
               queue->states);
}

static void format_xml(const struct settings *settings, const struct status *status, const struct host_row *host,
                       const struct vec *queues, struct buf *out)
{
    xml_append(out, " <host name='%s'>\n", host->name);
    for (const struct column *column = columns; column < columns + ARRAY_SIZE(columns); column++) {
        AUTO(buf_free) struct buf cell = { 0 };
        format_cell(column, pairs_get(&host->load, value_name(column)), &cell);
        if (!column->of_topology || !settings->no_topology)
            xml_append(out, "   <hostvalue name='%s'>%s</hostvalue>\n",
                       column == columns ? "arch_string" : value_name(column), cell.data);
    }
    EACH (char, offer, &host->resources) {
        AUTO(freep) char *name = pair_name(offer + strlen("hl:")), *source = xstrndup(offer, 2);
        xml_append(out, "   <resourcevalue name='%s' dominance='%s'>%s</resourcevalue>\n", name, source,
                   pair_value(offer));
    }
    EACH (struct queue_row, queue, queues) {
        if (settings->queues)
            format_xml_queue(queue, out);
        EACH (struct job_row, job, status_jobs_in(status, queue))
            for (uint32_t slot = 0; slot < status_slot_lines(job, status_grant_in(job, queue)); slot++)
                format_xml_job(job, queue, slot == 0 && status_grant_in(job, queue) == job->grants.items[0], out);
    }
    buf_puts(out, " </host>\n");
}

static void print(struct settings *settings, struct status *status)
{
    AUTO(buf_free) struct buf out = { 0 };
    struct json_writer json = { .out = &out };
    uint32_t next = 0;
    if (settings->format == FORMAT_XML)
        xml_begin(&out, "<qhost", "qhost/qhost");
    if (settings->format == FORMAT_JSON)
        status_open_json(&json, "hosts");
    EACH (struct host_row, host, &status->hosts) {
        AUTO(vec_free) struct vec queues = queues_of_host(status, host, &next);
        if (host_style()->joins_topologies)
            join_topologies(settings, &host->resources);
        if (settings->format == FORMAT_JSON)
            view_host(&json, status, host, &queues);
        else if (settings->format == FORMAT_XML)
            format_xml(settings, status, host, &queues, &out);
        else
            format_text(settings, status, host, &queues, &out);
        status_flush(&out, false);
    }
    if (settings->format == FORMAT_XML)
        buf_puts(&out, "</qhost>\n");
    if (settings->format == FORMAT_JSON)
        status_close_json(&json);
    status_flush(&out, true);
}

static int run(struct session *session, struct settings *settings, struct error *err)
{
    AUTO(status_free) struct status status = { 0 };
    struct query *query = &settings->query;
    bool jobs = settings->jobs || query->users.count;
    query->parts = QUERY_HOSTS | (jobs ? QUERY_JOBS | QUERY_QUEUES : 0) | (settings->queues ? QUERY_QUEUES : 0);
    query->states = SHOW_RUNNING | SHOW_SUSPENDED;
    if (settings->states && (settings->format == FORMAT_XML || settings->queues || query->shown_resources.count))
        return error_set(err, -EINVAL, "error: -state does not go with -F, -q or XML");
    if (settings->states)
        query->parts = QUERY_HOSTS | QUERY_JOBS | QUERY_EXPLANATIONS;
    if (session_open(session, err) < 0)
        return -EIO;
    if (settings->format == FORMAT_JSON) /* it is ours alone */
        dialect_use(DIALECT_SGE);
    struct strv *shown = &query->shown_resources;
    settings->names_inuse = strv_contains(shown, TOPOLOGY_INUSE) || strv_contains(shown, "utopo");
    if (host_style()->joins_topologies && shown->count)
        strv_add(shown, TOPOLOGY_INUSE);
    if (status_fetch(session, query, &status, err) < 0)
        return -EIO;
    if (settings->states)
        states_print(&status, settings->format == FORMAT_JSON);
    else
        print(settings, &status);
    return 0;
}

static int add_hosts(UNUSED const struct flag *flag, const char *value, void *settings, UNUSED struct error *err)
{
    host_list_words(&((struct settings *)settings)->query.hosts, value);
    return 0;
}

/* `qhost -h a b` goes on with the list. */
static int add_host(const char *word, void *context, struct error *err)
{
    if (((struct settings *)context)->query.hosts.count == 0)
        return error_set(err, -EINVAL, "error: invalid option argument \"%s\"; see qhost -help", word);
    return add_hosts(NULL, word, context, err);
}

int main(UNUSED int argc, char **argv)
{
    /* clang-format off */
    static const struct flag flags[] = {
        { "-F",   "[names]",   flag_list, offsetof(struct settings, query.shown_resources),       "show all resources, or these" },
        { "-h",   "hosts",     add_hosts, 0,                                          "only these hosts: names, patterns or @groups" },
        { "-j",   NULL,        flag_set,  offsetof(struct settings, jobs),            "show the jobs on each host" },
        { "-l",   "resources", flag_list, offsetof(struct settings, query.resources), "only hosts that offer these now" },
        { "-ncb", NULL,        flag_set,  offsetof(struct settings, no_topology),     "leave out sockets, cores and threads" },
        { "-q",   NULL,        flag_set,  offsetof(struct settings, queues),          "show the queues on each host" },
        { "-state", NULL,      flag_set,  offsetof(struct settings, states),          "list the hosts that are not fully in service, and why" },
        { "-u",   "users",     flag_list, offsetof(struct settings, query.users),     "show the jobs of these users" },
        FORMAT_FLAGS(struct settings),
        SESSION_FLAG,
    };
    /* clang-format on */
    static const struct command command = { "qhost", NULL, flags, ARRAY_SIZE(flags), add_host };
    struct settings settings = { 0 };
    struct session session = { 0 };
    struct error err;
    int rc = flags_parse(&command, argv + 1, &settings, &err) < 0 ? -EINVAL : run(&session, &settings, &err);
    query_clear(&settings.query);

    return command_finish(&session, rc, &err);
}
