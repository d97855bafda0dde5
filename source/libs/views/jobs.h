/* Jobs as JSON, for the commands and the API. doc/json.md has the shapes of all views. Those that are called view_put_
 * write into the object that is open, and the others into an array. Long lists go to standard output as they grow. */
#pragma once

#include "client/status.h"

void view_put_row(struct json_writer *json, const struct job_row *row);
void view_put_details(struct json_writer *json, const struct job_details *job);
void view_rows(struct json_writer *json, const struct vec *rows);
/* A row of qstat -start; and why it has no time, or NULL, which the caller frees. */
void view_start(struct json_writer *json, const struct job_row *row);
char *row_start_reason(const struct job_row *row);
