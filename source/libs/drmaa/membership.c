#include "membership.h"

#include "client/submit.h"

#include <fcntl.h>
#include <signal.h>
#include <time.h>

#define CONTACT_PREFIX "session="

static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;
static struct membership *active;
static bool joining; /* a thread is in drmaa_init() */

struct membership *membership_lock(struct membership *membership)
{
    pthread_mutex_lock(&membership->lock);
    return membership;
}

void membership_unlock(struct membership **membership)
{
    pthread_mutex_unlock(&(*membership)->lock);
}

int membership_await_news(struct membership *membership, uint64_t deadline_usec, struct diagnosis why)
{
    struct timespec deadline = { (time_t)(deadline_usec / USEC_PER_SEC), (long)(deadline_usec % USEC_PER_SEC * 1000) };
    if (membership->closed)
        return fail(why, DRMAA_ERRNO_NO_ACTIVE_SESSION, "the session was closed meanwhile");
    if (membership->shut_down)
        return fail(why, DRMAA_ERRNO_DRM_COMMUNICATION_FAILURE, "qconf -kec has ended this session's waiting");
    if (monotonic_usec() >= deadline_usec)
        return fail(why, DRMAA_ERRNO_EXIT_TIMEOUT, "the time is up, and the job has not ended");
    pthread_cond_timedwait(&membership->news, &membership->lock, &deadline);
    return 0;
}

/* It borrows the cell. */
static struct session *connection_new(const struct membership *membership)
{
    struct session *connection = xmalloc(sizeof *connection);
    *connection = (struct session){
        .cell = membership->cell, .fd = -1, .successes = membership->nowhere, .failures = membership->nowhere
    };
    return connection;
}

static void connection_free(struct session *connection)
{
    if (connection)
        session_disconnect(connection);
    free(connection);
}

struct session *connection_take(struct membership *membership)
{
    HOLD_LOCK(membership);
    struct vec *idle = &membership->idle_connections;
    if (idle->count == 0)
        return connection_new(membership);
    struct session *connection = idle->items[idle->count - 1];
    vec_truncate(idle, idle->count - 1);
    return connection;
}

void connection_give_back(struct membership *membership, struct session *connection)
{
    HOLD_LOCK(membership);
    vec_push(&membership->idle_connections, connection);
}

/* One request. A note that is a failure becomes its error, unless the handler takes it. */
struct call {
    reply_handler *handler;
    void *context;
    char *refusal;
};

static bool on_reply(unsigned type, void *message, void *context)
{
    struct call *call = context;
    struct note *note = message;
    if (!(call->handler && call->handler(type, message, call->context)) && type == MSG_NOTE && note->status)
        text_replace(&call->refusal, text_or(note->text, ""));
    return true;
}

static int call_once(struct session *connection, unsigned type, const void *request, reply_handler *handler,
                     void *context, struct error *err)
{
    struct call call = { handler, context };
    int rc = session_call(connection, type, request, on_reply, &call, err);
    AUTO(freep) char *refusal = call.refusal;
    return rc == 0 && refusal ? error_set(err, -EACCES, "%s", refusal) : rc;
}

static int explain(int rc, const struct error *err, struct diagnosis why)
{
    if (rc == 0)
        return 0;
    return fail(why, rc == -EACCES ? DRMAA_ERRNO_AUTH_FAILURE : DRMAA_ERRNO_DRM_COMMUNICATION_FAILURE, "%s", err->text);
}

int membership_call(struct membership *membership, unsigned type, const void *request, reply_handler *handler,
                    void *context, struct diagnosis why)
{
    struct session *connection = connection_take(membership);
    uint64_t end = monotonic_usec() + PATIENCE_USEC;
    struct backoff backoff = { 0 };
    struct error err;
    int rc;
    while (is_outage(rc = call_once(connection, type, request, handler, context, &err)) && monotonic_usec() < end)
        backoff_sleep(&backoff);
    connection_give_back(membership, connection);
    return explain(rc, &err, why);
}

struct hearing {
    struct membership *membership;
    bool roll_closed;
};

static bool on_news(unsigned type, void *message, void *context)
{
    struct hearing *hearing = context;
    AUTO(membership_unlock) struct membership *held = membership_lock(hearing->membership);
    const struct presence *presence = message;
    if (type == MSG_ENDING) {
        roster_end(&held->roster, message);
    } else if (type == MSG_PRESENT && presence->job) {
        roster_enter(&held->roster, presence->job, presence->tasks);
    } else if (type == MSG_PRESENT) {
        roster_close_roll(&held->roster);
        hearing->roll_closed = true;
    } else if (type == MSG_NOTE && ((const struct note *)message)->reason.code == REPLY_WAIT_ENDED) {
        held->shut_down = true;
    }
    return type != MSG_NOTE;
}

/* The first request on a connection is answered at once, and each later one when there is news. */
static int ask_for_news(struct hearing *hearing, struct error *err)
{
    struct membership *membership = hearing->membership;
    struct session *connection = membership->listening;
    AUTO(ids_free) struct ids forget = { 0 };
    membership_lock(membership);
    bool closed = membership->closed;
    membership->roster.round++;
    roster_list_reaped(&membership->roster, &forget);
    if (membership->listening_fd < 0 && connection->fd >= 0)
        membership->listening_fd = fcntl(connection->fd, F_DUPFD_CLOEXEC, 0);
    membership_unlock(&membership);
    if (closed)
        return -ESHUTDOWN;

    int rc = call_once(connection, MSG_SESSION, &(struct session_request){ membership->name, forget, true }, on_news,
                       hearing, err);
    HOLD_LOCK(membership);
    if (rc == 0) {
        roster_confirm_forgotten(&membership->roster, &forget);
    } else {
        session_disconnect(connection);
        closep(&(int){ take_fd(&membership->listening_fd) });
    }
    pthread_cond_broadcast(&membership->news);
    return rc < 0 && (membership->closed || membership->shut_down) ? -ESHUTDOWN : rc;
}

static void *listen_until_closed(void *context)
{
    AUTO(membership_release) struct membership *membership = context;
    struct backoff backoff = { 0 };
    struct error err;
    for (int rc; (rc = ask_for_news(&(struct hearing){ membership }, &err)) != -ESHUTDOWN;) {
        if (rc < 0)
            backoff_sleep(&backoff);
        else
            backoff = (struct backoff){ 0 };
    }
    return NULL;
}

/* The thread takes none of the program's signals. Nobody joins it, since it may be stuck on a qmaster that is stopped.
 */
static int start_listener(struct membership *membership, struct diagnosis why)
{
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    membership->references++;
    int failure = pthread_create(&thread, NULL, listen_until_closed, membership);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) {
        membership->references--;
        return fail(why, DRMAA_ERRNO_INTERNAL_ERROR, "cannot start a thread: %s", strerror(failure));
    }
    pthread_detach(thread);
    return 0;
}

static struct membership *membership_new(void)
{
    struct membership *membership = xmalloc(sizeof *membership);
    pthread_condattr_t attributes;
    *membership = (struct membership){ .user = geteuid(),
                                       .nowhere = fopencookie(NULL, "w", (cookie_io_functions_t){ 0 }),
                                       .lock = PTHREAD_MUTEX_INITIALIZER,
                                       .listening_fd = -1,
                                       .references = 1 };
    if (!membership->nowhere || pthread_condattr_init(&attributes) != 0 ||
        pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC) != 0 ||
        pthread_cond_init(&membership->news, &attributes) != 0)
        abort(); /* out of memory */
    pthread_condattr_destroy(&attributes);
    roster_init(&membership->roster);
    return membership;
}

struct membership *membership_acquire(struct diagnosis why)
{
    pthread_mutex_lock(&library_lock);
    struct membership *membership = active;
    if (membership)
        membership->references++;
    pthread_mutex_unlock(&library_lock);
    if (!membership)
        diagnose(why, "%s", drmaa_strerror(DRMAA_ERRNO_NO_ACTIVE_SESSION));
    return membership;
}

void membership_release(struct membership **membership)
{
    struct membership *gone = *membership;
    pthread_mutex_lock(&library_lock);
    bool last = gone && --gone->references == 0;
    pthread_mutex_unlock(&library_lock);
    if (!last)
        return;
    EACH (struct session, connection, &gone->idle_connections)
        connection_free(connection);
    vec_free(&gone->idle_connections);
    connection_free(gone->listening);
    closep(&gone->listening_fd);
    roster_free(&gone->roster);
    pthread_cond_destroy(&gone->news);
    fclose(gone->nowhere);
    cell_free(&gone->cell);
    free(gone->name);
    free(gone);
}

static int join(struct membership *membership, const char *contact, struct diagnosis why)
{
    const char *name = text_after(contact, CONTACT_PREFIX);
    struct hearing hearing = { membership };
    struct error err;
    uint64_t luck;
    if (*contact && (!name || !*name || strlen(name) > SESSION_MOST_NAME_BYTES))
        return fail(why, DRMAA_ERRNO_INVALID_ARGUMENT, "the contact \"%s\" is not " CONTACT_PREFIX "NAME", contact);
    if (cell_load(&membership->cell, &err) < 0)
        return fail(why, DRMAA_ERRNO_DRMS_INIT_FAILED, "%s", err.text);
    random_fill(&luck, sizeof luck);
    membership->name = name ? xstrdup(name) : xasprintf("%.200s.%d.%" PRIu64, membership->cell.host, getpid(), luck);
    membership->listening = connection_new(membership);
    while (!hearing.roll_closed) {
        int rc = ask_for_news(&hearing, &err);
        if (rc < 0 && rc != -EINTR)
            return explain(rc, &err, why);
    }
    membership->listening->impatient = true; /* the listener asks again by itself, until the session is closed */
    return start_listener(membership, why);
}

static void lock_library(void)
{
    pthread_mutex_lock(&library_lock);
}

static void unlock_library(void)
{
    pthread_mutex_unlock(&library_lock);
}

/* A child has no listener, and must not speak on its parent's connections. It may open a session of its own. */
static void start_anew_in_child(void)
{
    active = NULL;
    joining = false;
    unlock_library();
}

__attribute__((constructor)) static void set_up_library(void)
{
    advice_mute();
    if (pthread_atfork(lock_library, unlock_library, start_anew_in_child) != 0)
        abort(); /* out of memory */
}

int drmaa_init(const char *contact, char *diagnosis, size_t diagnosis_size)
{
    lock_library();
    bool taken = active || joining;
    joining |= !taken;
    unlock_library();
    if (taken)
        return fail(DIAGNOSIS, DRMAA_ERRNO_ALREADY_ACTIVE_SESSION, "this process has a session already");

    AUTO(membership_release) struct membership *membership = membership_new();
    int code = join(membership, text_or(contact, ""), DIAGNOSIS);
    lock_library();
    joining = false;
    if (code == 0)
        active = TAKE(membership);
    unlock_library();
    return code;
}

int drmaa_exit(char *diagnosis, size_t diagnosis_size)
{
    AUTO(ids_free) struct ids forget = { 0 };
    lock_library();
    AUTO(membership_release) struct membership *membership = TAKE(active);
    unlock_library();
    if (!membership)
        return fail(DIAGNOSIS, DRMAA_ERRNO_NO_ACTIVE_SESSION, "%s", drmaa_strerror(DRMAA_ERRNO_NO_ACTIVE_SESSION));

    membership_lock(membership);
    membership->closed = true;
    if (membership->listening_fd >= 0)
        shutdown(membership->listening_fd, SHUT_RDWR);
    roster_list_reaped(&membership->roster, &forget);
    pthread_cond_broadcast(&membership->news);
    membership_unlock(&membership);
    if (forget.count) { /* if this fails, they expire */
        struct session *connection = connection_new(membership);
        connection->impatient = true;
        call_once(connection, MSG_SESSION, &(struct session_request){ membership->name, forget }, NULL, NULL,
                  &(struct error){ 0 });
        connection_free(connection);
    }
    return 0;
}

int drmaa_get_contact(char *contact, size_t size, char *diagnosis, size_t diagnosis_size)
{
    AUTO(membership_release) struct membership *membership = membership_acquire((struct diagnosis){ 0 });
    AUTO(freep) char *text = membership ? xasprintf(CONTACT_PREFIX "%s", membership->name) : NULL;
    return copy_out(text_or(text, ""), contact, size, DIAGNOSIS);
}
