/* Rows of texts and numbers on standard output. CSV and JSON leave as they come. */
#pragma once

#include "base/json.h"
#include "base/list.h"

enum table_format { TABLE_TEXT, TABLE_CSV, TABLE_JSON, TABLE_HTML }; /* the last is for pages, and no table has it */

/* Start with { .format = ... }, add the columns, and call table_start(). */
struct table {
    enum table_format format;
    struct strv names;
    struct ids is_text; /* for each column */
    uint32_t column;
    struct strv cells; /* of a text table, until their widths are known */
    struct buf out;
    struct json_writer json;
};

void table_add_column(struct table *table, const char *name, bool is_text);
/* `list` is the key of the rows in JSON. */
void table_start(struct table *table, const char *list);
/* NULL and NAN are missing values. */
void table_text(struct table *table, const char *text);
void table_number(struct table *table, double number, int decimals);
/* For a JSON value that the caller writes itself. */
const char *table_next_key(struct table *table);
void table_end_row(struct table *table);
/* Leaves the JSON document open for more members. */
void table_end_rows(struct table *table);
void table_finish(struct table *table);

/* Appends a quoted cell that no spreadsheet runs. */
void csv_escape(struct buf *out, const char *text);
