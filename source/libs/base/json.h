/* Writes JSON as it comes, indented by two, and valid whatever bytes a text has. Commands use this in place of a
 * library: a listing of a million jobs needs no tree, and nothing more to load. */
#pragma once

#include "base/buf.h"

/* Start with { .out = &buf }. The buffer may be emptied between calls. */
struct json_writer {
    struct buf *out;
    unsigned depth;
    bool is_one_line;
    bool has_member; /* the innermost object or array */
};

/* `key` is NULL within an array, and at the top. `bracket` is one of {}[]. */
void json_open(struct json_writer *json, const char *key, char bracket);
void json_close(struct json_writer *json, char bracket);
/* NULL becomes null, and an invalid byte U+FFFD. */
void json_put_text(struct json_writer *json, const char *key, const char *text);
void json_put_integer(struct json_writer *json, const char *key, int64_t number);
/* What is not finite becomes null. */
void json_put_number(struct json_writer *json, const char *key, double number);
void json_put_bool(struct json_writer *json, const char *key, bool value);
