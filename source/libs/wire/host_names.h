/* The file in which qmaster lists the names that the cluster has for its hosts. By it every program can tell such a
 * name from an alias, without asking qmaster or a resolver. */
#pragma once

#include "model/catalog.h"

#define HOST_NAMES_FILE "host_names"

/* A host's rank is the sum of these, and 0 if the cluster does not have it. */
enum { RANK_LISTED = 1, RANK_EXECUTES = 4 };

/* A zeroed one lists nothing. */
struct host_names {
    struct map ranks;
};

void host_names_format(const struct catalog *catalog, struct buf *out);
/* A file that cannot be read lists nothing. */
void host_names_read(const char *path, struct host_names *ret);
void host_names_add(struct host_names *names, enum kind kind, const char *label);
uint32_t host_names_rank(const struct host_names *names, const char *label);
void host_names_free(struct host_names *names);
