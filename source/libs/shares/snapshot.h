/* What accounting commands need of the configuration when qmaster is down: the share tree, the scheduler's and the
 * global configuration, projects, host groups and complexes. qmaster keeps this copy in the cell's `common` directory.
 */
#pragma once

#include "model/catalog.h"

#define SNAPSHOT_FILE "policy_snapshot"

struct snapshot_part {
    enum kind kind;
    const char *only; /* the name of the one object that is kept; NULL for all */
};
#define SNAPSHOT_PART_COUNT 6
extern const struct snapshot_part snapshot_parts[SNAPSHOT_PART_COUNT];

void snapshot_pack(const struct catalog *catalog, struct buf *out);
/* Puts the objects into the catalog. */
int snapshot_read(const char *path, struct catalog *catalog, struct error *err);
/* Unpacks one object into the catalog. */
int catalog_put_packed(struct catalog *catalog, enum kind kind, const struct buf *data, struct error *err);
