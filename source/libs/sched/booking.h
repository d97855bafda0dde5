/* Charging an allocation to every meter that it counts against. */
#pragma once

#include "sched/meter.h"

struct meter *pe_meter(struct sched *sched, const char *pe);
void pe_meters_free(struct sched *sched);
void booking_add_share(struct sched *sched, const struct allocation *holder, const struct share *share,
                       enum booking booking, int sign);
void booking_add(struct sched *sched, const struct allocation *allocation, int sign);
/* On trial, takes a run's holds back as far as it would give them up; with 0, makes them again. */
void booking_set_yield(struct sched *sched, struct allocation *victim, enum displacement how);
