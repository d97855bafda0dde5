/* What a run is granted: worked out once, from the request and the configuration of that moment. */
#pragma once

#include "core/internal.h"

/* After the complexes have been loaded or changed. */
void terms_find_complexes(struct core *core);
/* These return a new reference. The second is for a run that is loaded, and returns NULL if it has none. */
struct terms *terms_make(struct core *core, const struct job *job, const struct allocation *allocation);
struct terms *terms_of_record(struct core *core, const struct job *job, const struct run_record *record);
/* Those that are not shared go into the run's record. That must be saved again when the job's spec is replaced. */
void terms_pack_own(const struct run *run, struct buf *out);
void terms_release(struct core *core, struct terms *terms);
spool_reader terms_read;
/* After the runs are loaded. */
void terms_loaded(struct core *core);

/* The allocation's first instance on the host, and its slots there. */
struct share allocation_share_on(const struct allocation *allocation, const char *host);
/* Whether the host or the cluster has a value for it. */
bool host_offers(const struct core *core, const struct node *node, const struct centry *centry);
