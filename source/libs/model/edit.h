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

/* What an edit has to say, short of a failure. */
struct edit_report {
    struct strv remarks;
    bool has_effect;
};

/* What qconf calls the kind, or NULL if it cannot be edited. */
const char *edit_kind_word(enum kind kind);

/* The name of the object. *ret_target gets what follows it in edit->name, or NULL. */
char *edit_subject(const struct edit *edit, const char **ret_target);

/* `target` is the host or group of a queue's override, or NULL. After a failure the object may be half changed. */
int edit_apply(const struct edit *edit, void *object, const char *target, struct error *err);
/* The same, where attribute and value may each have several lines. The caller frees the remarks. */
int edit_apply_lines(const struct edit *edit, void *object, const char *target, struct edit_report *report,
                     struct error *err);
