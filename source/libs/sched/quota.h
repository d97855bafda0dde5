/* Resource quotas. In each set the first rule that matches counts, and has a tally for each holder that uses it. */
#pragma once

#include "sched/describe.h"
#include "sched/meter.h"
#include "sched/obstacle.h"

/* Drops every tally. */
void quotas_clear(struct sched *sched);
uint32_t quotas_allow(const struct sched *sched, const struct category *category, const struct site *site,
                      const struct share *roles, struct obstacle *ret);
/* What runs in an advance reservation counts against no quota. */
void quotas_book(struct sched *sched, const struct allocation *holder, const struct share *share, enum booking booking,
                 int sign);
/* Its part of gauges_find(). */
bool quotas_find_gauge(const struct sched *sched, const struct allocation *holder, const struct share *share,
                       gauge_test *test, void *context);
/* Its lines for sched_describe_holdings(). */
void quotas_describe_share(struct sched *sched, const struct allocation *holder, const struct share *share,
                           const char *head, struct buf *out);
void quotas_describe(struct sched *sched, void (*visit)(const struct quota_use *use, void *context), void *context);
