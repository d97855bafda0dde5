/* The slots that one run or reservation holds. */
#pragma once

#include "sched/state.h"

struct allocation *allocation_new(struct category *category, const struct pe *pe, uint32_t count);
struct share *allocation_add(struct allocation *allocation, struct instance *instance, uint32_t slots, bool is_spared);
struct allocation *allocation_of_grants(struct sched *sched, struct category *category, const char *pe,
                                        const struct vec *grants);
void allocation_free(struct allocation *allocation);
