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
    void *member;       /* the one that the row names */
    bool hard_or_soft;  /* -hard and -soft have chosen it */
    const char *value;  /* the first argument */
    const char *quoted; /* the same, for lists of assignments */
    const char *second, *third;
};

int option_read_value(enum option_form form, const struct use *use, struct error *err);
/* Grid Engine's refusal of a value that is no `what`. */
int option_wrong_format(const struct use *use, const char *what, struct error *err);
