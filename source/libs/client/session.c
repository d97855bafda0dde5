#include "client/session.h"

#include <stdarg.h>

int session_open(struct session *session, struct error *err)
{
    *session = (struct session){ .fd = -1, .successes = stdout, .failures = stderr };
    return cell_load(&session->cell, err);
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
    cell_free(&session->cell);
}

/* Programs take a message that mentions qmaster for a passing outage. */
static int connect_to_master(struct session *session, struct error *err)
{
    const struct cell *cell = &session->cell;
    AUTO(freep) char *master = NULL;
    struct ucred peer;
    session->fd = cell_connect(cell, "qmaster", &peer, err);
    if (session->fd < 0) {
        struct error direct = *err;
        bool squatted = session->fd == -EPERM;
        session->fd = cell_connect(cell, "relayd", &peer, err);
        if (session->fd >= 0)
            return 0;
        if (cell_master_host(cell, &master, &(struct error){ 0 }) == 0 && (squatted || streq(master, cell->host)))
            *err = direct;
        else if (session->fd != -EPERM)
            error_format(err, 1, "no sge_relayd runs on host \"%s\"; root starts one with %s/inst_sge -relay",
                         cell->host, cell->root);
        error_prefix(err, "unable to send message to qmaster using port %u on host \"%s\": ", cell->qmaster_port,
                     text_or(master, "?"));
        return -ECONNREFUSED;
    }
    return 0;
}

static bool send_all(int fd, const struct buf *data)
{
    for (size_t done = 0; done < data->size;) {
        ssize_t sent = send(fd, data->data + done, data->size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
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
        ssize_t size = recv(session->fd, buf_reserve(input, room), room, 0);
        if (size < 0 && errno == EINTR)
            return error_set(err, -EINTR, "Interrupted!");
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
    fprintf(note->status ? session->failures : session->successes, "%s\n", text_or(note->text, ""));
    if (session->status == 0)
        session->status = (int)note->status;
}

static int read_answer(struct session *session, reply_handler *handler, void *context, struct error *err)
{
    for (;;) {
        struct frame frame;
        int rc = receive(session, &frame, err);
        if (rc < 0 || frame.type == MSG_DONE)
            return rc;
        void *message = frame_decode(&frame, err);
        if (!message)
            return -EBADMSG;
        if (frame.type == MSG_UNREACHABLE)
            rc = error_set(err, -ECONNREFUSED, "%s", text_or(((struct note *)message)->text, ""));
        else if (!(handler && handler(frame.type, message, context)) && frame.type == MSG_NOTE)
            print_note(session, message);
        message_free(frame.type, message);
        if (rc < 0)
            return rc;
    }
}

int session_call_with_tail(struct session *session, unsigned type, const void *request, const struct buf *tail,
                           reply_handler *handler, void *context, struct error *err)
{
    AUTO(buf_free) struct buf frame = { 0 };
    frame_encode(&frame, type, request, tail->size);
    if (frame.size > FRAME_MOST_BODY_BYTES)
        return error_set(err, -EMSGSIZE, "the request is above the limit of 8 MiB");
    if (session->fd < 0 && connect_to_master(session, err) < 0)
        return -ECONNREFUSED;
    /* If sending fails, reading says why. */
    if (!send_all(session->fd, &frame) || !send_all(session->fd, tail))
        shutdown(session->fd, SHUT_WR);
    int rc = read_answer(session, handler, context, err);
    if (rc < 0)
        session_disconnect(session);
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

void advice_mute(bool muted)
{
    advice_muted = muted;
}

void advise(const char *format, ...)
{
    if (advice_muted || !isatty(STDERR_FILENO))
        return;
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
