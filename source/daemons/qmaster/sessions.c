#include "sessions.h"

#include "requests.h"
#include "run.h"
#include "store.h"

/* Endings that nobody reaps go after this time, and beyond this number a user's oldest go. */
#define KEEP_USEC (7 * (86400 * USEC_PER_SEC))
#define MOST_ENDINGS_A_USER 100000

struct entry_key {
    uint32_t job, first_task;
};

struct entry {
    struct ending ending; /* borrows the names of its owner and its session */
    struct entry_key key;
    uint64_t noted_usec;
    struct drmaa_session *session;
    TAILQ_ENTRY(entry) of_session, of_user;
};

struct session_user {
    char *name;
    struct map sessions, entries; /* by name, and by entry_key */
    TAILQ_HEAD(, entry) oldest_first;
};

/* It lasts while it has jobs, entries or listeners. */
struct drmaa_session {
    struct session_user *user;
    char *name;
    uint32_t job_count;
    TAILQ_HEAD(, entry) entries;
    struct vec listeners;
};

struct listener {
    struct peer *peer;
    struct drmaa_session *session;
    struct entry *next; /* the first that it has yet to get */
    bool waiting;       /* its request is open */
    bool in_doubt;      /* it may have missed an ending, so a roll call is due */
};

static bool is_valid_name(const char *name)
{
    return name && *name && strlen(name) <= SESSION_MOST_NAME_BYTES;
}

static struct drmaa_session *session_get(struct master *master, const char *owner, const char *name)
{
    struct session_user *user = map_get(&master->session_users, owner);
    if (!user) {
        user = xcalloc(1, sizeof *user);
        user->name = xstrdup(owner);
        TAILQ_INIT(&user->oldest_first);
        map_put(&master->session_users, owner, user);
    }
    struct drmaa_session *session = map_get(&user->sessions, name);
    if (!session) {
        session = xmalloc(sizeof *session);
        *session = (struct drmaa_session){ .user = user, .name = xstrdup(name) };
        TAILQ_INIT(&session->entries);
        map_put(&user->sessions, name, session);
    }
    return session;
}

static void session_put(struct drmaa_session *session)
{
    if (session->job_count || session->listeners.count || !TAILQ_EMPTY(&session->entries))
        return;
    map_remove(&session->user->sessions, session->name);
    vec_free(&session->listeners);
    free(session->name);
    free(session);
}

void sessions_add_job(struct master *master, const struct job *job, const char *name)
{
    if (!is_valid_name(name))
        return;
    struct drmaa_session *session = session_get(master, job_owner(job), name);
    session->job_count++;
    idmap_set(&master->job_sessions, job_id(job), session);
}

void sessions_remove_job(struct master *master, const struct job *job)
{
    struct drmaa_session *session = idmap_get(&master->job_sessions, job_id(job));
    if (!session)
        return;
    idmap_set(&master->job_sessions, job_id(job), NULL);
    session->job_count--;
    session_put(session);
}

bool sessions_have_job(const struct master *master, const struct job *job)
{
    return idmap_get(&master->job_sessions, job_id(job)) != NULL;
}

static struct spool_key place_of(const struct entry *entry)
{
    struct spool_key key = number_key(TABLE_ENDING, entry->noted_usec);
    spool_key_add_number(&key, entry->key.job);
    spool_key_add_number(&key, entry->key.first_task);
    return key;
}

/* The caller sees to the session. */
static void entry_remove(struct master *master, struct entry *entry)
{
    struct drmaa_session *session = entry->session;
    struct spool_key place = place_of(entry);
    EACH (struct listener, listener, &session->listeners) {
        if (listener->next == entry) {
            listener->next = TAILQ_NEXT(entry, of_session);
            listener->in_doubt = true;
        }
    }
    store_remove(master, &place);
    map_remove_bytes(&session->user->entries, &entry->key, sizeof entry->key);
    TAILQ_REMOVE(&session->entries, entry, of_session);
    TAILQ_REMOVE(&session->user->oldest_first, entry, of_user);
    entry->ending.owner = entry->ending.session = NULL;
    ending_clear(&entry->ending);
    free(entry);
}

static void entry_drop(struct master *master, struct entry *entry)
{
    struct drmaa_session *session = entry->session;
    entry_remove(master, entry);
    session_put(session);
}

/* Takes the members of the ending, which has no names of owner and session. */
static struct entry *entry_add(struct master *master, struct drmaa_session *session, const struct ending *ending,
                               uint64_t noted_usec)
{
    struct session_user *user = session->user;
    struct entry *entry = xmalloc(sizeof *entry);
    *entry = (struct entry){ .ending = *ending, .noted_usec = noted_usec, .session = session };
    entry->ending.owner = user->name;
    entry->ending.session = session->name;
    entry->key = (struct entry_key){ ending->job, (uint32_t)strtoul(text_or(ending->tasks, "0"), NULL, 10) };
    TAILQ_INSERT_TAIL(&session->entries, entry, of_session);
    TAILQ_INSERT_TAIL(&user->oldest_first, entry, of_user);
    struct entry *namesake = map_get_bytes(&user->entries, &entry->key, sizeof entry->key);
    if (namesake) /* the job numbers have wrapped */
        entry_drop(master, namesake);
    map_put_bytes(&user->entries, &entry->key, sizeof entry->key, entry);
    if (map_count(&user->entries) > MOST_ENDINGS_A_USER)
        entry_drop(master, TAILQ_FIRST(&user->oldest_first));
    return entry;
}

static char *name_tasks(const struct job *job, const struct ranges *tasks)
{
    struct buf text = { 0 };
    if (!job_is_array(job))
        return NULL;
    ranges_format_tasks(tasks, &text);
    return buf_take(&text);
}

static void call_roll(struct listener *listener)
{
    const struct master *master = listener->peer->master;
    const struct drmaa_session *session;
    for (uint32_t id = 0, left = listener->session->job_count;
         left && (session = idmap_next(&master->job_sessions, &id));) {
        if (session != listener->session)
            continue;
        const struct job *job = job_find(master, id);
        AUTO(ranges_free) struct ranges tasks = { 0 };
        taskmap_select(&job->tasks, ALL_TASKS, 0, 0, &tasks);
        AUTO(presence_clear) struct presence presence = { id, name_tasks(job, &tasks) };
        peer_send(listener->peer, MSG_PRESENT, &presence);
        left--;
    }
    peer_send(listener->peer, MSG_PRESENT, &(struct presence){ 0 });
    listener->in_doubt = false;
}

/* One slice. The client's next request gets the rest, so one that is slow costs no memory. */
static void send_news(struct listener *listener)
{
    for (; listener->next && !peer_is_full(listener->peer); listener->next = TAILQ_NEXT(listener->next, of_session))
        peer_send(listener->peer, MSG_ENDING, &listener->next->ending);
}

static enum outcome_kind kind_of(const struct run_report *report, bool deleted)
{
    if (report->signal)
        return OUTCOME_SIGNALLED;
    bool aborted = !report->start_usec || report->failed == FAILED_APPLICATION_ERROR ||
                   (report->exit_status == 0 && (deleted || report->failed));
    return aborted ? OUTCOME_NEVER_RAN : OUTCOME_EXITED;
}

void sessions_note_end(struct master *master, const struct job *job, const struct ranges *tasks,
                       const struct run_report *report, bool deleted)
{
    struct drmaa_session *session = idmap_get(&master->job_sessions, job_id(job));
    if (!session)
        return;
    struct ending ending = { .job = job_id(job),
                             .kind = kind_of(report, deleted),
                             .tasks = name_tasks(job, tasks),
                             .submitted_usec = job->submitted_usec,
                             .priority = job_request(job)->priority,
                             .deleted = deleted,
                             .report = *report };
    ending.report.reason = xstrdup(report->reason);
    ending.report.binding = NULL;
    struct entry *entry = entry_add(master, session, &ending, now_usec());
    struct spool_key place = place_of(entry);
    store_put(master, &place, &ending_type, &entry->ending);
    EACH (struct listener, listener, &session->listeners) {
        listener->next = listener->next ? listener->next : entry;
        if (listener->waiting) {
            listener->waiting = false;
            send_news(listener);
            peer_finish(listener->peer);
        }
    }
}

void sessions_leave(struct peer *peer)
{
    AUTO(freep) struct listener *listener = TAKE(peer->listener);
    vec_remove(&listener->session->listeners, listener);
    session_put(listener->session);
}

static void forget(struct master *master, struct drmaa_session *session, const struct ids *keys)
{
    for (uint32_t i = 0; i + 1 < keys->count; i += 2) {
        struct entry_key key = { keys->items[i], keys->items[i + 1] };
        struct entry *entry = map_get_bytes(&session->user->entries, &key, sizeof key);
        if (entry && entry->session == session)
            entry_remove(master, entry);
    }
}

int handle_session(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    const struct session_request *request = message;
    if (!is_valid_name(request->name))
        return error_set(err, -EINVAL, "the name of a session takes 1 to %d bytes", SESSION_MOST_NAME_BYTES);
    if (peer->listener && !streq(peer->listener->session->name, request->name))
        sessions_leave(peer);
    struct drmaa_session *session = session_get(peer->master, peer->who.user, request->name);
    forget(peer->master, session, &request->forget);
    if (!request->listen) {
        session_put(session);
        return 0;
    }
    struct listener *listener = peer->listener;
    if (!listener) {
        listener = peer->listener = xmalloc(sizeof *listener);
        *listener = (struct listener){ peer, session, TAILQ_FIRST(&session->entries), .in_doubt = true };
        vec_push(&session->listeners, listener);
    }
    listener->waiting = !listener->next && !listener->in_doubt;
    send_news(listener);
    if (!listener->next && listener->in_doubt)
        call_roll(listener);
    return listener->waiting ? REQUEST_CONTINUES : 0;
}

int handle_standing(struct peer *peer, void *message, UNUSED const struct frame *frame, UNUSED struct error *err)
{
    const struct standing *asked = message;
    const struct job *job = job_find(peer->master, asked->job);
    if (!job || (asked->task && !job_is_array(job)))
        return 0;
    struct standing standing = { asked->job, asked->task, .whole_array = job_is_array(job) && !asked->task,
                                 .waits = job->timer.place || job_awaits_jobs(job) };
    uint32_t task = MAX(asked->task, 1);
    const struct task_span *span = taskmap_find(&job->tasks, task);
    if (!span && !standing.whole_array)
        return 0;
    standing.state = standing.whole_array ? 0 : span->state;
    const struct run *run = standing.state & TASK_RUNNING ? LIST_FIRST(&job->runs) : NULL;
    while (run && run->record.task != task)
        run = LIST_NEXT(run, of_job);
    standing.suspended = run && run->record.suspended;
    standing.suspended_with_queue = run && run->allocation->suspension != SUSPENDED_NOT;
    peer_send(peer, MSG_STANDING, &standing);
    return 0;
}

static int read_ending(const struct spool_key *key, const void *data, size_t size, void *master, struct error *err)
{
    AUTO(ending_clear) struct ending ending = { 0 };
    if (object_unpack(&ending_type, &ending, data, size, err) < 0)
        return -EBADMSG;
    if (!ending.owner || !is_valid_name(ending.session))
        return error_set(err, -EBADMSG, "the ending of job %u belongs to no session", ending.job);
    AUTO(freep) char *owner = TAKE(ending.owner), *name = TAKE(ending.session);
    entry_add(master, session_get(master, owner, name), &ending, spool_key_number(key, 1));
    ending = (struct ending){ 0 };
    return 0;
}

int sessions_load(struct master *master, struct error *err)
{
    return store_scan(master, TABLE_ENDING, read_ending, err);
}

void sessions_expire(struct master *master)
{
    uint64_t now = now_usec();
    MAP_EACH (struct session_user, user, &master->session_users) {
        for (struct entry *oldest; (oldest = TAILQ_FIRST(&user->oldest_first)) && oldest->noted_usec + KEEP_USEC < now;)
            entry_drop(master, oldest);
        if (map_count(&user->sessions) == 0) {
            map_remove(&master->session_users, user->name);
            free(user->name);
            free(user);
        }
    }
}
