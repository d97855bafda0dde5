/* qlog. */
#pragma once

#include "client/attach.h"
#include "model/job_paths.h"

struct qlog {
    struct session session;
    struct attach_request request; /* it also keeps how much has been printed, and of which file */
    struct attach_answer answer;
    bool errors;
};

/* remote.c: prints what the reader at the answer's port sends. Fails with -ECONNRESET if that breaks off, and with
 * -EHOSTUNREACH if it cannot be reached. */
int print_remote_file(struct qlog *qlog, struct error *err);
/* local.c: prints a file of this host, from an offset on. */
int print_local_file(const char *path, uint64_t offset, struct error *err);
/* The file that is asked for, if the caller owns the job; NULL if the caller has no account here. */
char *output_path_of(const struct qlog *qlog, struct job_place place);
bool is_own_file(const char *path);
/* Prints the output of the answer's run, if this host has it too. Returns 1 if it has, and leaves err alone if not. */
int print_shared_file(const struct qlog *qlog, struct error *err);
/* ended.c: prints the output of a task that has ended. It leaves err alone if there is no such job. */
int print_ended(struct qlog *qlog, struct error *err);
