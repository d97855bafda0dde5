/* sge_shepherd: the parent of one run. It needs neither execd nor qmaster once it has started. */
#pragma once

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "model/attach.h"
#include "model/checkpoint.h"
#include "model/mark.h"
#include "model/program.h"
#include "tree.h"

#include <fcntl.h>
#include <sys/resource.h>

#define DEFAULT_PATH "/usr/local/bin:/bin:/usr/bin"

#define SYSTEM_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
#define NEVER UINT64_MAX

/* In bytes. It travels between the shepherds of a job, which may be of different releases. */
struct memory {
    double vmem, rss;
};

/* See census.h. */
struct census {
    struct memory own; /* of a holder, when it last asked */
    struct memory sum; /* the most that a task was told since its last answer */
    bool is_asked;
};

/* A request for qrsh -attach that has yet to be answered. */
struct attach_call {
    struct attach_request request;
    int execd, listener;
};

/* See amendment.h. */
struct amended {
    struct buf message; /* the latest */
    bool is_new;
    struct {
        struct rlimit least, most;
    } earlier[LIMIT_COUNT]; /* of the rlimits that processes may have from before */
    bool has_earlier;
};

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
    struct amended amended;

    bool has_directory;     /* a successor may find it gone */
    bool has_old_directory; /* whose `config` is the launch */
    int mark;               /* -1 under an execd that makes none */
    struct progress progress;

    int listeners[2];     /* beside the mark, and in the directory; either may be -1 */
    int signals, control; /* the second is -1 while no execd listens */
    char news;            /* what execd hears if it asks, or 0 */
    bool has_go, client_is_late;
    enum run_wish wish;
    bool job_in_progress, migrating;

    int outer; /* under shepherd_cmd: the line to the shepherd that has started that; see wrapper.h */

    int holder;       /* a task's line to the shepherd of its job on this host, which ends with that */
    struct ids tasks; /* the other ends of such lines */
    struct census census;
    bool has_listener; /* for qrsh; the successor of a shepherd that died has none */
    int client;        /* the line to the streamer */
    int streams[3];    /* for the job, until it has started */
    int door;          /* to the streamer, if its session can be resumed */
    uint16_t display;  /* of qrsh -X; 0 for none */

    struct vec attach_calls;
    struct ids attached; /* the streamers of those commands */
};

/* A process that the shepherd starts. */
struct step {
    const char *procedure; /* a hook's "[user@]path arguments"; NULL for the job itself */
    const char *name;
    enum failure failure; /* what it means if this fails */
    bool of_pe;           /* writes to the .po and .pe files */
};

/* Whose rights the accesses to files have from here on. */
static inline void act_as_admin(const struct shepherd *shepherd)
{
    files_act_as(shepherd->launch.admin_uid, shepherd->launch.admin_gid);
}

static inline void act_as_owner(const struct shepherd *shepherd)
{
    files_act_as(shepherd->owner.uid, shepherd->owner.gid);
}

static inline void act_as_self(void)
{
    files_act_as(geteuid(), getegid());
}

/* Returns the descriptor if it has been handed down, and else -1. */
static inline int descriptor_inherit(int fd)
{
    return fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 ? fd : -1;
}

static inline const char *shepherd_wrapper(const struct shepherd *shepherd)
{
    return shepherd->launch.order.role == ROLE_LEADER ? NULL : shepherd->config.shepherd_cmd;
}

/* Whether any program of the site's runs beside the job. */
static inline bool run_has_hooks(const struct shepherd *shepherd)
{
    const struct queue *queue = &shepherd->queue;
    const struct run_order *order = &shepherd->launch.order;
    return queue->prolog || queue->epilog || shepherd->config.prolog || shepherd->config.epilog || order->pe_start ||
           order->pe_stop || queue->starter_method || queue->suspend_method || queue->resume_method ||
           queue->terminate_method || shepherd->checkpoint.name || shepherd_wrapper(shepherd);
}

/* Whether a job that is to end gets a signal that it can catch, or a method, in the place of a bare SIGKILL. */
static inline bool job_has_last_word(const struct shepherd *shepherd)
{
    return shepherd->spec.notify || shepherd->queue.terminate_method;
}

static inline bool step_is_before_job(const struct step *step)
{
    return step->failure == FAILED_IN_PROLOG || step->failure == FAILED_IN_PE_START;
}
