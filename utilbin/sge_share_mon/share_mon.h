/* What the parts of sge_share_mon share. */
#pragma once

#include "client/session.h"
#include "shares/tree.h"

enum { EXIT_NO_TREE = 2, EXIT_NO_ANSWER = 3 };

struct settings {
    uint32_t count, interval_seconds; /* a count of 0 is endless */
    char *field_delimiter, *node_delimiter, *record_delimiter, *string_format, *output, *mode, *format;
    struct strv field_names, nodes;
    bool header, named, readable_times, decayed, leaves_only, as_tree, as_json;
    struct ids fields;

    /* For -acct. */
    bool replays;
    struct strv files;
    char *tree_file, *halftime;
    uint64_t at_usec, since_usec;
};

/* print.c */
/* Checks the fields and the format of strings. */
int print_prepare(struct settings *settings, struct error *err);
void print_header(const struct settings *settings, struct buf *out);
/* Fails if a node that was asked for is missing. */
int print_rows(const struct settings *settings, const struct vec *rows, uint64_t time_usec, struct buf *out,
               struct error *err);

/* replay.c: appends the rows of the tree as it was at settings->at_usec; none if there is no tree. */
int replay(const struct settings *settings, struct session *session, struct vec *rows, struct error *err);
