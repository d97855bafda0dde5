#include "core/history.h"

#include "core/content.h"
#include "core/output.h"
#include "model/codecs.h"

/* Nipype takes a job for lost unless it is listed for ten minutes after its end, and here the usual number of jobs can
 * end in a second. So the recent ones stay too, unless the administrator has asked for a shorter list than usual. */
#define USUAL_FINISHED_JOBS 100
#define GRACE_USEC (900 * USEC_PER_SEC)
#define MOST_IN_GRACE 20000

#define WATCH_KEEP_USEC (600 * USEC_PER_SEC)
#define ABSENCE_USEC (10 * USEC_PER_SEC) /* of the client of an interactive job that waits */
#define RETURN_USEC (20 * USEC_PER_SEC)  /* that much more after a restart, for its relay to find us */

/* Outcomes that nobody reaps go after this time, and beyond this number a user's oldest go. */
#define SESSION_KEEP_USEC (7 * (86400 * USEC_PER_SEC))
#define MOST_UNREAPED_A_USER 100000

static const struct codec codec_report = CODEC_OBJECT(run_report_type);

/* clang-format off */
static const struct field ended_fields[] = {
    MEMBER( 1, struct ended, job,            codec_u32),
    MEMBER( 2, struct ended, kind,           codec_u32),
    MEMBER( 3, struct ended, tasks,          codec_string),
    MEMBER( 4, struct ended, owner,          codec_string),
    MEMBER( 5, struct ended, session,        codec_string),
    MEMBER( 6, struct ended, submitted_usec, codec_u64),
    MEMBER( 7, struct ended, priority,       codec_i32),
    MEMBER( 8, struct ended, report,         codec_report),
    MEMBER( 9, struct ended, deleted,        codec_bool),
    MEMBER(10, struct ended, name,           codec_string),
    MEMBER(11, struct ended, slots,          codec_u32),
    MEMBER(12, struct ended, listed,         codec_bool),
    MEMBER(13, struct ended, watched,        codec_bool),
    MEMBER(14, struct ended, digest,         codec_bytes),
    MEMBER(15, struct ended, is_imposed,     codec_bool),
};
/* clang-format on */
DECLARE_OBJECT(ended)
const struct object_type ended_type =
    OBJECT_TYPE("ended task", struct ended, ended_fields, KEEPS_UNKNOWN(struct ended));

struct watch {
    uint32_t job, clients;
    struct vec outcomes;
    uint64_t changed_usec; /* of the uptime */
};

struct session_user {
    char *name;
    struct map sessions, unreaped; /* by name, and by job and task */
    TAILQ_HEAD(, ended) oldest_first;
};

/* It lasts while it has jobs or outcomes. */
struct drmaa_session {
    struct session_user *user;
    char *name;
    uint32_t job_count;
    TAILQ_HEAD(, ended) unreaped;
};

static uint32_t first_task(const struct ended *ended)
{
    return (uint32_t)strtoul(text_or(ended->tasks, "0"), NULL, 10);
}

/* Saves it; or frees it, if nothing keeps it any more. */
static void update(struct core *core, struct ended *ended)
{
    struct spool_key key = number_key(TABLE_ENDED, ended->noted_usec);
    spool_key_add_number(&key, ended->job);
    spool_key_add_number(&key, first_task(ended));
    if (ended->listed || ended->watched || ended->session) {
        record_put(core, &key, &ended_type, ended);
    } else {
        record_remove(core, &key);
        object_free(&ended_type, ended);
    }
}

void history_trim(struct core *core)
{
    uint32_t wanted = core->catalog.config->finished_jobs;
    uint32_t most = wanted < USUAL_FINISHED_JOBS ? wanted : MAX(wanted, MOST_IN_GRACE);
    for (; core->listed_count > wanted; core->listed_count--) {
        struct ended *oldest = TAILQ_FIRST(&core->listed);
        if (core->listed_count <= most && core->now_usec < oldest->noted_usec + GRACE_USEC)
            break;
        TAILQ_REMOVE(&core->listed, oldest, of_listed);
        content_release(core, TAKE(oldest->spec));
        buf_free(&oldest->digest);
        oldest->listed = false;
        update(core, oldest);
    }
}

const struct ended *core_listed_after(const struct core *core, uint64_t noted_usec)
{
    const struct ended *ended = TAILQ_FIRST(&core->listed);
    while (ended && ended->noted_usec <= noted_usec)
        ended = TAILQ_NEXT(ended, of_listed);
    return ended;
}

static struct watch *watch_find(const struct core *core, uint32_t job)
{
    return map_get_bytes(&core->watches, &job, sizeof job);
}

static struct watch *watch_get(struct core *core, uint32_t job)
{
    struct watch *watch = watch_find(core, job);
    if (!watch) {
        watch = xcalloc(1, sizeof *watch);
        watch->job = job;
        map_put_bytes(&core->watches, &job, sizeof job, watch);
    }
    watch->changed_usec = core->uptime_usec;
    return watch;
}

const struct vec *core_watch(struct core *core, uint32_t id)
{
    const struct job *job = job_find(core, id);
    if (!watch_find(core, id) && !(job && job->watched))
        return NULL;
    struct watch *watch = watch_get(core, id);
    watch->clients++;
    return &watch->outcomes;
}

void core_unwatch(struct core *core, uint32_t job)
{
    watch_get(core, job)->clients--;
}

void history_list_forsaken(const struct core *core, struct ids *out)
{
    MAP_EACH (const struct watch, watch, &core->watches) {
        const struct job *job = job_find(core, watch->job);
        if (job && job->interactive && (job->run_count == 0 || LIST_FIRST(&job->runs)->awaits_port) &&
            watch->clients == 0 && core->uptime_usec > watch->changed_usec + ABSENCE_USEC)
            ids_push(out, watch->job);
    }
}

static void expire_watches(struct core *core)
{
    MAP_EACH (struct watch, watch, &core->watches) {
        if (watch->clients || core->uptime_usec < watch->changed_usec + WATCH_KEEP_USEC || job_find(core, watch->job))
            continue;
        EACH (struct ended, ended, &watch->outcomes) {
            ended->watched = false;
            update(core, ended);
        }
        map_remove_bytes(&core->watches, &watch->job, sizeof watch->job);
        vec_free(&watch->outcomes);
        free(watch);
    }
}

static struct drmaa_session *session_find(const struct core *core, const char *owner, const char *name)
{
    const struct session_user *user = map_get(&core->session_users, owner);
    return user ? map_get(&user->sessions, name) : NULL;
}

static struct drmaa_session *session_get(struct core *core, const char *owner, const char *name)
{
    struct session_user *user = map_get(&core->session_users, owner);
    if (!user) {
        user = xcalloc(1, sizeof *user);
        user->name = xstrdup(owner);
        TAILQ_INIT(&user->oldest_first);
        map_put(&core->session_users, owner, user);
    }
    struct drmaa_session *session = map_get(&user->sessions, name);
    if (!session) {
        session = xmalloc(sizeof *session);
        *session = (struct drmaa_session){ .user = user, .name = xstrdup(name) };
        TAILQ_INIT(&session->unreaped);
        map_put(&user->sessions, name, session);
    }
    return session;
}

static void session_put(struct drmaa_session *session)
{
    if (session->job_count || !TAILQ_EMPTY(&session->unreaped))
        return;
    map_remove(&session->user->sessions, session->name);
    free(session->name);
    free(session);
}

static void reap(struct core *core, struct ended *ended)
{
    struct drmaa_session *session = session_find(core, ended->owner, ended->session);
    uint32_t key[] = { ended->job, first_task(ended) };
    emit(core, (struct core_event){ CORE_OUTCOME_REAPED, .ended = ended });
    map_remove_bytes(&session->user->unreaped, key, sizeof key);
    TAILQ_REMOVE(&session->unreaped, ended, of_session);
    TAILQ_REMOVE(&session->user->oldest_first, ended, of_user);
    text_replace(&ended->session, NULL);
    session_put(session);
    update(core, ended);
}

void core_reap(struct core *core, const char *user, const char *name, uint32_t job, uint32_t task)
{
    const struct drmaa_session *session = session_find(core, user, name);
    uint32_t key[] = { job, task };
    struct ended *ended = session ? map_get_bytes(&session->user->unreaped, key, sizeof key) : NULL;
    if (ended && streq(ended->session, name))
        reap(core, ended);
}

static void join_session(struct core *core, struct ended *ended)
{
    struct drmaa_session *session = session_get(core, ended->owner, ended->session);
    struct session_user *user = session->user;
    uint32_t key[] = { ended->job, first_task(ended) };
    TAILQ_INSERT_TAIL(&session->unreaped, ended, of_session);
    TAILQ_INSERT_TAIL(&user->oldest_first, ended, of_user);
    struct ended *namesake = map_get_bytes(&user->unreaped, key, sizeof key);
    if (namesake) /* the job numbers have wrapped */
        reap(core, namesake);
    map_put_bytes(&user->unreaped, key, sizeof key, ended);
    if (map_count(&user->unreaped) > MOST_UNREAPED_A_USER)
        reap(core, TAILQ_FIRST(&user->oldest_first));
}

static void expire_sessions(struct core *core)
{
    MAP_EACH (struct session_user, user, &core->session_users) {
        for (struct ended *oldest;
             (oldest = TAILQ_FIRST(&user->oldest_first)) && oldest->noted_usec + SESSION_KEEP_USEC < core->now_usec;)
            reap(core, oldest);
        if (map_count(&user->sessions) == 0) {
            map_remove(&core->session_users, user->name);
            free(user->name);
            free(user);
        }
    }
}

const struct ended *core_first_unreaped(const struct core *core, const char *user, const char *name)
{
    const struct drmaa_session *session = session_find(core, user, name);
    return session ? TAILQ_FIRST(&session->unreaped) : NULL;
}

const struct job *core_next_of_session(const struct core *core, const char *user, const char *name, uint32_t *id)
{
    const struct drmaa_session *wanted = session_find(core, user, name), *session;
    while (wanted && wanted->job_count && (session = idmap_next(&core->job_sessions, id)))
        if (session == wanted)
            return job_find(core, *id);
    return NULL;
}

void history_add_job(struct core *core, const struct job *job, const char *name)
{
    if (job->interactive) /* its client may never come to wait */
        watch_get(core, job_id(job));
    if (!session_name_is_valid(name))
        return;
    struct drmaa_session *session = session_get(core, job_owner(job), name);
    session->job_count++;
    idmap_set(&core->job_sessions, job_id(job), session);
}

void history_remove_job(struct core *core, const struct job *job)
{
    struct drmaa_session *session = idmap_get(&core->job_sessions, job_id(job));
    if (!session)
        return;
    idmap_set(&core->job_sessions, job_id(job), NULL);
    session->job_count--;
    session_put(session);
}

bool history_has_session(const struct core *core, const struct job *job)
{
    return idmap_get(&core->job_sessions, job_id(job)) != NULL;
}

static void adopt(struct core *core, struct ended *ended, uint64_t noted_usec)
{
    ended->noted_usec = noted_usec;
    core->last_noted_usec = MAX(core->last_noted_usec, noted_usec);
    if (ended->listed) {
        TAILQ_INSERT_TAIL(&core->listed, ended, of_listed);
        core->listed_count++;
    }
    if (ended->watched)
        vec_push(&watch_get(core, ended->job)->outcomes, ended);
    if (ended->session)
        join_session(core, ended);
}

static void add(struct core *core, struct ended *ended)
{
    adopt(core, ended, MAX(core->now_usec, core->last_noted_usec + 1));
    update(core, ended);
    emit(core, (struct core_event){ CORE_OUTCOME_NOTED, .ended = ended });
}

static struct ended *ended_new(const struct job *job, enum outcome_kind kind, const struct ranges *tasks,
                               const struct run_report *report)
{
    struct ended *ended = xmalloc(sizeof *ended);
    *ended = (struct ended){ .job = job_id(job),
                             .kind = kind,
                             .owner = xstrdup(job_owner(job)),
                             .submitted_usec = job->submitted_usec,
                             .priority = job_request(job)->priority,
                             .watched = job->watched,
                             .report = { .start_usec = report->start_usec,
                                         .end_usec = report->end_usec,
                                         .failed = report->failed,
                                         .exit_status = report->exit_status,
                                         .signal = report->signal,
                                         .core_dumped = report->core_dumped,
                                         .reason = xstrdup(report->reason) } };
    if (tasks && job_is_array(job)) {
        struct buf text = { 0 };
        ranges_format_tasks(tasks, &text);
        ended->tasks = buf_take(&text);
    }
    return ended;
}

static enum outcome_kind kind_of(const struct run_report *report, bool deleted, bool in_session)
{
    if (report->signal)
        return OUTCOME_SIGNALLED;
    bool aborted = !report->start_usec || (in_session && report->failed == FAILED_APPLICATION_ERROR) ||
                   (report->exit_status == 0 && (deleted || (report->failed && report->failed != FAILED_LIMIT)));
    return aborted ? OUTCOME_NEVER_RAN : OUTCOME_EXITED;
}

void history_note_end(struct core *core, const struct job *job, const struct ranges *tasks, const struct task_end *end)
{
    const struct drmaa_session *session = idmap_get(&core->job_sessions, job_id(job));
    bool listed = end->slots && core->catalog.config->finished_jobs;
    if (!listed && !session && !job->watched)
        return;
    struct ended *ended = ended_new(job, kind_of(end->report, end->deleted, session), tasks, end->report);
    ended->deleted = end->deleted;
    ended->is_imposed =
        end->given_up || ((end->report->exit_status || end->was_aborted) &&
                          (end->report->failed == FAILED_LIMIT || end_reason_limit(end->report->reason)));
    if (session) {
        ended->session = xstrdup(session->name);
        ended->report.usage = end->report->usage;
    }
    if (listed) {
        ended->listed = true;
        ended->name = xstrdup(job->name);
        ended->slots = end->slots;
        ended->spec = content_hold(job->spec);
        buf_append(&ended->digest, job->spec->digest, DIGEST_BYTES);
    }
    add(core, ended);
    history_trim(core);
}

void history_note_news(struct core *core, const struct job *job, enum outcome_kind kind, const struct ranges *tasks,
                       const struct run_report *report)
{
    if (job->watched)
        add(core, ended_new(job, kind, tasks, report));
}

void history_expire(struct core *core)
{
    history_trim(core);
    expire_watches(core);
    expire_sessions(core);
}

int ended_read(const struct spool_key *key, const void *data, size_t size, void *core, struct error *err)
{
    AUTO(ended_freep) struct ended *ended = object_new(&ended_type);
    if (object_unpack(&ended_type, ended, data, size, err) < 0)
        return -EBADMSG;
    if (!(ended->listed || ended->watched || ended->session) ||
        (ended->session && (!ended->owner || !session_name_is_valid(ended->session))) ||
        (ended->listed &&
         (!ended->owner || !ended->name || !(ended->spec = content_find(core, &ended->digest, false)))))
        return error_set(err, -EBADMSG, "the outcome of job %u is damaged", ended->job);
    adopt(core, TAKE(ended), spool_key_number(key, 1));
    return 0;
}

int old_outcome_read(const struct spool_key *key, const void *data, size_t size, void *core, struct error *err)
{
    AUTO(outcome_clear) struct outcome outcome = { 0 };
    if (object_unpack(&outcome_type, &outcome, data, size, err) < 0)
        return -EBADMSG;
    struct ended *ended = xmalloc(sizeof *ended);
    *ended = (struct ended){ .job = (uint32_t)spool_key_number(key, 1),
                             .kind = outcome.kind,
                             .tasks = TAKE(outcome.tasks),
                             .watched = true,
                             .report.reason = TAKE(outcome.reason) };
    *(outcome.kind == OUTCOME_SIGNALLED ? &ended->report.signal : &ended->report.exit_status) = outcome.code;
    record_remove(core, key);
    add(core, ended);
    return 0;
}

void history_loaded(struct core *core)
{
    MAP_EACH (struct watch, watch, &core->watches)
        watch->changed_usec += RETURN_USEC;
}

void history_free(struct core *core)
{
    core->now_usec = core->uptime_usec = NEVER;
    core->catalog.config->finished_jobs = 0;
    MAP_EACH (struct watch, watch, &core->watches)
        watch->clients = 0;
    history_expire(core);
    idmap_free(&core->job_sessions);
}
