/* The accounting files that belong together: rotated ones, and the JSON beside the classic. */
#pragma once

#include "base/list.h"

struct acct_file {
    char *path;
    bool has_record;    /* this and the next are only of JSON files */
    uint32_t first_end; /* of its first record; 0 if that is not known */
    bool is_live;       /* qmaster appends to it */
    bool is_joined;     /* a classic file whose records may be in the JSON files too */
    uint64_t inode;
};

struct acct_files {
    struct vec classic, json;
    struct strv left_out; /* their names start as if they were rotated, but do not go on so */
};

/* The JSON file beside a classic one, or NULL if there is none. */
char *acct_companion(const char *path);
/* These fill a zeroed *ret. The first takes the cell's `accounting`, and leaves out what was last written before
 * `since`. */
int acct_files_of_cell(const char *path, uint32_t since, struct acct_files *ret, struct error *err);
void acct_files_named(const struct strv *paths, struct acct_files *ret);
/* Fails with -ESTALE if a file of the cell has been renamed since it was listed. */
int acct_files_check(const struct acct_files *files, struct error *err);
void acct_files_free(struct acct_files *files);
