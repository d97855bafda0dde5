/* Changes to the configuration. */
#pragma once

#include "core/internal.h"

spool_reader object_record_read;
void objects_loaded(struct core *core);
/* These add the execution host, or under enforce_user auto the user, unless it exists. */
void objects_note_host(struct core *core, const char *host);
void objects_note_user(struct core *core, const char *name);
/* Removes the users whose delete_time has passed and who have no jobs. */
void objects_expire_users(struct core *core);
