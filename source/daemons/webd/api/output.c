/* A job's output, from a reader that its host starts as the owner. */
#include "api/api.h"
#include "base/number.h"
#include "client/attach.h"
#include "stream/dial.h"
#include "stream/stream.h"

#include <poll.h>

#define SILENCE_MSEC 1000

static int read_request(struct call *call, struct attach_request *request, struct error *err)
{
    const char *stream = text_or(call_text(call, "stream"), "stdout"), *tasks;
    uint32_t job, task = 0;
    if (call_job(call, &job, &tasks, err) < 0 || call_flag(call, "follow", &request->follow, err) < 0 ||
        call_number(call, "offset", 0, INT64_MAX, &request->offset, err) < 0 ||
        call_number(call, "tail", 1, INT64_MAX, &request->tail, err) < 0)
        return -EINVAL;
    const char *fault = tasks && !parse_u32(tasks, &task)                      ? "output is that of one task"
                        : !streq(stream, "stdout") && !streq(stream, "stderr") ? "stream is stdout or stderr"
                        : request->tail && call_text(call, "offset")           ? "give either offset or tail"
                                                                               : NULL;
    request->target = xasprintf(tasks ? "%u.%u" : "%u", job, task);
    request->purpose = streq(stream, "stderr") ? ATTACH_ERRORS : ATTACH_OUTPUT;
    return fault ? call_fail(call, PROBLEM_BAD_REQUEST, err, "%s", fault) : 0;
}

/* Returns 1 at the end. A file that is cut short ends the reply, so that the client learns the new offset. */
static int hear(struct call *call, const struct record *record, struct error *err)
{
    bool begins = record->type == RECORD_OFFSET || record->type == RECORD_FILE;
    if (begins && !call->streams) {
        call_add_header(call, "X-Offset", "%" PRIu64,
                        record->type == RECORD_OFFSET ? (uint64_t)record->number << 32 | record->second : 0);
        return call_stream(call, "text/plain; charset=utf-8", err);
    }
    if (begins)
        return error_set(err, -ESPIPE, "the file has been cut short");
    if (record->type == RECORD_ERRORS)
        return call_fail(call, PROBLEM_NOT_FOUND, err, "%.*s", (int)record->size, record->data);
    if (record->type == RECORD_EXIT && !call->streams)
        return call_fail(call, PROBLEM_NOT_STARTED, err, "job %s has not started", call->subject);
    return record->type == RECORD_OUTPUT ? call_send(record->data, record->size, err) : record->type == RECORD_EXIT;
}

/* The output goes on without qmaster, but not without the token. */
static int check_token(struct call *call, uint64_t *due_usec, struct error *err)
{
    if (monotonic_usec() < *due_usec)
        return 0;
    int rc = session_connect(&call->session, err);
    session_disconnect(&call->session);
    *due_usec = monotonic_usec() + 10 * USEC_PER_SEC;
    return rc == -EACCES && call_problem(call) == PROBLEM_UNAUTHORIZED ? rc : 0;
}

static int pass_on(struct call *call, struct stream *stream, const char *host, struct error *err)
{
    uint64_t due_usec = monotonic_usec() + 10 * USEC_PER_SEC;
    int rc = 0;
    for (bool greeted = false; rc == 0 && (rc = check_token(call, &due_usec, err)) == 0;) {
        struct record record;
        int found = stream_next(stream, &record);
        if (stream->has_header && !greeted)
            stream_put_pair(stream, RECORD_HELLO, 0, 0);
        greeted = stream->has_header;
        if (found > 0)
            rc = hear(call, &record, err);
        else if (found < 0 || stream_flush(stream) < 0 ||
                 poll(&(struct pollfd){ stream->fd, POLLIN, 0 }, 1, SILENCE_MSEC) < 0 || stream_fill(stream) < 0)
            rc = call_fail(call, PROBLEM_HOST_UNREACHABLE, err, "the connection to host %s was lost", host);
    }
    return MIN(rc, 0);
}

int serve_output(struct call *call, struct error *err)
{
    AUTO(attach_request_clear) struct attach_request request = { .seeks = true };
    AUTO(attach_answer_clear) struct attach_answer answer = { 0 };
    struct stream stream;
    if (read_request(call, &request, err) < 0)
        return -EINVAL;
    program_invocation_short_name = "error"; /* which is left out of a message */
    if (attach_ask(&call->session, &request, false, &answer, err) < 0) {
        call->problem = answer.refusal ? problem_of_refusal(answer.refusal) : PROBLEM_NONE;
        return -EIO;
    }
    int fd = stream_dial(answer.host, answer.address, answer.port, call->session.cell.host, err);
    if (fd < 0) {
        call->problem = PROBLEM_HOST_UNREACHABLE;
        return fd;
    }
    stream_open(&stream, fd, &request.key, false);
    int rc = pass_on(call, &stream, answer.host, err);
    stream_close(&stream);
    if (rc < 0 && answer.away_host)
        return call_fail(call, PROBLEM_HOST_UNREACHABLE, err,
                         "job %s ran on host %s, which does not answer, and host %s does not have its file",
                         call->subject, answer.away_host, answer.host);
    return rc;
}
