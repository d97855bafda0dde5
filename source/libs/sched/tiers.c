#include "sched/tiers.h"

#include "sched/settings.h"

/* The queues in its list, and below a slot-wise list those in theirs. */
static void list_below(const struct sched *sched, const struct instance *instance, struct strv *out)
{
    EACH (struct subordinate, subordinate, &instance->subordination.queues) {
        const struct cluster_queue *queue = map_get(&sched->queues, subordinate->queue);
        if (!queue || strv_contains(out, queue->name))
            continue;
        strv_push(out, queue->name);
        const struct instance *lower = map_get(&queue->instances, instance->node->name);
        if (lower && instance->subordination.slots && lower->subordination.slots)
            list_below(sched, lower, out);
    }
}

/* Of each queue: a strv of those that are below it on some host. */
static bool leads_to(const struct map *edges, const char *from, const char *to, struct map *seen)
{
    const struct strv *below = map_get(edges, from);
    if (below && !map_put(seen, from, seen))
        EACH (char, queue, below)
            if (leads_to(edges, queue, to, seen))
                return true;
    return streq(from, to);
}

static void list_edges(const struct sched *sched, struct map *edges)
{
    EACH (struct instance, instance, &sched->instances) {
        EACH (struct subordinate, subordinate, &instance->subordination.queues) {
            struct strv *below = map_get(edges, instance->queue->name);
            if (!below)
                map_put(edges, instance->queue->name, below = xcalloc(1, sizeof *below));
            strv_add(below, subordinate->queue);
        }
    }
}

/* Two queues may each be the other's subordinate, on different hosts. Then neither pre-empts the other. */
static struct tier *tier_of(struct sched *sched, const struct map *edges, const struct instance *instance)
{
    AUTO(strv_free) struct strv listed = { 0 }, below = { 0 };
    AUTO(buf_free) struct buf key = { 0 };
    list_below(sched, instance, &listed);
    EACH (char, queue, &listed) {
        AUTO(map_free) struct map seen = { 0 };
        if (!leads_to(edges, queue, instance->queue->name, &seen))
            strv_push(&below, queue);
    }
    if (below.count == 0)
        return NULL;
    strv_join(&below, ",", &key);
    EACH (struct tier, tier, &sched->tiers)
        if (streq(tier->key, key.data))
            return tier;
    struct tier *tier = xmalloc(sizeof *tier);
    *tier = (struct tier){ .key = buf_take(&key) };
    EACH (char, queue, &below)
        map_put(&tier->below, queue, tier);
    vec_push(&sched->tiers, tier);
    return tier;
}

void tiers_refresh(struct sched *sched)
{
    if (sched->tiers_epoch == sched->epoch)
        return;
    AUTO(map_free) struct map edges = { 0 };
    tiers_free(sched);
    sched->tiers_epoch = sched->epoch;
    list_edges(sched, &edges);
    EACH (struct instance, instance, &sched->instances)
        instance->tier = tier_of(sched, &edges, instance);
    MAP_EACH (struct strv, below, &edges) {
        strv_free(below);
        free(below);
    }
}

void tiers_free(struct sched *sched)
{
    EACH (struct tier, tier, &sched->tiers) {
        map_free(&tier->below);
        free(tier->key);
        free(tier);
    }
    vec_free(&sched->tiers);
}

bool tier_is_above(const struct tier *tier, const struct allocation *run)
{
    for (uint32_t i = 0; i < run->count; i++)
        if (!map_get(&tier->below, run->shares[i].instance->queue->name))
            return false;
    return true;
}
