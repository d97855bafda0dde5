/* The spool. */
#pragma once

#include "sim.h"

void disk_write(const struct spool_batch *batch);
/* Says whether there is such a record. The data is borrowed. */
bool disk_read(const struct spool_key *key, struct buf *ret);
/* A new core with all that is on it. */
struct core *disk_load(const char *master, struct core_output output);
/* When all jobs have gone. */
void disk_check_and_clear(void);
