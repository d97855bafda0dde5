#include "job.h"

#include "depend.h"
#include "events.h"
#include "model/records.h"
#include "sessions.h"
#include "verdicts.h"
#include "watch.h"

struct counters {
    uint32_t last_job;
    uint64_t last_run;
    uint32_t last_advance;
};

/* clang-format off */
static const struct field counters_fields[] = {
    MEMBER(1, struct counters, last_job, codec_u32),
    MEMBER(2, struct counters, last_run, codec_u64),
    MEMBER(3, struct counters, last_advance, codec_u32),
};
/* clang-format on */

static const struct object_type counters_type = OBJECT_TYPE("counters", struct counters, counters_fields);

static bool starts_earlier(const struct heap_node *a, const struct heap_node *b)
{
    return CONTAINER_OF(a, struct job, timer)->start_after_usec < CONTAINER_OF(b, struct job, timer)->start_after_usec;
}

uint32_t job_count_of(const struct master *master, const char *owner)
{
    return counter_get(&master->job_counts, owner);
}

struct job_extras *job_extras(struct job *job)
{
    if (!job->extras)
        job->extras = xcalloc(1, sizeof *job->extras);
    return job->extras;
}

/* Keeps what listings and scheduling need. */
static void take_spec(struct master *master, struct job *job, uint32_t id, const struct job_spec *spec)
{
    text_replace(&job->name, spec->name);
    job->start_after_usec = spec->start_after_usec;
    job->task_concurrency = spec->task_concurrency;
    job->interactive = spec->interaction != INTERACTION_NONE;
    job->watched = spec->sync || spec->request.immediate || job->interactive;
    job->mails_on_abort = spec->mail_events & MAIL_ABORT;
    sched_job_init(master->sched, &job->sched, id, &spec->request);
    heap_remove(&master->start_times, &job->timer);
    if (job->start_after_usec && job->start_after_usec > now_usec())
        heap_update(&master->start_times, &job->timer);
}

/* *ret_tasks gets the tasks that were asked for. */
static struct job *job_new(struct master *master, uint32_t id, uint64_t submitted_usec, const struct job_spec *spec,
                           struct ranges *ret_tasks)
{
    struct job *job = xcalloc(1, sizeof *job);
    job->submitted_usec = job->sched.since_usec = submitted_usec;
    if (spec->tasks && ranges_parse(spec->tasks, RANGE_TASKS, ret_tasks, &(struct error){ 0 }) == 0)
        job->array = ranges_hull(ret_tasks);
    else
        ranges_push(ret_tasks, one_task(1));
    take_spec(master, job, id, spec);
    idmap_set(&master->jobs, id, job);
    counter_add(&master->job_counts, job_owner(job), 1);
    sessions_add_job(master, job, spec->session);
    if (spec->request.immediate)
        ids_push(&master->immediate_jobs, id);
    return job;
}

static void replace_content(struct master *master, struct content **content, const struct job_spec *part)
{
    AUTO(buf_free) struct buf packed = { 0 };
    struct content *old = *content;
    object_pack(&job_spec_type, part, &packed);
    *content = content_intern(master, packed.data, packed.size, false);
    content_release(master, old);
}

/* A user's jobs mostly differ in their requests and agree in their environments, so the two are shared apart. */
static void intern_spec(struct master *master, struct job *job, const struct job_spec *spec)
{
    struct job_spec request = *spec;
    request.variables = request.origin = (struct strv){ 0 };
    replace_content(master, &job->spec, &request);
    replace_content(master, &job->environment,
                    &(struct job_spec){ .variables = spec->variables, .origin = spec->origin });
}

uint32_t job_next_id(struct master *master)
{
    do
        master->last_job = master->last_job % RANGE_MAX + 1;
    while (job_find(master, master->last_job));
    master->counters_changed = true;
    return master->last_job;
}

struct job *job_create(struct master *master, uint32_t id, const struct job_spec *spec, struct content *script)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    struct job *job = job_new(master, id, now_usec(), spec, &tasks);
    taskmap_init(&job->tasks, &tasks, spec->hold ? TASK_HOLD_USER : 0);
    intern_spec(master, job, spec);
    job->script = script;
    events_post(master, EVENT_JOB_ADD, job, job->array);
    return job;
}

void job_replace_spec(struct master *master, struct job *job, const struct job_spec *spec)
{
    sched_job_done(master->sched, &job->sched);
    take_spec(master, job, job_id(job), spec);
    intern_spec(master, job, spec);
    sched_invalidate_tickets(master->sched, NULL);
}

static int unpack_parts(const struct content *spec, const struct content *environment, struct job_spec *ret,
                        struct error *err)
{
    return job_spec_unpack_parts(ret, spec->blob->data, spec->blob->size, environment ? environment->blob->data : NULL,
                                 environment ? environment->blob->size : 0, err);
}

void job_unpack(const struct job *job, bool with_environment, struct job_spec *ret)
{
    struct error err;
    if (unpack_parts(job->spec, with_environment ? job->environment : NULL, ret, &err) < 0)
        log_error("job %u: %s", job_id(job), err.text); /* only its environment can be: the rest was read before */
}

static void job_free(struct master *master, struct job *job)
{
    struct spool_key key = number_key(TABLE_JOB, job_id(job));
    store_remove(master, &key);
    verdict_set(master, job_id(job), job->has_failed ? VERDICT_FAILURE : VERDICT_SUCCESS);
    depend_unlink(master, job);
    sessions_remove_job(master, job);
    idmap_set(&master->jobs, job_id(job), NULL);
    counter_add(&master->job_counts, job_owner(job), -1);
    heap_remove(&master->start_times, &job->timer);
    sched_job_done(master->sched, &job->sched);
    content_release(master, job->spec);
    content_release(master, job->environment);
    content_release(master, job->script);
    if (job->extras) {
        strv_free(&job->extras->errors);
        buf_free(&job->extras->unknown);
        free(job->extras);
    }
    taskmap_free(&job->tasks);
    free(job->name);
    free(job);
}

/* How many more of its tasks may run beside those that do. */
static uint32_t room_for_runs(const struct master *master, const struct job *job)
{
    uint32_t site = master->catalog.config->max_aj_instances;
    uint32_t most = MIN(site ? site : UINT32_MAX, job->task_concurrency ? job->task_concurrency : UINT32_MAX);
    return most - MIN(most, job->run_count);
}

uint32_t job_ready_tasks(const struct master *master, const struct job *job)
{
    uint32_t ready = taskmap_count_ready(&job->tasks), room = room_for_runs(master, job);
    return MIN(ready, room);
}

void job_reconsider(struct master *master, struct job *job)
{
    bool at_limit = room_for_runs(master, job) == 0;
    bool waits = job->timer.place || job_awaits_jobs(job);
    sched_job_set_ready(master->sched, &job->sched, !at_limit && !waits && taskmap_first_ready(&job->tasks));
    master_wake(master);
}

void job_changed(struct master *master, struct job *job)
{
    if (job->watched)
        watch_update(master, job);
    if (job->tasks.count == 0) {
        job_free(master, job);
        return;
    }
    if (!job->changed)
        ids_push(&master->changed_jobs, job_id(job));
    job->changed = true;
    job_reconsider(master, job);
}

void job_clear_error(struct job *job, uint32_t task)
{
    AUTO(freep) char *name = xasprintf("%u", task);
    if (job->extras)
        pairs_remove(&job->extras->errors, name);
}

void job_finish_tasks(struct master *master, struct job *job, struct range tasks)
{
    taskmap_remove(&job->tasks, tasks);
    events_post(master, job->tasks.count ? EVENT_TASK_END : EVENT_JOB_END, job, tasks);
    for (uint32_t i = job->extras ? job->extras->errors.count : 0; i-- > 0;)
        if (range_contains(tasks, (uint32_t)strtoul(job->extras->errors.items[i], NULL, 10)))
            strv_remove_at(&job->extras->errors, i);
    depend_tasks_finished(master, job, tasks);
}

static struct buf digest_of(struct content *content)
{
    return content ? (struct buf){ .data = (char *)content->digest, .size = DIGEST_BYTES } : (struct buf){ 0 };
}

static void write_job(struct master *master, const struct job *job)
{
    struct job_extras extras = job->extras ? *job->extras : (struct job_extras){ 0 };
    struct job_record record = {
        /* borrowed, but for the tasks */
        .submitted_usec = job->submitted_usec,
        .spec = digest_of(job->spec),
        .environment = digest_of(job->environment),
        .script = digest_of(job->script),
        .predecessors = extras.predecessors,
        .task_predecessors = extras.task_predecessors,
        .errors = extras.errors,
        .required = extras.required,
        .has_failed = job->has_failed,
        .started_at_once = job->started_at_once,
        .requeued_usec = job->sched.since_usec == job->submitted_usec ? 0 : job->sched.since_usec,
        .unknown = extras.unknown,
    };
    struct spool_key key = number_key(TABLE_JOB, job_id(job));
    taskmap_export(&job->tasks, &record.tasks);
    store_put(master, &key, &job_record_type, &record);
    ids_free(&record.tasks);
}

void jobs_flush(struct master *master)
{
    for (uint32_t i = 0; i < master->changed_jobs.count; i++) {
        struct job *job = job_find(master, master->changed_jobs.items[i]);
        if (job) {
            write_job(master, job);
            job->changed = false;
        }
    }
    ids_free(&master->changed_jobs);
    verdicts_flush(master);
    if (master->counters_changed) {
        struct spool_key key = number_key(TABLE_COUNTERS, 0);
        store_put(master, &key, &counters_type,
                  &(struct counters){ master->last_job, master->last_run, master->last_advance });
        master->counters_changed = false;
    }
}

static void adopt_extras(struct job *job, struct job_record *record)
{
    if (!record->predecessors.count && !record->required.count && !record->task_predecessors.count &&
        !record->errors.count && !record->unknown.size)
        return;
    struct job_extras *extras = job_extras(job);
    ids_extend(&extras->predecessors, &record->predecessors);
    ids_extend(&extras->task_predecessors, &record->task_predecessors);
    ids_extend(&extras->required, &record->required);
    strv_move(&extras->errors, &record->errors);
    buf_append(&extras->unknown, record->unknown.data, record->unknown.size);
}

static int read_job(const struct spool_key *key, const void *data, size_t size, void *context, struct error *err)
{
    struct master *master = context;
    AUTO(job_record_clear) struct job_record record = { 0 };
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    AUTO(ranges_free) struct ranges asked = { 0 };
    struct taskmap tasks = { 0 };
    uint32_t id = (uint32_t)spool_key_number(key, 1);
    master->last_job = MAX(master->last_job, id);
    if (object_unpack(&job_record_type, &record, data, size, err) < 0)
        return -EBADMSG;
    /* If the job is set aside these references stay, and keep its parts in the spool. */
    struct content *packed = content_find(master, &record.spec, false),
                   *environment = content_find(master, &record.environment, false);
    struct content *script = content_find(master, &record.script, true);
    if (id == 0 || id > RANGE_MAX || !packed || !environment || unpack_parts(packed, NULL, &spec, err) < 0 ||
        !spec.name || !spec.request.owner.user || !taskmap_import(&tasks, &record.tasks))
        return error_set(err, -EBADMSG, "job %u is damaged, or has lost its request", id);

    struct job *job = job_new(master, id, record.submitted_usec, &spec, &asked);
    job->has_failed = record.has_failed;
    job->started_at_once = record.started_at_once;
    if (record.requeued_usec)
        job->sched.since_usec = record.requeued_usec;
    job->spec = packed;
    job->environment = environment;
    job->script = script;
    job->tasks = tasks;
    adopt_extras(job, &record);
    return 0;
}

static int read_counters(UNUSED const struct spool_key *key, const void *data, size_t size, void *context,
                         struct error *err)
{
    struct master *master = context;
    struct counters counters = { 0 };
    if (object_unpack(&counters_type, &counters, data, size, err) < 0)
        return -EBADMSG;
    master->last_job = counters.last_job;
    master->last_run = counters.last_run;
    master->last_advance = counters.last_advance;
    return 0;
}

int jobs_load(struct master *master, struct error *err)
{
    master->start_times.before = starts_earlier;
    master->last_run = now_usec(); /* if the counters are lost, run ids still never repeat */
    if (store_scan(master, TABLE_JOB, read_job, err) < 0 || store_scan(master, TABLE_COUNTERS, read_counters, err) < 0)
        return -EIO;
    struct job *job;
    for (uint32_t id = 0; (job = idmap_next(&master->jobs, &id));)
        depend_link(master, job);
    return 0;
}

void jobs_reconsider_all(struct master *master)
{
    struct job *job;
    for (uint32_t id = 0; (job = idmap_next(&master->jobs, &id));)
        job_reconsider(master, job);
}

void jobs_tick(struct master *master)
{
    uint64_t now = now_usec();
    for (struct heap_node *first; (first = heap_first(&master->start_times));) {
        struct job *job = CONTAINER_OF(first, struct job, timer);
        if (job->start_after_usec > now)
            break;
        heap_remove(&master->start_times, first);
        job_reconsider(master, job);
    }
}
