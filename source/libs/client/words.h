/* Splitting a directive, or a line of an option file, into words. */
#pragma once

#include "base/list.h"

struct words {
    struct strv plain;  /* without their quotes */
    struct strv quoted; /* the same words; but NAME="a,b" keeps the quotes that protect its comma */
};

void words_free(struct words *words);
/* Either kind of quote groups, and # starts a comment at the start of a word. */
int words_split(const char *line, struct words *ret, struct error *err);
/* From a command line, which ends with NULL. */
void words_from_arguments(char *const *arguments, struct words *ret);
/* Splits NAME[=VALUE],... A value wholly in quotes may hold commas, and loses the quotes. */
void words_split_assignments(const char *text, struct strv *ret);

/* Calls back with the words of each line that has any. An error gets the file and the line in front.
 * A missing file is an error only if it is `required`. */
int option_file_read(const char *path, bool required,
                     int (*take)(const struct words *words, void *context, struct error *err), void *context,
                     struct error *err);
/* The path of a file in the calling user's home directory, or NULL. The password database decides, not $HOME. */
char *home_file(const char *name);
