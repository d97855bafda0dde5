#include "files.h"

#include "base/file.h"

static int open_as(int target, const char *path, int flags)
{
    AUTO(closep) int fd = open(path, flags | O_NOCTTY, 0666);
    /* Linux says "Is a directory" of any name that ends in a slash, also if there is no such thing. */
    if (fd < 0 && errno == EISDIR && stat(path, &(struct stat){ 0 }) == 0)
        errno = EISDIR;
    return fd < 0 || dup2(fd, target) < 0 ? -errno : 0;
}

static int open_streams(const struct job_files *files, struct error *err)
{
    int for_output = O_WRONLY | O_CREAT | O_APPEND;
    if (open_as(STDOUT_FILENO, files->output, for_output) < 0)
        return error_errno(err, "error: can't open output file \"%s\"", files->output);
    if (streq(files->errors, files->output) ? dup2(STDOUT_FILENO, STDERR_FILENO) < 0
                                            : open_as(STDERR_FILENO, files->errors, for_output) < 0)
        return error_errno(err, "error: can't open output file \"%s\"", files->errors);
    if (open_as(STDIN_FILENO, files->input, O_RDONLY) < 0)
        return error_errno(err, "error: can't open input file \"%s\"", files->input);
    return 0;
}

static struct job_place place_of(const struct shepherd *shepherd)
{
    const struct launch *launch = &shepherd->launch;
    return (struct job_place){ &shepherd->spec,
                               launch->order.job,
                               launch->order.array_step ? launch->order.task : 0,
                               launch->host,
                               run_order_host_name(&launch->order, launch->host),
                               shepherd->owner.name,
                               shepherd->owner.home };
}

void files_name(const struct shepherd *shepherd, struct job_files *ret)
{
    struct job_place place = place_of(shepherd);
    job_files_name(&place, ret);
}

void files_find(const struct shepherd *shepherd, bool of_pe, struct job_files *ret)
{
    struct job_place place = place_of(shepherd);
    job_files_find(&place, of_pe, ret);
}

enum obstacle files_open(const struct shepherd *shepherd, bool of_pe, struct job_files *ret, struct error *err)
{
    files_find(shepherd, of_pe, ret);
    if (chdir(ret->directory) < 0) {
        error_from_errno(err, "error: can't chdir to %s", ret->directory);
        return OBSTACLE_DIRECTORY;
    }
    return open_streams(ret, err) < 0 ? OBSTACLE_FILE : OBSTACLE_NONE;
}
