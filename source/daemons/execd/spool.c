/* The host's spool directory. */
#include "base/file.h"
#include "execd.h"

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
    if (file_read(AT_FDCWD, "/proc/sys/kernel/random/boot_id", KIB, &boot) < 0)
        return error_errno(err, "cannot read the boot id");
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
