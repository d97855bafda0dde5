/* Categories of equal requests, compiled against the catalog. */
#pragma once

#include "sched/state.h"

/* Compiles it anew if the catalog has changed. */
void category_refresh(struct sched *sched, struct category *category);
/* Does that for some more. A large backlog takes many calls, and meanwhile ranks lag behind the catalog. */
void categories_catch_up(struct sched *sched);
/* Returns a reference, for category_put(). The cluster must be up to date. */
struct category *category_get(struct sched *sched, const struct request *request);
void category_put(struct sched *sched, struct category *category);
void categories_tick(struct sched *sched);
