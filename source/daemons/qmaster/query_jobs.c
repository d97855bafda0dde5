/* Describing jobs. */
#include "query.h"

#include "actions.h"

/* Waiting tasks get a row for each combination of these. */
enum { ROW_HELD = 1, ROW_RESTARTED = 2, ROW_ERROR = 4, ROW_KINDS = 8 };

static uint32_t hold_filters(const struct job *job, uint32_t state)
{
    return (state & TASK_HOLD_USER ? SHOW_HOLD_USER : 0) | (state & TASK_HOLD_OPERATOR ? SHOW_HOLD_OPERATOR : 0) |
           (state & TASK_HOLD_SYSTEM ? SHOW_HOLD_SYSTEM : 0) | (state & TASK_HOLD_ARRAY ? SHOW_HOLD_ARRAY : 0) |
           (job_awaits_jobs(job) ? SHOW_HOLD_JOB : 0) | (job->timer.place ? SHOW_HOLD_TIME : 0);
}

static bool is_in_selection(const struct selection *selection, const struct run *run)
{
    for (uint32_t i = 0; selection->narrowed && i < run->allocation->count; i++)
        if (map_get(&selection->instances, run->allocation->shares[i].instance->name))
            return true;
    return !selection->narrowed;
}

static void send_running(struct peer *peer, const struct query *query, const struct selection *selection,
                         const struct run *run, struct job_row row)
{
    uint32_t task_state = taskmap_find(&run->job->tasks, run->record.task)->state;
    const char *activity = run_activity(run);
    if (!(query->states & (*activity == 'r' ? SHOW_RUNNING : SHOW_SUSPENDED)) || !is_in_selection(selection, run))
        return;
    char state[8], task[16];
    snprintf(state, sizeof state, "%s%s%s%s", run->record.deleted_by ? "d" : "", task_state & TASK_HOLDS ? "h" : "",
             task_state & TASK_RESTARTED ? "R" : "", activity);
    snprintf(task, sizeof task, "%u", run->record.task);
    row.state = state;
    row.tasks = job_is_array(run->job) ? task : NULL;
    row.priority = sched_job_rank(peer->master->sched, &run->job->sched, run->allocation).priority;
    row.time_usec = run->record.start_usec;
    row.slots = run->allocation->slots;
    row.grants = run->record.grants;
    peer_send(peer, MSG_JOB_ROW, &row);
}

/* A waiting job belongs to a selection of queues if its -q list allows one of them. */
static bool could_run_in(struct master *master, const struct selection *selection, const struct job *job)
{
    const struct strv *patterns = &job_request(job)->hard_queues;
    if (!selection->narrowed || patterns->count == 0)
        return !selection->narrowed || map_count(&selection->instances);
    EACH (struct instance, instance, sched_instances(master->sched))
        EACH (char, pattern, patterns)
            if (map_get(&selection->instances, instance->name) &&
                catalog_queue_matches(&master->catalog, pattern, instance->values->name, instance->node->name))
                return true;
    return false;
}

static void send_waiting(struct peer *peer, const struct query *query, const struct job *job, struct job_row row)
{
    static char *const states[ROW_KINDS] = { "qw", "hqw", "Rq", "hRq", "Eqw", "Ehqw", "ERq", "EhRq" };
    struct sched *sched = peer->master->sched;
    struct ranges tasks[ROW_KINDS] = { 0 };
    for (const struct task_span *span = job->tasks.spans; span < job->tasks.spans + job->tasks.count; span++) {
        bool held = (span->state & TASK_HOLDS) || job_awaits_jobs(job);
        int kind = (held ? ROW_HELD : 0) | (span->state & TASK_RESTARTED ? ROW_RESTARTED : 0) |
                   (span->state & TASK_ERROR ? ROW_ERROR : 0);
        if (!(span->state & TASK_RUNNING) && (query->states & (SHOW_PENDING | hold_filters(job, span->state))))
            ranges_append(&tasks[kind], (struct range){ span->first, span->last, job->tasks.step });
    }
    for (int kind = 0; kind < ROW_KINDS; kind++) {
        AUTO(buf_free) struct buf text = { 0 };
        if (tasks[kind].count == 0)
            continue;
        if (job_is_array(job))
            ranges_format_tasks(&tasks[kind], &text);
        row.state = states[kind];
        row.tasks = text.data;
        row.priority =
            job->sched.in_line.place || job->run_count ? sched_job_rank(sched, &job->sched, NULL).priority : 0;
        row.time_usec = job->submitted_usec;
        row.slots = sched_job_slots(sched, &job->sched);
        peer_send(peer, MSG_JOB_ROW, &row);
        ranges_free(&tasks[kind]);
    }
}

static struct vec runs_of(const struct job *job)
{
    return target_runs(&(struct target){ .job = (struct job *)job, .tasks = ALL_TASKS });
}

void query_send_job_rows(struct peer *peer, const struct query *query, const struct selection *selection,
                         const struct job *job)
{
    struct job_row row = { .job = job_id(job), .name = job->name, .owner = (char *)job_owner(job) };
    AUTO(vec_free) struct vec runs = runs_of(job);
    EACH (struct run, run, &runs)
        send_running(peer, query, selection, run, row);
    if (could_run_in(peer->master, selection, job))
        send_waiting(peer, query, job, row);
}

static void explain(struct master *master, const struct job *job, struct strv *reasons)
{
    uint32_t states = 0;
    for (uint32_t i = 0; i < job->tasks.count; i++)
        states |= job->tasks.spans[i].state;
    if (!catalog_sched_config(&master->catalog)->job_info)
        strv_push(reasons, "(Collecting of scheduler job information is turned off)");
    else if (job->sched.in_line.place)
        sched_would_fit(master->sched, job_request(job), VIEW_NOW, reasons);
    else if (job_awaits_jobs(job))
        strv_push(reasons, "Job dropped because of job dependencies");
    else if (job->timer.place)
        strv_push(reasons, "Job dropped because its execution time is not reached");
    else if (taskmap_first_ready(&job->tasks))
        strv_push(reasons, "not all array task may be started due to 'max_aj_instances' or -tc");
    else if (states & (TASK_ERROR | TASK_HOLDS))
        strv_push(reasons, states & TASK_ERROR ? "Job is in error state" : "Job is in hold state");
}

void query_send_job_details(struct peer *peer, const struct job *job)
{
    AUTO(job_details_clear) struct job_details details = { .job = job_id(job), .submitted_usec = job->submitted_usec };
    AUTO(vec_free) struct vec runs = runs_of(job);
    job_unpack(job, true, &details.spec);
    if (job->extras) {
        ids_extend(&details.predecessors, &job->extras->predecessors);
        ids_extend(&details.successors, &job->extras->successors);
        ids_extend(&details.task_predecessors, &job->extras->task_predecessors);
        ids_extend(&details.task_successors, &job->extras->task_successors);
        strv_extend(&details.errors, &job->extras->errors);
    }
    EACH (struct run, run, &runs) {
        struct task_details *task = xmalloc(sizeof *task);
        *task = (struct task_details){ run->record.task, run->usage, xstrdup(run->binding) };
        vec_push(&details.running, task);
    }
    explain(peer->master, job, &details.reasons);
    peer_send(peer, MSG_JOB_DETAILS, &details);
}
