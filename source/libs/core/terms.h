/* What a run is granted: worked out once, from the request and the configuration of that moment. */
#pragma once

#include "core/internal.h"

/* After the complexes have been loaded or changed. */
void terms_find_complexes(struct core *core);
/* These return a new reference. The second is for a run that is loaded, and returns NULL if it has none. */
struct terms *terms_make(struct core *core, const struct job *job, const struct allocation *allocation);
struct terms *terms_of_record(struct core *core, const struct job *job, const struct run_record *record);
/* For a run whose request is now that of `spec`: the named limits are worked out anew, and the rest stays. Here a
 * request counts even beyond the queue's limit. */
struct terms *terms_amend(struct core *core, const struct run *run, const struct job_spec *spec,
                          const struct strv *names);
/* Whether any of the hosts had a usage_scaling. No amendment changes that. */
bool terms_scale_usage(const struct terms *terms);
bool terms_has_limit(const struct core *core, const struct centry *centry);
/* Borrowed: those of the master, or of a part. The caller frees the vec. */
struct vec run_limits(const struct run *run, const struct part *part);
/* The limit on virtual memory over that time, as it has changed. */
double run_mean_bytes_a_slot(const struct run *run, uint64_t start_usec, uint64_t end_usec);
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
