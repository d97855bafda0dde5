/* Searches in the graph of dependencies, which see through barriers. */
#pragma once

#include "core/depend.h"

/* Of these jobs and all that they wait for, one that waits for the job itself, or is it; or 0. */
uint32_t relatives_find_cycle(const struct core *core, const struct job *job, const struct dependencies *dependencies);
/* The jobs of that kind that it still waits for. */
struct ids relatives_list(const struct core *core, const struct job *job, enum dependency_kind kind);
