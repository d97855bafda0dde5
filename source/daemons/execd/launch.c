#include "launch.h"

#include "base/pattern.h"
#include "base/version.h"
#include "binding.h"
#include "containment.h"
#include "owners.h"

static uint32_t free_tracking_gid(const struct execd *execd)
{
    AUTO(ranges_free) struct ranges ranges = { 0 };
    if (geteuid() != 0 || !execd->config->gid_range ||
        ranges_parse(execd->config->gid_range, RANGE_TASKS, &ranges, &(struct error){ 0 }) < 0)
        return 0;
    for (const struct range *range = ranges.items; range < ranges.items + ranges.count; range++)
        for (uint32_t gid = range->first; gid <= range->last; gid += range->step)
            if (!map_get_bytes(&execd->gids, &gid, sizeof gid))
                return gid;
    log_warning(
        "gid_range has no free group id; if this job's shepherd is killed, its detached processes may be missed");
    return 0;
}

void cluster_variables(const struct execd *execd, struct strv *out)
{
    static const char *const inherited[] = { "SGE_CLUSTER_NAME", "SGE_EXECD_PORT" };
    strv_push_owned(out, xasprintf("SGE_ROOT=%s", execd->cell.root));
    strv_push_owned(out, xasprintf("SGE_CELL=%s", execd->cell.name));
    strv_push_owned(out, xasprintf("SGE_QMASTER_PORT=%u", execd->cell.qmaster_port));
    strv_push_owned(out, xasprintf("SGE_BINARY_PATH=%s/bin/" PRODUCT_ARCH, execd->cell.root));
    for (size_t i = 0; i < ARRAY_SIZE(inherited); i++)
        if (getenv(inherited[i]))
            pairs_set(out, inherited[i], getenv(inherited[i]));
}

static void describe_bootstrap(const struct cell *cell, struct strv *out)
{
    pairs_set(out, "admin_user", text_or(cell->admin_user, "none"));
    pairs_set(out, "ignore_fqdn", cell->ignore_fqdn ? "1" : "0");
    pairs_set(out, "default_domain", text_or(cell->default_domain, "none"));
}

int launch_prepare(struct execd *execd, const struct ids *held, struct launch *launch, struct error *err)
{
    const struct run_order *order = &launch->order;
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    launch->tracking_gid = free_tracking_gid(execd);
    launch->admin_uid = execd->admin.uid;
    launch->admin_gid = execd->admin.gid;
    object_pack(&config_type, execd->config, &launch->config);
    cluster_variables(execd, &launch->variables);
    describe_bootstrap(&execd->cell, &launch->bootstrap);
    for (char **entry = environ; execd->config->execd.inherit_env && *entry; entry++)
        if (!pattern_match("SGE_ND=*|NOTIFY_SOCKET=*|INVOCATION_ID=*|JOURNAL_STREAM=*", *entry))
            strv_push(&launch->inherited, *entry);
    if (job_spec_unpack_parts(&spec, order->spec.data, order->spec.size, order->environment.data,
                              order->environment.size, err) < 0)
        return -EINVAL;
    owner_recall(execd, text_or(spec.request.owner.user, ""), &launch->owner);
    binding_grant(execd, &spec, held, launch);
    int rc = containment_choose(execd, &spec, launch, err);
    if (rc < 0)
        return rc;
    return order->role == ROLE_TASK ||
           (order->role == ROLE_MASTER && spec.interaction && spec.interaction != INTERACTION_XTERM);
}
