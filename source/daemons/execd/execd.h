/* sge_execd's state. */
#pragma once

#include "base/log.h"
#include "base/map.h"
#include "base/text.h"
#include "daemon/channel.h"
#include "daemon/mail.h"
#include "topology/load.h"

/* Looking a user up loads NSS modules, which is a third of the cost of a short task. So what one shepherd has found
 * serves the other runs of its job for a few seconds. */
struct nursery {
    pid_t pid; /* 0 if none runs */
    int socket;
};

struct execd {
    struct cell cell;
    struct account admin;
    struct event_base *loop;
    struct mailbox *mailbox;
    struct config *config; /* NULL until qmaster has sent it */
    struct event *quit;    /* SIGQUIT: stop, and kill the jobs */
    int exit_status;

    /* The link to qmaster. */
    struct tls *tls;
    struct worker *resolver;
    struct channel *channel;
    bool registered, was_confirmed, outage_logged;
    struct event *redial, *report_due;
    uint64_t redial_usec;
    struct topology topology;
    struct sensor sensor;
    struct map sensors; /* the site's, by command */
    struct ids ended_sensors;
    int tracking; /* see tracking_open() */
    struct event *sensors_due;
    uint64_t started_usec;
    char *slice;          /* NULL on a host without systemd */
    struct strv warnings; /* those that are logged only once */

    /* The spool directory, and the runs in it. */
    char *directory, *incarnation;
    int active_jobs;
    struct map tasks;                 /* by run id */
    struct map scripts;               /* counts the runs of each job */
    struct map gids;                  /* the tracking groups in use */
    unsigned spares;                  /* empty directories in active_jobs */
    struct map owners;                /* of struct buf: a packed person, by name */
    uint64_t owners_since_usec;       /* when they were last forgotten */
    struct timespec account_files[2]; /* when /etc/passwd and /etc/group had then last changed */
    struct nursery nurseries[2];      /* for plain runs, and for scoped ones */
};

/* link.c */
void link_start(struct execd *execd);
/* Does nothing while qmaster is away: registering says everything again. */
void link_send(struct execd *execd, enum message type, const void *message);

/* spool.c: makes and locks the directory that the configuration names. */
int spool_directory_open(struct execd *execd, struct error *err);
/* Of a run, in active_jobs. They fail as system calls do. */
int run_directory_make(struct execd *execd, const char *name);
int run_directory_remove(struct execd *execd, const char *name);

/* sensors.c: the first also follows the configuration. */
void sensors_ask(struct execd *execd);
void sensors_add_values(const struct execd *execd, struct strv *load);
void sensors_stop(struct execd *execd);

/* launch.c: completes a launch that has its order. `held` are the cores of a task's job on this host.
 * Returns 1 if it has streams, and else 0. */
int launch_prepare(struct execd *execd, const struct ids *held, struct launch *launch, struct error *err);
void cluster_variables(const struct execd *execd, struct strv *out);

/* devices.c */
int devices_fence(const struct job_spec *spec, struct launch *launch, struct error *err);
/* `fenced` says whether the fence takes effect on this host. */
void devices_announce(struct launch *launch, bool fenced);

/* shepherds.c: these return a socket. */
struct shepherd_call {
    const char *directory, *job;
    const char *mode; /* its argument, or NULL */
    bool scoped, is_successor;
    int streams; /* -1 for none */
};
/* Returns the connection to it. *ret_pid stays as it is unless the shepherd is our own child. */
int shepherd_spawn(struct execd *execd, const struct shepherd_call *call, pid_t *ret_pid, struct error *err);
int shepherd_connect(const struct execd *execd, const char *directory);
int shepherd_listen_for_qrsh(const struct execd *execd, uint32_t *ret_port, struct error *err);

/* owners.c: looking a user up costs as much as the rest of a start, so what a shepherd found is kept for the next. */
void owner_recall(struct execd *execd, const char *user, struct buf *out);
/* Takes `packed`, from a run that was launched at that time. */
void owner_remember(struct execd *execd, uint64_t launched_usec, struct buf *packed);

/* binding.c: chooses the cores for a launch, unless its job holds some; and takes them, or gives them back. */
void binding_grant(struct execd *execd, const char *request, const struct ids *held, struct launch *launch);
void binding_mark(struct execd *execd, const struct ids *cpus, bool taken);

/* containment.c: looks at the host; and says how a launch is to be contained. */
int containment_discover(struct execd *execd, struct error *err);
int containment_choose(struct execd *execd, const struct job_spec *spec, struct launch *launch, struct error *err);

/* tasks.c */
int tasks_adopt(struct execd *execd, struct error *err);
void task_start(struct execd *execd, struct run_order *order, const char *script, size_t script_size);
void task_control(struct execd *execd, const struct run_control *control);
void tasks_terminate_all(struct execd *execd);
/* Those whose checkpointing environment asks for it when execd shuts down. */
void tasks_migrate(struct execd *execd);
/* At shutdown: gives the runs that are being killed a few seconds to end. */
void tasks_await_terminated(struct execd *execd);
/* Appends a run_report with the usage of each run; and if `registering`, with its ids. */
void tasks_report(const struct execd *execd, bool registering, struct vec *out);
void tasks_repeat_results(struct execd *execd);
