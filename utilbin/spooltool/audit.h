/* What the spool's records mean to an administrator: their names, and whether qmaster could use them. */
#pragma once

#include "base/map.h"
#include "spool/batch.h"

/* Such as `job 7`. The caller frees it. */
char *record_name(const struct spool_key *key);

/* A zeroed one is ready. Records may come in any order. */
struct audit {
    struct map parts; /* the keys of requests, environments and scripts */
    struct vec needs; /* of jobs, for those */
    struct strv faults;
    uint64_t records, jobs;
};

/* Returns false, and notes the fault, for a record that cannot be read. */
bool audit_record(struct audit *audit, const struct spool_key *key, const void *data, size_t size);
/* After the last record: notes the jobs that lack a part. */
void audit_finish(struct audit *audit);
void audit_free(struct audit *audit);
