/* The jobs that qmaster holds. A job keeps only what listings and scheduling need; the rest stays packed. */
#pragma once

#include "content.h"
#include "model/taskmap.h"

/* What few jobs have. */
struct job_extras {
    struct ids predecessors, successors;           /* -hold_jid: those that still exist */
    struct ids task_predecessors, task_successors; /* -hold_jid_ad */
    struct ids required;                           /* -hold_jid_ok: those that have yet to succeed */
    struct strv errors;                            /* task=reason */
    struct buf unknown;
};

struct job {
    struct sched_job sched; /* with the id */
    struct content *spec, *environment, *script;
    char *name;
    struct job_extras *extras;
    LIST_HEAD(, run) runs;
    uint64_t submitted_usec, start_after_usec;
    struct taskmap tasks;
    struct range array; /* all 0 for a job that is no array */
    uint32_t run_count, task_concurrency;
    struct heap_node timer; /* in master->start_times until start_after_usec */
    bool changed, watched, mails_on_abort, interactive, has_failed;
    bool started_at_once; /* -now y has been met */
};

static inline struct job *job_find(const struct master *master, uint32_t id)
{
    return idmap_get(&master->jobs, id);
}

static inline uint32_t job_id(const struct job *job)
{
    return job->sched.id;
}

static inline const struct request *job_request(const struct job *job)
{
    return sched_job_request(&job->sched);
}

static inline const char *job_owner(const struct job *job)
{
    return job_request(job)->owner.user;
}

static inline bool job_is_array(const struct job *job)
{
    return job->array.step != 0;
}

static inline bool job_awaits_jobs(const struct job *job)
{
    return job->extras && (job->extras->predecessors.count || job->extras->required.count);
}

/* Uses up a number. */
uint32_t job_next_id(struct master *master);
/* Makes a job of a checked request, and takes the reference to the script. The caller then calls job_changed(). */
struct job *job_create(struct master *master, uint32_t id, const struct job_spec *spec, struct content *script);
void job_replace_spec(struct master *master, struct job *job, const struct job_spec *spec);
/* Unpacks the request into a zeroed spec; with the environment only if asked. */
void job_unpack(const struct job *job, bool with_environment, struct job_spec *ret);
struct job_extras *job_extras(struct job *job);
uint32_t job_count_of(const struct master *master, const char *owner);

/* How many tasks could start, but for the job's dependencies and start time. */
uint32_t job_ready_tasks(const struct master *master, const struct job *job);
/* Tells the scheduler whether the job has a task that may start. */
void job_reconsider(struct master *master, struct job *job);
/* Does that, and has the job written to the spool. A job with no task left is freed. */
void job_changed(struct master *master, struct job *job);
/* The tasks are over, and whoever waited for them may go on. The caller then calls job_changed(). */
void job_finish_tasks(struct master *master, struct job *job, struct range tasks);
void job_clear_error(struct job *job, uint32_t task);

int jobs_load(struct master *master, struct error *err);
/* Puts the changed jobs into the open batch. */
void jobs_flush(struct master *master);
/* Lets those jobs go whose start time has come. */
void jobs_tick(struct master *master);
void jobs_reconsider_all(struct master *master);
