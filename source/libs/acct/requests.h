/* The hard requests in a record's category. */
#pragma once

#include "acct/line.h"

/* An amount of one resource, as a size or a duration. */
struct acct_amounts {
    double master, slave; /* they differ only under -scope or -masterl */
};

/* 0 if it was not requested. */
struct acct_amounts acct_requests(const struct acct_line *line, const char *resource);
/* The master's. */
double acct_request(const struct acct_line *line, const char *resource);

#define MOST_REPEATS 4 /* of one resource that are looked at, since each may cost the whole text */
/* For those who want many resources at once. */
enum reach { FOR_JOB, FOR_MASTER, FOR_SLAVE, FOR_NONE };
struct request_walk {
    struct slice category;
    const char *at;
    bool has_scopes;
    struct slice name, value; /* of the present request */
};
struct request_walk request_walk_begin(const struct acct_line *line);
bool request_walk_next(struct request_walk *walk);
/* Notes the present request in an array by reach that starts with -1 in each place. */
void request_walk_note(const struct request_walk *walk, double amounts[FOR_NONE + 1]);
/* `usual` holds where nothing was requested. */
struct acct_amounts amounts_by_reach(const double amounts[FOR_NONE + 1], double usual);
