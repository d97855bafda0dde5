/* Where a run's binding could not be met, and why. */
#pragma once

#include "model/run.h"

/* The numbers reach the disk. */
enum unbound_cause { UNBOUND_NOT, UNBOUND_CORES_TAKEN, UNBOUND_NO_SUCH_CORES, UNBOUND_DISABLED, UNBOUND_NOT_BOOKED };

struct unbound_host {
    char *host, *request;
    uint32_t cause;
};
DECLARE_OBJECT(unbound_host)
extern const struct codec codec_unbound_hosts;

const char *unbound_cause_text(enum unbound_cause cause);
/* What the job was to be bound by. The caller frees it. */
char *unbound_name_request(const struct job_spec *spec);
/* NULL if the host is not among them. */
struct unbound_host *unbound_find(const struct vec *unbound, const char *host);
/* These return a line of text, which the caller frees. */
char *unbound_describe_host(const struct unbound_host *entry);
/* For a run that has those grants. NULL if it is unbound nowhere. */
char *unbound_describe(const struct vec *unbound, const struct vec *grants);
