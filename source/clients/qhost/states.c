#include "states.h"

#include "client/closures.h"
#include "client/markup.h"

#define LINE_FORM "%-23s %-14s %-19s %-20s "

/* For each host, a vec of the jobs that have a slot there. */
static void index_jobs(const struct status *status, struct map *ret)
{
    EACH (struct job_row, job, &status->running) {
        EACH (struct grant, grant, &job->grants) {
            struct vec *jobs = map_get(ret, grant->host);
            if (!jobs)
                map_put(ret, grant->host, jobs = xcalloc(1, sizeof *jobs));
            if (jobs->count == 0 || jobs->items[jobs->count - 1] != job)
                vec_push(jobs, job);
        }
    }
}

static void format_closure(const char *host, const struct closure *closure, struct buf *out)
{
    AUTO(buf_free) struct buf reason = { 0 };
    closure_format_reason(closure, &reason);
    buf_printf(out, LINE_FORM, host, closure_state(closure),
               closure->since_usec ? date_format(closure->since_usec, DATE_TABLE).text : "-",
               text_or(closure->author, "-"));
    strv_join(&closure->queues, ",", out);
    buf_printf(out, "%s%s\n", closure->queues.count && reason.size ? ": " : "",
               reason.size || closure->queues.count ? buf_text(&reason) : "-");
}

static void format_job(const char *host, const struct job_row *job, struct buf *out)
{
    uint32_t slots = 0;
    EACH (struct grant, grant, &job->grants)
        slots += streq(grant->host, host) ? grant->slots : 0;
    const struct grant *master = job->grants.items[0];
    buf_printf(out, "   job %u%s%s (%s) of %s: %s since %s, %u slot%s", job->job, job->tasks ? "." : "",
               text_or(job->tasks, ""), job->name, job->owner, job->state, status_date(job->time_usec, DATE_TABLE),
               slots, slots == 1 ? "" : "s");
    if (!streq(master->host, host))
        buf_printf(out, ", with its master on %s", master->host);
    buf_putc(out, '\n');
}

static void format_text(const struct host_row *host, const struct vec *jobs, bool is_first, struct buf *out)
{
    if (is_first) {
        buf_printf(out, LINE_FORM "REASON\n", "HOSTNAME", "STATE", "SINCE", "BY");
        status_format_rule(out->size - 1, out);
    }
    EACH (struct closure, closure, &host->closures)
        format_closure(host->name, closure, out);
    EACH (struct job_row, job, jobs)
        format_job(host->name, job, out);
}

static void format_json(const struct host_row *host, const struct vec *jobs, struct json_writer *json)
{
    json_open(json, NULL, '{');
    json_put_text(json, "name", host->name);
    closures_put_json(json, &host->closures);
    json_open(json, "jobs", '[');
    EACH (struct job_row, job, jobs) {
        json_open(json, NULL, '{');
        status_put_job(json, job);
        json_close(json, '}');
    }
    status_close_json(json);
}

void states_print(const struct status *status, bool as_json)
{
    static const struct vec none;
    AUTO(buf_free) struct buf out = { 0 };
    AUTO(map_free) struct map by_host = { 0 };
    struct json_writer json = { .out = &out };
    uint32_t count = 0;
    index_jobs(status, &by_host);
    if (as_json)
        status_open_json(&json, "hosts");
    EACH (struct host_row, host, &status->hosts) {
        const struct vec *jobs = map_get(&by_host, host->name);
        if (host->closures.count && as_json)
            format_json(host, jobs ? jobs : &none, &json);
        else if (host->closures.count)
            format_text(host, jobs ? jobs : &none, count++ == 0, &out);
        status_flush(&out, false);
    }
    if (as_json)
        status_close_json(&json);
    status_flush(&out, true);
    MAP_EACH (struct vec, jobs, &by_host) {
        vec_free(jobs);
        free(jobs);
    }
}
