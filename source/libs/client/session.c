#include "client/session.h"

#include "base/clock.h"
#include "base/version.h"
#include "client/dialect/dialect.h"
#include "client/dialect/style.h"
#include "wire/standby.h"

#include <poll.h>
#include <spawn.h>
#include <stdarg.h>
#include <sys/wait.h>

#define REDIAL_USEC 500000
/* Within this file: no qmaster answers, and the request has had no effect. */
#define NO_MASTER (-EHOSTDOWN)

static bool presents_token(unsigned type, const void *request)
{
    return type == MSG_TOKEN && ((const struct token_request *)request)->verb == TOKEN_PRESENT;
}

static bool only_reads(unsigned type, const void *request)
{
    bool is_ping = type == MSG_ADMIN && ((const struct action *)request)->verb == VERB_PING;
    return is_ping || type == MSG_QUERY || type == MSG_OBJECT_GET || type == MSG_METRICS || type == MSG_SEARCH ||
           type == MSG_JOURNAL || type == MSG_WEB_ADDRESS || presents_token(type, request);
}

/* How long qmaster may be silent. Other requests wait on: they may yet take effect, or are answered only later. */
static unsigned patience_for(unsigned type, const void *request)
{
    if (presents_token(type, request) || type == MSG_JOURNAL) /* a page is to say soon that it has lost the master */
        return 10;
    return only_reads(type, request) ? 120 : type == MSG_SNAPSHOT ? 600 : 0;
}

int session_open(struct session *session, struct error *err)
{
    *session = (struct session){ .fd = -1, .successes = stdout, .failures = stderr };
    int rc = cell_load(&session->cell, err);
    dialect_use(session->cell.dialect);
    return rc;
}

void session_disconnect(struct session *session)
{
    closep(&session->fd);
    session->fd = -1;
    session->consumed = 0;
    buf_free(&session->input);
}

void session_close(struct session *session)
{
    if (session->successes) /* it was opened */
        session_disconnect(session);
    object_free(&token_row_type, TAKE(session->user));
    cell_free(&session->cell);
}

/* Starts a relay for this connection alone. It goes into the background, and ends when we hang up. */
static int connect_as_guest(const struct cell *cell, struct error *err)
{
    AUTO(freep) char *program = xasprintf("%s/bin/" PRODUCT_ARCH "/sge_relayd", cell->root);
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(err, "cannot make a socket");
    AUTO(closep) int ours = ends[0], theirs = ends[1];
    int code = posix_spawn_file_actions_init(&actions);
    if (code == 0) {
        if ((code = posix_spawn_file_actions_adddup2(&actions, theirs, STDIN_FILENO)) == 0)
            code = posix_spawn(&child, program, &actions, NULL, (char *[]){ program, "-guest", NULL }, environ);
        posix_spawn_file_actions_destroy(&actions);
    }
    if (code)
        return error_set(err, -code, "cannot start %s: %s", program, strerror(code));
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    return take_fd(&ours);
}

static bool has_shadows(const struct cell *cell)
{
    AUTO(freep) char *path = cell_path(cell, CELL_SHADOWS);
    return access(path, F_OK) == 0;
}

/* A qmaster that was replaced while it was stopped still has its socket. */
static int connect_to_master(struct session *session, struct error *err)
{
    const struct cell *cell = &session->cell;
    AUTO(freep) char *master = NULL;
    struct error direct = { .exit_status = 1 };
    struct ucred peer;
    bool shadowed = has_shadows(cell);
    session->fd = shadowed && !cell_is_master_host(cell) ? -1 : cell_connect(cell, "qmaster", &peer, &direct);
    session->may_fail_over = shadowed && session->fd >= 0;
    bool squatted = session->fd == -EPERM && *direct.text;
    if (session->fd >= 0 || (session->fd = cell_connect(cell, "relayd", &peer, err)) >= 0)
        return 0;
    bool absent = *direct.text && !squatted && cell_is_master_host(cell);
    if (squatted || absent)
        *err = direct;
    else if (cell->security != SECURITY_KEY)
        session->fd = connect_as_guest(cell, err);
    else if (session->fd != -EPERM)
        error_format(err, 1, "no sge_relayd runs on host \"%s\"; root starts one with %s/inst_sge -relay", cell->host,
                     cell->root);
    if (session->fd >= 0)
        return 0;
    cell_master_host(cell, &master, &(struct error){ 0 }); /* it is only for the message */
    cell_explain_unreachable(cell, master, err);
    return absent ? NO_MASTER : -ECONNREFUSED;
}

/* Nor does such a qmaster hang up. Elsewhere the relay watches for that. */
static int await_socket(const struct session *session, short events)
{
    int ready = !session->may_fail_over && !session->patience_seconds;
    for (unsigned waited = 0; ready == 0; waited += CELL_FOLLOW_SECONDS) {
        if (session->patience_seconds && waited >= session->patience_seconds) {
            errno = ETIME;
            return -1;
        }
        do
            ready = poll(&(struct pollfd){ session->fd, events, 0 }, 1, 1000 * CELL_FOLLOW_SECONDS);
        while (ready < 0 && errno == EINTR && session->patience_seconds);
        if (ready == 0 && session->may_fail_over && !cell_is_master_host(&session->cell)) {
            errno = ECONNRESET;
            return -1;
        }
    }
    return ready;
}

static bool send_all(const struct session *session, const struct buf *data)
{
    for (size_t done = 0; done < data->size;) {
        int flags = MSG_NOSIGNAL | (session->may_fail_over ? MSG_DONTWAIT : 0);
        ssize_t sent =
            await_socket(session, POLLOUT) < 0 ? -1 : send(session->fd, data->data + done, data->size - done, flags);
        if (sent < 0 && errno != EINTR && errno != EAGAIN)
            return false;
        done += (size_t)MAX(sent, 0);
    }
    return true;
}

static int fill(struct session *session, size_t needed, struct error *err)
{
    struct buf *input = &session->input;
    if (input->size - session->consumed >= needed)
        return 0;
    if (session->consumed)
        memmove(input->data, input->data + session->consumed, input->size - session->consumed);
    buf_resize(input, input->size - session->consumed);
    session->consumed = 0;
    while (input->size < needed) {
        size_t room = MAX(needed - input->size, 64 * KIB);
        ssize_t size = await_socket(session, POLLIN) < 0 ? -1 : recv(session->fd, buf_reserve(input, room), room, 0);
        if (size < 0 && errno == EINTR)
            return error_set(err, -EINTR, "Interrupted!");
        if (size < 0 && errno == ETIME)
            return error_set(err, -ECONNRESET, "failed receiving gdi request response: qmaster said nothing for %u s",
                             session->patience_seconds);
        if (size <= 0)
            return error_set(err, -ECONNRESET,
                             "failed receiving gdi request response: the connection to qmaster was lost");
        buf_resize(input, input->size + (size_t)size);
    }
    return 0;
}

static int receive(struct session *session, struct frame *frame, struct error *err)
{
    int rc = fill(session, FRAME_HEADER_BYTES, err);
    if (rc < 0 || (rc = frame_parse_header(session->input.data + session->consumed, frame, err)) < 0 ||
        (rc = fill(session, frame_size(frame), err)) < 0)
        return rc;
    frame_locate(frame, session->input.data + session->consumed);
    session->consumed += frame_size(frame);
    return 0;
}

static void print_note(struct session *session, const struct note *note)
{
    AUTO(freep) char *fault = dialect_option_at_fault(&note->reason);
    fprintf(note->status ? session->failures : session->successes, "%s\n", text_or(note->text, ""));
    if (fault)
        advise("%s", fault);
    if (session->status == 0 && note->status) {
        session->status = (int)note->status;
        session->refusal = note->reason.code;
    }
}

static void add_words(unsigned type, void *message)
{
    struct note *note = type == MSG_NOTE ? message : NULL;
    struct stream_address *stream = type == MSG_STREAM ? message : NULL;
    const struct reason *reason = note ? &note->reason : stream ? &stream->reason : NULL;
    if (!reason || !reason->code)
        return;
    char **text = note ? &note->text : &stream->refusal;
    free(*text);
    *text = dialect_words(reason);
}

/* A request that only reads can be made again, as long as nothing of its answer has been used. */
static int read_answer(struct session *session, bool repeatable, reply_handler *handler, void *context,
                       struct error *err)
{
    for (;; repeatable = false) {
        struct frame frame;
        int rc = receive(session, &frame, err);
        if (rc == -ECONNRESET && repeatable && standby_seconds(&session->cell))
            return NO_MASTER;
        if (rc < 0 || frame.type == MSG_DONE)
            return rc;
        void *message = frame_decode(&frame, err);
        const struct note *note = message;
        if (!message)
            return -EBADMSG;
        add_words(frame.type, message);
        if (frame.type == MSG_UNREACHABLE)
            rc = error_set(err, note->status == NOTE_NO_MASTER ? NO_MASTER : -ECONNREFUSED, "%s",
                           text_or(note->text, ""));
        else if (frame.type == MSG_NOTE && note->reason.code == REPLY_NO_SUCH_PREDECESSOR)
            advise("%s", note->text);
        else if (!(handler && handler(frame.type, message, context)) && frame.type == MSG_NOTE)
            print_note(session, message);
        message_free(frame.type, message);
        if (rc < 0)
            return rc;
    }
}

static int exchange(struct session *session, unsigned type, const void *request, const struct buf *tail,
                    reply_handler *handler, void *context, struct error *err)
{
    AUTO(buf_free) struct buf frame = { 0 };
    frame_encode(&frame, type, request, tail->size);
    if (frame.size > FRAME_MOST_BODY_BYTES)
        return error_set(err, -EMSGSIZE, "the request is above the limit of 8 MiB");
    session->patience_seconds = patience_for(type, request);
    /* If sending fails, reading says why. */
    if (!send_all(session, &frame) || !send_all(session, tail))
        shutdown(session->fd, SHUT_WR);
    int rc = read_answer(session, only_reads(type, request), handler, context, err);
    if (rc < 0)
        session_disconnect(session);
    return rc;
}

static bool ignore_reply(UNUSED unsigned type, UNUSED void *message, UNUSED void *context)
{
    return true;
}

static bool on_presented(unsigned type, void *message, void *context)
{
    struct session *session = context;
    if (type == MSG_TOKEN_ROW)
        session->user = object_copy(&token_row_type, message);
    return type != MSG_NOTE;
}

static int present_token(struct session *session, struct error *err)
{
    object_free(&token_row_type, TAKE(session->user));
    int rc = exchange(session, MSG_TOKEN, session->token, &(struct buf){ 0 }, on_presented, session, err);
    if (rc < 0 || session->user)
        return rc == -ECONNRESET ? -ECONNREFUSED : rc;
    session_disconnect(session);
    return error_set(err, -EACCES, "qmaster has refused the token");
}

/* A qmaster that stands still takes connections on its own host. A change that was sent to it could not be repeated
 * for its successor, so it must answer something else first. A submission can be repeated. */
static int connect_for(struct session *session, unsigned type, const void *request, struct error *err)
{
    int rc = connect_to_master(session, err);
    if (rc == 0 && session->token)
        return present_token(session, err);
    if (rc < 0 || !session->may_fail_over || only_reads(type, request) || type == MSG_SUBMIT ||
        !standby_seconds(&session->cell))
        return rc;
    rc = exchange(session, MSG_ADMIN, &(struct action){ .verb = VERB_PING }, &(struct buf){ 0 }, ignore_reply, NULL,
                  err);
    return rc == -ECONNRESET ? -ECONNREFUSED : rc;
}

int session_connect(struct session *session, struct error *err)
{
    int rc = session->fd < 0 ? connect_for(session, MSG_QUERY, NULL, err) : 0;
    return rc == NO_MASTER ? -ECONNREFUSED : rc;
}

/* Returns 0 when it is time to try again. */
static int await_takeover(struct session *session, struct error *err)
{
    uint32_t seconds = session->impatient ? 0 : standby_seconds(&session->cell);
    if (!session->outage_usec) {
        if (!seconds)
            return -ECONNREFUSED;
        advise("qmaster does not answer; waiting about %u s at most for a shadow to take over", seconds);
        session->outage_usec = monotonic_usec();
        session->outage_seconds = 0;
    }
    session->outage_seconds = MAX(session->outage_seconds, seconds);
    uint64_t waited = (monotonic_usec() - session->outage_usec) / USEC_PER_SEC;
    if (seconds && waited < session->outage_seconds)
        return usleep(REDIAL_USEC) < 0 ? error_set(err, -EINTR, "Interrupted!") : 0;
    struct error cause = *err;
    return error_set(err, -ECONNREFUSED, "%s\nNo shadow has taken over in %" PRIu64 " s.", cause.text, waited);
}

int session_call_with_tail(struct session *session, unsigned type, const void *request, const struct buf *tail,
                           reply_handler *handler, void *context, struct error *err)
{
    int rc;
    do {
        if ((rc = session->fd < 0 ? connect_for(session, type, request, err) : 0) == 0)
            rc = exchange(session, type, request, tail, handler, context, err);
        if (rc == NO_MASTER && type == MSG_WATCH) /* watchers ask again by themselves, for as long as it takes */
            rc = -ECONNREFUSED;
    } while (rc == NO_MASTER && (rc = await_takeover(session, err)) == 0);
    if (rc != -EINTR)
        session->outage_usec = 0;
    return rc;
}

int session_call(struct session *session, unsigned type, const void *request, reply_handler *handler, void *context,
                 struct error *err)
{
    return session_call_with_tail(session, type, request, &(struct buf){ 0 }, handler, context, err);
}

void message_keep(struct vec *vec, unsigned type, void *message)
{
    size_t size = message_types[type]->size;
    vec_push(vec, memcpy(xmalloc(size), message, size));
    memset(message, 0, size);
}

void messages_free(struct vec *vec, unsigned type)
{
    EACH (void, message, vec)
        message_free(type, message);
    vec_free(vec);
}

int command_finish(struct session *session, int rc, const struct error *err)
{
    int status = rc < 0 ? err->exit_status : session->status;
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "%s: cannot write the output: %s\n", program_invocation_short_name, strerror(errno));
        status = status ? status : 1;
    }
    if (rc < 0 && *err->text)
        fprintf(stderr, "%s\n", err->text);
    session_close(session);
    return status;
}

static bool advice_muted;

void advice_mute(void)
{
    advice_muted = true;
}

bool advice_is_wanted(void)
{
    return !advice_muted && isatty(STDERR_FILENO);
}

void advise(const char *format, ...)
{
    if (!advice_is_wanted())
        return;
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
