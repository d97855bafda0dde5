/* sge_shepherd: the parent of one run. It needs neither execd nor qmaster once it has started. */
#pragma once

#include "base/clock.h"
#include "base/text.h"
#include "model/checkpoint.h"
#include "model/program.h"
#include "model/run.h"
#include "tree.h"

#define DEFAULT_PATH "/usr/local/bin:/bin:/usr/bin"

#define SYSTEM_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
#define NEVER UINT64_MAX

struct shepherd {
    struct launch launch;
    struct job_spec spec;
    struct queue queue;
    struct config config;
    struct checkpoint checkpoint; /* without a name if there is none */
    struct person owner;
    char *tmpdir;

    struct tree tree;
    pid_t job; /* the first process, while it lives */
    struct run_report report;

    int signals, control; /* the second is -1 while no execd listens */
    enum run_wish wish;
    bool job_in_progress, migrating;

    int holder;        /* a task's line to the shepherd of its job on this host, which ends with that */
    struct ids tasks;  /* the other ends of such lines */
    bool has_listener; /* for qrsh; the successor of a shepherd that died has none */
    pid_t streamer;
    int client;     /* the line to the streamer */
    int streams[3]; /* for the job, until it has started */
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
/* With `for_good` unset, root can be taken up again. */
int person_become(const struct shepherd *shepherd, struct person *person, bool for_good, struct error *err);
/* Forks. If the child cannot get as far as its program, it says why on *ret_complaints, and exits. */
int step_start(struct shepherd *shepherd, const struct step *step, pid_t *ret_pid, int *ret_complaints,
               struct error *err);
/* Returns the failure that a child that has ended complained of, or FAILED_NOT. */
enum failure step_read_complaint(int complaints, struct error *err);

/* limits.c: the first is for the job's own process. */
int limits_set(const struct shepherd *shepherd, struct error *err);
int limits_bind(const struct ids *cpus, pid_t pid, struct error *err);

/* terminal.c: forks, and returns only in the child, which is on a terminal whose output goes to standard output. */
int terminal_interpose(struct error *err);

/* pam.c */
int pam_session_open(struct shepherd *shepherd, struct error *err);
void pam_session_close(void);

/* files.c: the job's own paths, to be used as its owner. */
struct job_files {
    char *directory, *input, *output, *errors;
};
enum failure files_open(const struct shepherd *shepherd, bool of_pe, struct job_files *ret, struct error *err);

/* handover.c */
enum failure handover_prepare(const struct shepherd *shepherd, struct error *err);
int handover_remove_tmpdir(const struct shepherd *shepherd);

/* environment.c */
/* Only what the daemons set. */
void environment_of_run(const struct shepherd *shepherd, const struct job_files *files, struct strv *ret);
/* For what runs as the job's owner: also what the owner passed, and what hooks added. */
void environment_for_owner(const struct shepherd *shepherd, const struct job_files *files, struct strv *ret);
/* For a hook that runs as somebody else: of what the owner passed, only what HOOK_ENV names. */
void environment_for_other(const struct shepherd *shepherd, const struct job_files *files, const struct person *runner,
                           struct strv *ret);
/* What a login that the job adopts is told of it. */
void environment_of_login(const struct shepherd *shepherd, struct strv *ret);
const char *job_shell(const struct shepherd *shepherd);

/* command.c: these complete a program that has its environment, and replace the process; or return the failure. */
enum failure command_exec_job(const struct shepherd *shepherd, const struct job_files *files, struct program *program,
                              struct error *err);
enum failure command_exec_hook(const struct shepherd *shepherd, const struct step *step, const struct job_files *files,
                               struct program *program, struct error *err);
/* The user of "user@path", or NULL. The caller frees it. */
char *procedure_user(const char *procedure);

/* supervise.c: runs a step to its end, and returns its wait status; or fails the run and returns -1. */
int supervise(struct shepherd *shepherd, const struct step *step);
/* Answers callers until `fd` can be read, and says whether it can. It gives up after the patience, or after the
 * grace once the run is to end. */
bool supervise_await(struct shepherd *shepherd, int fd, uint64_t patience_usec, uint64_t grace_usec);
void supervise_await_helper(struct shepherd *shepherd);
/* The first failure and the first reason count. */
void shepherd_fail(struct shepherd *shepherd, enum failure failed, const char *reason);
void shepherd_fail_limit(struct shepherd *shepherd, const struct run_limit *limit);

/* callers.c */
void callers_hear(struct shepherd *shepherd);
/* For a task: returns once the holder has made all that they share. */
int callers_join_holder(struct shepherd *shepherd, struct error *err);
/* For a holder: ends its tasks, and waits for them. */
void callers_dismiss_tasks(struct shepherd *shepherd);

/* interactive.c. The first three do nothing for a run without streams. */
int interactive_open(struct shepherd *shepherd, struct error *err); /* returns once qrsh is there */
void interactive_release(struct shepherd *shepherd);                /* the job has its ends now */
void interactive_close(struct shepherd *shepherd);
bool interactive_by_daemon(const struct shepherd *shepherd);
/* The command's wait status, given that of the process that the shepherd started. */
int interactive_status(const struct shepherd *shepherd, int status);
void interactive_hear(struct shepherd *shepherd);
/* These two are for the job's own process. */
int interactive_attach(struct shepherd *shepherd, struct error *err);
void interactive_exec(const struct shepherd *shepherd, const struct program *program, struct error *err);

/* checkpoint.c */
uint64_t checkpoint_interval_usec(const struct shepherd *shepherd); /* 0 for none */
void checkpoint_take(struct shepherd *shepherd);
/* Whether the present wish makes the job move. */
bool checkpoint_migrates(const struct shepherd *shepherd);
/* Returns the seconds after which the job is to be killed. */
double checkpoint_migrate(struct shepherd *shepherd);
/* What runs in the job's place, or NULL. */
const char *checkpoint_restart_command(const struct shepherd *shepherd);
void checkpoint_finish(struct shepherd *shepherd);

/* nursery.c: returns true in each new shepherd, which is then as if execd had started it; and false to exit. */
bool nursery_serve(char **argv);

/* main.c: writes a file in the run's directory. */
int shepherd_write(const struct shepherd *shepherd, const char *name, const char *data, size_t size);
