/* Reads the arguments of one submit option, by their form. */
#pragma once

#include "client/options.h"

/* qsub's exit statuses, which scripts may know. */
enum { BAD_SYNTAX = 2, UNKNOWN_OPTION = 5, BAD_VALUE = 7 };

/* One use of an option. */
struct use {
    const char *name;
    const char *place; /* file:line, or NULL */
    struct submission *submission;
    void *member;                 /* the one that the row names */
    const struct job_option *row; /* NULL for an option that has none */
    const char *value;            /* the first argument */
    const char *quoted;           /* the same, for lists of assignments */
    const char *second, *third;
};

int option_read_value(enum option_form form, const struct use *use, struct error *err);
/* Reads the argument for one row, whatever -soft and -scope are in force. It is NULL for a flag, and for -cwd. */
int option_set(struct submission *submission, const struct job_option *option, const char *value, struct error *err);
/* Takes name=value. A site's JSV would misread 2d or 4GB. qmaster does the same for the site's own resources, whose
 * types it knows. */
char *resource_with_classic_unit(const char *pair);
int option_read_yes_no(const struct use *use, bool *ret, struct error *err);
/* Grid Engine's refusal of a value that is no `what`. */
int option_wrong_format(const struct use *use, const char *what, struct error *err);
