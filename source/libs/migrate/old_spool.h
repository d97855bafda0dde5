/* The jobs in a dump of this product's spool. It has their scripts, and what qstat does not show of their requests. */
#pragma once

#include "base/map.h"
#include "model/job.h"

struct old_spool {
    struct map records; /* of struct buf, by key */
};

int old_spool_read(struct old_spool *spool, const char *path, struct error *err);
void old_spool_free(struct old_spool *spool);
/* The spec and the script start zeroed. */
int old_spool_job(const struct old_spool *spool, uint32_t id, struct job_spec *ret, struct buf *ret_script,
                  struct error *err);
