/* qhost: the execution hosts, with their load, and on request their queues, jobs and resources. */
#include "base/number.h"
#include "client/status.h"
#include "model/host.h"
#include "model/names.h"

struct settings {
    struct query query;
    struct strv resources;
    bool queues, jobs, no_topology;
    bool job_heading_shown;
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
    { "NTHR", "m_thread", 4, AS_TEXT, true },      { "LOAD", "load_avg", 5, AS_LOAD, false },
    { "MEMTOT", "mem_total", 7, AS_SIZE, false },  { "MEMUSE", "mem_used", 7, AS_SIZE, false },
    { "SWAPTO", "swap_total", 7, AS_SIZE, false }, { "SWAPUS", "swap_used", 7, AS_SIZE, false },
};

/* NULL gives the headings. */
static void format_host(const struct settings *settings, const struct host_row *row, struct buf *out)
{
    buf_printf(out, "%-23s", row ? row->name : "HOSTNAME");
    for (const struct column *column = columns; column < columns + ARRAY_SIZE(columns); column++) {
        AUTO(buf_free) struct buf cell = { 0 };
        const char *text = row ? pairs_get(&row->load, column->value) : column->heading;
        double number;
        if (column->of_topology && settings->no_topology)
            continue;
        if (!text || column->style == AS_TEXT || !parse_size(text, &number))
            buf_puts(&cell, text_or(text, "-"));
        else if (column->style == AS_SIZE)
            format_size(&cell, number, 1);
        else
            buf_printf(&cell, "%.*f", number < 100 ? 2 : number < 1000 ? 1 : 0, number);
        buf_printf(out, " %*s", column->width, cell.data);
    }
    buf_putc(out, '\n');
}

static void format_resources(const struct settings *settings, const struct host_row *row, struct buf *out)
{
    bool all = strv_contains(&settings->resources, "*"), first = true;
    EACH (char, offer, &row->resources) {
        AUTO(freep) char *name = pair_name(offer + strlen("hl:"));
        if (all || strv_contains(&settings->resources, name)) {
            buf_printf(out, "%s%s\n", first && !all ? "    Host Resource(s):      " : "   ", offer);
            first = false;
        }
    }
}

static void format_jobs(struct settings *settings, const struct status *status, const struct queue_row *queue,
                        struct buf *out)
{
    static const char heading[] =
        "job-ID  prior   name       user         state submit/start at     queue      master ja-task-ID ";
    AUTO(freep) char *instance = xasprintf("%s@%s", queue->queue, queue->host);
    EACH (struct job_row, job, &status->running) {
        const struct grant *grant = status_grant_in(job, queue);
        for (uint32_t slot = 0; grant && slot < grant->slots; slot++) {
            if (!settings->job_heading_shown) {
                buf_printf(out, "   %s\n   ", heading);
                status_format_rule(strlen(heading) - 1, out);
            }
            settings->job_heading_shown = true;
            buf_puts(out, "   ");
            if (slot == 0)
                status_format_job(job, out);
            buf_printf(out, "%*s%-10.10s %-6s %s\n", slot ? STATUS_JOB_WIDTH : 0, "", instance,
                       grant == job->grants.items[0] && slot == 0 ? "MASTER" : "SLAVE", text_or(job->tasks, "       "));
        }
    }
}

static void print(struct settings *settings, const struct status *status)
{
    AUTO(buf_free) struct buf out = { 0 };
    if (status->hosts.count == 0)
        return;
    format_host(settings, NULL, &out);
    status_format_rule(out.size - 1, &out);
    EACH (struct host_row, host, &status->hosts) {
        format_host(settings, host, &out);
        format_resources(settings, host, &out);
        EACH (struct queue_row, queue, &status->queues) {
            if (!streq(queue->host, host->name))
                continue;
            AUTO(freep) char *slots = xasprintf("0/%u/%u", queue->used, queue->total);
            if (settings->queues)
                buf_printf(&out, "   %-20s %-5s %-13s %s\n", queue->queue, queue->type, slots, queue->states);
            format_jobs(settings, status, queue, &out);
        }
        status_flush(&out, true);
    }
}

static int run(struct session *session, struct settings *settings, struct error *err)
{
    AUTO(status_free) struct status status = { 0 };
    struct query *query = &settings->query;
    bool jobs = settings->jobs || query->users.count;
    query->parts = QUERY_HOSTS | (jobs ? QUERY_JOBS | QUERY_QUEUES : 0) | (settings->queues ? QUERY_QUEUES : 0) |
                   (settings->resources.count ? QUERY_RESOURCES : 0);
    query->states = SHOW_RUNNING | SHOW_SUSPENDED;
    if (session_open(session, err) < 0)
        return -EIO;
    for (uint32_t i = 0; i < query->hosts.count; i++) {
        AUTO(freep) char *given = query->hosts.items[i];
        query->hosts.items[i] = host_label(given);
    }
    if (status_fetch(session, query, &status, err) < 0)
        return -EIO;
    print(settings, &status);
    return 0;
}

int main(UNUSED int argc, char **argv)
{
    /* clang-format off */
    static const struct flag flags[] = {
        { "-F",   "[names]",   flag_list, offsetof(struct settings, resources),       "show all resources, or these" },
        { "-h",   "hosts",     flag_list, offsetof(struct settings, query.hosts),     "only these hosts" },
        { "-j",   NULL,        flag_set,  offsetof(struct settings, jobs),            "show the jobs on each host" },
        { "-l",   "resources", flag_list, offsetof(struct settings, query.resources), "only hosts that offer these now" },
        { "-ncb", NULL,        flag_set,  offsetof(struct settings, no_topology),     "leave out sockets, cores and threads" },
        { "-q",   NULL,        flag_set,  offsetof(struct settings, queues),          "show the queues on each host" },
        { "-u",   "users",     flag_list, offsetof(struct settings, query.users),     "show the jobs of these users" },
        { .name = "-xml" },
    };
    /* clang-format on */
    static const struct command command = { "qhost", NULL, flags, ARRAY_SIZE(flags), NULL };
    struct settings settings = { 0 };
    struct session session = { 0 };
    struct error err;
    int rc = flags_parse(&command, argv + 1, &settings, &err) < 0 ? -EINVAL : run(&session, &settings, &err);
    query_clear(&settings.query);
    strv_free(&settings.resources);
    return command_finish(&session, rc, &err);
}
