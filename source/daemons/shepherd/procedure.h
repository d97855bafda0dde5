/* A hook's "[user@]path arguments". */
#pragma once

#include "fault.h"
#include "files.h"

/* The user of "user@path", or NULL. The caller frees it. */
char *procedure_user(const char *procedure);
bool procedure_runs_as_other(const struct shepherd *shepherd, const char *procedure);
void procedure_add_words(const struct shepherd *shepherd, const struct job_files *files, const char *procedure,
                         struct program *program);
/* The seconds that SCRIPT_TIMEOUT allows a step; infinite for the job and for a checkpoint's command. */
double procedure_patience(const struct shepherd *shepherd, const struct step *step);
/* Records that it has been killed for taking longer. */
void procedure_record_timeout(struct shepherd *shepherd, const struct step *step);
/* Whether its program cannot be run on this host, whatever a job asks for. */
bool procedure_is_missing(const struct shepherd *shepherd, const char *procedure, const struct person *runner);
