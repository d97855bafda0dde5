/* The history of changes. An entry is committed with the change that it tells of. */
#pragma once

#include "core/internal.h"

/* `who` is NULL for qmaster itself. The kind is a word such as host, queue or job; the action one such as disabled. The
 * detail, such as a reason, may be NULL. */
void audit_note(struct core *core, const struct identity *who, const char *kind, const char *object, const char *action,
                const char *detail);

spool_reader audit_read;
bool audit_work(struct core *core);
void audit_free(struct core *core);
