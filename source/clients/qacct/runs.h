/* Records as runs: each with how it ended, and with the records of its parallel tasks. */
#pragma once

#include "acct/fitting.h"
#include "reasons.h"

struct record {
    struct acct_line line;
    struct extras extras;
};

struct run {
    const struct acct_line *line;
    const struct extras *extras;
    struct acct_ending ending;
    struct vec parts; /* of struct record */
};

struct acct_ending ending_of(const struct acct_line *line, const struct extras *extras);

typedef void run_taker(const struct run *run, void *context);
/* Calls back, in the order of the files, with each run that the options select. */
int runs_read(struct settings *settings, run_taker *take, void *context, struct error *err);
/* Like scan_one(), but under -state the scan gets only the records of runs that ended in one of those. */
int scan_by_state(struct settings *settings, struct acct_scan *scan, const char *path, struct error *err);
