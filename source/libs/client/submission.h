/* From a command line to a job: request files, the script and its directives, and the environment. */
#pragma once

#include "client/options.h"
#include "wire/cell.h"

/* `arguments` ends with NULL. Both results start zeroed but for the command, and are to be freed after a failure too.
 */
int submission_build(const struct cell *cell, char *const *arguments, struct submission *ret, struct buf *ret_script,
                     struct error *err);
/* Edits the arguments. Adds the environment under -V, and for a job with a directory the path aliases. */
int submission_complete(const struct cell *cell, struct submission *submission, struct error *err);
/* After that: gives the job what its class has, if it names one. Fails with -EPERM unless qmaster is at fault. */
int submission_take_class(const struct cell *cell, struct submission *submission, struct error *err);
/* The site's, the user's and the directory's sge_request. */
int submission_read_defaults(const struct cell *cell, struct submission *submission, struct error *err);
/* SGE_O_HOME and its kin. */
int submission_add_origin(const struct cell *cell, struct strv *origin, struct error *err);
/* Reads and normalises a script; with a NULL path, from standard input. */
int submission_read_script(const char *path, struct buf *script, struct error *err);
/* Applies the directives of a script that is normalised. `path` is for errors. */
int directives_apply(struct submission *submission, const char *path, const struct buf *script, const char *prefix,
                     struct error *err);
