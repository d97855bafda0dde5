/* What a request asks of each resource. */
#pragma once

#include "sched/state.h"

/* An advance reservation holds its slots and what it asks for, but no defaults. */
static inline bool want_is_reserved(const struct sched *sched, const struct want *want)
{
    return want->requested || want->resource == sched->slots;
}

/* Whether a victim gives it up. */
bool resource_is_freed(const struct resource *resource, enum displacement how);

/* Whether it holds for a slot with these roles. */
static inline bool want_is_for(const struct want *want, const struct share *roles)
{
    return want->scope == WANT_FOR_ALL || ((want->scope == WANT_FOR_MASTER) == roles->is_master &&
                                           !(want->scope == WANT_FOR_SLAVES && roles->is_spared));
}

void wants_push(struct wants *wants, struct want want);
void wants_compile(const struct sched *sched, const struct strv *requests, struct wants *wants);
const struct want *wants_find(const struct wants *wants, const struct resource *resource);
/* Lays the requests for the master and the slaves over those for all. A resource may then have two wants. */
void wants_add_scopes(const struct sched *sched, const struct request *request, struct wants *wants);
const struct want *wants_find_for(const struct wants *wants, const struct resource *resource,
                                  const struct share *roles);
double wants_amount(const struct wants *wants, const struct resource *resource, const struct share *share);
/* What a job takes without asking: slots, the defaults of consumables, and its distance from exclusive jobs. */
bool want_by_default(const struct centry *centry, struct value *ret);
/* Beside a request for a resource map, one for a property of its ids chooses among them. */
void wants_separate_id_filters(struct wants *hard, struct wants *filters);
double want_urgency(const struct category *category, const struct want *want);
/* How much of the want a share takes. */
double want_amount(const struct want *want, const struct share *share);
uint32_t want_slots_in(const struct want *want, double left);
