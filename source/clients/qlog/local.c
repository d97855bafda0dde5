/* Output in a file system of this host. */
#include "base/file.h"
#include "qlog.h"

#include <pwd.h>

int print_local_file(const char *path, uint64_t offset, struct error *err)
{
    static char data[64 * KIB];
    AUTO(closep) int fd = job_output_open(path, err);
    ssize_t size = 0;
    if (fd < 0) {
        error_prefix(err, "qlog: ");
        return fd;
    }
    for (; (size = pread(fd, data, sizeof data, (off_t)offset)) > 0; offset += (uint64_t)size)
        if (fd_write_all(STDOUT_FILENO, data, (size_t)size) < 0)
            return error_errno(err, "qlog: cannot write the output");
    return size < 0 ? error_errno(err, "qlog: cannot read %s", path) : 0;
}

char *output_path_of(const struct qlog *qlog, struct job_place place)
{
    AUTO(job_files_clear) struct job_files files = { 0 };
    const struct passwd *me = getpwuid(geteuid());
    if (!me)
        return NULL;
    AUTO(freep) char *user = xstrdup(me->pw_name), *home = xstrdup(me->pw_dir);
    place.user = user;
    place.home = home;
    job_files_find(&place, false, &files);
    return qlog->errors ? TAKE(files.errors) : TAKE(files.output);
}

bool is_own_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid();
}

int print_shared_file(const struct qlog *qlog, struct error *err)
{
    const struct attach_answer *answer = &qlog->answer;
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    if (!answer->spec.size ||
        object_unpack(&job_spec_type, &spec, answer->spec.data, answer->spec.size, &(struct error){ 0 }) < 0)
        return 0;
    AUTO(freep) char *path =
        output_path_of(qlog, (struct job_place){ &spec, answer->job, answer->task, answer->host, answer->full_host });
    if (!path || !is_own_file(path))
        return 0;
    fprintf(stderr, "%s\nqlog: this is %s as host %s has it\n", err->text, path, qlog->session.cell.host);
    return print_local_file(path, 0, err) < 0 ? -EIO : 1;
}
