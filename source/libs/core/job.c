#include "core/job.h"

#include "core/content.h"
#include "core/eligible.h"
#include "core/history.h"
#include "core/lifecycle.h"
#include "core/links.h"
#include "core/names.h"
#include "core/output.h"
#include "core/setbacks.h"
#include "core/tally.h"
#include "model/names.h"

#include <limits.h>

struct page_record {
    struct ids spans;
};
DECLARE_OBJECT(page_record)
MESSAGE(page_record, MEMBER(1, struct page_record, spans, codec_ids))

const struct job *core_job(const struct core *core, uint32_t id)
{
    return job_find(core, id);
}

const struct job *core_next_job(const struct core *core, uint32_t *id)
{
    return idmap_next(&core->jobs, id);
}

static bool starts_earlier(const struct heap_node *a, const struct heap_node *b)
{
    return CONTAINER_OF(a, struct job, timer)->start_after_usec < CONTAINER_OF(b, struct job, timer)->start_after_usec;
}

static void take_request(struct core *core, struct job *job, uint32_t id, const struct request *request)
{
    const struct run *run;
    sched_job_init(core->sched, &job->sched, id, request);
    LIST_FOREACH (run, &job->runs, of_job)
        sched_regroup(core->sched, run->allocation);
}

/* Keeps what listings and scheduling need. */
static void take_spec(struct core *core, struct job *job, uint32_t id, const struct job_spec *spec)
{
    core->start_times.before = starts_earlier;
    heap_remove(&core->start_times, &job->timer);
    job->start_after_usec = spec->start_after_usec;
    job->task_concurrency = spec->task_concurrency;
    job->rerun = spec->rerun & 3;
    job->interactive = spec->interaction != INTERACTION_NONE;
    job->has_streams = job->interactive && spec->interaction != INTERACTION_XTERM;
    job->tells_start = spec->sync_start && !spec->request.immediate;
    job->watched = spec->sync || spec->sync_start || spec->request.immediate || job->interactive;
    job->mails_on_abort = spec->mail_events & MAIL_ABORT;
    take_request(core, job, id, &spec->request);
    if (job->start_after_usec > core->now_usec)
        heap_update(&core->start_times, &job->timer);
}

/* *ret_tasks gets the tasks that were asked for. */
static struct job *job_new(struct core *core, uint32_t id, uint64_t submitted_usec, const struct job_spec *spec,
                           struct ranges *ret_tasks)
{
    struct job *job = xcalloc(1, sizeof *job);
    job->submitted_usec = job->sched.since_usec = submitted_usec;
    if (spec->tasks && ranges_parse(spec->tasks, RANGE_TASKS, ret_tasks, &(struct error){ 0 }) == 0)
        job->array = spec->array ? job_spec_array(spec) : ranges_hull(ret_tasks);
    else
        ranges_push(ret_tasks, one_task(1));
    take_spec(core, job, id, spec);
    idmap_set(&core->jobs, id, job);
    if (spec->request.immediate)
        ids_push(&core->immediate_jobs, id);
    return job;
}

static void replace_content(struct core *core, struct content **content, const struct job_spec *part)
{
    AUTO(buf_free) struct buf packed = { 0 };
    struct content *old = *content;
    object_pack(&job_spec_type, part, &packed);
    *content = content_intern(core, packed.data, packed.size, false);
    content_release(core, old);
}

/* A user's jobs mostly differ in their requests and agree in their environments, so the two are shared apart. */
static void intern_spec(struct core *core, struct job *job, const struct job_spec *spec)
{
    struct job_spec request = *spec;
    request.variables = request.origin = (struct strv){ 0 };
    replace_content(core, &job->spec, &request);
    replace_content(core, &job->environment,
                    &(struct job_spec){ .variables = spec->variables, .origin = spec->origin });
}

uint32_t job_next_id(struct core *core)
{
    do
        core->last.job = core->last.job % RANGE_MAX + 1;
    while (job_find(core, core->last.job));
    core->counters_changed = true;
    return core->last.job;
}

void core_raise_job_number(struct core *core, uint32_t last)
{
    core->last.job = MAX(core->last.job, last);
    core->counters_changed = true;
}

struct job *job_create(struct core *core, uint32_t id, const struct job_spec *spec, struct content *script)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    struct job *job = job_new(core, id, core->now_usec, spec, &tasks);
    taskset_init_with_step(&job->tasks, &tasks, spec->hold ? TASK_HOLD_USER : 0, MAX(job->array.step, 1));
    name_join(core, job, spec->name, false);
    intern_spec(core, job, spec);
    job->script = script;
    return job;
}

void job_replace_spec(struct core *core, struct job *job, const struct job_spec *spec)
{
    tally_drop_job(core, job);
    sched_job_done(core->sched, &job->sched);
    take_spec(core, job, job_id(job), spec);
    name_change(core, job, spec->name);
    intern_spec(core, job, spec);
    sched_invalidate_tickets(core->sched, NULL);
}

void job_free(struct core *core, struct job *job)
{
    struct job_extras *extras = job->extras;
    idmap_set(&core->jobs, job_id(job), NULL);
    heap_remove(&core->start_times, &job->timer);
    tally_drop_job(core, job);
    sched_job_done(core->sched, &job->sched);
    if (extras) {
        links_free(&extras->links);
        setbacks_free(extras);
        ids_free(&extras->releases);
        buf_free(&extras->unknown);
        free(extras);
    }
    taskset_free(&job->tasks);
    free(job);
}

/* How many more of its tasks may run beside those that do. */
static uint32_t room_for_runs(const struct core *core, const struct job *job)
{
    uint32_t site = core->catalog.config->max_aj_instances;
    uint32_t most = MIN(site ? site : UINT32_MAX, job->task_concurrency ? job->task_concurrency : UINT32_MAX);
    return most - MIN(most, job->run_count);
}

uint32_t job_ready_tasks(const struct core *core, const struct job *job)
{
    uint32_t ready = taskset_count_ready(&job->tasks), room = room_for_runs(core, job);
    return MIN(ready, room);
}

bool job_is_settled(const struct job *job)
{
    return job->run_count == 0 && !taskset_first(&job->tasks, ALL_TASKS, 0, TASK_ERROR);
}

static bool are_equal(const struct strv *a, const struct strv *b)
{
    bool equal = a->count == b->count;
    for (uint32_t i = 0; equal && i < a->count; i++)
        equal = streq(a->items[i], b->items[i]);
    return equal;
}

/* The hosts that it avoids are part of what the scheduler takes for its request. */
static void update_avoided(struct core *core, struct job *job)
{
    AUTO(strv_free) struct strv avoided = { 0 };
    setbacks_list_avoided(core, job, &avoided);
    if (are_equal(&avoided, &job_request(job)->avoided_hosts))
        return;
    AUTO(request_freep) struct request *request = object_copy(&request_type, job_request(job));
    strv_move(&request->avoided_hosts, &avoided);
    tally_drop_job(core, job);
    sched_job_done(core->sched, &job->sched);
    take_request(core, job, job_id(job), request);
}

/* -tcon y: a task that is ready waits for those that are not. */
static bool job_awaits_siblings(const struct core *core, const struct job *job)
{
    if (!job_request(job)->together)
        return false;
    SPANS_EACH(span, &job->tasks)
    if ((span->state & TASK_NOT_READY) && !(span->state & TASK_RUNNING))
        return true;
    return room_for_runs(core, job) < taskset_count_ready(&job->tasks);
}

static void mark_changed(struct core *core, struct job *job)
{
    if (!job->changed)
        ids_push(&core->changed_jobs, job_id(job));
    job->changed = true;
}

void job_reconsider(struct core *core, struct job *job)
{
    bool is_eligible = !job_awaits_time(job) && !job_awaits_jobs(job) && taskset_first_ready(&job->tasks),
         waits = job->pins || job_awaits_siblings(core, job) || room_for_runs(core, job) == 0;
    if (eligible_note_job(job, is_eligible, core->now_usec))
        mark_changed(core, job);
    if (job->extras)
        update_avoided(core, job);
    job->sched.is_array = job_is_array(job);
    sched_job_set_ready(core->sched, &job->sched, is_eligible && !waits);
    tally_job(core, job);
}

void job_touch(struct core *core, struct job *job)
{
    mark_changed(core, job);
    job_reconsider(core, job);
}

void job_note_start(struct core *core, struct job *job)
{
    if (!job->tells_start || job->started_at_once)
        return;
    history_note_news(core, job, OUTCOME_STARTED, NULL, &(struct run_report){ 0 });
    job->started_at_once = true;
    mark_changed(core, job);
}

bool start_times_work(struct core *core)
{
    struct heap_node *first = heap_first(&core->start_times);
    if (!first || CONTAINER_OF(first, struct job, timer)->start_after_usec > core->now_usec)
        return false;
    heap_remove(&core->start_times, first);
    job_reconsider(core, CONTAINER_OF(first, struct job, timer));
    return true;
}

/* The page that the job began with goes into its own record. */
static void write_pages(struct core *core, const struct job *job, struct ids *first)
{
    ids_push(first, job->tasks.step);
    for (uint32_t i = 0; i < job->tasks.page_count; i++) {
        struct task_page *page = taskset_pages(&job->tasks)[i];
        if (page->number == 0) {
            task_page_export(page, first);
        } else if (page->changed) {
            AUTO(page_record_clear) struct page_record record = { 0 };
            struct spool_key key = task_page_key(job_id(job), page->number);
            task_page_export(page, &record.spans);
            record_put(core, &key, &page_record_type, &record);
        }
        page->changed = false;
    }
}

static void write_job(struct core *core, const struct job *job)
{
    struct job_extras extras = job->extras ? *job->extras : (struct job_extras){ 0 };
    struct job_record record = {
        /* borrowed, but for the tasks */
        .submitted_usec = job->submitted_usec,
        .spec = content_digest(job->spec),
        .environment = content_digest(job->environment),
        .script = content_digest(job->script),
        .predecessors = extras.links.predecessors,
        .required = extras.links.required,
        .failed_predecessor = extras.links.failed,
        .task_predecessors = extras.links.arrays,
        .fallible = extras.links.fallible,
        .awaits_failure = extras.links.awaits_failure,
        .required_arrays = extras.links.required_arrays,
        .failed_arrays = extras.links.failed_arrays,
        .refusals = extras.refusals,
        .avoids_until_usec = extras.avoids_until_usec,
        .eligible = job->eligible,
        .releases = extras.releases,
        .has_failed = job->has_failed,
        .started_at_once = job->started_at_once,
        .requeued_usec = job->sched.since_usec == job->submitted_usec ? 0 : job->sched.since_usec,
        .unknown = extras.unknown,
    };
    write_pages(core, job, &record.tasks);
    record_save(core, TABLE_JOB, job_id(job), &job_record_type, &record);
    ids_free(&record.tasks);
}

void jobs_flush(struct core *core)
{
    ids_sort(&core->changed_jobs); /* so that the spool visits each of its pages once */
    for (uint32_t i = 0; i < core->changed_jobs.count; i++) {
        struct job *job = job_find(core, core->changed_jobs.items[i]);
        if (job) {
            write_job(core, job);
            job->changed = false;
        }
    }
    ids_free(&core->changed_jobs);
}

/* From format 1, where one record has all of a job. */
static void migrate(struct core *core, struct job *job, struct job_record *record)
{
    uint32_t kept = 0;
    EACH (char, entry, &record->errors) {
        uint32_t task = (uint32_t)strtoul(entry, NULL, 10);
        if (taskset_find(&job->tasks, task))
            setback_note_error(core, job, task, pair_value(entry), 0);
    }
    if (record->errors.count || job->tasks.page_count > 1)
        mark_changed(core, job);
    for (uint32_t i = 0; i < record->predecessors.count; i++)
        if (!ids_contain(&record->old_required, record->predecessors.items[i]))
            record->predecessors.items[kept++] = record->predecessors.items[i];
    record->predecessors.count = kept;
    ids_extend(&record->required, &record->old_required);
}

static void adopt_extras(struct core *core, struct job *job, struct job_record *record)
{
    if (!record->predecessors.count && !record->required.count && !record->task_predecessors.count &&
        !record->fallible.count && !record->awaits_failure && !record->required_arrays.count &&
        !record->failed_arrays.count && !record->failed_predecessor && !record->refusals.count &&
        !record->releases.count && !record->unknown.size)
        return;
    struct job_extras *extras = job_extras(job);
    ids_extend(&extras->links.predecessors, &record->predecessors);
    ids_extend(&extras->links.required, &record->required);
    ids_extend(&extras->links.arrays, &record->task_predecessors);
    ids_extend(&extras->links.fallible, &record->fallible);
    ids_extend(&extras->links.required_arrays, &record->required_arrays);
    ids_extend(&extras->links.failed_arrays, &record->failed_arrays);
    ids_extend(&extras->releases, &record->releases);
    extras->links.awaits_failure = record->awaits_failure;
    extras->links.failed = record->failed_predecessor;
    EACH (struct refusal, refusal, &record->refusals)
        if (refusal->host)
            vec_push(&extras->refusals, object_copy(&refusal_type, refusal));
    if ((extras->avoids_until_usec = record->avoids_until_usec))
        alarm_set(core, job, 0, extras->avoids_until_usec);
    buf_append(&extras->unknown, record->unknown.data, record->unknown.size);
}

static bool has_usable_names(const struct job_spec *spec)
{
    const char *owner = spec->request.owner.user;
    return spec->name && owner && strlen(spec->name) <= NAME_MOST_BYTES && strlen(owner) <= LOGIN_NAME_MAX;
}

int job_read(const struct spool_key *key, const void *data, size_t size, void *context, struct error *err)
{
    struct core *core = context;
    AUTO(job_record_clear) struct job_record record = { 0 };
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    AUTO(ranges_free) struct ranges asked = { 0 };
    uint32_t id = (uint32_t)spool_key_number(key, 1);
    core->last.job = MAX(core->last.job, id);
    if (object_unpack(&job_record_type, &record, data, size, err) < 0)
        return -EBADMSG;
    /* If the job is set aside these references stay, and keep its parts in the spool. */
    struct content *packed = content_find(core, &record.spec, false),
                   *environment = content_find(core, &record.environment, false);
    struct content *script = content_find(core, &record.script, true);
    struct taskset tasks = { .step = record.tasks.count ? record.tasks.items[0] : 0 };
    if (id == 0 || id > RANGE_MAX || job_find(core, id) || !packed || !environment ||
        content_unpack(packed, NULL, &spec, err) < 0 || !has_usable_names(&spec) || !tasks.step ||
        !taskset_import_page(&tasks, 0, record.tasks.items + 1, record.tasks.count - 1))
        return error_set(err, -EBADMSG, "job %u is damaged, or has lost its request", id);

    struct job *job = job_new(core, id, record.submitted_usec, &spec, &asked);
    name_join(core, job, spec.name, true);
    job->eligible = record.eligible;
    job->has_failed = record.has_failed;
    job->started_at_once = record.started_at_once;
    if (record.requeued_usec)
        job->sched.since_usec = record.requeued_usec;
    job->spec = packed;
    job->environment = environment;
    job->script = script;
    job->tasks = tasks;
    migrate(core, job, &record);
    adopt_extras(core, job, &record);
    history_add_job(core, job, spec.session);
    return 0;
}

int task_page_read(const struct spool_key *key, const void *data, size_t size, void *core, struct error *err)
{
    AUTO(page_record_clear) struct page_record record = { 0 };
    uint32_t id = (uint32_t)spool_key_number(key, 1), number = (uint32_t)spool_key_number(key, NUMBER_KEY_BYTES);
    struct job *job = job_find(core, id);
    if (job && number && object_unpack(&page_record_type, &record, data, size, err) == 0 &&
        taskset_import_page(&job->tasks, number, record.spans.items, record.spans.count))
        return 0;
    if (job) /* whoever needs its success must not go on */
        job->has_failed = true;
    return error_set(err, -EBADMSG, "some tasks of job %u are damaged, or have lost their job", id);
}
