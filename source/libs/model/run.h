/* One attempt to run one task: what qmaster orders, and what comes of it. */
#pragma once

#include "base/range.h"
#include "model/config.h"
#include "model/job.h"
#include "model/queue.h"

#include <sys/un.h>

/* Slots in one queue instance. A run's first grant is its master's. */
struct grant {
    char *queue, *host;
    uint32_t slots;
    bool is_spared;        /* requests for the slaves do not count here */
    uint32_t thread_count; /* that are booked for a binding */
    struct ids threads;    /* in a run's first grant on a host: their places in its layout */
    char *cores;           /* the same as socket,core:... */
};
DECLARE_OBJECT(grant)
extern const struct codec codec_grants;

/* One id of a resource map that a run holds. */
struct map_grant {
    char *resource, *id;
    char *host; /* where it is used */
    bool global;
    struct strv properties;
    struct strv siblings; /* the other ids that a small map had then: after a renaming, this one is none of them */
};
DECLARE_OBJECT(map_grant)
extern const struct codec codec_map_grants;

/* A finite limit of a run, such as h_vmem. */
struct run_limit {
    char *name;
    char *requested;    /* as the job or the queue wrote it */
    double value;       /* for all its slots on the master host */
    bool for_whole_job; /* a consumable that is not taken for each slot */
};
DECLARE_OBJECT(run_limit)

/* All the limits of a run, or of one of its parts, as qalter -when now has left them. Saying it twice does no harm. */
struct run_amendment {
    uint64_t id;
    struct vec limits; /* as in its order */
    uint32_t number;   /* counts up */
};
DECLARE_OBJECT(run_amendment)

/* A parallel run also has a leader on each other host, which only holds its place there, and may have tasks. */
enum run_role { ROLE_MASTER, ROLE_LEADER, ROLE_TASK };

struct run_order {
    uint64_t id;           /* never used twice */
    uint64_t run;          /* the id of the master */
    uint32_t role, number; /* the second counts a host's tasks */
    bool tight;            /* control_slaves */
    uint32_t job, task;
    uint32_t array_first, array_last, array_step; /* 0 for a job that is no array */
    uint64_t submitted_usec;
    uint32_t restarted;    /* 2 after a migration */
    struct buf command;    /* of a task: a packed job_spec with what qrsh adds */
    struct buf checkpoint; /* packed, if there is one */
    struct vec map_grants;
    struct strv mapped_devices;   /* path=mode of all ids on the host */
    struct strv variables;        /* what it has of the host's consumables, before its ids are named */
    struct strv full_names;       /* label=name of those of its hosts that have a domain */
    struct buf spec, environment; /* two packed parts of one job_spec */
    struct buf queue;             /* the packed values of the master's queue instance */
    struct vec grants, limits;
    char *pe, *pe_start, *pe_stop; /* of a task, the last two are per_pe_task_prolog and per_pe_task_epilog */
};
DECLARE_OBJECT(run_order)

const char *run_order_host_name(const struct run_order *order, const char *label);
uint32_t run_order_slots(const struct run_order *order, const char *host);
const struct run_limit *run_order_limit(const struct run_order *order, bool hard, enum limit limit);
/* The lowest of the limits on rss and on vmem, and of m_mem_free. */
const struct run_limit *run_order_memory_limit(const struct run_order *order, bool hard);

/* execd starts a shepherd in the run's directory, with a listening socket, and talks to it there: a byte of
 * enum run_wish one way, and packed usage the other. */
#define SHEPHERD_LAUNCH "launch" /* packed */
#define SHEPHERD_CONFIG "config" /* text, for hooks; but see launch_file() */
#define SHEPHERD_RESULT "result" /* a packed run_report */
#define SHEPHERD_CONTROL "control"
#define SHEPHERD_PID "pid"
#define SHEPHERD_JOB_PID "job_pid"
#define SHEPHERD_ENVIRONMENT "environment" /* NAME=value lines, which hooks may change for the job */
#define SHEPHERD_LISTENER_FD 3
#define SHEPHERD_STREAM_FD 4        /* listens for qrsh, if the launch has a port */
#define SHEPHERD_MARK_LISTENER_FD 5 /* the socket beside its mark; see mark.h */
#define SHEPHERD_MARK_FD 6
#define SHEPHERD_FDS SHEPHERD_LISTENER_FD, SHEPHERD_MARK_LISTENER_FD, SHEPHERD_MARK_FD, SHEPHERD_STREAM_FD
#define SHEPHERD_AFTER_REBOOT "-rebooted"
/* A nursery runs in active_jobs. In the listener's place it has a socket, on which each message is the name of a run's
 * directory, with SHEPHERD_FDS. Its title and its argument leave room for a shepherd's title. */
#define NURSERY_TITLE "sge_nursery"
#define NURSERY_ARGUMENT "-fork-shepherds"
#define NURSERY_SLICE "SGE_SLICE" /* variables of one for scopes, as in a launch */
#define NURSERY_LACKS "SGE_LACKS"
/* A reader serves qlog. In the places of the two listeners it has a pipe that it only holds, and the request. */
#define READER_TITLE "sge_reader"
#define READER_ARGUMENT "-read-output"
#define READER_REQUEST_FD SHEPHERD_MARK_LISTENER_FD

/* The first message at a shepherd's socket is one of these bytes, or a packed visit. */
enum greeting { GREETING_EXECD = 'E', GREETING_TASK = 'T', GREETING_ATTACH = 'A' };
/* The last is only for a launch that is `attachable`. It brings a request of attach.h and a listener, as descriptors.
 */
/* execd then sends wishes, a byte each. This one may come before WISH_TERMINATE, and gives the reason. */
#define EXECD_STOPS 'S'
/* These bytes and WISH_GO are only for a launch with `handshake`: any other shepherd would take them for a state. */
#define EXECD_ASKS 'Q'      /* for the news that still holds */
#define EXECD_NO_CLIENT 'C' /* qrsh has had its time to connect */
/* The news of a shepherd, a byte each. */
#define NEWS_READY 'R'     /* a master has had no go, which it says only if it is asked; or a leader is prepared */
#define NEWS_STOPPED 'Z'   /* its suspension has taken effect, after any notice and suspend_method */
#define NEWS_GOES_ON 'G'   /* and that is over */
#define NEWS_LISTENING 'L' /* it waits for qrsh */

/* Connects to the socket in a run's directory, which is relative to `parent`. `flags` are those of socket(). */
int shepherd_dial(int parent, const char *directory, int flags);
/* By way of a descriptor, since the path may be too long for a socket's address. */
struct sockaddr_un shepherd_address(int parent, const char *directory);

/* A PAM module asks whether the run is the user's, and may ask it to adopt the caller. Only a yes is answered. */
struct visit {
    char *user;
    bool adopt;
    uint32_t job, gid;
    struct strv variables;
};
DECLARE_OBJECT(visit)

/* A user, as NSS has it. */
struct person {
    char *name, *home, *shell;
    uint32_t uid, gid;
    struct ids groups;
};
DECLARE_OBJECT(person)

struct launch {
    struct run_order order;
    struct buf config; /* packed */
    char *host, *script_path;
    char *incarnation;     /* of the host when the run began */
    struct strv variables; /* SGE_ROOT and its kin */
    uint32_t tracking_gid; /* from gid_range; 0 for none */
    uint32_t admin_uid, admin_gid;
    char *slice;             /* the cluster's top slice, without its ending; NULL to do without systemd */
    uint32_t lacks;          /* what this host's scopes cannot do: bits of enum lack */
    bool fenced;             /* it may open only `devices`, and the likes of /dev/null */
    struct strv devices;     /* path=mode */
    struct strv inherited;   /* execd's own variables, under INHERIT_ENV */
    struct ids granted_cpus; /* those of the cores that it was granted, whoever is to bind it */
    char *hostfile_cores;    /* under -binding pe: socket,core:... */
    struct ids cpus;    /* the processors that the job is bound to, as the kernel numbers them; none if it is unbound */
    char *holder;       /* of a task: the directory of its job's master or leader on this host */
    uint32_t port;      /* for qrsh; 0 for a run without streams */
    char *program_file; /* see program.h */
    struct buf owner;   /* a packed person, if another run of the job has just looked it up */
    bool handshake;     /* the run has a mark from its start, and a master waits for WISH_GO */
    char *name;         /* of its directory; NULL if it has none */
    char *marks;        /* of a task: the directory of the marks, and the id of its holder's */
    uint64_t holder_id;
    struct strv bootstrap;   /* key=value, as hooks find them in `config` */
    uint32_t unbound;        /* of a master or a leader: an enum unbound_cause */
    bool cpus_are_booked;    /* the scheduler chose granted_cpus */
    struct ids memory_nodes; /* under -mbind: the NUMA nodes of its processors */
    bool has_many_nodes;
    bool attachable;
};
DECLARE_OBJECT(launch)

/* The path of the packed launch in a run's directory, which the caller frees. The first release called it `config`. The
 * text that has that name now is readable by all, and a launch never was. */
char *launch_file(int parent, const char *directory);

/* The `failed` field of accounting records. */
enum failure {
    FAILED_NOT = 0,
    FAILED_BEFORE_JOB = 1,
    FAILED_IN_PROLOG = 8,
    FAILED_IN_PE_START = 10,
    FAILED_TO_START = 11,
    FAILED_IN_PE_STOP = 13,
    FAILED_IN_EPILOG = 15,
    FAILED_NO_EXIT_STATUS = 19,
    FAILED_UNKNOWN_TO_HOST = 21,
    FAILED_MIGRATING = 24,
    FAILED_RESCHEDULED = 25,
    FAILED_TO_OPEN_FILE = 26,
    FAILED_NO_SHELL = 27,
    FAILED_NO_DIRECTORY = 28,
    FAILED_APPLICATION_ERROR = 30,
    FAILED_LIMIT = 37,
    FAILED_AFTER_JOB = 100,
};

/* Whose fault a failure is. The numbers reach the disk. */
enum blame {
    BLAME_BY_STAGE,    /* as is usual for its `failed` */
    BLAME_JOB,         /* it would fail on any host, and other jobs would not */
    BLAME_HOST,        /* any job would fail here */
    BLAME_JOB_ON_HOST, /* other jobs may run here, and this one elsewhere */
};

struct usage {
    double cpu, mem, io, iow;          /* seconds, GB x cpu seconds, GB, seconds */
    double vmem, maxvmem, rss, maxrss; /* bytes */
    double utime, stime;
    double ioops; /* calls that read or write */
    uint64_t ru_maxrss_kib, minflt, majflt, inblock, oublock, nvcsw, nivcsw;
};
DECLARE_OBJECT(usage)

/* How the reason starts if an interactive job has lost its client. */
#define SESSION_LOST "its session was lost"

/* While a run lasts, only `id`, `usage`, `binding`, `unbound`, `port` and `map_grants` are set. */
struct run_report {
    uint64_t id;
    uint64_t start_usec, end_usec; /* 0 if the job itself never started */
    uint32_t failed, blame;        /* the stage at which it failed, and whose fault that is */
    uint32_t exit_status, signal;
    bool core_dumped;
    bool outran_wish; /* it succeeded before any wish to end it had come */
    uint32_t port;    /* where its streams are served */
    char *reason;     /* why it could not start, or what ended it */
    char *binding;    /* the host's topology, with the run's cores in lower case */
    uint32_t unbound; /* as in its launch */
    struct usage usage;
    struct buf owner; /* for execd alone: a packed person, if the shepherd looked it up */
    /* When its host registers, since qmaster may not know the run. */
    char *name; /* of its directory, such as 7.1 */
    struct vec map_grants;
    bool has_stopped; /* while it lasts: its suspension has taken effect */
    uint32_t changes; /* and the number of the last amendment that its shepherd has */
};
DECLARE_OBJECT(run_report)

/* The state that a run should be in. Saying it twice does no harm. WISH_GO is no state: it lets a master begin. */
enum run_wish { WISH_RUN, WISH_SUSPEND, WISH_TERMINATE, WISH_FORGET, WISH_MIGRATE, WISH_GO };

/* No run has this id. qmaster answers its result with WISH_FORGET as it does any, and has then read all before it. */
#define RUN_ID_NONE 0

struct run_control {
    uint64_t id;
    uint32_t wish;
};
DECLARE_OBJECT(run_control)
