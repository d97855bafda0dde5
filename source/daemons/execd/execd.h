/* sge_execd's state. */
#pragma once

#include "base/log.h"
#include "base/map.h"
#include "base/text.h"
#include "daemon/channel.h"
#include "daemon/mail.h"
#include "load.h"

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
    bool registered, outage_logged;
    struct event *redial, *report_due;
    uint64_t redial_usec;
    struct topology topology;
    struct sensor sensor;
    char *slice;          /* NULL on a host without systemd */
    struct strv warnings; /* those that are logged only once */

    /* The spool directory, and the runs in it. */
    char *directory, *incarnation;
    int active_jobs;
    struct map tasks;   /* by run id */
    struct map scripts; /* counts the runs of each job */
    struct map gids;    /* the tracking groups in use */
};

/* link.c */
void link_start(struct execd *execd);
/* Does nothing while qmaster is away: registering says everything again. */
void link_send(struct execd *execd, enum message type, const void *message);

/* spool.c: makes and locks the directory that the configuration names. */
int spool_directory_open(struct execd *execd, struct error *err);

/* binding.c: chooses the cores for a launch; and takes them, or gives them back. */
void binding_grant(struct execd *execd, const char *request, struct launch *launch);
void binding_mark(struct execd *execd, const struct ids *cpus, bool taken);

/* containment.c: looks at the host; and says how a launch is to be contained. */
int containment_discover(struct execd *execd, struct error *err);
int containment_choose(struct execd *execd, const struct job_spec *spec, struct launch *launch, struct error *err);

/* tasks.c */
int tasks_adopt(struct execd *execd, struct error *err);
void task_start(struct execd *execd, struct run_order *order, const char *script, size_t script_size);
void task_control(struct execd *execd, const struct run_control *control);
void tasks_terminate_all(struct execd *execd);
/* At shutdown: gives the runs that are being killed a few seconds to end. */
void tasks_await_terminated(struct execd *execd);
/* Appends a run_report with the usage of each run. */
void tasks_report(const struct execd *execd, struct vec *out);
void tasks_repeat_results(struct execd *execd);
