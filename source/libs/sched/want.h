/* What a request asks of each resource. */
#pragma once

#include "sched/state.h"

/* An advance reservation holds its slots and what it asks for, but no defaults. */
static inline bool want_is_reserved(const struct sched *sched, const struct want *want)
{
    return want->requested || want->resource == sched->slots;
}

void wants_push(struct wants *wants, struct want want);
void wants_compile(const struct sched *sched, const struct strv *requests, struct wants *wants);
const struct want *wants_find(const struct wants *wants, const struct resource *resource);
/* What a job takes without asking: slots, the defaults of consumables, and its distance from exclusive jobs. */
bool want_by_default(const struct centry *centry, struct value *ret);
/* Beside a request for a resource map, one for a property of its ids chooses among them. */
void wants_separate_id_filters(struct wants *hard, struct wants *filters);
double want_urgency(const struct category *category, const struct want *want);
/* How much of the want a share takes. */
double want_amount(const struct want *want, const struct share *share);
uint32_t want_slots_in(const struct want *want, double left);
