/* Which group ids mark jobs on this host now. They have no names, and are nobody's groups. */
#pragma once

#include "wire/cell.h"

/* For execd, while it touches files as root. Returns a descriptor. */
int tracking_open(const struct cell *cell, struct error *err);
void tracking_mark(int fd, uint32_t gid, bool in_use);
/* Any thread may ask. */
bool tracking_is_marked(const struct cell *cell, uint32_t gid);
