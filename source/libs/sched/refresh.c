#include "sched/refresh.h"

#include "sched/advance.h"
#include "sched/booking.h"
#include "sched/category.h"
#include "sched/cluster.h"
#include "sched/hours.h"
#include "sched/maps.h"
#include "sched/quota.h"
#include "sched/quota_rules.h"
#include "sched/reserve.h"
#include "sched/resource.h"
#include "sched/run.h"
#include "sched/sleep.h"
#include "sched/tickets.h"
#include "sched/units.h"

static void book_anew(struct sched *sched)
{
    pe_meters_free(sched);
    advances_rebook(sched);
    EACH (struct allocation, allocation, &sched->allocations) {
        category_refresh(sched, allocation->category);
        booking_add(sched, allocation, 1);
    }
    EACH (struct vec, grants, &sched->held_ids)
        maps_book(sched, grants, 1);
    runs_refade(sched);
}

void sched_invalidate(struct sched *sched)
{
    for (; sched; sched = sched->shadow) {
        sched->stale = true;
        sched->rebuilt = false;
    }
}

void sched_host_changed(struct sched *sched, const char *name)
{
    struct node *node = map_get(&sched->node_names, name);
    if (node)
        node->config = catalog_find(sched->catalog, KIND_HOST, name);
}

bool cluster_rebuild(struct sched *sched)
{
    if (!sched->stale || sched->rebuilt)
        return false;
    sched->rebuilt = true;
    sched->epoch++;
    sched->changes++;
    sched->refreshes++;
    sched->access_epoch++;
    sched->simulated = sched->catalog->config->qmaster.simulate_execds;
    sched->binding = units_policy(sched->catalog->config);
    sched->config = catalog_sched_config(sched->catalog);
    sched->offset_usec = seconds_to_usec(sched_config_params(sched->config).duration_offset.value);
    sched->preempts = sched_config_params(sched->config).preempt;
    sched->planning = sched->planning || sched->config->max_reservation;
    claims_drop(sched, NULL, false);
    categories_calm(sched);
    quotas_clear(sched);
    resources_build(sched);
    calendars_build(sched);
    cluster_build(sched);
    quota_rules_read(sched, NULL);
    tickets_notice_overrides(sched);
    sched->ranks_stale = true;
    sched->charged_usec = 0;
    sched->outdated = sched->category_list.count;
    categories_catch_up(sched);
    categories_stir(sched, NULL);
    return true;
}

void cluster_refresh(struct sched *sched)
{
    if (!sched->stale)
        return;
    cluster_rebuild(sched);
    sched->stale = sched->rebuilt = false;
    book_anew(sched);
}
