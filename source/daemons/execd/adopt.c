#include "adopt.h"

#include "base/file.h"
#include "letters.h"
#include "marks.h"
#include "shepherds.h"
#include "watch.h"

#define MOST_LAUNCH_BYTES (2 * FRAME_MOST_BODY_BYTES)
#define MAILED_SUSPENSION "suspended" /* the first release notes that in the run's directory */

/* Returns the connection, or -ESRCH if the shepherd is gone. */
static int reach(const struct execd *execd, const struct launch *launch, struct error *err)
{
    int fd = shepherd_connect(execd, launch->order.id, launch->name);
    if (fd == -ECONNREFUSED || fd == -ENOENT || fd == -ENOTDIR)
        return -ESRCH;
    return fd < 0 ? error_set(err, fd, "cannot reach the shepherd of job %u: %s", launch->order.job, strerror(-fd))
                  : fd;
}

/* Takes both descriptors. */
static void adopt(struct execd *execd, const struct launch *launch, int mark_fd, const struct mark *mark,
                  int connection)
{
    struct task *task = task_new(execd, launch);
    if (launch->name)
        task_occupy(task, launch);
    task->mark = mark_fd;
    task->letters = mark->letters;
    task->wish = mark->letters & LETTER_SUSPENDED ? WISH_SUSPEND : WISH_RUN;
    task->before_reboot = connection < 0 && !marks_is_this_boot(execd, launch->incarnation);
    if (mark->progress.listening || !launch->handshake || task->role == ROLE_TASK)
        task->report.port = task->port;
    if (connection >= 0)
        watch_shepherd(task, connection);
    else
        watch_conclude(task);
}

static int adopt_by_mark(struct execd *execd, const char *name, struct error *err)
{
    AUTO(closep) int fd = mark_open(execd->marks, name);
    AUTO(launch_clear) struct launch launch = { 0 };
    struct mark mark;
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return error_errno(err, "cannot read %s/%s", execd->marks_directory, name);
    if (mark_read(fd, &mark) < 0 || mark_read_launch(fd, &launch, err) < 0) {
        if (status.st_size && marks_name_incarnation(execd, true, err) < 0) /* an empty one was never a run's */
            return -EIO;
        unlinkat(execd->marks, name, 0);
        return 0;
    }
    int connection = reach(execd, &launch, err);
    if (connection < 0 && connection != -ESRCH)
        return connection;
    adopt(execd, &launch, take_fd(&fd), &mark, connection);
    return 0;
}

/* A shepherd that lives never sees this mark, so the mark says that it may have done anything. */
static struct mark guess_mark(const struct execd *execd, const struct launch *launch, bool lives)
{
    AUTO(freep) char *suspension = xasprintf("%s/" MAILED_SUSPENSION, launch->name);
    bool unsure = lives || !marks_is_this_boot(execd, launch->incarnation);
    struct mark mark = { progress_of_directory(execd->active_jobs, launch->name, unsure) };
    if (mark.progress.begun || !launch->handshake)
        mark.letters = LETTER_STARTED;
    if (faccessat(execd->active_jobs, suspension, F_OK, AT_EACCESS) == 0)
        mark.letters |= LETTER_SUSPENDED;
    return mark;
}

static int adopt_by_directory(struct execd *execd, const char *name, struct error *err)
{
    AUTO(freep) char *path = launch_file(execd->active_jobs, name);
    AUTO(buf_free) struct buf packed = { 0 };
    AUTO(launch_clear) struct launch launch = { 0 };
    int rc = file_read(execd->active_jobs, path, MOST_LAUNCH_BYTES, &packed);
    if (rc < 0 && rc != -ENOENT && rc != -ENOTDIR) /* passing over it could start the run a second time */
        return error_errno(err, "cannot read %s/active_jobs/%s", execd->directory, path);
    if (rc < 0 || object_unpack(&launch_type, &launch, packed.data, packed.size, err) < 0 ||
        map_get_bytes(&execd->tasks, &launch.order.id, sizeof launch.order.id)) {
        if (!execd->config->execd.keep_active && tree_remove(execd->active_jobs, name) < 0)
            log_warning("cannot remove active_jobs/%s: %s", name, strerror(errno));
        return 0;
    }
    text_replace(&launch.name, name);
    AUTO(closep) int connection = reach(execd, &launch, err);
    if (connection < 0 && connection != -ESRCH)
        return connection;
    struct mark mark = guess_mark(execd, &launch, connection >= 0);
    int fd = marks_create(execd, &launch, &mark, err);
    if (fd < 0)
        return fd;
    adopt(execd, &launch, fd, &mark, take_fd(&connection));
    return 0;
}

int adopt_all(struct execd *execd, struct error *err)
{
    AUTO(strv_free) struct strv marks = { 0 }, directories = { 0 };
    if (marks_open(execd, err) < 0 || marks_name_incarnation(execd, false, err) < 0)
        return -EIO;
    if (directory_list(execd->marks, ".", &marks) < 0)
        return error_errno(err, "cannot read %s", execd->marks_directory);
    if (execd->active_jobs >= 0 && directory_list(execd->active_jobs, ".", &directories) < 0)
        return error_errno(err, "cannot read %s/active_jobs", execd->directory);
    EACH (char, name, &marks)
        if (text_is_number(name) && adopt_by_mark(execd, name, err) < 0)
            return -EIO;
    EACH (char, name, &directories)
        if (!map_get(&execd->directories, name) && adopt_by_directory(execd, name, err) < 0)
            return -EIO;
    return 0;
}
