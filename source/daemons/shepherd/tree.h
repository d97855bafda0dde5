/* Containment by process tree. The shepherd is a subreaper, so whatever a job starts stays below it,
 * however it detaches. */
#pragma once

#include "model/run.h"

struct transfers {
    double gib, calls;
};

struct tree {
    struct ids spared;   /* children that are not the job's, such as what its prolog left; until they are reaped */
    struct usage reaped; /* of the job's processes that have ended */
    struct transfers io_before;
    pid_t helper;       /* a checkpoint command, while it lives */
    struct ids adopted; /* logins: each one's pid, and a descriptor that shows whether that is still it */
    gid_t adopted_gid;  /* marks what they start */
};

int tree_open(struct tree *tree, struct error *err);
void tree_begin_job(struct tree *tree);
int tree_adopt(struct tree *tree, pid_t pid, gid_t gid);
bool tree_spares(const struct tree *tree, uint32_t pid);
/* Appends the processes of the job, but for logins. Parents come before their children. */
void tree_list_descendants(const struct tree *tree, struct ids *members);
void tree_signal(const struct tree *tree, int number);
/* Collects the children that have ended. Returns whether `awaited` was among them, and then its status. */
bool tree_reap(struct tree *tree, pid_t awaited, int *ret_status);
double tree_reaped_cpu(const struct tree *tree);
/* Brings the usage up to date. */
void tree_sample(const struct tree *tree, struct usage *usage);
/* Waits, for no longer than this, until no process of the job has that name. */
void tree_await_program(struct tree *tree, const char *name, uint64_t usec);
/* Kills what is left of the job, waits for it, and makes the usage final. */
void tree_end_job(struct tree *tree, struct usage *usage);
/* The same for everything below the shepherd. */
void tree_end(struct tree *tree);

/* Kills the processes that have the group, or that the user has in the session; 0 stands for neither. */
void orphans_kill(gid_t gid, pid_t session, uid_t uid);
