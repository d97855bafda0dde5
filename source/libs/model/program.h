/* A program with all that it starts with. A shepherd works it out, and runs it or hands it to qrsh_starter. */
#pragma once

#include "model/object.h"

struct program {
    char *path; /* without a slash it is sought along its own PATH */
    char *directory;
    char *shell; /* for a file without a #! line */
    struct strv words, environment;
};
DECLARE_OBJECT(program)

/* Replaces the process, or returns with errno set. The directory is the caller's to enter. */
void program_exec(const struct program *program);

/* The file for a qrsh_starter that comes in by ssh. It leaves the wait status there, as a number. */
char *program_file(const char *run_directory, uint32_t port);
