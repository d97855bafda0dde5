/* sge_execd's state. */
#pragma once

#include "base/log.h"
#include "base/map.h"
#include "base/text.h"
#include "daemon/channel.h"
#include "daemon/mail.h"
#include "scopes/platform.h"
#include "topology/load.h"

struct nursery {
    pid_t pid; /* 0 if none runs */
    int socket;
};

struct health_watch {
    enum health verdict;
    char *sickness;
    char *program; /* these three as they were last configured */
    uint32_t interval_seconds, timeout_seconds;
    struct event *due;
    struct command_run *run;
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
    uint64_t echoes_asked, echoes_heard; /* on this connection; see clients.c */
    struct topology topology;
    struct sensor sensor;
    struct map sensors; /* the site's, by command */
    struct ids ended_sensors;
    int tracking; /* see tracking_open() */
    struct event *sensors_due;
    struct health_watch health;
    uint64_t started_usec;
    char *slice; /* NULL on a host without systemd */
    struct platform platform;
    struct strv warnings; /* those that are logged only once */

    /* The spool directory, the marks outside it, and the runs. */
    char *directory, *marks_directory, *incarnation;
    int active_jobs, marks; /* the first is -1 while it cannot be made */
    struct map directories; /* the runs, by the names of theirs, which may be gone */
    struct map busy;        /* counts the runs of each job.task that have a shepherd */
    struct vec held;        /* orders that wait for those to end */
    struct event *held_due;
    struct map tasks;                 /* by run id */
    struct map scripts;               /* counts the runs of each job */
    struct map readers;               /* counts those of each job.task */
    struct map gids;                  /* the tracking groups in use */
    unsigned spares;                  /* empty directories in active_jobs */
    struct map owners;                /* of struct buf: a packed person, by name */
    uint64_t owners_since_usec;       /* when they were last forgotten */
    struct timespec account_files[2]; /* when /etc/passwd and /etc/group had then last changed */
    struct nursery nurseries[2];      /* for plain runs, and for scoped ones */
};

/* Does nothing while qmaster is away: registering says everything again. */
static inline void execd_send(struct execd *execd, enum message type, const void *message)
{
    if (execd->registered)
        channel_send(execd->channel, type, message);
}
