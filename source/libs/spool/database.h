/* Berkeley DB: its environment, its log and its one B-tree. Values are passed as they are stored. */
#pragma once

#include "spool/progress.h"
#include "spool/spool.h"

#include <db.h>

struct database {
    DB_ENV *environment;
    DB *tree;
};

/* Words an error code. What the system cannot be blamed for is damage, and -EBADMSG. */
int database_failure(struct error *err, int code, const char *doing);
int database_list_logs(const char *directory, struct strv *out);
/* Fails if the log ends before that commit. It changes no file, as recovery would. */
int database_check_log(const char *directory, const struct progress *progress, struct error *err);
/* Recovers from a crash, and reads every page. It is to be closed after a failure too. */
int database_open(const char *directory, struct database *ret, struct error *err);
/* Writes what only the log has into the database. */
int database_checkpoint(struct database *database, struct error *err);
int database_close(struct database *database, struct error *err);
/* Calls the reader for each record of a table, or with -1 of all, and stops at its first failure. */
int database_walk(struct database *database, int table, spool_reader *reader, void *context, struct error *err);
/* Writes a database of the present format to SPOOL_NEW_FILE, with the bare records of `old` or with none. */
int database_build(const char *directory, struct database *old, struct error *err);
