/* Why runs ended, and what else the JSON file beside a classic accounting file adds. */
#pragma once

#include "settings.h"

/* What a classic record lacks, and the JSON file beside its own has. */
struct extras {
    char *end_reason, *deleted_by, *grants, *unbound; /* NULL for none */
    double peak_rss;                                  /* NAN if it is not known */
};
struct extras extras_of(const struct acct_line *line);
void extras_clear(struct extras *extras);

struct reasons {
    struct map by_run;
    bool all; /* also of the runs that have neither a special reason for their end nor an unmet binding */
    struct selection *selection;
};
/* Keeps those of the selected records. */
int reasons_load(struct reasons *reasons, struct settings *settings, const char *path, struct error *err);
/* Runs that look alike get theirs in order. */
struct extras reasons_take(struct reasons *reasons, const struct acct_line *line);
void end_reasons_free(struct reasons *reasons);
