/* One request against one queue instance. */
#pragma once

#include "sched/obstacle.h"

/* The tightest value of a resource at the site; false if there is none. */
bool match_offer(const struct sched *sched, const struct site *site, const struct resource *resource,
                 struct offer *ret);
/* Whether "name=value" is crossed; then *ret says by what. */
const struct resource *match_threshold(const struct sched *sched, const struct instance *instance,
                                       const char *threshold, bool adjusted, struct offer *ret);
/* As when a sensor has died. A load threshold then closes the queue; a suspend threshold leaves its jobs alone. */
bool threshold_lacks_value(const struct sched *sched, const struct instance *instance, const char *threshold);
/* How many more slots the want allows. */
uint32_t match_want(const struct sched *sched, const struct site *site, const struct want *want,
                    struct offer *ret_offer);
/* How many more slots the instance gives, for a share with these roles. */
uint32_t match_slots(const struct sched *sched, const struct category *category, const struct site *site,
                     const struct share *roles, struct obstacle *ret);
/* The most that a load value such as mem_free can be on the host; infinite if that is not known. */
double match_total(const struct node *node, const struct resource *resource);
bool match_queue_list(const struct sched *sched, const struct strv *patterns, const struct instance *instance);
uint32_t match_soft_misses(const struct sched *sched, const struct category *category, const struct site *site);
/* Whether the category could ever run there. What depends on the role in a job with scopes is left to match_slots(). */
bool match_static(const struct sched *sched, const struct category *category, const struct instance *instance,
                  struct obstacle *ret);
bool match_is_candidate(const struct sched *sched, struct category *category, const struct instance *instance);
