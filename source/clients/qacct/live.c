#include "live.h"

#include "client/lookup.h"
#include "model/complex.h"

/* The details of all jobs would be mostly of those that wait. */
static int name_running_jobs(struct session *session, struct strv *ret, struct error *err)
{
    AUTO(status_free) struct status status = { 0 };
    AUTO(query_clear) struct query query = { .parts = QUERY_JOBS, .states = SHOW_RUNNING | SHOW_SUSPENDED };
    AUTO(ids_free) struct ids jobs = { 0 };
    strv_push(&query.users, "*");
    if (status_fetch(session, &query, &status, err) < 0)
        return -EIO;
    EACH (struct job_row, row, &status.running)
        ids_push(&jobs, row->job);
    ids_sort(&jobs);
    for (uint32_t i = 0; i < jobs.count; i++)
        strv_push_owned(ret, xasprintf("%u", jobs.items[i]));
    return 0;
}

int live_fetch(struct settings *settings, struct status *ret, struct error *err)
{
    AUTO(query_clear) struct query query = { .parts = QUERY_DETAILS | QUERY_DIALECT };
    settings->session.impatient = true;
    if (settings->selection.job.value)
        strv_push(&query.jobs, settings->selection.job.value);
    else if (name_running_jobs(&settings->session, &query.jobs, err) < 0)
        return -EIO;
    return query.jobs.count ? status_fetch(&settings->session, &query, ret, err) : 0;
}

static void format_record(const struct job_details *job, const struct task_details *task, struct buf *out)
{
    const struct grant *master = task->grants.items[0];
    struct run_report report = { .start_usec = task->start_usec,
                                 .end_usec = task->start_usec + seconds_to_usec(task->wallclock),
                                 .usage = task->usage };
    struct acct_record record = { .request = &job->spec.request,
                                  .report = &report,
                                  .queue = master->queue,
                                  .host = master->host,
                                  .name = job->spec.name,
                                  .account = job->spec.account,
                                  .department = job->department,
                                  .pe = task->pe,
                                  .job = job->job,
                                  .task = job->spec.tasks ? task->task : 0,
                                  .submitted_usec = job->submitted_usec };
    EACH (struct grant, grant, &task->grants)
        record.slots += grant->slots;
    out->size = 0;
    acct_format_json(&record, out);
    memset(buf_reserve(out, ACCT_LINE_PADDING), 0, ACCT_LINE_PADDING);
}

void live_read(struct settings *settings, const struct job_details *job, run_taker *take, void *context)
{
    AUTO(acct_worker_free) struct acct_worker worker = { 0 };
    AUTO(acct_line_free) struct acct_line line = { 0 };
    AUTO(buf_free) struct buf text = { 0 };
    EACH (struct task_details, task, &job->running) {
        if (task->grants.count == 0)
            continue;
        format_record(job, task, &text);
        if (!acct_line_parse(&line, text.data, text.size - 1) ||
            !selection_admits(&settings->selection, &line, &worker))
            continue;
        AUTO(extras_clear) struct extras extras = extras_of(&line);
        take(&(struct run){ &line, &extras }, context);
    }
}

struct fetching {
    struct buf *out;
    struct error *err;
    bool is_refused;
};

static bool keep_record(unsigned type, void *message, void *context)
{
    struct fetching *fetching = context;
    const struct run_so_far *run = message;
    if (type == MSG_RUN_SO_FAR)
        buf_append(fetching->out, run->line.data, run->line.size);
    if (type == MSG_NOTE)
        error_format(fetching->err, 1, "%s", ((struct note *)message)->text);
    fetching->is_refused |= type == MSG_NOTE;
    return true;
}

int live_fetch_records(struct settings *settings, struct buf *out, struct error *err)
{
    struct fetching fetching = { out, err };
    settings->session.impatient = true;
    int rc = session_call(&settings->session, MSG_QUERY, &(struct query){ .parts = QUERY_RUNS_SO_FAR }, keep_record,
                          &fetching, err);
    return fetching.is_refused ? -EPERM : rc;
}

int live_find_whole_job_resources(const struct settings *settings, unsigned *ret, struct error *err)
{
    AUTO(catalog_free) struct catalog catalog = { 0 };
    if (lookup_objects(&settings->session.cell, KIND_COMPLEX, NULL, &catalog, err) < 0)
        return -EIO;
    *ret = 0;
    for (unsigned place = 0; place < SIZED_RESOURCE_COUNT; place++) {
        const struct centry *centry = catalog_find(&catalog, KIND_COMPLEX, sized_resources[place].name);
        *ret |= centry && centry->consumable > CONSUMABLE_PER_SLOT ? 1U << place : 0;
    }
    return 0;
}
