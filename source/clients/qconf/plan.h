/* Many changes at once. Every step is first tried on a copy of the catalog, with qmaster's own checks. That finds the
 * order, and whatever would be refused, before anything changes. */
#pragma once

#include "qconf.h"

struct step {
    enum kind kind;
    void *object;
    const char *verb; /* add, change or delete */
    bool removes, loosened;
    bool is_interim; /* the object lacks a tie to another, and a later step completes it */
};

struct plan {
    struct catalog model; /* the cluster after the steps so far */
    struct vec waiting, steps;
};
void plan_free(struct plan *plan);

/* Copies the object. */
void steps_add(struct vec *steps, enum kind kind, const void *object, bool removes);
/* Moves steps from `waiting` to `steps`, in an order that works. Those that stay would be refused. */
void plan_order(struct plan *plan);
int plan_check_step(const struct plan *plan, const struct step *step, struct error *err);
