#include "sched/sleep.h"

#include "sched/match.h"

#define MOST_STIRRED_TO_TEST 64

void category_sleep(struct sched *sched, struct category *category)
{
    heap_remove(&sched->awake, &category->awake);
    category->asleep = true;
    LIST_INSERT_HEAD(&sched->asleep, category, sleepers);
}

void category_stop_sleeping(struct category *category)
{
    category->asleep = false;
    LIST_REMOVE(category, sleepers);
}

void categories_stir(struct sched *sched, struct node *node)
{
    if (!node) {
        sched->all_stirred = true;
    } else if (!node->stirred) {
        node->stirred = true;
        vec_push(&sched->stirred, node);
    }
}

static bool could_use_stirred(const struct sched *sched, struct category *category)
{
    if (sched->all_stirred || category->submitter->has_lacked_funds ||
        (category->needs_shared && sched->stirred.count) || sched->stirred.count > MOST_STIRRED_TO_TEST)
        return true;
    EACH (struct node, node, &sched->stirred)
        EACH (struct instance, instance, &node->instances)
            if (instance->open && match_is_candidate(sched, category, instance))
                return true;
    return false;
}

void categories_wake(struct sched *sched)
{
    if (!categories_are_stirred(sched))
        return;
    for (struct category *category = LIST_FIRST(&sched->asleep), *next; category; category = next) {
        next = LIST_NEXT(category, sleepers);
        if (could_use_stirred(sched, category)) {
            category_stop_sleeping(category);
            heap_update(&sched->awake, &category->awake);
        }
    }
    categories_calm(sched);
}

void categories_calm(struct sched *sched)
{
    EACH (struct node, node, &sched->stirred)
        node->stirred = false;
    vec_truncate(&sched->stirred, 0);
    sched->all_stirred = sched->funds_stirred = false;
}
