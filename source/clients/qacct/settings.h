/* What the command line asks for. */
#pragma once

#include "client/session.h"
#include "select.h"
#include "table.h"

struct settings {
    struct selection selection;
    struct strv files;
    bool of_cell; /* no file was named */
    uint64_t begin_usec, end_usec;
    char *days, *report, *gpu, *rates, *statement, *directory;
    struct strv columns, tasks;
    bool by_end, make_index, no_index, brief, efficiency, only_ended, makes_statements;
    enum table_format format;
    struct session session;
    bool has_cell;

    /* What runs.c has met in the files so far. */
    bool has_records;      /* of any state */
    struct map held_parts; /* of the runs whose own record is yet to come */
};
