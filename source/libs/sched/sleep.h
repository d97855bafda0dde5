/* A category that does not fit sleeps until something that it can use is freed. */
#pragma once

#include "sched/state.h"

void category_sleep(struct sched *sched, struct category *category);
void category_stop_sleeping(struct category *category);
/* Those that could use the node are to be tried again; all, if it is NULL. */
void categories_stir(struct sched *sched, struct node *node);
void categories_wake(struct sched *sched);
/* Forgets what was stirred. */
void categories_calm(struct sched *sched);

static inline bool categories_are_stirred(const struct sched *sched)
{
    return sched->all_stirred || sched->stirred.count || sched->funds_stirred;
}
