#include "core/finished.h"

#include "core/content.h"
#include "core/output.h"

/* A part costs memory too, so an environment up to this size is kept with the request, and not shared apart. */
#define MOST_JOINED_ENVIRONMENT_BYTES 1024
/* Of all parts. Beyond it the oldest jobs give up theirs, and are only listed. */
#define MOST_KEPT_BYTES (1024 * MIB)

struct finished_record {
    char *owner, *name;
    uint64_t end_usec; /* no two have the same */
    uint32_t rerun_as;
    bool has_failed;
    struct buf summary;
    struct buf request, environment, script; /* digests */
};
DECLARE_OBJECT(finished_record)
/* clang-format off */
MESSAGE(finished_record,
    MEMBER(1, struct finished_record, owner,       codec_string),
    MEMBER(2, struct finished_record, name,        codec_string),
    MEMBER(3, struct finished_record, end_usec,    codec_u64),
    MEMBER(4, struct finished_record, rerun_as,    codec_u32),
    MEMBER(5, struct finished_record, has_failed,  codec_bool),
    MEMBER(6, struct finished_record, summary,     codec_bytes),
    MEMBER(7, struct finished_record, request,     codec_bytes),
    MEMBER(8, struct finished_record, environment, codec_bytes),
    MEMBER(9, struct finished_record, script,      codec_bytes))
/* clang-format on */

const struct finished_job *core_finished(const struct core *core, uint32_t id)
{
    return idmap_get(&core->finished_jobs, id);
}

const struct finished_job *core_next_finished(const struct core *core, uint32_t *id)
{
    return idmap_next(&core->finished_jobs, id);
}

static struct buf packed_summary(const struct finished_job *job)
{
    return (struct buf){ .data = (char *)finished_summary(job), .size = job->summary_size };
}

void finished_unpack(const struct finished_job *job, struct job_summary *ret)
{
    struct buf packed = packed_summary(job);
    object_unpack(&job_summary_type, ret, packed.data, packed.size, &(struct error){ 0 }); /* it was checked */
    EACH (struct end_group, group, &ret->groups) {
        group->end_seconds = group->end_seconds ? group->end_seconds : (uint32_t)(job->end_usec / USEC_PER_SEC);
        if (end_group_failed(group) && !group->rerun_as)
            group->rerun_as = job->rerun_as;
    }
}

bool job_ends_find(const struct core *core, uint32_t id, struct job_summary *ret)
{
    const struct job *job = job_find(core, id);
    const struct finished_job *finished = core_finished(core, id);
    if (job) {
        ret->step = job->array.step;
        core_list_task_ends(core, id, &ret->groups);
    } else if (finished) {
        finished_unpack(finished, ret);
    }
    return job || finished;
}

int core_finished_spec(struct core *core, const struct finished_job *job, struct job_spec *ret)
{
    struct content *request = job->parts[KEPT_REQUEST], *environment = job->parts[KEPT_ENVIRONMENT];
    if (!request)
        return -ENOENT;
    bool has_environment = !environment || content_fetch(core, environment);
    if (!content_fetch(core, request) || !has_environment)
        return -EAGAIN;
    AUTO(job_summary_clear) struct job_summary summary = { 0 };
    finished_unpack(job, &summary);
    if (!request->blob || (environment && !environment->blob) || summary.request_size > request->blob->size)
        return -ENOENT;
    const struct blob *rest = environment ? environment->blob : request->blob;
    uint32_t skipped = environment ? 0 : summary.request_size;
    return job_spec_unpack_parts(ret, request->blob->data, summary.request_size, rest->data + skipped,
                                 rest->size - skipped, &(struct error){ 0 }) < 0
               ? -ENOENT
               : 0;
}

static void save(struct core *core, const struct finished_job *job)
{
    struct finished_record record = { (char *)job->owner,
                                      (char *)finished_name(job),
                                      job->end_usec,
                                      job->rerun_as,
                                      job->has_failed,
                                      packed_summary(job),
                                      content_digest(job->parts[KEPT_REQUEST]),
                                      content_digest(job->parts[KEPT_ENVIRONMENT]),
                                      content_digest(job->parts[KEPT_SCRIPT]) };
    record_save(core, TABLE_FINISHED, job->id, &finished_record_type, &record);
}

static void give_up_parts(struct core *core, struct finished_job *job)
{
    AUTO(job_summary_clear) struct job_summary summary = { 0 };
    for (enum kept_part i = 0; i < KEPT_PARTS; i++) {
        if (job->parts[i] && job->parts[i]->keepers-- == 1U) {
            if (summary.sizes.count == 0)
                finished_unpack(job, &summary);
            core->kept_bytes -= summary.sizes.items[i];
        }
        content_release(core, TAKE(job->parts[i]));
    }
}

/* It stays in the line. */
static void forget(struct core *core, struct finished_job *job)
{
    give_up_parts(core, job);
    record_drop(core, TABLE_FINISHED, job->id);
    idmap_set(&core->finished_jobs, job->id, NULL);
    job->id = 0;
}

/* Takes the references to the parts. */
static struct finished_job *adopt(struct core *core, uint32_t id, const struct finished_record *record,
                                  struct content *const parts[KEPT_PARTS], const struct ids *sizes)
{
    size_t owner_size = strlen(record->owner) + 1, name_size = strlen(record->name) + 1;
    struct finished_job *job =
        xmalloc(offsetof(struct finished_job, owner) + owner_size + name_size + record->summary.size);
    *job = (struct finished_job){ .id = id,
                                  .end_usec = record->end_usec,
                                  .rerun_as = record->rerun_as,
                                  .summary_size = record->summary.size & INT32_MAX,
                                  .has_failed = record->has_failed };
    memcpy(mempcpy(mempcpy(job->owner, record->owner, owner_size), record->name, name_size), record->summary.data,
           record->summary.size);
    for (enum kept_part i = 0; i < KEPT_PARTS; i++)
        if ((job->parts[i] = parts[i]) && parts[i]->keepers++ == 0)
            core->kept_bytes += sizes->items[i];
    idmap_set(&core->finished_jobs, id, job);
    return job;
}

static void keep_parts(struct core *core, const struct job *job, struct content *parts[KEPT_PARTS],
                       struct job_summary *summary)
{
    const struct blob *request = job->spec->blob, *environment = job->environment->blob;
    bool is_joined = environment->size <= MOST_JOINED_ENVIRONMENT_BYTES;
    AUTO(buf_free) struct buf first = { 0 };
    buf_append(&first, request->data, request->size);
    buf_append(&first, environment->data, is_joined ? environment->size : 0);
    parts[KEPT_REQUEST] = content_store(core, first.data, first.size, true);
    parts[KEPT_ENVIRONMENT] = is_joined ? NULL : content_store_copy(core, job->environment);
    parts[KEPT_SCRIPT] = content_hold(job->script);
    summary->request_size = request->size;
    ids_push(&summary->sizes, (uint32_t)first.size);
    ids_push(&summary->sizes, is_joined ? 0 : environment->size);
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    if (job->script)
        spec_unpack(job->spec, NULL, &spec);
    ids_push(&summary->sizes, spec.script_size);
}

/* The last job that runs its failed tasks again, if all have been submitted again; or else 0. */
static uint32_t rerun_of_all(const struct vec *groups)
{
    uint32_t rerun = 0;
    EACH (struct end_group, group, groups) {
        if (end_group_failed(group) && !group->rerun_as)
            return 0;
        rerun = MAX(rerun, group->rerun_as);
    }
    return rerun;
}

void finished_add(struct core *core, const struct job *job, const struct end_group *last, uint32_t slots)
{
    struct finished_job *earlier = idmap_get(&core->finished_jobs, job_id(job));
    if (earlier) /* the job numbers have wrapped */
        forget(core, earlier);
    if (config_finished_limits(core->catalog.config).count == 0)
        return;
    AUTO(job_summary_clear) struct job_summary summary = { (uint32_t)(job->submitted_usec / USEC_PER_SEC), slots,
                                                           job->array.step };
    struct finished_record record = { (char *)job_owner(job), (char *)job->name,
                                      MAX(core->now_usec, core->last_noted_usec + 1) };
    core->last_noted_usec = record.end_usec;
    struct content *parts[KEPT_PARTS] = { NULL };
    if (job_is_array(job))
        core_list_task_ends(core, job_id(job), &summary.groups);
    else
        vec_push(&summary.groups, object_copy(&end_group_type, last));
    record.has_failed = job->has_failed;
    record.rerun_as = rerun_of_all(&summary.groups);
    EACH (struct end_group, group, &summary.groups) {
        group->end_seconds = group->end_seconds == record.end_usec / USEC_PER_SEC ? 0 : group->end_seconds;
    }
    if (!job->interactive)
        keep_parts(core, job, parts, &summary);
    object_pack(&job_summary_type, &summary, &record.summary);
    struct finished_job *finished = adopt(core, job_id(job), &record, parts, &summary.sizes);
    STAILQ_INSERT_TAIL(&core->finished_line, finished, link);
    save(core, finished);
    buf_free(&record.summary);
}

void finished_note_rerun(struct core *core, uint32_t id, uint32_t rerun)
{
    struct finished_job *job = idmap_get(&core->finished_jobs, id);
    if (!job)
        return;
    job->rerun_as = rerun;
    save(core, job);
}

static bool strip_oldest(struct core *core)
{
    struct finished_job *job =
        core->last_stripped ? STAILQ_NEXT(core->last_stripped, link) : STAILQ_FIRST(&core->finished_line);
    if (!job)
        return false;
    if (job->parts[KEPT_REQUEST]) {
        give_up_parts(core, job);
        save(core, job);
    }
    core->last_stripped = job;
    return true;
}

bool finished_work(struct core *core)
{
    struct finished_job *oldest = STAILQ_FIRST(&core->finished_line);
    if (!oldest)
        return false;
    struct finished_limits limits = config_finished_limits(core->catalog.config);
    if (oldest->id && core->finished_jobs.count <= limits.count &&
        core->now_usec < oldest->end_usec + seconds_to_usec(limits.seconds))
        return core->kept_bytes > MOST_KEPT_BYTES && strip_oldest(core);
    if (oldest->id)
        forget(core, oldest);
    STAILQ_REMOVE_HEAD(&core->finished_line, link);
    if (core->last_stripped == oldest)
        core->last_stripped = NULL;
    free(oldest);
    return true;
}

int finished_read(const struct spool_key *key, const void *data, size_t size, void *core, struct error *err)
{
    AUTO(finished_record_clear) struct finished_record record = { 0 };
    AUTO(job_summary_clear) struct job_summary summary = { 0 };
    uint64_t id = spool_key_number(key, 1);
    struct content *parts[KEPT_PARTS] = { NULL };
    if (id == 0 || id > RANGE_MAX || core_finished(core, (uint32_t)id) ||
        object_unpack(&finished_record_type, &record, data, size, err) < 0 || !record.owner || !record.name ||
        object_unpack(&job_summary_type, &summary, record.summary.data, record.summary.size, err) < 0)
        return error_set(err, -EBADMSG, "the record of the finished job %" PRIu64 " is damaged", id);
    if (summary.sizes.count >= KEPT_PARTS && (parts[KEPT_REQUEST] = content_find(core, &record.request, true))) {
        parts[KEPT_ENVIRONMENT] = content_find(core, &record.environment, true);
        parts[KEPT_SCRIPT] = content_find(core, &record.script, true);
    }
    ((struct core *)core)->last_noted_usec = MAX(((struct core *)core)->last_noted_usec, record.end_usec);
    adopt(core, (uint32_t)id, &record, parts, &summary.sizes);
    return 0;
}

static int compare_ends(const void *a, const void *b)
{
    const struct finished_job *x = *(struct finished_job *const *)a, *y = *(struct finished_job *const *)b;
    return (x->end_usec > y->end_usec) - (x->end_usec < y->end_usec);
}

void finished_loaded(struct core *core)
{
    AUTO(vec_free) struct vec jobs = { 0 };
    struct finished_job *job;
    for (uint32_t id = 0; (job = idmap_next(&core->finished_jobs, &id));)
        vec_push(&jobs, job);
    vec_sort(&jobs, compare_ends);
    EACH (struct finished_job, each, &jobs)
        STAILQ_INSERT_TAIL(&core->finished_line, each, link);
}

void finished_free(struct core *core)
{
    struct finished_job *job;
    for (struct finished_job *at = STAILQ_FIRST(&core->finished_line), *next; at; at = next) {
        next = STAILQ_NEXT(at, link);
        if (!at->id)
            free(at);
    }
    for (uint32_t id = 0; (job = idmap_next(&core->finished_jobs, &id));)
        free(job);
    idmap_free(&core->finished_jobs);
}
