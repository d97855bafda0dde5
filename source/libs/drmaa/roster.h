/* The tasks of a session, as far as this process has heard of them. News may come in any order, and twice.
 * Nothing here locks or does I/O. */
#pragma once

#include "base/map.h"
#include "wire/messages.h"

#include <sys/queue.h>

struct task_id {
    uint32_t job, task; /* the task is 0 for a job that is no array */
};

struct task_name {
    char text[24];
};

/* JOB or JOB.TASK. Use as task_name(...).text within one expression. */
struct task_name task_name(struct task_id id);
bool task_id_parse(const char *text, struct task_id *ret);

/* Shared by the tasks that ended together. */
struct result {
    struct ending ending;
    struct ranges tasks;
    uint32_t unreaped;
    bool lost; /* qmaster has neither the task nor its ending */
};

struct task {
    struct task_id id;
    struct result *result; /* NULL while it lasts */
    uint64_t round;        /* in which it was last known to last */
    TAILQ_ENTRY(task) link;
    bool reaped;
};

struct roster {
    struct map tasks; /* by task_id; a reaped one stays until its ending cannot come again */
    TAILQ_HEAD(task_list, task) lasting, ended;
    struct vec reaped;    /* of results that qmaster is yet to forget */
    struct vec forgotten; /* of results that wait for `submitting` to be 0 */
    uint64_t round;       /* counts the requests for news */
    uint32_t submitting;  /* a job may end, and be reaped, before its submitter has entered it */
};

void roster_init(struct roster *roster);
void roster_free(struct roster *roster);
/* NULL if it is unknown or reaped. */
struct task *roster_find(const struct roster *roster, struct task_id id);
/* `tasks` is NULL for a job that is no array. */
void roster_enter(struct roster *roster, uint32_t job, const char *tasks);
/* Takes the members of the ending. */
void roster_end(struct roster *roster, struct ending *ending);
/* After a roll call: what was entered before this round and did not answer is lost. */
void roster_close_roll(struct roster *roster);
void roster_reap(struct roster *roster, struct task *task);

/* Appends what qmaster may forget, as a session_request has it. */
void roster_list_reaped(const struct roster *roster, struct ids *out);
/* qmaster has forgotten what that list named. An empty one only tidies up. */
void roster_confirm_forgotten(struct roster *roster, const struct ids *listed);
