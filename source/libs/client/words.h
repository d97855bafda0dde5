/* Splitting a directive, or a line of an option file, into words. */
#pragma once

#include "base/list.h"

struct words {
    struct strv plain;  /* without their quotes */
    struct strv quoted; /* the same words; but NAME="a,b" keeps the quotes that protect its comma */
    const char *place;  /* file:line, borrowed; NULL if they are from no file */
};

void words_free(struct words *words);
/* Either kind of quote groups, and one that is left open ends with the line or at its comment. A comment starts at any
 * # outside quotes. */
void words_split(const char *line, bool has_comments, struct words *ret);
/* From a command line, which ends with NULL. */
void words_from_arguments(char *const *arguments, struct words *ret);
/* Splits NAME[=VALUE],... A value wholly in quotes may hold separators, and loses the quotes. */
void words_split_assignments(const char *text, const char *separators, struct strv *ret);

typedef int words_taker(const struct words *words, void *context, struct error *err);
/* Calls back with the words of a file's line, if it has any. An error gets the file and the line in front. */
int words_take_line(const char *path, unsigned number, const char *line, words_taker *take, void *context,
                    struct error *err);
/* The same for each line. A missing file is an error only if it is `required`. */
int option_file_read(const char *path, bool required, words_taker *take, void *context, struct error *err);
/* The path of a file in the calling user's home directory, or NULL. The password database decides, not $HOME. */
char *home_file(const char *name);
