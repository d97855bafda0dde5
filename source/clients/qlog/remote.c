/* Output from the reader on the job's host. */
#include "base/file.h"
#include "qlog.h"
#include "stream/dial.h"
#include "stream/stream.h"

#include <poll.h>

/* Returns 1 at the end. */
static int hear(struct qlog *qlog, const struct record *record, struct error *err)
{
    struct attach_request *request = &qlog->request;
    if (record->type == RECORD_FILE) {
        free(request->file);
        request->file = xstrndup(record->data, record->size);
        request->offset = 0;
    } else if (record->type == RECORD_OUTPUT) {
        if (fd_write_all(STDOUT_FILENO, record->data, record->size) < 0)
            return error_set(err, -EIO, "qlog: cannot write the output: %s", strerror(errno));
        request->offset += record->size;
    } else if (record->type == RECORD_ERRORS) {
        return error_set(err, -EIO, "qlog: job %s on host %s: %.*s", request->target, qlog->answer.host,
                         (int)record->size, record->data);
    }
    return record->type == RECORD_EXIT;
}

int print_remote_file(struct qlog *qlog, struct error *err)
{
    const struct attach_answer *answer = &qlog->answer;
    struct stream stream;
    struct record record;
    int rc = 0, fd = stream_dial(answer->host, answer->address, answer->port, qlog->session.cell.host, err);
    if (fd < 0)
        return -EHOSTUNREACH;
    stream_open(&stream, fd, &qlog->request.key, false);
    for (bool greeted = false; rc == 0;) {
        int found = stream_next(&stream, &record);
        if (stream.has_header && !greeted)
            stream_put_pair(&stream, RECORD_HELLO, 0, 0);
        greeted = stream.has_header;
        if (found > 0)
            rc = hear(qlog, &record, err);
        else if (found < 0 || stream_flush(&stream) < 0 || poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, -1) < 0 ||
                 stream_fill(&stream) < 0)
            rc = error_set(err, -ECONNRESET, "qlog: the connection to host %s was lost", answer->host);
    }
    stream_close(&stream);
    return MIN(rc, 0);
}
