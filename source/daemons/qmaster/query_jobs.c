/* Describing jobs. */
#include "accounting.h"
#include "actions.h"
#include "base/pattern.h"
#include "finished.h"
#include "groups.h"
#include "query.h"
#include "sched/describe.h"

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

static void add_resources(struct master *master, const struct job *job, const struct strv *requests, struct vec *out)
{
    EACH (char, pair, requests) {
        struct resource_row *row = xcalloc(1, sizeof *row);
        row->name = pair_name(pair);
        row->text = xstrdup(pair_value(pair));
        const struct centry *centry = catalog_find(&master->catalog, KIND_COMPLEX, row->name);
        if (centry && centry_measure(centry, row->text, &row->number, &(struct error){ 0 }) == 0)
            row->type = centry->type;
        row->urgency = sched_job_contribution(master->sched, &job->sched, row->name);
        vec_push(out, row);
    }
}

static void describe_job(struct master *master, const struct job *job, bool with_environment,
                         struct job_details *details)
{
    *details = (struct job_details){ .job = job_id(job),
                                     .submitted_usec = job->submitted_usec,
                                     .department = xstrdup(sched_job_department(master->sched, &job->sched)) };
    job_unpack(job, with_environment, &details->spec);
    buf_free(&details->spec.stream_key); /* a secret between qrsh and its shepherd */
    add_resources(master, job, &details->spec.request.hard, &details->hard);
    add_resources(master, job, &details->spec.request.soft, &details->soft);
    const struct checkpoint *checkpoint =
        catalog_find(&master->catalog, KIND_CHECKPOINT, details->spec.request.checkpoint);
    if (checkpoint && !details->spec.checkpoint_occasions)
        details->spec.checkpoint_occasions = xstrdup(checkpoint->occasions);
    if (job->extras) {
        ids_extend(&details->predecessors, &job->extras->predecessors);
        ids_extend(&details->successors, &job->extras->successors);
        ids_extend(&details->task_predecessors, &job->extras->task_predecessors);
        ids_extend(&details->task_successors, &job->extras->task_successors);
        strv_extend(&details->errors, &job->extras->errors);
    }
}

static void describe_run(struct master *master, const struct run *run, struct job_details *details)
{
    struct task_details task = { .task = run->record.task,
                                 .usage = run_usage(run),
                                 .binding = run->binding,
                                 .start_usec = run->record.start_usec,
                                 .pe = run->record.pe,
                                 .grants = run->record.grants,
                                 .map_grants = run->allocation->map_grants,
                                 .rank = sched_job_rank(master->sched, &run->job->sched, run->allocation) };
    const struct part *part;
    vec_push(&details->running, object_copy(&task_details_type, &task));
    LIST_FOREACH (part, &run->parts, of_run) {
        AUTO(freep) char *name = part_name(part);
        if (part->record.number)
            vec_insert(&details->pe_tasks, 0,
                       object_copy(&task_details_type, &(struct task_details){ .task = task.task,
                                                                               .usage = part->record.usage,
                                                                               .name = name,
                                                                               .host = part->record.host }));
    }
}

/* `run` is NULL for waiting tasks. */
static void send_row(struct peer *peer, const struct query *query, const struct job *job, const struct run *run,
                     const struct rank *rank, struct job_row *row)
{
    row->priority = rank->priority;
    if (!(query->parts & QUERY_ROW_DETAILS)) {
        peer_send(peer, MSG_JOB_ROW, row);
        return;
    }
    AUTO(job_details_clear) struct job_details details = { 0 };
    describe_job(peer->master, job, false, &details);
    details.rank = *rank;
    if (run)
        describe_run(peer->master, run, &details);
    struct job_row with_details = *row;
    with_details.details = (struct vec){ (void *[]){ &details, NULL }, 1 };
    peer_send(peer, MSG_JOB_ROW, &with_details);
}

static void send_running(struct peer *peer, const struct query *query, const struct selection *selection,
                         const struct run *run, struct job_row row)
{
    uint32_t task_state = taskmap_find(&run->job->tasks, run->record.task)->state;
    const char *activity = run_activity(run);
    uint32_t holds = hold_filters(run->job, task_state) & (SHOW_HOLD_USER | SHOW_HOLD_OPERATOR | SHOW_HOLD_SYSTEM);
    if (!(query->states & (holds | (strchr("rt", *activity) ? SHOW_RUNNING : SHOW_SUSPENDED))) ||
        !is_in_selection(selection, run))
        return;
    char state[8], task[16];
    bool with_queue = run->allocation->suspension == SUSPENDED_WITH_QUEUE;
    const char *held = task_state & TASK_HOLDS ? "h" : "";
    snprintf(state, sizeof state, "%s%s%s%s%s%s", run->record.deleted_by ? "d" : "", with_queue ? "" : held,
             task_state & TASK_RESTARTED ? "R" : "", with_queue ? "S" : activity, with_queue ? held : "",
             with_queue && run->record.suspended ? "s" : "");
    snprintf(task, sizeof task, "%u", run->record.task);
    row.state = state;
    row.tasks = job_is_array(run->job) ? task : NULL;
    row.time_usec = run->record.start_usec;
    row.slots = run->allocation->slots;
    row.grants = run->record.grants;
    row.master_is_extra = run->record.pe && !run->record.job_is_first_task;
    struct rank rank = sched_job_rank(peer->master->sched, &run->job->sched, run->allocation);
    send_row(peer, query, run->job, run, &rank, &row);
}

static struct rank waiting_rank(struct master *master, const struct job *job)
{
    struct rank rank =
        job->sched.ready || job->run_count ? sched_job_rank(master->sched, &job->sched, NULL) : (struct rank){ 0 };
    if (!catalog_sched_config(&master->catalog)->report_pjob_tickets) {
        rank.priority = rank.tickets = rank.ntickets = rank.share = 0;
        memset(rank.by_policy, 0, sizeof rank.by_policy);
    }
    return rank;
}

/* Waiting tasks get a row for each state and each combination of holds. Returns its place, or NO_ROW. */
enum { HOLD_ROWS = TASK_HOLDS + 1, NO_ROW = 4 * HOLD_ROWS };
static unsigned waiting_row(const struct query *query, const struct job *job, uint32_t state)
{
    /* Grid Engine lists fewer holds before more, and among as many the user's, operator's, system's and array's. */
    static const uint8_t places[HOLD_ROWS] = { 0, 1, 2, 5, 3, 6, 8, 11, 4, 7, 9, 12, 10, 13, 14, 15 };
    unsigned kind = (state & TASK_RESTARTED ? 1 : 0) | (state & TASK_ERROR ? 2 : 0);
    if ((state & TASK_RUNNING) || !(query->states & (SHOW_PENDING | hold_filters(job, state))))
        return NO_ROW;
    return kind * HOLD_ROWS + places[state & TASK_HOLDS];
}

static void send_waiting(struct peer *peer, const struct query *query, const struct job *job, struct job_row row)
{
    static char *const states[][2] = { { "qw", "hqw" }, { "Rq", "hRq" }, { "Eqw", "Ehqw" }, { "ERq", "EhRq" } };
    const struct task_span *end = job->tasks.spans + job->tasks.count;
    for (unsigned place = 0, next; place != NO_ROW; place = next) {
        AUTO(ranges_free) struct ranges tasks = { 0 };
        next = NO_ROW;
        for (const struct task_span *span = job->tasks.spans; span < end; span++) {
            unsigned own = waiting_row(query, job, span->state);
            if (own == place)
                ranges_append(&tasks, (struct range){ span->first, span->last, job->tasks.step });
            else if (own > place)
                next = MIN(next, own);
        }
        if (tasks.count == 0)
            continue;
        AUTO(buf_free) struct buf text = { 0 };
        struct rank rank = waiting_rank(peer->master, job);
        if (job_is_array(job))
            ranges_format_tasks(&tasks, &text);
        row.state = states[place / HOLD_ROWS][place % HOLD_ROWS || job_awaits_jobs(job)];
        row.tasks = text.data;
        row.time_usec = job->submitted_usec;
        row.slots = sched_job_slots(peer->master->sched, &job->sched);
        send_row(peer, query, job, NULL, &rank, &row);
    }
}

static struct vec runs_of(const struct job *job)
{
    return target_runs(&(struct target){ .job = (struct job *)job, .tasks = ALL_TASKS });
}

void query_send_job_rows(struct peer *peer, const struct query *query, const struct selection *selection,
                         const struct job *job, bool with_waiting)
{
    struct job_row row = { .job = job_id(job), .name = job->name, .owner = (char *)job_owner(job) };
    AUTO(vec_free) struct vec runs = runs_of(job);
    EACH (struct run, run, &runs)
        send_running(peer, query, selection, run, row);
    if (with_waiting)
        send_waiting(peer, query, job, row);
}

void query_send_finished(struct peer *peer, const struct query *query)
{
    const struct finished *entry;
    TAILQ_FOREACH (entry, &peer->master->finished, link) {
        AUTO(job_details_clear) struct job_details details = { .job = entry->job };
        AUTO(freep) char *task = entry->task ? xasprintf("%u", entry->task) : NULL;
        struct job_row row = { .job = entry->job,
                               .slots = entry->slots,
                               .name = entry->name,
                               .owner = entry->owner,
                               .state = "z",
                               .tasks = task,
                               .time_usec = entry->submitted_usec };
        void *list[] = { &details, NULL };
        if (query->users.count && !pattern_match_any(&query->users, entry->owner))
            continue;
        if ((query->parts & QUERY_ROW_DETAILS) && object_unpack(&job_spec_type, &details.spec, entry->spec->blob->data,
                                                                entry->spec->blob->size, &(struct error){ 0 }) == 0)
            row.details = (struct vec){ list, 1 };
        buf_free(&details.spec.stream_key);
        peer_send(peer, MSG_JOB_ROW, &row);
    }
}

/* For a job that is not in line: in Grid Engine's words, and in plain ones. */
static const char *standing(const struct job *job, bool plain)
{
    uint32_t states = 0;
    for (uint32_t i = 0; i < job->tasks.count; i++)
        states |= job->tasks.spans[i].state & TASK_RUNNING ? 0 : job->tasks.spans[i].state;
    if (job_awaits_jobs(job) || (states & TASK_HOLD_ARRAY && !taskmap_first_ready(&job->tasks)))
        return plain ? "It waits for other jobs to end." : "job dropped because of job dependencies";
    if (job->timer.place)
        return plain ? "Its start time (-a) has not come." : "execution time not reached";
    if (taskmap_first_ready(&job->tasks))
        return plain ? "As many of its tasks run as -tc and max_aj_instances allow."
                     : "not all array tasks may be started due to 'max_aj_instances'";
    if (states & TASK_ERROR)
        return plain ? "It is in the error state; mend the cause, and clear it with qmod -cj."
                     : "Job is in error state";
    if (states & TASK_HOLDS)
        return plain ? "It is held; qrls releases it." : "Job is in hold state";
    return plain ? "It is running." : NULL;
}

static void explain(struct master *master, const struct job *job, bool plain, struct strv *reasons)
{
    AUTO(strv_free) struct strv own = { 0 };
    struct error question;
    if (!plain && !sched_config_explains(catalog_sched_config(&master->catalog), job_id(job))) {
        strv_push(reasons, NO_JOB_INFO);
        return;
    }
    if (!plain) /* as in Grid Engine, these stand first, and for every job */
        sched_explain_closed(master->sched, reasons);
    if (!job->sched.ready && standing(job, plain))
        strv_push(reasons, standing(job, plain));
    else if (job->sched.ready && master->scheduler_paused)
        strv_push(reasons, "The scheduler is stopped; qconf -at scheduler starts it.");
    else if (job->sched.ready &&
             groups_check_job(master, job_request(job), "It waits for the name service", &question) < 0)
        strv_push(reasons, question.text);
    else if (job->sched.ready && plain)
        sched_explain_job(master->sched, &job->sched, reasons);
    else if (job->sched.ready)
        sched_would_fit(master->sched, job_request(job), VIEW_NOW, &own);
    EACH (char, reason, &own)
        strv_add(reasons, reason);
}

void query_send_job_details(struct peer *peer, const struct query *query, const struct job *job)
{
    AUTO(job_details_clear) struct job_details details = { 0 };
    AUTO(vec_free) struct vec runs = runs_of(job);
    describe_job(peer->master, job, !(query->parts & QUERY_REASONS), &details);
    if (!streq(peer->who.user, job_owner(job)) && !peer_is_operator(peer)) /* -V passes tokens and passwords too */
        strv_free(&details.spec.variables);
    details.rank = waiting_rank(peer->master, job);
    EACH (struct run, run, &runs)
        describe_run(peer->master, run, &details);
    explain(peer->master, job, query->parts & QUERY_WHY, &details.reasons);
    peer_send(peer, MSG_JOB_DETAILS, &details);
}
