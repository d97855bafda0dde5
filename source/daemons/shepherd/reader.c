#include "reader.h"

#include "base/signals.h"
#include "entrance.h"
#include "files.h"
#include "person.h"

#include <fnmatch.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/sysmacros.h>

#define PAUSE_MSEC 100
#define CLOCK_SKEW_SECONDS 2
#define START_PATIENCE_USEC (2 * USEC_PER_SEC) /* a job that qstat shows as running may have yet to open its files */

struct reader {
    struct shepherd run; /* as far as the mark has it */
    struct attach_request request;
    struct client client;
    int file;
    char *name; /* by which a later reader knows whether it has the same file */
    uint64_t offset;
    bool has_started, has_ended;
};

/* A shepherd of the first release writes nothing there, but its mark too is removed in the end. */
static void look_at_run(struct reader *reader)
{
    struct mark mark = { 0 };
    struct stat status;
    if (reader->request.past_launch.size) {
        reader->has_started = reader->has_ended = true;
        return;
    }
    reader->has_ended = mark_read(SHEPHERD_MARK_FD, &mark) < 0 || mark.result_size ||
                        fstat(SHEPHERD_MARK_FD, &status) < 0 || status.st_nlink == 0;
    reader->has_started = mark.progress.start_usec || !reader->run.launch.handshake;
}

/* Returns once all is sent and the time has passed; or false if the client has gone. It says nothing, so any word from
 * it means that. */
static bool send_and_pause(struct reader *reader, int msec)
{
    struct stream *stream = &reader->client.stream;
    struct pollfd source = { stream->fd, POLLIN | POLLOUT, 0 };
    while (stream_backlog(stream))
        if (poll(&source, 1, -1) < 0 || source.revents & ~POLLOUT || stream_flush(stream) < 0)
            return false;
    source.events = POLLIN;
    return poll(&source, 1, msec) == 0;
}

static void start_over(struct reader *reader)
{
    reader->offset = 0;
    stream_put(&reader->client.stream, RECORD_FILE, reader->name, strlen(reader->name));
}

static void seek(struct reader *reader, uint64_t size)
{
    const struct attach_request *request = &reader->request;
    reader->offset = request->tail ? size - MIN(size, request->tail) : request->offset <= size ? request->offset : 0;
    stream_put_pair(&reader->client.stream, RECORD_OFFSET, (uint32_t)(reader->offset >> 32), (uint32_t)reader->offset);
}

/* On a host where the job may not have run, its path can lead to a local file of another's, or of another job. A shared
 * file system has no block device. */
static bool is_same_file(const struct reader *reader, const char *path, const struct stat *status)
{
    const struct attach_request *request = &reader->request;
    AUTO(freep) char *pattern = xasprintf("*[!0-9]%u[!0-9]*", reader->run.launch.order.job),
                     *whole = xasprintf("/%s/", basename(path));
    bool has_its_time = status->st_mtime + CLOCK_SKEW_SECONDS >= request->since &&
                        status->st_mtime - CLOCK_SKEW_SECONDS <= request->until;
    return status->st_uid == reader->run.owner.uid &&
           (fnmatch(pattern, whole, 0) == 0 || (has_its_time && major(status->st_dev) == 0));
}

static int open_file(struct reader *reader, struct error *err)
{
    AUTO(job_files_clear) struct job_files files = { 0 };
    struct stat status;
    files_find(&reader->run, false, &files);
    const char *path = reader->request.purpose == ATTACH_ERRORS ? files.errors : files.output;
    if (reader->run.launch.port || (reader->request.past_launch.size && reader->run.spec.interaction))
        return error_set(err, -EINVAL, "it is interactive, and its output goes to its client");
    if ((reader->file = job_output_open(path, err)) < 0)
        return reader->file;
    if (fstat(reader->file, &status) < 0)
        return error_errno(err, "cannot read %s", path);
    if (reader->request.until && !is_same_file(reader, path, &status))
        return error_set(err, -ENOENT, "%s on this host is not the file that the job wrote", path);
    reader->name = xasprintf("%ju %s", (uintmax_t)status.st_ino, path);
    reader->offset = reader->request.offset;
    if (reader->request.seeks)
        seek(reader, (uint64_t)status.st_size);
    else if (!streq(reader->name, reader->request.file))
        start_over(reader);
    return 0;
}

static int await_file(struct reader *reader, struct error *err)
{
    for (uint64_t end = monotonic_usec() + START_PATIENCE_USEC;;) {
        look_at_run(reader);
        int rc = open_file(reader, err);
        if (rc != -ENOENT)
            return rc;
        if (reader->request.follow && !reader->has_started)
            end = monotonic_usec() + START_PATIENCE_USEC;
        if (reader->has_ended || monotonic_usec() > end)
            return reader->has_started ? rc : error_set(err, -EAGAIN, "it has not started");
        if (!send_and_pause(reader, PAUSE_MSEC))
            return error_set(err, -ECONNRESET, "its client has gone");
    }
}

/* Only what is there now: a job may write faster than the client reads. */
static int send_news(struct reader *reader, struct error *err)
{
    static char data[STREAM_MOST_RECORD_BYTES];
    struct stat status;
    if (fstat(reader->file, &status) < 0)
        return error_errno(err, "cannot read its output");
    if ((uint64_t)status.st_size < reader->offset)
        start_over(reader);
    for (ssize_t size = 1; size && reader->offset < (uint64_t)status.st_size; reader->offset += (uint64_t)size) {
        if ((size = pread(reader->file, data, sizeof data, (off_t)reader->offset)) < 0)
            return error_errno(err, "cannot read its output");
        stream_put(&reader->client.stream, RECORD_OUTPUT, data, (size_t)size);
        if (!send_and_pause(reader, 0))
            return error_set(err, -ECONNRESET, "its client has gone");
    }
    return 0;
}

static int serve(struct reader *reader, struct error *err)
{
    int rc = await_file(reader, err);
    if (rc == -EAGAIN && reader->request.follow) /* qmaster knows what becomes of the task */
        return 0;
    while (rc == 0 && (rc = send_news(reader, err)) == 0 && reader->request.follow && !reader->has_ended &&
           send_and_pause(reader, PAUSE_MSEC))
        look_at_run(reader);
    return rc;
}

static int become_owner(struct shepherd *run, const struct buf *past, struct error *err)
{
    const struct launch *launch = &run->launch;
    object_init(&config_type, &run->config);
    if ((past->size ? object_unpack(&launch_type, &run->launch, past->data, past->size, err)
                    : mark_read_launch(SHEPHERD_MARK_FD, &run->launch, err)) < 0 ||
        object_unpack(&job_spec_type, &run->spec, launch->order.spec.data, launch->order.spec.size, err) < 0 ||
        object_unpack(&config_type, &run->config, launch->config.data, launch->config.size, err) < 0 ||
        person_find(run->spec.request.owner.user, &run->owner, err) < 0)
        return -EINVAL;
    if (run->config.execd.use_qsub_gid && geteuid() == 0)
        run->owner.gid = run->spec.request.owner.gid;
    run->launch.tracking_gid = 0; /* it is none of the job's processes */
    return chdir("/") < 0 ? error_errno(err, "cannot change to /") : person_become(run, &run->owner, true, err);
}

int reader_run(void)
{
    static struct reader reader;
    struct error err;
    prctl(PR_SET_NAME, READER_TITLE);
    signals_reset();
    if (attach_request_load(READER_REQUEST_FD, &reader.request, &err) < 0 ||
        become_owner(&reader.run, &reader.request.past_launch, &err) < 0 ||
        !entrance_await((struct entrance){ SHEPHERD_STREAM_FD, &reader.request.key, -1, ATTACH_CLIENT_SECONDS },
                        &reader.client))
        return 1;
    int rc = serve(&reader, &err);
    client_dismiss(&reader.client, rc < 0 ? err.text : NULL, rc < 0, -1);
    return 0;
}
