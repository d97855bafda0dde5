#include "spool.h"

#include "base/file.h"

#define MOST_SPARES 256

int spool_make_as_root(const struct execd *execd, const char *path, mode_t mode)
{
    files_act_as(geteuid(), getegid());
    int rc = directory_make(path, mode) < 0 || chown(path, execd->admin.uid, execd->admin.gid) < 0 ? -errno : 0;
    files_act_as(execd->admin.uid, execd->admin.gid);
    return rc;
}

/* Making and removing a directory costs a block, and on some disks a wait for it. So emptied ones are used again. */
static char *spare_name(unsigned number)
{
    return xasprintf(".spare%u", number);
}

int run_directory_make(struct execd *execd, const char *name)
{
    AUTO(freep) char *spare = execd->spares ? spare_name(--execd->spares) : NULL;
    if (spare && renameat2(execd->active_jobs, spare, execd->active_jobs, name, RENAME_NOREPLACE) == 0)
        return 0;
    return mkdirat(execd->active_jobs, name, 0755);
}

int run_directory_remove(struct execd *execd, const char *name)
{
    AUTO(freep) char *spare = spare_name(execd->spares);
    struct stat status;
    bool as_made = fstatat(execd->active_jobs, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                   status.st_mode == (S_IFDIR | 0755) && status.st_uid == execd->admin.uid;
    if (execd->spares == MOST_SPARES || !as_made || tree_empty(execd->active_jobs, name) < 0 ||
        renameat(execd->active_jobs, name, execd->active_jobs, spare) < 0)
        return tree_remove(execd->active_jobs, name);
    execd->spares++;
    return 0;
}

bool spool_is_at(int fd, const char *path)
{
    struct stat opened, named;
    return fd >= 0 && fstat(fd, &opened) == 0 && stat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

static int make_directories(struct execd *execd, const char *active, struct error *err)
{
    AUTO(freep) char *scripts = xasprintf("%s/job_scripts", execd->directory);
    if ((directory_make(execd->directory, 0755) < 0 && spool_make_as_root(execd, execd->directory, 0755) < 0) ||
        directory_make(active, 0755) < 0 || directory_make(scripts, 0755) < 0)
        return error_errno(err, "cannot make the spool directory %s", execd->directory);
    return 0;
}

static int open_active_jobs(struct execd *execd, const char *active, struct error *err)
{
    int rc = make_directories(execd, active, err);
    closep(&execd->active_jobs);
    execd->spares = 0;
    execd->active_jobs = open(active, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return rc == 0 && execd->active_jobs < 0 ? error_errno(err, "cannot open %s", active) : rc;
}

static bool is_full(int rc)
{
    return rc == -ENOSPC || rc == -EDQUOT;
}

/* A full disk is no reason to leave the runs of the last execd alone. */
int spool_open(struct execd *execd, struct error *err)
{
    if (!execd->config->execd_spool_dir)
        return error_set(err, -EINVAL, "the configuration has no execd_spool_dir");
    execd->directory = xasprintf("%s/%s", execd->config->execd_spool_dir, execd->cell.host);
    AUTO(freep) char *active = xasprintf("%s/active_jobs", execd->directory),
                     *pid_path = xasprintf("%s/execd.pid", execd->directory),
                     *log_path = xasprintf("%s/messages", execd->directory);
    int rc = open_active_jobs(execd, active, err);
    if (rc == 0)
        rc = service_lock(pid_path, err);
    if (rc < 0 && !is_full(rc))
        return rc;
    log_open(log_path, execd->cell.host);
    if (rc < 0)
        log_error("%s", err->text);
    return 0;
}

int spool_mend(struct execd *execd, struct error *err)
{
    AUTO(freep) char *active = xasprintf("%s/active_jobs", execd->directory);
    if (spool_is_at(execd->active_jobs, active))
        return 0;
    AUTO(freep) char *pid_path = xasprintf("%s/execd.pid", execd->directory);
    int rc = open_active_jobs(execd, active, err);
    if (rc < 0)
        return rc;
    log_warning("%s was gone, and has been made again", active);
    if (faccessat(AT_FDCWD, pid_path, F_OK, AT_EACCESS) < 0 && service_lock(pid_path, err) < 0)
        log_error("%s", err->text);
    return 1;
}

char *spool_script_path(const struct execd *execd, const char *job)
{
    return xasprintf("%s/job_scripts/%s", execd->directory, job);
}

int spool_write_script(struct execd *execd, const char *path, const char *script, size_t size, struct error *err)
{
    AUTO(freep) char *directory = xasprintf("%s/job_scripts", execd->directory), *partial = xasprintf("%s.new", path);
    int rc = file_replace(AT_FDCWD, path, 0700, script, size);
    if (rc == -ENOENT && directory_make(directory, 0755) == 0)
        rc = file_replace(AT_FDCWD, path, 0700, script, size);
    if (rc == 0)
        return 0;
    unlink(partial);
    return error_set(err, rc, "cannot write %s: %s", path, strerror(-rc));
}
