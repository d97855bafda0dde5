/* The history of changes. An entry is committed with the change that it tells of. */
#pragma once

#include "core/internal.h"

/* `who` is NULL for qmaster itself. The kind is a word such as host, queue or job; the action one such as disabled. The
 * detail, such as a reason, may be NULL. */
void audit_note(struct core *core, const struct identity *who, const char *kind, const char *object, const char *action,
                const char *detail);
/* An entry for each key that differs. `old` is NULL for an object that is added, and `new` for one that is removed. */
void audit_note_object(struct core *core, const struct identity *who, enum kind kind, const void *old, const void *new);
/* Gives the entry its author and the time. It takes the place of the one of that number, if that is not 0 and is still
 * kept. Returns its number. */
uint64_t audit_put(struct core *core, const struct identity *who, struct audit_entry entry, uint64_t serial);

spool_reader audit_read;
/* Drops some of what is beyond HISTORY_ENTRIES; false if nothing is. */
bool audit_work(struct core *core);
void audit_free(struct core *core);
