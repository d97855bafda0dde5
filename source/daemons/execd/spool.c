/* The host's spool directory. */
#include "base/file.h"
#include "execd.h"

#define MOST_SPARES 256

/* A directory on the host's own disk may need root to make it. */
static int make_as_root(const struct execd *execd)
{
    files_act_as(geteuid(), getegid());
    int rc =
        directory_make(execd->directory, 0755) < 0 || chown(execd->directory, execd->admin.uid, execd->admin.gid) < 0
            ? -errno
            : 0;
    files_act_as(execd->admin.uid, execd->admin.gid);
    return rc;
}

/* Nothing here is synced, so it may be lost in a reboot; and anyone may clear it. The incarnation tells qmaster. */
static int read_incarnation(struct execd *execd, struct error *err)
{
    AUTO(buf_free) struct buf boot = { 0 }, spool = { 0 };
    if (boot_id_read(&boot, err) < 0)
        return -EIO;
    if (file_read(execd->active_jobs, ".id", KIB, &spool) < 0 || spool.size == 0) {
        uint64_t id;
        random_fill(&id, sizeof id);
        buf_printf(&spool, "%016" PRIx64 "\n", id);
        if (file_replace(execd->active_jobs, ".id", 0644, spool.data, spool.size) < 0)
            return error_errno(err, "cannot write in %s/active_jobs", execd->directory);
    }
    execd->incarnation = xasprintf("%s/%s", text_trim(boot.data), text_trim(spool.data));
    return 0;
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

int spool_directory_open(struct execd *execd, struct error *err)
{
    if (!execd->config->execd_spool_dir)
        return error_set(err, -EINVAL, "the configuration has no execd_spool_dir");
    execd->directory = xasprintf("%s/%s", execd->config->execd_spool_dir, execd->cell.host);
    AUTO(freep) char *active = xasprintf("%s/active_jobs", execd->directory),
                     *scripts = xasprintf("%s/job_scripts", execd->directory);
    AUTO(freep) char *pid_path = xasprintf("%s/execd.pid", execd->directory),
                     *log_path = xasprintf("%s/messages", execd->directory);
    if ((directory_make(execd->directory, 0755) < 0 && make_as_root(execd) < 0) || directory_make(active, 0755) < 0 ||
        directory_make(scripts, 0755) < 0)
        return error_errno(err, "cannot make the spool directory %s", execd->directory);
    if (service_lock(pid_path, err) < 0)
        return -EBUSY;
    log_open(log_path, execd->cell.host);
    execd->active_jobs = open(active, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return execd->active_jobs < 0 ? error_errno(err, "cannot open %s", active) : read_incarnation(execd, err);
}
