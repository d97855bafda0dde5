/* Reads submit options from command lines, directives and request files: a job's, and those of the commands. */
#pragma once

#include "client/mistakes.h"
#include "client/words.h"
#include "model/job_options.h"

#define DRMAA_CLIENT "drmaa"

struct cell;

/* The user of a submission that sge_webd makes. It is not they, so it reads no file and runs no program that they name.
 */
struct remote_user {
    const struct identity *who;
    const char *home;
    char *key; /* for idempotency, or NULL */
    struct buf fingerprint;
};

/* What options add up to. A zeroed one has no options. */
struct submission {
    enum submit_command command;
    const char *client; /* as a JSV is told it; NULL for the program's name */
    struct job_spec spec;
    const struct cell *cell;          /* NULL where qmaster is not to be asked */
    const struct remote_user *remote; /* NULL for a command */
    bool reads_site_file;
    struct strv verifiers;
    /* What the job's class must not undo. */
    bool given[JOB_MOST_OPTIONS], clears_all_variables;
    struct strv edits; /* see job_edit.h */
    /* qalter's, with the edits: see struct action. */
    struct strv changes, users;
    uint32_t holds, releases;
    char *tasks;
    bool at_once;
    /* qrsh's. */
    bool inherit, no_stdin, verbose, forwards_x11;
    char *display, *attach, *reconnect;
    /* qrsub's, with `users`. */
    uint64_t end_usec, length_usec;
    bool hard_errors;
    char *prefix; /* of directives; NULL for the usual one */
    bool all_variables, terse, verify;
    bool soft;        /* -soft is in force; each line of options starts without it */
    enum scope scope; /* of -scope, or SCOPE_ANY before the first; the same, unless a line ends with it */
    bool scope_lasts;
    bool old_queues;  /* the queues were named by an earlier source, and a later one replaces them */
    unsigned nesting; /* of -@ */
    struct mistakes mistakes;
    struct strv uses; /* for each option with a value: its place or "", its name, and its first argument */
};

void submission_free(struct submission *submission);

/* Comes between the request files and the directives, and before each source after those. */
void submission_next_source(struct submission *submission);
/* Applies options up to the first word that is none, and returns how many words that took. */
int options_apply(struct submission *submission, const struct words *words, struct error *err);
/* For a directive or a line of a file, where every word must belong to an option. The context is a submission. */
int options_apply_line(const struct words *words, void *context, struct error *err);
/* The file:line of the last such option that holds the text; NULL if it is from no file. */
const char *submission_place_of(const struct submission *submission, const char *flag, const char *text);
void options_print_help(enum submit_command command);
