/* Changing one attribute of an object: qconf -aattr, -mattr, -rattr, -dattr and -purge. */
#pragma once

#include "model/kind.h"

enum edit_verb { EDIT_ADD, EDIT_MODIFY, EDIT_REPLACE, EDIT_DELETE, EDIT_PURGE };

struct edit {
    uint32_t kind, verb;
    char *name;      /* for a queue also QUEUE@HOST or QUEUE@@GROUP */
    char *attribute; /* for a purge a list, or * */
    char *value;
};
DECLARE_OBJECT(edit)

/* `target` is the host or group of a queue's override, or NULL. After a failure the object may be half changed. */
int edit_apply(const struct edit *edit, void *object, const char *target, struct error *err);
/* The same, where attribute and value may each have several lines. */
int edit_apply_lines(const struct edit *edit, void *object, const char *target, struct error *err);
