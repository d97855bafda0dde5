/* What the spool's records mean to an administrator: their names, and whether qmaster could use them. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "model/batch.h"

/* Such as `job 7`. The caller frees it. */
char *record_name(const struct spool_key *key);

/* A zeroed one is ready. */
struct audit {
    struct map parts; /* the keys of requests, environments and scripts */
    struct strv faults;
    uint64_t records, jobs; /* that can be used */
    uint64_t unusable;
};

/* For each sound record, before any is judged. */
void audit_prepare(struct audit *audit, const struct spool_key *key);
/* Notes its fault, and says whether it can be used. A job without its script can: it may be running. */
bool audit_record(struct audit *audit, const struct spool_key *key, const void *data, size_t size);
void audit_free(struct audit *audit);
