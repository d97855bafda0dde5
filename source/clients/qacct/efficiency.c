#include "efficiency.h"

#include "efficiency_view.h"
#include "live.h"
#include "usage.h"

struct gathering {
    struct map jobs;      /* by number and time of submission, since numbers are used again */
    struct map last_runs; /* of the tasks of the jobs that qmaster has, by job and task */
    struct ids live;      /* those jobs */
    bool is_running;
};

static struct sized_job *job_of(struct gathering *gathering, uint32_t number, uint32_t submitted)
{
    AUTO(freep) char *key = xasprintf("%010u %010u", number, submitted);
    struct sized_job *job = map_get(&gathering->jobs, key);
    if (!job) {
        map_put(&gathering->jobs, key, job = xmalloc(sizeof *job));
        *job = (struct sized_job){ number, submitted };
    }
    return job;
}

static void copy_field(char **variable, const struct acct_line *line, enum acct_field field)
{
    AUTO(buf_free) struct buf text = { 0 };
    text_replace(variable, slice_text(acct_field(line, field), &text));
}

static void add_run(const struct run *run, void *context)
{
    struct gathering *gathering = context;
    const struct acct_line *line = run->line;
    struct sized_job *job = job_of(gathering, line->job, line->submitted);
    AUTO(freep) struct sized_run *sized = xcalloc(1, sizeof *sized);
    sized_run_read(sized, line, &run->ending);
    run_measure(run, sized);
    const uint32_t key[] = { line->job, sized->task };
    const struct sized_run *last = map_get_bytes(&gathering->last_runs, key, sizeof key);
    sized->is_running = gathering->is_running;
    if (sized->is_running && last && last->end_usec > acct_time_usec(line, ACCT_START_TIME))
        return; /* it has ended since qmaster spoke */
    *(sized->is_running ? &job->running : &job->by_state[sized->state]) += 1;
    copy_field(&job->name, line, ACCT_JOB_NAME);
    copy_field(&job->owner, line, ACCT_OWNER);
    if (acct_is_parallel(line))
        copy_field(&job->pe, line, ACCT_GRANTED_PE);
    if (!line->start)
        return;
    if (ids_contain(&gathering->live, line->job))
        map_put_bytes(&gathering->last_runs, key, sizeof key, sized);
    vec_push(&job->runs, TAKE(sized));
}

static void add_live_job(struct settings *settings, struct gathering *gathering, const struct job_details *details)
{
    const struct selection *selection = &settings->selection;
    settings->has_records |= selection->tasks.count == 0;
    if (selection->states)
        return;
    live_read(settings, details, add_run, gathering);
    if (!details->waiting_tasks || selection->tasks.count)
        return;
    uint32_t submitted = (uint32_t)(details->submitted_usec / USEC_PER_SEC);
    struct sized_job *job = job_of(gathering, details->job, submitted);
    job->waiting = details->waiting_tasks;
    if (!job->name && gathering->live.count == 1) { /* a job that only waits is shown if it is the one asked for */
        job->name = xstrdup(details->spec.name);
        job->owner = xstrdup(details->spec.request.owner.user);
    }
}

static void gathering_free(struct gathering *gathering)
{
    MAP_EACH (struct sized_job, job, &gathering->jobs) {
        EACH (struct sized_run, run, &job->runs)
            free(run);
        vec_free(&job->runs);
        free(job->name);
        free(job->owner);
        free(job->pe);
        free(job);
    }
    map_free(&gathering->jobs);
    map_free(&gathering->last_runs);
    ids_free(&gathering->live);
}

static void print_jobs_sized(const struct vec *jobs, unsigned for_whole_job, enum table_format format)
{
    AUTO(buf_free) struct buf out = { 0 };
    struct json_writer json = { .out = &out };
    if (format == TABLE_TEXT) {
        EACH (struct sized_job, job, jobs) {
            fputs(job == jobs->items[0] ? "" : "\n", stdout);
            efficiency_print_text(job, for_whole_job);
        }
        return;
    }
    status_open_json(&json, "jobs");
    EACH (struct sized_job, job, jobs) {
        efficiency_put_json(&json, job, for_whole_job);
        status_flush(&out, false);
    }
    status_close_json(&json);
    status_flush(&out, true);
}

/* qmaster is asked first: a run that ends meanwhile is then in the file, and none is missed. */
int print_efficiency(struct settings *settings, struct error *err)
{
    AUTO(gathering_free) struct gathering gathering = { 0 };
    AUTO(status_free) struct status status = { 0 };
    AUTO(vec_free) struct vec all = { 0 }, jobs = { 0 };
    unsigned for_whole_job = 0;
    bool has_master = settings->of_cell && live_fetch(settings, &status, err) == 0, has_parallel = false;
    if (settings->of_cell && !has_master)
        fputs("qacct: qmaster does not answer, so tasks that still run are left out\n", stderr);
    EACH (struct job_details, details, &status.details)
        ids_push(&gathering.live, details->job);
    ids_sort(&gathering.live);
    if (runs_read(settings, add_run, &gathering, err) < 0)
        return -EIO;
    gathering.is_running = true;
    EACH (struct job_details, details, &status.details)
        add_live_job(settings, &gathering, details);
    all = map_sorted(&gathering.jobs);
    EACH (struct sized_job, job, &all) {
        has_parallel |= job->pe != NULL;
        if (job->name)
            vec_push(&jobs, job);
    }
    if (jobs.count == 0 && !settings->has_records && settings->selection.job.value)
        return selection_not_found(&settings->selection, err);
    if (has_master && has_parallel && live_find_whole_job_resources(settings, &for_whole_job, err) < 0)
        return -EIO;
    print_jobs_sized(&jobs, for_whole_job, settings->format);
    return 0;
}
