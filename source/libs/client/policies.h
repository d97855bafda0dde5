/* Filling a command's own catalog with the cluster's objects. */
#pragma once

#include "client/session.h"
#include "model/catalog.h"

/* One object, or with NULL all of the kind. A missing one is no error. */
int catalog_fetch(struct session *session, enum kind kind, const char *name, struct catalog *catalog,
                  struct error *err);
/* The objects that shares/snapshot.h lists: from qmaster, or from its last copy if it cannot be asked. */
int catalog_load_policies(struct session *session, struct catalog *catalog, struct error *err);
