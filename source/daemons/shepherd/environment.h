/* The variables of a job and of its hooks. Nothing comes from the environment of a daemon. */
#pragma once

#include "files.h"

/* Only what the daemons set. */
void environment_of_run(const struct shepherd *shepherd, const struct job_files *files, struct strv *ret);
/* For what runs as the job's owner: also what the owner passed, and what hooks added. */
void environment_for_owner(const struct shepherd *shepherd, const struct job_files *files, struct strv *ret);
/* The text of the file `environment`: the same, but for what is inherited or differs from step to step. */
void environment_describe(const struct shepherd *shepherd, const struct job_files *files, struct buf *out);
/* For a hook that runs as somebody else: of what the owner passed, only what HOOK_ENV names. */
void environment_for_other(const struct shepherd *shepherd, const struct job_files *files, const struct person *runner,
                           struct strv *ret);
/* DISPLAY and XAUTHORITY, under qrsh -X. */
void environment_add_display(const struct shepherd *shepherd, struct strv *environment);
/* What a login that the job adopts is told of it. */
void environment_of_login(const struct shepherd *shepherd, struct strv *ret);
const char *job_script(const struct shepherd *shepherd);
const char *job_shell(const struct shepherd *shepherd);
