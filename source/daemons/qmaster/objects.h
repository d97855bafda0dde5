/* Configuration objects: qconf's requests, and the spool. */
#pragma once

#include "master.h"

/* Spools what a new cluster starts with. */
void objects_create(struct master *master, const char *admin_user);
int objects_load(struct master *master, struct error *err);
/* These add the execution host, or under enforce_user auto the user, unless it exists. */
void objects_note_host(struct master *master, const char *host);
void objects_note_user(struct master *master, const char *name);
/* Removes the users whose delete_time has passed and who have no jobs. */
void objects_expire_users(struct master *master);
