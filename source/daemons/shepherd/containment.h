/* How a job's processes are held together, limited and measured. There are two implementations, and a shepherd
 * program for each, so that a host without systemd never loads its library: plain/ and systemd/. */
#pragma once

#include "shepherd.h"

/* What counts against a job's limits. */
struct charge {
    double cpu, vmem, rss;
    bool out_of_memory;  /* the kernel has killed a process for the hard memory limit */
    bool at_soft_memory; /* the kernel holds the job back at the soft one */
    bool lacks_others;   /* the memory is that of this shepherd's processes, and not of all the job's on this host */
};

/* For the nursery: it goes where shepherds belong, so that they are born there. The arguments are those of a launch. */
void containment_settle(const char *slice, uint32_t lacks);
/* Comes before the shepherd starts any process. */
int containment_open(struct shepherd *shepherd, struct error *err);
/* Whether vmem limits are limits on each process's address space. */
bool containment_limits_addresses(const struct shepherd *shepherd);
/* Like fork(), for the job's first process. The child returns only once it is contained. */
int containment_fork(struct shepherd *shepherd, pid_t *ret_pid, struct error *err);
/* Takes in a login. */
int containment_adopt(struct shepherd *shepherd, pid_t pid, struct error *err);
/* The order has new limits. It is for any time after containment_open(). */
int containment_amend(struct shepherd *shepherd, const struct run_order *before);
/* A signal that the job may catch. */
void containment_warn(struct shepherd *shepherd, int number);
void containment_freeze(struct shepherd *shepherd, bool frozen);
/* A thaw can be refused while a freeze is under way. This tries again if one is owed, and says whether it still is. */
bool containment_owes_thaw(struct shepherd *shepherd);
/* Brings the report's usage up to date. */
struct charge containment_sample(struct shepherd *shepherd);
/* Kills what is left of the job, and makes the usage final. Says whether the job ran into its hard memory limit. */
bool containment_finish(struct shepherd *shepherd);
/* Whether the host is taking down the cluster's processes, as it does at a shutdown. */
bool containment_is_stopping(const struct shepherd *shepherd);
/* For a job that cannot be contained. A host that is only being stopped will take jobs again. */
static inline enum blame containment_blame(const struct shepherd *shepherd)
{
    return containment_is_stopping(shepherd) ? BLAME_JOB_ON_HOST : BLAME_HOST;
}
/* Removes what the job's tasks on this host shared, once they have ended. */
void containment_close(struct shepherd *shepherd);
/* Removes what a shepherd that died has left. */
void containment_clean_up(struct shepherd *shepherd);
