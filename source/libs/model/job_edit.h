/* Changing a job's options after they were read: what qalter does, and the edits of single entries of a list. */
#pragma once

#include "model/job_options.h"

struct catalog;

/* An edit is a text: the list's key alone to empty it, or the key, a blank, one of these marks and an entry. */
#define EDIT_PUT '+'
#define EDIT_DROP '-' /* the entry's name will do */
#define EDIT_SWAP '~' /* the old entry, a newline and the new one */

/* The catalog tells the shortcuts of resources, and may be NULL. */
int job_edit_apply(const struct catalog *catalog, const char *edit, struct job_spec *spec, struct error *err);
/* What EDIT_PUT does. The caller folds the variables afterwards. */
void job_list_put(const struct job_option *option, struct strv *list, const char *entry);
/* The row that an edit is for, or NULL. */
const struct job_option *job_edit_option(const char *edit);

/* qalter: gives `spec` the values that `from` has for the keys in `changes`, and then makes the edits. A list that has
 * edits and no entry in `from` keeps its other entries. After a failure `spec` is partly changed. */
int job_options_apply(const struct catalog *catalog, const struct strv *changes, const struct strv *edits,
                      const struct job_spec *from, struct job_spec *spec, struct error *err);
