/* Why runs ended, from the JSON file beside a classic accounting file. */
#pragma once

#include "acct/record.h"
#include "base/map.h"

struct reasons {
    struct map by_run;
};

/* Keeps those of one job, or with 0 of all. A missing file has none. */
int reasons_load(struct reasons *reasons, const char *path, uint32_t job, struct error *err);
/* The reason for a classic record, or NULL. Runs that look alike get theirs in order. The caller frees it. */
char *reasons_take(struct reasons *reasons, char *const fields[ACCT_FIELD_COUNT]);
void reasons_free(struct reasons *reasons);
