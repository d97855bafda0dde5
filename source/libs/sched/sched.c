/* The scheduler as a whole, and its lists of hosts and queue instances. */
#include "sched/sched.h"

#include "sched/booking.h"
#include "sched/cluster.h"
#include "sched/describe.h"
#include "sched/holder.h"
#include "sched/hours.h"
#include "sched/line.h"
#include "sched/memo.h"
#include "sched/quota.h"
#include "sched/quota_rules.h"
#include "sched/refresh.h"
#include "sched/resource.h"
#include "sched/standing.h"
#include "sched/tiers.h"

struct sched *sched_new(const struct catalog *catalog, const struct map *accounts, struct sched_hooks hooks)
{
    struct sched *sched = xmalloc(sizeof *sched);
    *sched = (struct sched){
        .catalog = catalog, .accounts = accounts, .hooks = hooks, .stale = true, .awake.before = category_before
    };
    return sched;
}

void sched_free(struct sched *sched)
{
    cluster_free(sched);
    quotas_clear(sched);
    quota_rules_free(sched);
    resources_free(sched);
    calendars_free(sched);
    holders_free(sched);
    MAP_EACH (char, name, &sched->class_names)
        free(name);
    map_free(&sched->class_names);
    vec_free(&sched->together);
    vec_free(&sched->victims);
    tiers_free(sched);
    memos_free(sched);
    standings_free(sched);
    pe_meters_free(sched);
    heap_free(&sched->awake);
    vec_free(&sched->stirred);
    vec_free(&sched->category_list);
    vec_free(&sched->allocations);
    vec_free(&sched->run_groups);
    vec_free(&sched->held_ids);
    vec_free(&sched->claims);
    buf_free(&sched->holdings);
    free(sched->entries);
    free(sched);
}

void sched_set_treasury(struct sched *sched, const struct treasury *treasury)
{
    if (sched->shadow)
        sched_set_treasury(sched->shadow, treasury);
    sched->treasury = treasury;
    sched->funds_stirred = true;
    sched->changes++;
}

struct sched_totals sched_totals(const struct sched *sched)
{
    return (struct sched_totals){
        map_count(&sched->categories), sched->nodes.count, sched->instances.count, sched->open.count, sched->waiting,
        sched->allocations.count,      sched->claims.count
    };
}

const struct vec *sched_instances(struct sched *sched)
{
    cluster_refresh(sched);
    return &sched->instances;
}

const struct vec *sched_nodes(struct sched *sched)
{
    cluster_refresh(sched);
    return &sched->nodes;
}

struct node *sched_node(struct sched *sched, const char *name)
{
    cluster_refresh(sched);
    return map_get(&sched->node_names, name);
}
