#include "handlers/query_jobs.h"

#include "base/pattern.h"
#include "handlers/query_why.h"
#include "model/checkpoint.h"
#include "sched/describe.h"

bool query_takes_owner(const struct query *query, const char *owner)
{
    return query->users.count == 0 || strv_contains(&query->users, owner) || pattern_match_any(&query->users, owner);
}

static bool is_in_selection(const struct selection *selection, const struct run *run)
{
    for (uint32_t i = 0; selection->narrowed && i < run->allocation->count; i++)
        if (map_get(&selection->instances, instance_name(run->allocation->shares[i].instance)))
            return true;
    return !selection->narrowed;
}

static struct resource_row *resource_row_of(const struct catalog *catalog, const char *pair)
{
    struct resource_row *row = xcalloc(1, sizeof *row);
    row->name = pair_name(pair);
    row->text = xstrdup(pair_value(pair));
    const struct centry *centry = catalog_find(catalog, KIND_COMPLEX, row->name);
    if (centry && centry_measure(centry, row->text, &row->number, &(struct error){ 0 }) == 0)
        row->type = centry->type;
    return row;
}

static void add_resources(struct master *master, const struct job *job, const struct strv *requests, struct vec *out)
{
    EACH (char, pair, requests) {
        struct resource_row *row = resource_row_of(core_catalog(master->core), pair);
        row->urgency = job ? sched_job_contribution(core_sched(master->core), &job->sched, row->name) : 0;
        vec_push(out, row);
    }
}

void query_measure_requests(struct master *master, const struct job *job, struct job_details *details)
{
    add_resources(master, job, &details->spec.request.hard, &details->hard);
    add_resources(master, job, &details->spec.request.soft, &details->soft);
    add_resources(master, job, &details->spec.request.master_hard, &details->master_hard);
    add_resources(master, job, &details->spec.request.slave_hard, &details->slave_hard);
}

/* For the master task: what the request names, and the defaults of the other consumables. */
static void add_consumed(const struct vec *consumables, const struct catalog *catalog, const struct request *request,
                         struct vec *out)
{
    EACH (struct centry, centry, consumables) {
        const char *asked =
            text_or(pairs_get(&request->master_hard, centry->name), pairs_get(&request->hard, centry->name));
        AUTO(freep) char *pair =
            xasprintf("%s=%s", centry->name, text_or(asked, text_or(centry->default_request, "0")));
        AUTO(resource_row_freep) struct resource_row *row = resource_row_of(catalog, pair);
        if (row->number > 0)
            vec_push(out, TAKE(row));
    }
}

/* More would not fit a frame. qacct has them all. */
#define MOST_ERROR_BYTES (4 * MIB)

static int compare_setbacks(const void *a, const void *b)
{
    uint32_t x = (*(struct setback *const *)a)->task, y = (*(struct setback *const *)b)->task;
    return (x > y) - (x < y);
}

static void list_errors(const struct job *job, struct strv *out)
{
    AUTO(vec_free) struct vec setbacks = { 0 };
    size_t size = 0;
    MAP_EACH (struct setback, setback, &job->extras->setbacks)
        vec_push(&setbacks, setback);
    vec_sort(&setbacks, compare_setbacks);
    EACH (struct setback, setback, &setbacks) {
        if (!setback->error || size > MOST_ERROR_BYTES)
            continue;
        char *entry = setback->error_usec ? xasprintf("%u=%s [%u:%u]: %s", setback->task,
                                                      date_format(setback->error_usec, DATE_TABLE).text,
                                                      job_request(job)->owner.uid, job_id(job), setback->error)
                                          : xasprintf("%u=%s", setback->task, setback->error);
        size += strlen(entry);
        strv_push_owned(out, entry);
    }
}

static void describe_job(struct master *master, const struct job *job, bool with_environment,
                         struct job_details *details)
{
    *details =
        (struct job_details){ .job = job_id(job),
                              .submitted_usec = job->submitted_usec,
                              .department = xstrdup(sched_job_department(core_sched(master->core), &job->sched)) };
    spec_unpack(job->spec, with_environment ? job->environment : NULL, &details->spec);
    buf_free(&details->spec.stream_key); /* a secret between qrsh and its shepherd */
    query_measure_requests(master, job, details);
    const struct checkpoint *checkpoint =
        catalog_find(core_catalog(master->core), KIND_CHECKPOINT, details->spec.request.checkpoint);
    if (checkpoint && !details->spec.checkpoint_occasions)
        details->spec.checkpoint_occasions = xstrdup(checkpoint->occasions);
    struct relatives relatives = core_relatives(master->core, job);
    details->predecessors = relatives.predecessors;
    details->successors = relatives.successors;
    details->task_predecessors = relatives.task_predecessors;
    details->task_successors = relatives.task_successors;
    if (job->extras)
        list_errors(job, &details->errors);
}

static void describe_run(struct master *master, const struct run *run, struct job_details *details)
{
    struct task_details task = { .task = run->record.task,
                                 .usage = run_usage(run),
                                 .binding = run->binding,
                                 .unbound = run->record.unbound,
                                 .start_usec = run->record.start_usec,
                                 .pe = run->record.pe,
                                 .grants = run->record.grants,
                                 .map_grants = run->allocation->map_grants,
                                 .rank = sched_job_rank(core_sched(master->core), &run->job->sched, run->allocation) };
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
    if (run && (query->parts & QUERY_AS_GRANTED) && run->terms->spec != job->spec) {
        job_spec_clear(&details.spec);
        spec_unpack(run->terms->spec, NULL, &details.spec);
        buf_free(&details.spec.stream_key);
    }
    if (run)
        describe_run(peer->master, run, &details);
    else if (query->parts & QUERY_WHY)
        query_explain(peer->master->core, job, true, &details);
    struct job_row with_details = *row;
    with_details.details = (struct vec){ (void *[]){ &details, NULL }, 1 };
    peer_send(peer, MSG_JOB_ROW, &with_details);
}

struct run_letters {
    char text[8];
};

static struct run_letters run_letters(const struct core *core, const struct run *run)
{
    struct run_letters letters;
    uint32_t task_state = taskset_find(&run->job->tasks, run->record.task)->state;
    bool with_queue = run->allocation->suspension == SUSPENDED_WITH_QUEUE;
    const char *held = task_state & TASK_HOLDS ? "h" : "";
    snprintf(letters.text, sizeof letters.text, "%s%s%s%s%s%s", run->record.deleted_by ? "d" : "",
             with_queue ? "" : held, task_state & TASK_RESTARTED ? "R" : "",
             with_queue ? "S" : core_run_activity(core, run), with_queue ? held : "",
             with_queue && run->record.suspended ? "s" : "");
    return letters;
}

static void send_running(struct peer *peer, const struct query *query, const struct selection *selection,
                         const struct run *run, struct job_row row)
{
    if (!(query->states & core_run_filters(peer->master->core, run)) || !is_in_selection(selection, run))
        return;
    struct run_letters state = run_letters(peer->master->core, run);
    char task[16];
    snprintf(task, sizeof task, "%u", run->record.task);
    row.state = state.text;
    row.tasks = job_is_array(run->job) ? task : NULL;
    row.time_usec = run->record.start_usec;
    row.slots = run->allocation->slots;
    row.grants = run->record.grants;
    struct row_extras extras = *row_extras(&row);
    void *list[] = { &extras, NULL };
    if (query->parts & QUERY_AS_GRANTED) {
        extras.elapsed_seconds = MAX(usec_to_seconds(now_usec()) - usec_to_seconds(run->record.start_usec), 0);
        extras.limit_seconds = run->terms->seconds > 0 ? run->terms->seconds : run->terms->soft_seconds;
        extras.full_host = run->host->full_name;
        row.extras = (struct vec){ list, 1 };
    }
    row.master_is_extra = run->record.pe && !run->record.job_is_first_task;
    struct rank rank = sched_job_rank(core_sched(peer->master->core), &run->job->sched, run->allocation);
    send_row(peer, query, run->job, run, &rank, &row);
}

static struct rank waiting_rank(struct master *master, const struct job *job)
{
    struct rank rank = job->sched.ready || job->run_count ? sched_job_rank(core_sched(master->core), &job->sched, NULL)
                                                          : (struct rank){ 0 };
    if (!catalog_sched_config(core_catalog(master->core))->report_pjob_tickets) {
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
    if ((state & TASK_RUNNING) || !(query->states & waiting_filters(job, state)))
        return NO_ROW;
    return kind * HOLD_ROWS + places[state & TASK_HOLDS];
}

static void send_tasks(struct peer *peer, const struct query *query, const struct job *job, const struct ranges *tasks,
                       unsigned place, struct job_row row)
{
    static char *const states[][2] = { { "qw", "hqw" }, { "Rq", "hRq" }, { "Eqw", "Ehqw" }, { "ERq", "EhRq" } };
    AUTO(buf_free) struct buf text = { 0 };
    struct rank rank = waiting_rank(peer->master, job);
    if (job_is_array(job))
        ranges_format_tasks(tasks, &text);
    row.state = states[place / HOLD_ROWS][place % HOLD_ROWS || job_awaits_jobs(job)];
    row.tasks = text.data;
    row.time_usec = job->submitted_usec;
    row.slots = sched_job_slots(core_sched(peer->master->core), &job->sched);
    send_row(peer, query, job, NULL, &rank, &row);
}

static void send_waiting(struct peer *peer, const struct query *query, const struct job *job, struct job_row row)
{
    for (unsigned place = 0, next; place < NO_ROW; place = next) {
        AUTO(ranges_free) struct ranges tasks = { 0 };
        next = NO_ROW;
        SPANS_EACH(span, &job->tasks)
        {
            unsigned own = waiting_row(query, job, span->state);
            if (own == place)
                ranges_append(&tasks, (struct range){ span->first, span->last, job->tasks.step });
            else if (own > place)
                next = MIN(next, own);
        }
        if (tasks.count)
            send_tasks(peer, query, job, &tasks, place, row);
    }
}

void query_send_start_row(struct peer *peer, const struct query *query, const struct job *job,
                          struct estimate *estimate)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    struct row_extras extras = { estimate->next_usec,
                                 estimate->last_usec,
                                 { (void *[]){ &estimate->reason, NULL }, 1 } };
    struct job_row row = { .job = job_id(job),
                           .name = (char *)job->name,
                           .owner = (char *)job_owner(job),
                           .extras = { (void *[]){ &extras, NULL }, 1 } };
    unsigned place = NO_ROW;
    if (!estimate->reason.code)
        extras.reasons = (struct vec){ 0 };
    SPANS_EACH(span, &job->tasks)
    {
        unsigned own = waiting_row(query, job, span->state);
        if (own != NO_ROW)
            ranges_append(&tasks, (struct range){ span->first, span->last, job->tasks.step });
        place = MIN(place, own);
    }
    if (place < NO_ROW) {
        send_tasks(peer, query, job, &tasks, place, row);
    } else if (query->jobs.count && job->run_count) { /* one that is named is shown with its real start */
        const struct run *run = LIST_FIRST(&job->runs);
        extras.next_start_usec = extras.last_start_usec = run->record.start_usec;
        send_running(peer, query, &(struct selection){ 0 }, run, row);
    }
}

static struct vec runs_to_show(const struct query *query, const struct job *job)
{
    struct vec runs = job_runs(job);
    if (query->most_runs && runs.count > query->most_runs)
        vec_truncate(&runs, query->most_runs);
    return runs;
}

void query_send_job_rows(struct peer *peer, const struct query *query, const struct selection *selection,
                         const struct job *job, bool with_waiting)
{
    struct job_row row = { .job = job_id(job), .name = (char *)job->name, .owner = (char *)job_owner(job) };
    AUTO(vec_free) struct vec runs = runs_to_show(query, job);
    row.job_class = query->parts & QUERY_DIALECT ? job_request(job)->job_class : NULL;
    EACH (struct run, run, &runs)
        send_running(peer, query, selection, run, row);
    if (with_waiting)
        send_waiting(peer, query, job, row);
}

void query_send_finished(struct peer *peer, const struct query *query, const struct ended *entry)
{
    AUTO(job_details_clear) struct job_details details = { .job = entry->job };
    struct job_row row = { .job = entry->job,
                           .slots = entry->slots,
                           .name = entry->name,
                           .owner = entry->owner,
                           .state = "z",
                           .tasks = entry->tasks,
                           .time_usec = entry->submitted_usec };
    void *list[] = { &details, NULL };
    if (query->users.count && !pattern_match_any(&query->users, entry->owner))
        return;
    if (query->parts & (QUERY_ROW_DETAILS | QUERY_DIALECT))
        spec_unpack(entry->spec, NULL, &details.spec);
    row.job_class = details.spec.request.job_class;
    if (query->parts & QUERY_ROW_DETAILS) {
        buf_free(&details.spec.stream_key);
        row.details = (struct vec){ list, 1 };
    }
    peer_send(peer, MSG_JOB_ROW, &row);
}

/* `runs` are those that details->running describes. */
static void describe_for_dialects(const struct core *core, const struct job *job, const struct vec *runs,
                                  struct job_details *details)
{
    AUTO(vec_free) struct vec consumables = { 0 };
    uint64_t now = now_usec();
    MAP_EACH (struct centry, centry, &core_catalog(core)->objects[KIND_COMPLEX])
        if (centry->consumable && !streq(centry->name, "slots"))
            vec_push(&consumables, centry);
    details->category = sched_job_category(&job->sched);
    details->waiting_tasks = taskset_count(&job->tasks, TASK_RUNNING);
    for (uint32_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];
        struct task_details *task = details->running.items[i];
        task->state = xstrdup(run_letters(core, run).text);
        task->wallclock = usec_to_seconds(now - MIN(now, task->start_usec));
        add_consumed(&consumables, core_catalog(core), allocation_request(run->allocation), &task->consumed);
    }
}

void query_send_job_details(struct peer *peer, const struct query *query, const struct job *job)
{
    AUTO(job_details_clear) struct job_details details = { 0 };
    AUTO(vec_free) struct vec runs = runs_to_show(query, job);
    describe_job(peer->master, job, !(query->parts & QUERY_REASONS), &details);
    details.hides_variables = peer->lacks_proof || (!streq(peer->who.user, job_owner(job)) &&
                                                    !core_is_operator(peer->master->core, &peer->who));
    if (details.hides_variables) /* -V passes tokens and passwords too */
        strv_free(&details.spec.variables);
    details.rank = waiting_rank(peer->master, job);
    EACH (struct run, run, &runs)
        describe_run(peer->master, run, &details);
    if (query->parts & QUERY_DIALECT)
        describe_for_dialects(peer->master->core, job, &runs, &details);
    else
        text_replace(&details.spec.command_line, NULL);
    query_explain(peer->master->core, job, query->parts & QUERY_WHY, &details);
    peer_send(peer, MSG_JOB_DETAILS, &details);
}
