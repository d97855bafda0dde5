#include "containment.h"

#include "base/file.h"
#include "devices.h"

#include <systemd/sd-daemon.h>

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"

int containment_discover(struct execd *execd, struct error *err)
{
    AUTO(freep) char *path = cell_path(&execd->cell, "slice_name");
    AUTO(buf_free) struct buf text = { 0 };
    if (geteuid() != 0 || sd_booted() <= 0)
        return 0;
    int rc = file_read(AT_FDCWD, path, 128, &text);
    if (rc == -ENOENT)
        buf_printf(&text, "ocs%u", execd->cell.qmaster_port);
    else if (rc < 0)
        return error_errno(err, "cannot read %s", path);
    const char *name = text.size ? text_trim(text.data) : "";
    if (!*name || strspn(name, LOWER_CASE DIGITS) != strlen(name))
        return error_set(err, -EINVAL, "%s must hold one word of small letters and digits", path);
    execd->slice = xstrdup(name);
    return 0;
}

static void warn_once(struct execd *execd, const char *text)
{
    if (strv_add(&execd->warnings, text))
        log_warning("%s", text);
}

static bool has_controller(const char *name)
{
    AUTO(freep) char *legacy = xasprintf("/sys/fs/cgroup/%s/tasks", name);
    AUTO(buf_free) struct buf unified = { 0 };
    if (file_read(AT_FDCWD, "/sys/fs/cgroup/cgroup.controllers", KIB, &unified) == 0)
        return streq(name, "devices") || strstr(buf_text(&unified), name);
    return !streq(name, "cpuset") && access(legacy, F_OK) == 0; /* systemd sets no cpusets on v1 */
}

int containment_choose(struct execd *execd, const struct job_spec *spec, struct launch *launch, struct error *err)
{
    launch->slice = execd->config->execd.enable_systemd ? xstrdup(execd->slice) : NULL;
    int rc = devices_fence(spec, launch, err);
    if (rc < 0)
        return rc;
    bool fenced = launch->fenced && launch->slice && has_controller("devices");
    devices_announce(launch, fenced);

    if (launch->fenced && !fenced)
        warn_once(execd, "jobs are not kept from devices on this host: that needs systemd and its device controller");
    EACH (char, entry, &launch->order.mapped_devices) {
        AUTO(freep) char *path = pair_name(entry),
                         *text = xasprintf("%s is in a resource map, but does not exist", path);
        if (fenced && access(path, F_OK) < 0)
            warn_once(execd, text);
    }
    if (launch->slice && launch->cpus.count && !has_controller("cpuset"))
        warn_once(execd, "AllowedCPUs has no effect on this host: jobs get an affinity, which they can change");
    if (launch->slice && run_order_memory_limit(&launch->order, true) && !has_controller("memory"))
        warn_once(execd, "this host has no memory controller: memory limits are enforced by polling");
    return 0;
}
