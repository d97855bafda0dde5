/* Univa's complexes that every cluster has without set-up. They are neither spooled nor listed, and give way to any
 * complex of the site's that has their name or their shortcut. */
#pragma once

#include "base/map.h"
#include "model/complex.h"
#include "model/kind.h"

#define MEMORY_COMPLEX "m_mem_free"
#define RUN_TIME_COMPLEX "d_rt"
#define WITH_IMPLICIT "*" /* asks qmaster for all complexes, these too */

static inline bool object_is_implicit(enum kind kind, const void *object)
{
    return kind == KIND_COMPLEX && ((const struct centry *)object)->is_implicit;
}

/* Whether that is the name or the shortcut of one. */
bool implicit_is_named(const char *name);
/* Brings them into line with the site's complexes, which are in the same map. This may free any of them. */
void implicit_settle(struct map *complexes);
