/* The file in which qmaster lists the names that the cluster has for its hosts. By it every program can tell such a
 * name from an alias, without asking qmaster or a resolver. */
#pragma once

#include "model/catalog.h"

#define HOST_NAMES_FILE "host_names"

enum host_rank { HOST_UNKNOWN, HOST_LISTED, HOST_EXECUTES };

/* A zeroed one lists nothing. */
struct host_names {
    struct map ranks;
};

void host_names_format(const struct catalog *catalog, struct buf *out);
/* A file that cannot be read lists nothing. */
void host_names_read(const char *path, struct host_names *ret);
enum host_rank host_names_rank(const struct host_names *names, const char *label);
void host_names_free(struct host_names *names);
