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
    files_act_as(0, 0); /* for systemd's own socket */
    rc = platform_read(&execd->platform, err);
    files_act_as(execd->admin.uid, execd->admin.gid);
    return rc;
}

static void warn_once(struct execd *execd, const char *text)
{
    if (strv_add(&execd->warnings, text))
        log_warning("%s", text);
}

void containment_report(struct execd *execd, struct strv *load)
{
    AUTO(strv_free) struct strv names = { 0 }, explanations = { 0 };
    AUTO(buf_free) struct buf list = { 0 };
    if (!execd->slice || !execd->config->execd.enable_systemd)
        return;
    lacks_name(platform_lacks(&execd->platform), &names);
    lacks_explain(platform_lacks(&execd->platform), &explanations);
    strv_join(&names, ":", &list);
    strv_push_owned(load, xasprintf("systemd_version=%u", execd->platform.version));
    strv_push_owned(load, xasprintf("cgroup_version=%d", execd->platform.unified ? 2 : 1));
    pairs_set(load, "not_enforced", names.count ? buf_text(&list) : "NONE");
    EACH (char, text, &explanations)
        warn_once(execd, text);
}

int containment_choose(struct execd *execd, const struct job_spec *spec, struct launch *launch, struct error *err)
{
    launch->slice = execd->config->execd.enable_systemd ? xstrdup(execd->slice) : NULL;
    launch->lacks = launch->slice ? platform_lacks(&execd->platform) : 0;
    int rc = devices_fence(spec, launch, err);
    if (rc < 0)
        return rc;
    bool fenced = launch->fenced && launch->slice && !(launch->lacks & LACKS_DEVICES);
    devices_announce(launch, fenced);

    if (launch->fenced && !launch->slice)
        warn_once(execd, "jobs are not kept from devices on this host: that needs systemd and its device controller");
    EACH (char, entry, &launch->order.mapped_devices) {
        AUTO(freep) char *path = pair_name(entry),
                         *text = xasprintf("%s is in a resource map, but does not exist", path);
        if (fenced && access(path, F_OK) < 0)
            warn_once(execd, text);
    }
    return 0;
}
