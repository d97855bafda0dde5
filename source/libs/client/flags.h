/* The command lines of the status and control commands: a table of flags gives the parser and -help. */
#pragma once

#include "base/list.h"

struct flag {
    const char *name;
    const char *argument; /* its placeholder; in brackets if it is optional; NULL for none */
    /* `value` is NULL if there was no argument. If this is NULL, the flag is refused as absent from this release. */
    int (*apply)(const struct flag *flag, const char *value, void *settings, struct error *err);
    size_t parameter; /* for apply(): mostly the offset of a member of the settings */
    const char *help;
};

struct command {
    const char *name, *operands;
    const struct flag *flags;
    size_t count;
    /* Gets the words that are no flags. NULL if there are none. */
    int (*operand)(const char *word, void *settings, struct error *err);
};

/* For flag->apply: set a bool, replace a char *, or extend a struct strv, at offset flag->parameter. */
int flag_set(const struct flag *flag, const char *value, void *settings, struct error *err);
int flag_text(const struct flag *flag, const char *value, void *settings, struct error *err);
int flag_list(const struct flag *flag, const char *value, void *settings, struct error *err);
/* For what has nothing to do here. */
int flag_ignore(const struct flag *flag, const char *value, void *settings, struct error *err);

/* Univa's sessions let a client read what it has written, as every client here does. */
#define SESSION_FLAG \
    { \
        "-si", "session", flag_ignore, 0, "Univa's session; has nothing to do here" \
    }

/* `words` ends with NULL. -help prints the table, and exits. */
int flags_parse(const struct command *command, char *const *words, void *settings, struct error *err);
void help_print_head(const char *command, const char *operands);
void help_print_line(const char *name, const char *argument, const char *help);
