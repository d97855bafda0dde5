/* The host's spool directory. */
#pragma once

#include "execd.h"

/* Makes and locks the directory that the configuration names. */
int spool_open(struct execd *execd, struct error *err);
/* Makes it again if it has been removed or replaced, and then returns 1. */
int spool_mend(struct execd *execd, struct error *err);
/* Makes a directory for the admin user where only root can. */
int spool_make_as_root(const struct execd *execd, const char *path, mode_t mode);
/* Whether the path still leads to the open file. */
bool spool_is_at(int fd, const char *path);

char *spool_script_path(const struct execd *execd, const char *job);
int spool_write_script(struct execd *execd, const char *path, const char *script, size_t size, struct error *err);

/* Of a run, in active_jobs. They fail as system calls do. */
int run_directory_make(struct execd *execd, const char *name);
int run_directory_remove(struct execd *execd, const char *name);
