/* Files of "key value" lines, as qconf reads and prints them. */
#pragma once

#include "base/list.h"

struct keyline {
    char *key, *value;
    unsigned number;
};

/* A vec of struct keyline. */
void keylines_free(struct vec *lines);
/* Appends a line that is in no file, and so has the number 0. */
void keylines_add(struct vec *lines, const char *key, const char *value);
/* Joins continued lines, and drops comments and blank ones. False if the last line is to be continued. */
bool keylines_parse(const char *text, struct vec *ret);
int keylines_read(const char *path, struct vec *ret, struct error *err);
/* A copy of the value, up to a # that starts a word. */
char *without_comment(const char *value);
/* Prints a line for each "key=value". Unless SGE_SINGLE_LINE is set, a long value is continued on more. */
void keylines_format(const struct strv *pairs, int width, struct buf *out);
