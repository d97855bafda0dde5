/* qstat -o and -s f: a table of chosen columns, in which nothing is cut. */
#pragma once

#include "settings.h"

#define ENDED_COLUMNS "job,name,owner,state,exit,ended,elapsed,tasks,reason"

/* `fields` are struct row_field, and `rows` struct job_row. */
void table_print(const struct vec *fields, const struct vec *rows, enum format format);
void table_print_help(void);
