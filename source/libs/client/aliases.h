/* Turns the aliases and addresses that people give into the cluster's names for those hosts, so that qmaster needs no
 * resolver. A name that the cluster has is never looked up. */
#pragma once

#include "model/job.h"
#include "wire/cell.h"
#include "wire/host_names.h"

/* Zeroed, but for the cell. */
struct aliases {
    const struct cell *cell;
    bool has_names;
    struct host_names names;
    struct map answers;   /* for each name that was looked up, its host's label; "" if it does not resolve */
    struct strv outside;  /* labels of hosts that resolve, and that the cluster does not have */
    uint64_t wasted_usec; /* on names that did not resolve */
};

void aliases_free(struct aliases *aliases);
/* The label of the host. That of a name that does not resolve is the name's own. */
char *aliases_label(struct aliases *aliases, const char *name);
/* These replace the names in a wildcard expression that runs from `start` to the end of the text, in QUEUE@HOST, and in
 * -l hostname=. */
void aliases_in_expression(struct aliases *aliases, char **text, const char *start);
void aliases_in_queues(struct aliases *aliases, struct strv *patterns);
void aliases_in_resources(struct aliases *aliases, struct strv *pairs);

/* The same for one name, for a list of queues, and for all of a job. */
char *host_find(const struct cell *cell, const char *name);
void hosts_find_in_queues(const struct cell *cell, struct strv *patterns);
void hosts_find_in_job(const struct cell *cell, struct job_spec *spec);
