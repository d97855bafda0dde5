/* What becomes of the runs on a host that stays silent. If it comes back, it kills those that we no longer know. */
#include "leftovers.h"
#include "parts.h"

/* A job that is over or deleted waits this long at most for a silent host. */
#define PARTING_USEC (30 * USEC_PER_SEC)

static bool may_go_elsewhere(const struct master *master, const struct run *run)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    job_unpack(run->job, false, &spec);
    const struct checkpoint *checkpoint = catalog_find(&master->catalog, KIND_CHECKPOINT, spec.request.checkpoint);
    return checkpoint ? strchr(checkpoint_occasions(checkpoint, &spec), 'r') != NULL : run_may_repeat(run);
}

static void judge_run(struct master *master, struct run *run, double silence)
{
    const struct config *config = execd_config(master, run->execd);
    const struct qmaster_params *params = &master->catalog.config->qmaster;
    bool overdue = config->reschedule_unknown.value > 0 && !params->no_auto_rescheduling &&
                   silence > config->reschedule_unknown.value;
    double age =
        usec_to_seconds(now_usec()) - usec_to_seconds(run->record.start_usec + sched_duration_offset(master->sched));
    /* Scripts follow qdel with qdel -f, and expect to find the job in dr meanwhile. */
    if (run->record.deleted_by &&
        monotonic_usec() - run->deleted_usec < MIN(PARTING_USEC, seconds_to_usec(config->max_unheard.value)))
        return;
    if (run->record.deleted_by)
        run_abandon(master, run, FAILED_AFTER_JOB, NULL);
    else if (overdue && (run->record.requeued_by || may_go_elsewhere(master, run)))
        run_abandon(master, run, FAILED_RESCHEDULED, "its host did not answer for longer than reschedule_unknown");
    else if (overdue && params->reschedule_kill)
        run_abandon(master, run, FAILED_AFTER_JOB, "its host did not answer for longer than reschedule_unknown");
    else if (params->enforce_master_limit &&
             age > MIN(run_limit(master, run, LIMIT_RT, true).value, run_limit(master, run, LIMIT_RT, false).value))
        run_abandon(master, run, FAILED_LIMIT, "it exceeded its run time on a host that does not answer");
}

/* One part's end can take others with it, so the search starts anew after each. */
static bool abandon_a_part(struct master *master, const struct execd *execd, bool lost, bool parted)
{
    struct part *part;
    LIST_FOREACH (part, &execd->parts, of_host) {
        struct run *run = part->run;
        if (lost && !run->record.tight && !run_is_winding_up(run) && master->catalog.config->qmaster.reschedule_slave &&
            run_may_repeat(run))
            run_abort(master, run, FAILED_RESCHEDULED, "one of its hosts does not answer");
        if (lost || (parted && run_is_winding_up(run))) {
            part_abandon(master, part, "it does not answer");
            return true;
        }
    }
    return false;
}

static void log_loss(const struct master *master, struct execd *execd)
{
    uint32_t count = 0;
    const struct run *run;
    if (execd->absence == ABSENCE_LOST || master->catalog.config->qmaster.simulate_execds)
        return;
    LIST_FOREACH (run, &execd->runs, of_host)
        count++;
    execd->absence = ABSENCE_LOST;
    log_warning("the host %s is lost: it has been silent for longer than max_unheard; jobs on it: %u", execd->host,
                count);
}

void lost_hosts_tick(struct master *master)
{
    MAP_EACH (const struct host, host, &master->catalog.objects[KIND_HOST]) /* also those that never call */
        if (!streq(host->name, GLOBAL))
            execd_get(master, host->name);
    uint64_t now = monotonic_usec();
    MAP_EACH (struct execd, execd, &master->execds) {
        if (execd->peer)
            continue;
        double silence = usec_to_seconds(now - execd->heard_usec) - execd_config(master, execd)->max_unheard.value;
        bool deleted = !catalog_find(&master->catalog, KIND_HOST, execd->host);
        if (silence > 0 && !deleted)
            log_loss(master, execd);
        while (abandon_a_part(master, execd, silence > 0, now - execd->heard_usec > PARTING_USEC))
            continue;
        for (struct run *run = LIST_FIRST(&execd->runs), *next; run && silence > 0; run = next) {
            next = LIST_NEXT(run, of_host);
            if (!run->record.simulated && !run_is_winding_up(run))
                judge_run(master, run, silence);
        }
        if (silence > 0 || deleted)
            leftovers_give_up(master, execd);
    }
}
