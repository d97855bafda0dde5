/* From an order to its shepherd. */
#pragma once

#include "execd.h"

/* Takes the members of the order. */
void orders_take(struct execd *execd, struct run_order *order, const char *script, size_t script_size);
/* Starts those that need wait no longer, and ends those that are no longer wanted. */
void orders_review(struct execd *execd);
/* Each start does this too. */
int orders_mend_spool(struct execd *execd, struct error *err);
