/* What is learnt of hosts and queue instances from outside: load, and the states that are set. */
#include "sched/level.h"
#include "sched/node.h"
#include "sched/sleep.h"
#include "sched/threads.h"

/* A sensor's "host:name=value" for the cluster, or for another host. */
static void lend(struct sched *sched, const char *entry, bool withdrawn)
{
    AUTO(freep) char *host = xstrndup(entry, strcspn(entry, ":"));
    struct node *node = map_get(&sched->node_names, host);
    struct strv *values = node ? &node->borrowed : &sched->global_reported;
    const char *pair = entry + strlen(host) + 1;
    AUTO(freep) char *name = pair_name(pair);
    if ((!node && !streq(host, GLOBAL)) || (!withdrawn && streq(pairs_get(values, name), pair_value(pair))))
        return;
    AUTO(strv_free) struct strv old = *values; /* the level points into these until it is read again */
    *values = (struct strv){ 0 };
    strv_extend(values, &old);
    if (withdrawn)
        pairs_remove(values, name);
    else
        pairs_put(values, pair);
    sched->epoch +=
        node ? level_reread_load(sched, &node->level, node->config, &node->borrowed, &node->reported)
             : level_reread_load(sched, &sched->global, catalog_find(sched->catalog, KIND_HOST, GLOBAL), values, NULL);
    EACH (struct node, other, &sched->nodes)
        if (!node || other == node)
            node_update(sched, other);
    categories_stir(sched, node);
}

static bool is_lent(const char *entry)
{
    return entry[strcspn(entry, ":=")] == ':';
}

void sched_report(struct sched *sched, const char *host, const struct strv *load)
{
    struct node *node = sched_node(sched, host);
    if (!node)
        return;
    node->up = load != NULL;
    if (load) { /* a host that is down keeps its last values, for qsub -w */
        AUTO(strv_free) struct strv old = node->reported;
        node->reported = (struct strv){ 0 };
        strv_extend(&node->reported, load);
        text_replace(&node->reported_layout, pairs_get(load, LAYOUT_LOAD_VALUE));
        pairs_remove(&node->reported, LAYOUT_LOAD_VALUE);
        node->listed = (struct listed_load){ pairs_get(&node->reported, "arch"), pairs_get(&node->reported, "load_avg"),
                                             pairs_get(&node->reported, "np_load_avg") };
        sched->epoch += level_reread_load(sched, &node->level, node->config, &node->borrowed, &node->reported);
        sched->epoch += threads_follow(node);
        EACH (char, entry, &old) {
            AUTO(freep) char *name = is_lent(entry) ? pair_name(entry) : NULL;
            if (name && !pairs_get(load, name))
                lend(sched, entry, true);
        }
        EACH (char, entry, load)
            if (is_lent(entry))
                lend(sched, entry, false);
    }
    node_update(sched, node);
    categories_stir(sched, node);
    sched->replanning.due |= !load;
}

void sched_set_state(struct sched *sched, struct instance *instance, uint32_t set_states)
{
    instance->state = (instance->state & ~(uint32_t)INSTANCE_SET_STATES) | set_states;
    sched->replanning.due = true;
    if (!sched->stale && node_update(sched, instance->node))
        categories_stir(sched, instance->node);
}
