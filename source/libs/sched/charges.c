#include "sched/charges.h"

#define FEW_RUNS 4000
/* With more, as many have their turn in a second, and each has it at least as often as hosts usually report. */
#define MOST_SECONDS_A_ROUND 40

void charges_count(const struct allocation *run, int sign)
{
    struct charges *sum = &run->group->charges;
    for (enum usage_kind kind = 0; kind < USAGE_KINDS; kind++) { /* rounding must not leave less than nothing */
        sum->used.of[kind] = MAX(0, sum->used.of[kind] + sign * run->charges.used.of[kind]);
        sum->left.of[kind] = MAX(0, sum->left.of[kind] + sign * run->charges.left.of[kind]);
    }
}

void sched_invalidate_charges(struct sched *sched)
{
    sched->charged_usec = 0;
    sched->ranking.due = true;
}

static uint32_t count_due(const struct sched *sched, uint64_t now_usec)
{
    uint32_t runs = sched->allocations.count;
    if (now_usec < sched->charged_usec)
        return runs;
    if (runs <= FEW_RUNS) /* rankings may follow each other closely */
        return now_usec - sched->charged_usec >= runs ? runs : 0;
    return (uint32_t)MIN(runs, usec_to_seconds(now_usec - sched->charged_usec) *
                                   MAX(FEW_RUNS, (double)runs / MOST_SECONDS_A_ROUND));
}

void charges_update(struct sched *sched, uint64_t now_usec)
{
    uint32_t due = count_due(sched, now_usec);
    if (!due || !sched->hooks.charge || !catalog_find(sched->catalog, KIND_SHARE_TREE, SHARE_TREE_NAME))
        return;
    struct usage_policy policy = usage_policy_of(sched->config);
    bool anew = due == sched->allocations.count;
    if (anew)
        EACH (struct run_group, group, &sched->run_groups)
            group->charges = (struct charges){ 0 };
    while (due--) {
        sched->next_charged = sched->next_charged < sched->allocations.count ? sched->next_charged : 0;
        struct allocation *run = sched->allocations.items[sched->next_charged++];
        uint64_t since = run->start_usec;
        if (!anew)
            charges_count(run, -1);
        run->charges.used = sched->hooks.charge(run, now_usec, &since, sched->hooks.context);
        run->charges.left = usage_decay(&policy, run->charges.used, since, now_usec, now_usec);
        charges_count(run, 1);
    }
    sched->charged_usec = now_usec;
}

void charges_tick(struct sched *sched)
{
    if (sched->allocations.count > FEW_RUNS)
        charges_update(sched, sched->now_usec);
}
