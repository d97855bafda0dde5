/* Why runs ended, and what else the JSON file beside a classic accounting file adds. */
#pragma once

#include "settings.h"

/* What a classic record lacks, and the JSON file beside its own has. */
struct extras {
    char *fields[ACCT_JSON_FIELD_COUNT - ACCT_FIELD_COUNT];
    uint64_t times_usec[ACCT_END_TIME + 1 - ACCT_SUBMISSION_TIME]; /* of its submission, start and end */
};
struct extras extras_of(const struct acct_line *line);
void extras_clear(struct extras *extras);

/* One after the 45th; NULL for none. */
static inline const char *extras_field(const struct extras *extras, enum acct_field field)
{
    return extras->fields[field - ACCT_FIELD_COUNT];
}

struct reasons {
    struct map by_run;
    bool all;         /* also of the runs that have neither a special reason for their end nor an unmet binding */
    bool of_failures; /* also of those that did not complete, and of parallel jobs */
    bool of_runs;     /* the options choose as by selection_concerns() */
    struct selection *selection;
};
/* Keeps those of the selected records. */
int reasons_load(struct reasons *reasons, struct settings *settings, const char *path, struct error *err);
/* Runs that look alike get theirs in order. */
struct extras reasons_take(struct reasons *reasons, const struct acct_line *line);
void end_reasons_free(struct reasons *reasons);
