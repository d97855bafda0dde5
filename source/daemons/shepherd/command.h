/* The command lines of a job and of its hooks. */
#pragma once

#include "files.h"

/* These complete a program that has its environment, and replace the process; or say what kept them from it. */
enum obstacle command_exec_job(const struct shepherd *shepherd, const struct job_files *files, struct program *program,
                               struct error *err);
enum obstacle command_exec_hook(const struct shepherd *shepherd, const struct step *step, const struct job_files *files,
                                struct program *program, struct error *err);
