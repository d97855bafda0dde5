/* The slots of the parallel job that qmake runs in. */
#pragma once

#include "build.h"
#include "wire/cell.h"

/* Sets plan->slots and plan->locks from the job's environment. */
int slots_find(const struct cell *cell, struct plan *plan, struct error *err);
/* Waits for a free slot, and returns its place. It is this process's until that ends, also across exec. */
int slot_take(const struct plan *plan, struct error *err);
