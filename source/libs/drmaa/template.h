/* Job templates, and the jobs that they describe. */
#pragma once

#include "client/options.h"
#include "results.h"
#include "wire/cell.h"

/* In the order in which they are listed and applied. */
enum attribute {
    ATTRIBUTE_COMMAND,
    ATTRIBUTE_STATE,
    ATTRIBUTE_DIRECTORY,
    ATTRIBUTE_CATEGORY,
    ATTRIBUTE_NATIVE,
    ATTRIBUTE_BLOCK_EMAIL,
    ATTRIBUTE_START_TIME,
    ATTRIBUTE_NAME,
    ATTRIBUTE_INPUT,
    ATTRIBUTE_OUTPUT,
    ATTRIBUTE_ERRORS,
    ATTRIBUTE_JOIN,
    ATTRIBUTE_AS_EUID,
    ATTRIBUTE_ARGUMENTS, /* the first that is a list */
    ATTRIBUTE_VARIABLES,
    ATTRIBUTE_EMAIL,
    ATTRIBUTE_COUNT
};

struct settings {
    struct strv values[ATTRIBUTE_COUNT];
    bool given[ATTRIBUTE_COUNT];
};

void settings_free(struct settings *settings);
/* Makes a copy. The caller holds the lock of the session. */
void template_read(const drmaa_job_template_t *jt, struct settings *ret);
const char *attribute_name(enum attribute attribute);

/* In start_time.c. Parses [[[[CC]YY/]MM/]DD] hh:mm[:ss] [{-|+}UU:uu]. What is left out is the next that fits. */
bool start_time_parse(const char *text, uint64_t now_usec, uint64_t *ret_usec);

/* In build.c. `tasks` is NULL unless it is a bulk job. The results start zeroed, and are freed after a failure too. */
int job_build(const struct cell *cell, const struct settings *settings, const char *tasks, struct submission *ret,
              struct buf *ret_script, struct diagnosis why);
