/* sge_shepherd: the parent of one run. It needs neither execd nor qmaster once it has started. */
#pragma once

#include "base/clock.h"
#include "base/text.h"
#include "model/run.h"
#include "tree.h"

#define DEFAULT_PATH "/usr/local/bin:/bin:/usr/bin"

struct person {
    char *name, *home;
    uid_t uid;
    gid_t gid;
    struct ids groups;
};

struct shepherd {
    struct launch launch;
    struct job_spec spec;
    struct queue queue;
    struct config config;
    struct person owner;
    char *tmpdir;

    struct tree tree;
    pid_t job; /* the first process, while it lives */
    struct run_report report;

    int signals, control; /* the second is -1 while no execd listens */
    enum run_wish wish;
};

/* A process that the shepherd starts. */
struct step {
    const char *procedure; /* a hook's "[user@]path arguments"; NULL for the job itself */
    const char *name;
    enum failure failure; /* what it means if this fails */
    bool of_pe;           /* writes to the .po and .pe files */
};

/* start.c */
int person_find(const char *name, struct person *ret, struct error *err);
/* Forks. If the child cannot get as far as its program, it says why on *ret_complaints, and exits. */
int step_start(struct shepherd *shepherd, const struct step *step, pid_t *ret_pid, int *ret_complaints,
               struct error *err);
/* Returns the failure that a child that has ended complained of, or FAILED_NOT. */
enum failure step_read_complaint(int complaints, struct error *err);

/* files.c: the job's own paths, to be used as its owner. */
struct job_files {
    char *directory, *input, *output, *errors;
};
enum failure files_open(const struct shepherd *shepherd, bool of_pe, struct job_files *ret, struct error *err);

/* environment.c */
void environment_build(const struct shepherd *shepherd, const struct job_files *files, struct strv *ret);
/* For a hook that runs as somebody else: drops what would let the job's owner steer it. */
void environment_make_safe(struct strv *environment, const struct person *runner);
const char *job_shell(const struct shepherd *shepherd);

/* command.c: these replace the process, and return only on failure. */
enum failure command_exec_job(const struct shepherd *shepherd, struct strv *environment, struct error *err);
enum failure command_exec_hook(const struct shepherd *shepherd, const struct step *step, const struct strv *environment,
                               struct error *err);
/* The user of "user@path", or NULL. The caller frees it. */
char *procedure_user(const char *procedure);

/* supervise.c: runs a step to its end, and returns its wait status; or fails the run and returns -1. */
int supervise(struct shepherd *shepherd, const struct step *step);
/* The first failure and the first reason count. */
void shepherd_fail(struct shepherd *shepherd, enum failure failed, const char *reason);
void shepherd_fail_limit(struct shepherd *shepherd, const struct run_limit *limit);

/* main.c: writes a file in the run's directory. */
int shepherd_write(const struct shepherd *shepherd, const char *name, const char *data, size_t size);
