/* One run on this host, from its order until qmaster lets us forget it. */
#pragma once

#include "execd.h"
#include "model/mark.h"

struct task {
    struct execd *execd;
    char *name;        /* of its directory; NULL while it has none */
    char *job, *label; /* the number, as its script is called; and job.task */
    uint64_t run;      /* the id of its master */
    uint32_t role, tracking_gid, wish;
    int mark;               /* -1 if none could be made */
    uint64_t launched_usec; /* 0 if it was adopted */
    pid_t shepherd;         /* 0 if it is not our child */
    struct event *control;  /* on the connection to the shepherd, while that lives */
    bool handshake;         /* see struct launch */
    bool ready, has_go;     /* the first stays set after the second */
    bool finished, replaced, before_reboot, scoped, moves_at_shutdown;
    struct ids cpus; /* of the cores that it holds */
    bool cpus_are_booked;
    bool attachable;       /* see GREETING_ATTACH */
    struct vec map_grants; /* that it holds */
    struct run_report report;
    struct buf amendment; /* the latest message with new limits */
    bool has_amendment;   /* its present shepherd has been sent that */
    uint32_t amendment_number;
    bool has_stopped; /* as its shepherd last said */

    uint32_t port;            /* it goes into the report once qrsh may come */
    struct event *client_due; /* while its shepherd may be waiting for qrsh */
    uint64_t echo;            /* which one shows that qmaster has the port; 0 until that is asked for */
    bool had_outage;

    struct mail_topic topic; /* its spec is NULL for a job that wants no mail */
    uint32_t letters;
};

/* It is listed from now on. */
struct task *task_new(struct execd *execd, const struct launch *launch);
/* Takes the directory, the group id and the cores of a launch that has a name. */
void task_occupy(struct task *task, const struct launch *launch);
/* Relative to active_jobs. */
char *task_path(const struct task *task, const char *file);
void task_tell(const struct task *task, char byte);
/* Sends MSG_READY if that is true now. */
void task_say_ready(const struct task *task);
/* Has qmaster told at once of a master that has stopped, or has new limits. */
void task_confirm(const struct task *task);
/* These report the result. It must have no shepherd. */
void task_finish(struct task *task);
void task_fail(struct task *task, enum failure failed, enum blame blame, const char *reason);
void task_forget(struct task *task);
