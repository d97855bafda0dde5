/* The columns of qstat -o, and their values. */
#pragma once

#include "base/json.h"
#include "wire/rows.h"

/* What a column holds for one row. */
struct cell_value {
    enum { VALUE_NONE, VALUE_TEXT, VALUE_COUNT, VALUE_FRACTION, VALUE_TIME, VALUE_SECONDS, VALUE_BYTES } kind;
    double number;
    char *text; /* owned */
};

struct row_field {
    const char *name, *alias;
    struct cell_value (*get)(const struct job_row *row);
    uint32_t parts; /* of a query, that it needs */
    const char *help;
};

extern const struct row_field row_fields[];
extern const size_t row_field_count;

/* Appends the fields that a comma list names. */
int row_fields_parse(const char *list, struct vec *out, struct error *err);
/* Into the object that is open. */
void row_fields_put_json(struct json_writer *json, const struct vec *fields, const struct job_row *row);
