/* Turns the numbers, names and patterns of a request into the jobs that they stand for now, in steps. */
#pragma once

#include "core/depend.h"
#include "core/operation.h"

/* Zeroed, but for dependencies.changes and `altered`. */
struct resolution {
    uint32_t altered; /* the job, unless it is a new one */
    struct dependencies dependencies;
    enum dependency_kind kind;
    uint32_t index; /* in the list of that kind */
    struct gathering *gathering;
    struct selector selector;
    struct strv users;
    uint32_t place;         /* among the owner's names */
    uint32_t last_finished; /* that has been looked at */
    struct map seen;
    uint64_t total;
    char *unmatched; /* the first name or pattern that stands for no job, past or present */
};

/* Returns STEP_DONE, STEP_MORE or an error. Each call gets the same spec. */
int resolution_step(struct core *core, struct resolution *resolution, const struct job_spec *spec, struct error *err);
void resolution_free(struct core *core, struct resolution *resolution);
