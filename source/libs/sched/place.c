#include "sched/place.h"

#include "sched/allocation.h"
#include "sched/fill.h"
#include "sched/match.h"
#include "sched/meter.h"
#include "sched/outlook.h"
#include "sched/submitter.h"
#include "sched/units.h"

static struct allocation *place_serial(struct sched *sched, struct category *category, const struct outlook *outlook)
{
    static const struct share roles = { .is_master = true, .first_on_host = true };
    struct instance *best = NULL;
    uint32_t fewest_misses = UNLIMITED;
    EACH (struct instance, instance, outlook_instances(sched, outlook)) {
        struct site site = { instance->node, instance, outlook };
        struct obstacle obstacle;
        sched->work++;
        if (!match_is_candidate(sched, category, instance) || !outlook_admits(outlook, instance))
            continue;
        if (match_slots(sched, category, &site, &roles, &obstacle) == 0) {
            if (obstacle.everywhere)
                break;
            continue;
        }
        uint32_t misses = match_soft_misses(sched, category, &site);
        if (misses < fewest_misses) {
            best = instance;
            fewest_misses = misses;
        }
        if (misses == 0)
            break;
    }
    if (!best)
        return NULL;
    struct allocation *allocation = allocation_new(category, NULL, 1);
    allocation_add(allocation, best, 1, false);
    return allocation;
}

static struct allocation *place_in_pe(struct sched *sched, struct category *category, struct outlook outlook,
                                      uint32_t *ret_offered)
{
    if (submitter_recall(sched, category->submitter, &outlook.pe->access) != RULE_KEPT)
        return NULL;
    AUTO(plan_close) struct plan plan;
    plan_open(&plan, sched, category, outlook);
    *ret_offered = plan_fill(&plan);
    return plan_allocation(&plan);
}

uint32_t place_count_offered(struct sched *sched, struct category *category, struct outlook outlook)
{
    uint32_t offered = 0;
    allocation_free(place_in_pe(sched, category, outlook, &offered));
    return offered;
}

static uint32_t soft_misses(const struct sched *sched, const struct allocation *allocation,
                            const struct outlook *outlook)
{
    uint32_t misses = 0;
    for (const struct share *share = allocation->shares; share < allocation->shares + allocation->count; share++)
        misses += share->slots * match_soft_misses(sched, allocation->category,
                                                   &(struct site){ share->instance->node, share->instance, outlook });
    return misses;
}

static bool is_better(const struct sched *sched, const struct allocation *one, const struct allocation *other,
                      const struct outlook *outlook)
{
    return one->slots != other->slots ? one->slots > other->slots
                                      : soft_misses(sched, one, outlook) < soft_misses(sched, other, outlook);
}

struct allocation *place(struct sched *sched, struct category *category, struct outlook outlook)
{
    if (outlook_obstacle(sched, category, &outlook))
        return NULL;
    struct allocation *best = category->request.pe ? NULL : place_serial(sched, category, &outlook);
    for (uint32_t i = 0; i < category->pes.count && category->slot_range.count; i++) {
        outlook.pe = category->pes.items[i];
        struct allocation *allocation = place_in_pe(sched, category, outlook, &(uint32_t){ 0 });
        if (allocation && (!best || is_better(sched, allocation, best, &outlook))) {
            allocation_free(best);
            best = TAKE(allocation);
        }
        allocation_free(allocation);
    }
    if (!best)
        return NULL;
    best->job = outlook.job;
    best->priority = outlook.priority;
    best->advance = outlook.advance;
    best->start_usec = outlook.start_usec;
    outlook_set_ends(sched, &outlook, best);
    for (uint32_t i = 0; i < best->count && category->binding.amount; i++)
        best->shares[i].thread_count = units_expect_threads(sched, category, &best->shares[i]);
    return best;
}

bool place_is_possible(struct sched *sched, struct category *category, struct outlook outlook)
{
    struct allocation *allocation = place(sched, category, outlook);
    bool found = allocation != NULL;
    allocation_free(allocation);
    return found;
}
