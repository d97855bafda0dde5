/* Following one change to the catalog, at the cost of that change. One that concerns everything takes a rebuild. */
#include "sched/category.h"
#include "sched/cluster.h"
#include "sched/hours.h"
#include "sched/quota.h"
#include "sched/quota_rules.h"
#include "sched/reserve.h"
#include "sched/resource.h"
#include "sched/sleep.h"
#include "sched/tickets.h"
#include "sched/units.h"

/* Which jobs can run where is to be found out again. */
static void reconsider_places(struct sched *sched)
{
    claims_drop(sched, NULL, true);
    sched->epoch++;
}

static void reconsider_access(struct sched *sched)
{
    reconsider_places(sched);
    sched->access_epoch++;
    categories_stir(sched, NULL);
}

/* Compiles the categories anew, those of runs at once, and counts the runs against the quotas again. `quota_set` is
 * the one that has changed, or NULL. */
static void reconsider_categories(struct sched *sched, const char *quota_set)
{
    reconsider_access(sched);
    quotas_clear(sched);
    if (quota_set)
        quota_rules_read(sched, quota_set);
    sched->refreshes++;
    sched->outdated = sched->category_list.count;
    EACH (struct allocation, run, &sched->allocations) {
        category_refresh(sched, run->category);
        for (uint32_t i = 0; i < run->count; i++)
            quotas_book(sched, run, &run->shares[i], BOOK_HOLD, 1);
    }
    categories_catch_up(sched);
}

static void reconsider_tickets(struct sched *sched, uint32_t override_tickets)
{
    sched->has_override_tickets |= override_tickets > 0;
    sched->ranks_stale |= tickets_are_in_force(sched);
}

static void follow_userset(struct sched *sched, const char *name)
{
    const struct userset *userset = catalog_find(sched->catalog, KIND_USERSET, name);
    bool of_department =
        (userset && strv_contains(&userset->types, "DEPT")) || map_get(&sched->holders[HOLDER_DEPARTMENT], name);
    if (of_department)
        reconsider_tickets(sched, userset ? userset->oticket : 0);
    if (of_department || sched->quotas->name_usersets)
        reconsider_categories(sched, NULL);
    else
        reconsider_access(sched);
}

static void follow_hostgroup(struct sched *sched, const char *name)
{
    if (cluster_uses_hostgroup(sched, name)) {
        reconsider_places(sched);
        cluster_follow_hostgroup(sched, name);
    }
    if (sched->naming_groups)
        reconsider_access(sched);
    if (sched->quotas->name_hostgroups) {
        reconsider_places(sched); /* claims are given back by the rules that they were booked by */
        sched->quota_epoch++;
        reconsider_categories(sched, NULL);
    }
}

/* Returns false if it takes a rebuild. */
static bool follow(struct sched *sched, enum kind kind, const char *name)
{
    const void *object = catalog_find(sched->catalog, kind, name);
    switch (kind) {
    case KIND_HOST:
        reconsider_places(sched);
        return !streq(name, GLOBAL) && cluster_follow_host(sched, name);
    case KIND_QUEUE:
        reconsider_places(sched);
        cluster_follow_queue(sched, name);
        return true;
    case KIND_HOSTGROUP:
        follow_hostgroup(sched, name);
        return true;
    case KIND_USERSET:
        follow_userset(sched, name);
        return true;
    case KIND_PE:
    case KIND_QUOTA:
        reconsider_categories(sched, kind == KIND_QUOTA ? name : NULL);
        return true;
    case KIND_PROJECT:
    case KIND_SHARE_TREE:
        reconsider_tickets(sched, kind == KIND_PROJECT && object ? ((const struct project *)object)->oticket : 0);
        return true;
    case KIND_COMPLEX:
        return resources_follow(sched, name);
    case KIND_CALENDAR:
        return calendars_follow(sched, name);
    default:
        return false;
    }
}

static bool has_new_binding_policy(const struct sched *sched)
{
    struct binding_policy now = units_policy(sched->catalog->config), before = sched->binding;
    return now.disabled != before.disabled || now.implicit != before.implicit ||
           now.on_any_host != before.on_any_host || now.spares_first_core != before.spares_first_core ||
           now.unit.kind != before.unit.kind || now.unit.efficient != before.unit.efficient;
}

static bool matters(const struct sched *sched, enum kind kind)
{
    if (kind == KIND_CONFIG)
        return sched->simulated != sched->catalog->config->qmaster.simulate_execds || has_new_binding_policy(sched);
    return kind != KIND_USER && kind != KIND_CHECKPOINT && kind != KIND_JOB_CLASS && kind != KIND_BUDGET &&
           kinds[kind].type != &member_type;
}

void sched_object_changed(struct sched *sched, enum kind kind, const char *name)
{
    if (sched->shadow)
        sched_object_changed(sched->shadow, kind, name);
    if (kind == KIND_USER)
        sched_invalidate_tickets(sched, catalog_find(sched->catalog, kind, name));
    if (kind == KIND_HOST)
        sched_host_changed(sched, name);
    if (!matters(sched, kind))
        return;
    sched->changes++;
    if (sched->stale || !follow(sched, kind, name))
        sched_invalidate(sched);
}
