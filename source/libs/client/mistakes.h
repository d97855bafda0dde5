/* What is accepted in a submission, but is probably not what its writer meant. */
#pragma once

#include "base/list.h"
#include "model/job_options.h"

struct mistakes {
    struct strv warnings; /* the job will hardly do its work */
    struct strv advice;   /* only for a terminal */
};

void mistakes_free(struct mistakes *mistakes);
/* `place` is file:line, or NULL for the command line. */
void mistakes_add(struct strv *list, const char *place, const char *format, ...) PRINTF(3, 4);
void mistakes_find_in_value(struct mistakes *mistakes, const char *place, const char *flag, enum option_form form,
                            const char *value);
/* For a script that has no directive of ours. */
void mistakes_find_in_script(struct mistakes *mistakes, const char *path, const char *text);
/* With `terse`, a program that reads both streams as one gets nothing but the job's number. */
void mistakes_print(const struct mistakes *mistakes, bool terse);
