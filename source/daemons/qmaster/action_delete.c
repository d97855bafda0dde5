/* Deleting jobs and tasks. */
#include "actions.h"

#include "execds.h"
#include "reporting.h"
#include "sessions.h"
#include "watch.h"

static void mail_about(struct master *master, const struct job *job, const char *reason)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    job_unpack(job, false, &spec);
    mail_job_deleted(master->mailbox, master->catalog.config, &(struct mail_topic){ .spec = &spec, .job = job_id(job) },
                     reason);
}

/* `who` is NULL for qmaster itself. The caller then calls job_changed(). */
static void delete_waiting(struct master *master, struct job *job, const struct ranges *waiting,
                           const struct identity *who, const char *reason)
{
    if (waiting->count == 0)
        return;
    watch_report(master, job, OUTCOME_NEVER_RAN, waiting, 0, reason);
    sessions_note_end(master, job, waiting, &(struct run_report){ .reason = (char *)reason }, true);
    job->has_failed = true;
    report_job_event(master, job, waiting->items[0].first, "deleted", "", who ? who->user : NULL,
                     who ? who->host : NULL, who ? "job deleted" : reason);
    report_job_event(master, job, waiting->items[0].first, "finished", "", NULL, NULL, "job exited");
    if (job->mails_on_abort && !who) /* Grid Engine is silent about a waiting job that a person deletes */
        mail_about(master, job, reason);
    for (uint32_t i = 0; i < waiting->count; i++)
        job_finish_tasks(master, job, waiting->items[i]);
}

static void mark_deleted(struct master *master, struct run *run, const char *by, bool by_master)
{
    run->record.deleted_by_master = by_master && (!run->record.deleted_by || run->record.deleted_by_master);
    if (!run->record.deleted_by) {
        run->record.deleted_by = xstrdup(by);
        run->deleted_usec = monotonic_usec();
    }
    run_changed(master, run);
}

void job_delete(struct master *master, struct job *job, const char *by, const char *reason)
{
    AUTO(ranges_free) struct ranges waiting = { 0 };
    struct run *run;
    taskmap_select(&job->tasks, ALL_TASKS, 0, TASK_RUNNING, &waiting);
    delete_waiting(master, job, &waiting, NULL, reason);
    LIST_FOREACH (run, &job->runs, of_job)
        mark_deleted(master, run, by, true);
    job_changed(master, job);
}

static void note_deleted(const struct target *target, const struct ranges *waiting)
{
    const char *user = target->peer->who.user;
    if (waiting->count == 0)
        return;
    if (target->whole || !job_is_array(target->job)) {
        peer_note(target->peer, 0, "%s has deleted job %u", user, job_id(target->job));
    } else if (waiting->count == 1 && range_size(waiting->items[0]) == 1) {
        peer_note(target->peer, 0, "%s has deleted %s", user, task_label(target->job, waiting->items[0].first).text);
    } else {
        AUTO(buf_free) struct buf tasks = { 0 };
        ranges_format_tasks(waiting, &tasks);
        peer_note(target->peer, 0, "%s has deleted job-array tasks %s of job %u", user, tasks.data,
                  job_id(target->job));
    }
}

void action_delete(const struct target *target)
{
    struct peer *peer = target->peer;
    struct master *master = peer->master;
    struct job *job = target->job;
    AUTO(freep) char *by = xasprintf("%s@%s", peer->who.user, peer->who.host), *reason = xasprintf("deleted by %s", by);
    AUTO(vec_free) struct vec runs = target_runs(target);
    AUTO(ranges_free) struct ranges waiting = { 0 };
    const struct qmaster_params *params = &master->catalog.config->qmaster;
    bool force = target->action->force && (peer_is_operator(peer) || params->enable_forced_qdel);
    EACH (struct run, run, &runs)
        force |= params->forced_qdel_if_unknown && (run_instance(run)->state & INSTANCE_UNKNOWN);
    bool all_in_deletion = runs.count > 0;

    EACH (struct run, run, &runs) {
        if (force)
            peer_note(peer, 0, "%s forced the deletion of %s", peer->who.user, task_label(job, run->record.task).text);
        else if (!run->record.deleted_by)
            peer_note(peer, 0, "%s has registered the %s for deletion", peer->who.user,
                      task_label(job, run->record.task).text);
        if (!run->record.deleted_by)
            report_job_event(master, job, run->record.task, "deleted", "r", peer->who.user, peer->who.host,
                             "job deleted");
        all_in_deletion &= run->record.deleted_by && !force;
        mark_deleted(master, run, by, false);
    }
    if (runs.count && !all_in_deletion && job->mails_on_abort)
        mail_about(master, job, reason);
    if (all_in_deletion)
        peer_note(peer, 0, "job %u is already in deletion", job_id(job));
    taskmap_select(&job->tasks, target->tasks, 0, TASK_RUNNING, &waiting);
    note_deleted(target, &waiting);
    delete_waiting(master, job, &waiting, &peer->who, reason);
    job_changed(master, job);
    /* A host that is down kills the run when it comes back and hears that we do not know it. */
    EACH (struct run, run, &runs)
        if (force)
            run_abandon(master, run, FAILED_AFTER_JOB, NULL);
}
