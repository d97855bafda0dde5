/* The directory of the runs' marks (see model/mark.h), and the host's incarnation.
 *
 * A run has its mark before it has a shepherd, and until it is forgotten. So a run that has none has not begun, unless
 * marks were lost: in a reboot, or with their directory. The incarnation names that boot and that directory. */
#pragma once

#include "execd.h"
#include "model/mark.h"

int marks_open(struct execd *execd, struct error *err);
int marks_name_incarnation(struct execd *execd, bool some_are_lost, struct error *err);
bool marks_is_this_boot(const struct execd *execd, const char *incarnation);
/* Returns a descriptor. */
int marks_create(struct execd *execd, const struct launch *launch, const struct mark *mark, struct error *err);
