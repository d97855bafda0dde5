/* Asking qmaster for the few objects that a submission may depend on. */
#pragma once

#include "model/catalog.h"
#include "wire/cell.h"

/* Puts the object of that name, if there is one, or with NULL all of the kind, into the catalog. */
int lookup_objects(const struct cell *cell, enum kind kind, const char *name, struct catalog *ret, struct error *err);
/* The same over a connection that there is. */
struct session;
int session_get_objects(struct session *session, enum kind kind, const char *name, struct catalog *ret,
                        struct error *err);
