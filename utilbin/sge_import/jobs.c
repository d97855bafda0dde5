/* Waiting jobs go to qmaster in batches, each after those that it waits for. */
#include "base/file.h"
#include "base/version.h"
#include "client/aliases.h"
#include "migrate/backlog.h"
#include "migrate/old_job.h"
#include "migrate/old_spool.h"
#include "model/keyfile.h"
#include "model/names.h"
#include "parts.h"

#define BATCH_BYTES MIB
#define BATCH_JOBS 1000

struct loader {
    struct move *move;
    struct backlog backlog;
    struct old_spool spool;
    bool has_spool;
    bool has_dept_option;
    struct vec path_aliases; /* of struct keyline */
    struct import batch;
    struct buf scripts;
    size_t batch_bytes;
    uint32_t fresh, earlier;
};

static void loader_free(struct loader *loader)
{
    backlog_free(&loader->backlog);
    old_spool_free(&loader->spool);
    keylines_free(&loader->path_aliases);
    import_clear(&loader->batch);
    buf_free(&loader->scripts);
}

static int open_folder(struct loader *loader, struct error *err)
{
    AUTO(freep) char *version = move_path(loader->move, "version"), *jobs = move_path(loader->move, "jobs"),
                     *dump = move_path(loader->move, "jobs/spool.dump"),
                     *aliases = move_path(loader->move, "cell/sge_aliases");
    AUTO(buf_free) struct buf line = { 0 };
    if (file_read(AT_FDCWD, version, KIB, &line) < 0)
        return error_errno(err, "cannot read \"%s\"", version);
    loader->backlog.details.percent_lt = text_after(buf_text(&line), "SGE ") && !strstr(line.data, PRODUCT_MARK);
    loader->has_dept_option = text_after(buf_text(&line), "OCS ") || text_after(buf_text(&line), "GCS ");
    loader->has_spool = access(dump, F_OK) == 0;
    if (access(aliases, F_OK) == 0 && keylines_read(aliases, &loader->path_aliases, err) < 0)
        return -EIO;
    return loader->has_spool && old_spool_read(&loader->spool, dump, err) < 0
               ? -EIO
               : backlog_read(&loader->backlog, jobs, err);
}

/* 8.1.9 does not show those that qsub gave the job. */
static void add_path_aliases(const struct loader *loader, struct job_spec *spec)
{
    EACH (const struct keyline, line, &loader->path_aliases) {
        AUTO(strv_free) struct strv words = { 0 };
        strv_split(&words, line->value, BLANKS);
        if (words.count < 3 || !host_matches(words.items[0], spec->request.owner.host))
            continue;
        AUTO(freep) char *host = host_label(words.items[1]);
        strv_push_owned(&spec->path_aliases, xasprintf("%s %s %s", line->key, host, words.items[2]));
    }
}

static bool needs_docker(const struct request *request)
{
    const char *wanted = pairs_get(&request->hard, "docker");
    return (wanted && !strcaseeq(wanted, "false") && !streq(wanted, "0")) ||
           pairs_get(&request->hard, "docker_images") || pairs_get(&request->soft, "docker_images");
}

static int check_kind(const struct move *move, const struct job_spec *spec, struct error *err)
{
    uint32_t reservation = spec->request.reservation;
    if (spec->interaction)
        return error_set(err, -EINVAL, "it is interactive");
    if (spec->request.immediate)
        return error_set(err, -EINVAL, "it is to start at once or not at all");
    if (needs_docker(&spec->request))
        return error_set(err, -EINVAL, "it needs Docker");
    if (reservation && !ids_contain(&move->reservations, reservation))
        return error_set(err, -EINVAL, "its advance reservation %u has not come over", reservation);
    return 0;
}

static int read_script(const struct loader *loader, uint32_t id, struct buf *script, struct error *err)
{
    AUTO(freep) char *path = xasprintf("%s/jobs/scripts/%u", loader->move->folder, id);
    if (!loader->has_spool && file_read(AT_FDCWD, path, JOB_MOST_SCRIPT_BYTES, script) < 0 && errno != ENOENT)
        return error_errno(err, "its script cannot be read: %s", path);
    return script->size ? 0 : error_set(err, -ENOENT, "its script could not be read from the old spool");
}

static int describe(struct loader *loader, const struct backlog_job *job, struct imported_job *ret, struct buf *script,
                    struct strv *lost, struct error *err)
{
    struct job_spec *spec = &ret->spec;
    if (!job->details)
        return error_set(err, -ENOENT, "qstat -j did not show it when the cluster was saved");
    AUTO(xml_node_freep) struct xml_node *element = xml_parse(&loader->backlog.details, job->details);
    if (!element)
        return error_set(err, -EBADMSG, "what qstat -j shows of it is damaged");
    if (job->id > RANGE_MAX)
        return error_set(err, -ERANGE, "its number is above %u", RANGE_MAX);
    if (old_job_read(element, ret, lost, err) < 0)
        return -EINVAL;
    if (job->waiting.count == 0)
        return 0;
    const char *department = xml_child_text(element, "JB_department");
    if (loader->has_dept_option && *department && !streq(department, DEFAULT_DEPARTMENT))
        text_replace(&spec->request.department, department);
    if (loader->has_spool) {
        job_spec_clear(spec);
        strv_free(lost);
        if (old_spool_job(&loader->spool, job->id, spec, script, err) < 0)
            return -EINVAL;
        text_replace(&spec->session, NULL);
    }
    if (check_kind(loader->move, spec, err) < 0 || move_identify(loader->move, &spec->request.owner, err) < 0 ||
        (!spec->binary && read_script(loader, job->id, script, err) < 0))
        return -EINVAL;
    if (spec->directory && spec->path_aliases.count == 0 && !loader->has_spool)
        add_path_aliases(loader, spec);
    hosts_find_in_job(&loader->move->session.cell, spec);
    spec->script_size = (uint32_t)script->size;
    return job_spec_check_sizes(spec, script->size, err);
}

static void leave_started(struct move *move, const struct backlog_job *job)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    AUTO(ids_free) struct ids numbers = { 0 };
    AUTO(buf_free) struct buf text = { 0 };
    EACH (const struct task_group, group, &job->started)
        for (uint32_t task = group->first; task <= group->last; task += group->step)
            ids_push(&numbers, task);
    ids_sort(&numbers);
    for (uint32_t i = 0; i < numbers.count; i++)
        ranges_append(&tasks, (struct range){ numbers.items[i], numbers.items[i], 1 });
    if (job->is_array)
        ranges_format_tasks(&tasks, &text);
    move_leave(move, "job %u%s%s: it is %s", job->id, job->is_array ? "." : "", buf_text(&text),
               !job->suspended     ? "running"
               : numbers.count > 1 ? "running or suspended"
                                   : "suspended");
}

static void note_held(struct loader *loader, const struct backlog_job *job)
{
    const struct backlog_job *other = backlog_obstacle(&loader->backlog, job);
    if (other)
        strv_push_owned(&loader->move->held,
                        xasprintf("job %u: it waits for job %u, which %s; when that has ended: qrls -h s %u", job->id,
                                  other->id, other->started.count ? "runs in the old cluster" : "is left behind",
                                  job->id));
}

static void note_reply(struct loader *loader, struct backlog_job *job, const struct note *reply)
{
    struct move *move = loader->move;
    bool came_earlier = !reply->status && reply->reason.code != REPLY_IMPORTED;
    const char *problem = job->problem ? job->problem : reply->status ? reply->text : NULL;
    if (reply->reason.code == REPLY_IMPORT_OVERTAKEN)
        strv_push_owned(&move->held, xasprintf("job %u: %s", job->id, reply->text));
    if (job->started.count)
        leave_started(move, job);
    if (job->waiting.count == 0)
        return;
    job->arrives = came_earlier || !problem;
    if (came_earlier) {
        loader->earlier++;
    } else if (problem) {
        move_leave(move, "job %u: %s", job->id, problem);
    } else {
        loader->fresh++;
        move_lose(move, "job", job->id, &job->lost);
        note_held(loader, job);
    }
}

static int send_batch(struct loader *loader, struct error *err)
{
    AUTO(replies_free) struct vec replies = { 0 };
    const struct vec *jobs = &loader->batch.jobs;
    if (jobs->count && move_send(loader->move, &loader->batch, &loader->scripts, jobs->count, &replies, err) < 0)
        return -EIO;
    for (uint32_t i = 0; i < replies.count; i++)
        note_reply(loader, backlog_find(&loader->backlog, ((const struct imported_job *)jobs->items[i])->id),
                   replies.items[i]);
    import_clear(&loader->batch);
    buf_free(&loader->scripts);
    loader->batch_bytes = 0;
    return 0;
}

static size_t packed_size(const struct imported_job *job)
{
    AUTO(buf_free) struct buf packed = { 0 };
    object_pack(&imported_job_type, job, &packed);
    return packed.size;
}

/* Of a job that cannot come, qmaster is still asked whether it came earlier. */
static void reduce_to_question(struct imported_job *wish)
{
    struct imported_job question = { wish->id,
                                     wish->submitted_usec,
                                     { .request.owner.user = wish->spec.request.owner.user, .name = wish->spec.name },
                                     .started = wish->started };
    AUTO(freep) struct imported_job *copy = object_copy(&imported_job_type, &question);
    imported_job_clear(wish);
    *wish = *copy;
}

static int add_job(struct loader *loader, struct backlog_job *job, struct error *err)
{
    AUTO(imported_job_freep) struct imported_job *wish = object_new(&imported_job_type);
    AUTO(buf_free) struct buf script = { 0 };
    wish->id = job->id;
    if (!job->waiting.count && !job->started.count) {
        move_leave(loader->move, "job %u: %s", job->id,
                   job->deleted ? "it is being deleted"
                                : "it ended while the cluster was saved, or qstat does not list it");
        return 0;
    }
    int rc = describe(loader, job, wish, &script, &job->lost, err);
    backlog_fill(&loader->backlog, job, wish);
    size_t size = packed_size(wish);
    if (rc == 0 && size > FRAME_MOST_BODY_BYTES - BATCH_BYTES)
        rc = error_set(err, -E2BIG, "its options, tasks and predecessors take more than 7 MiB");
    job->arrives = rc == 0 && job->waiting.count > 0;
    if (!job->arrives) {
        job->problem = rc < 0 ? xstrdup(err->text) : NULL;
        reduce_to_question(wish);
        buf_free(&script);
        size = packed_size(wish);
    }
    if ((loader->batch_bytes + size + script.size > BATCH_BYTES || loader->batch.jobs.count == BATCH_JOBS) &&
        send_batch(loader, err) < 0)
        return -EIO;
    vec_push(&loader->batch.jobs, TAKE(wish));
    buf_append(&loader->scripts, script.data, script.size);
    loader->batch_bytes += size + script.size;
    return 0;
}

int import_jobs(struct move *move, struct error *err)
{
    AUTO(loader_free) struct loader loader = { move };
    if (open_folder(&loader, err) < 0)
        return -EIO;
    EACH (struct backlog_job, job, &loader.backlog.order)
        if (add_job(&loader, job, err) < 0)
            return -EIO;
    if (send_batch(&loader, err) < 0)
        return -EIO;
    if (loader.earlier)
        printf("Waiting jobs that came with an earlier load: %u\n", loader.earlier);
    if (loader.fresh)
        move_say(move, "import waiting jobs (%u), and hold them", loader.fresh);
    if (loader.fresh && !move->verify_only)
        puts("They still wait in the old cluster too. Delete them there, and then run: load_sge_config.sh -release");
    return 0;
}
