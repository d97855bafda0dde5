#include "core/lost_hosts.h"

#include "core/audit.h"
#include "core/host.h"
#include "core/leftovers.h"
#include "core/operation.h"
#include "core/output.h"
#include "core/run.h"
#include "core/run_end.h"

#define HOSTS_A_STEP 16
/* A job that is over or deleted waits this long at most for a silent host. */
#define PARTING_USEC (30 * USEC_PER_SEC)

static bool has_lost_its_jobs(const struct core *core, const struct exec_host *host)
{
    double timeout = core_host_config(core, host)->lost_job_timeout.value;
    return timeout > 0 && usec_to_seconds(core->uptime_usec - host->heard_usec) > timeout;
}

/* One that reschedule_unknown is going to move is left to that. */
static void give_up_lost_run(struct core *core, struct run *run, const struct config *config)
{
    bool movable = run_may_go_elsewhere(core, run),
         moves = run->record.requeued_by || (movable && config->enable_lost_job_reschedule);
    if (!moves && movable && config->reschedule_unknown.value > 0 &&
        !core->catalog.config->qmaster.no_auto_rescheduling)
        return;
    core_log(core, LOG_LEVEL_WARNING, "job %u.%u is lost: %s has been silent for longer than lost_job_timeout",
             run->record.job, run->record.task, run->host->name);
    run_abandon(core, run, moves ? FAILED_RESCHEDULED : FAILED_AFTER_JOB,
                "its host did not answer for longer than lost_job_timeout");
}

static void judge_run(struct core *core, struct run *run, double silence)
{
    const struct config *config = core_host_config(core, run->host);
    const struct qmaster_params *params = &core->catalog.config->qmaster;
    const struct terms *terms = run->terms;
    bool overdue = config->reschedule_unknown.value > 0 && !params->no_auto_rescheduling &&
                   silence > config->reschedule_unknown.value;
    double age =
        usec_to_seconds(core->now_usec) - usec_to_seconds(run->record.start_usec + sched_duration_offset(core->sched));
    /* Scripts follow qdel with qdel -f, and expect to find the job in dr meanwhile. */
    if (run->record.deleted_by &&
        core->uptime_usec - run->deleted_usec < MIN(PARTING_USEC, seconds_to_usec(config->max_unheard.value)))
        return;
    if (run->record.deleted_by)
        run_abandon(core, run, FAILED_AFTER_JOB, NULL);
    else if (overdue && (run->record.requeued_by || run_may_go_elsewhere(core, run)))
        run_abandon(core, run, FAILED_RESCHEDULED, "its host did not answer for longer than reschedule_unknown");
    else if (overdue && params->reschedule_kill)
        run_abandon(core, run, FAILED_AFTER_JOB, "its host did not answer for longer than reschedule_unknown");
    else if (params->enforce_master_limit && silence > 0 &&
             ((terms->seconds > 0 && age > terms->seconds) || (terms->soft_seconds > 0 && age > terms->soft_seconds)))
        run_abandon(core, run, FAILED_LIMIT, "it exceeded its run time on a host that does not answer");
    else if (has_lost_its_jobs(core, run->host) && !run_awaits_go(run))
        give_up_lost_run(core, run, config);
}

/* One part's end can take others with it, so the search starts anew after each. */
static bool abandon_a_part(struct core *core, const struct exec_host *host, bool lost, bool parted)
{
    struct part *part;
    LIST_FOREACH (part, &host->parts, of_host) {
        struct run *run = part->run;
        if (lost && !run->record.tight && run->state != RUN_FINISHING &&
            core->catalog.config->qmaster.reschedule_slave && run_may_repeat(core, run))
            run_abort(core, run, FAILED_RESCHEDULED, "one of its hosts does not answer");
        if (lost || (parted && run->state == RUN_FINISHING)) {
            part_abandon(core, part, "it does not answer");
            return true;
        }
    }
    return false;
}

static void log_loss(struct core *core, struct exec_host *host)
{
    uint32_t count = 0;
    const struct run *run;
    if (host->absence == ABSENCE_LOST || core->catalog.config->qmaster.simulate_execds || host_is_excused(host))
        return;
    LIST_FOREACH (run, &host->runs, of_host)
        count++;
    host->absence = ABSENCE_LOST;
    audit_note(core, NULL, "host", host->name, "gave up the lost", NULL);
    core_log(core, LOG_LEVEL_WARNING,
             "the host %s is lost: it has been silent for longer than max_unheard; jobs on it: %u", host->name, count);
}

static void judge_host(struct core *core, struct exec_host *host)
{
    uint64_t silent_usec = core->uptime_usec - host->heard_usec;
    double silence = usec_to_seconds(silent_usec) - core_host_config(core, host)->max_unheard.value;
    bool deleted = !catalog_find(&core->catalog, KIND_HOST, host->name);
    if (silence > 0 && !deleted)
        log_loss(core, host);
    bool lost = silence > 0 || has_lost_its_jobs(core, host);
    while (abandon_a_part(core, host, lost, silent_usec > PARTING_USEC))
        continue;
    for (struct run *run = LIST_FIRST(&host->runs), *next; run && lost; run = next) {
        next = LIST_NEXT(run, of_host);
        if (!run->record.simulated && run->state != RUN_FINISHING)
            judge_run(core, run, silence);
    }
    if (silence > 0 || deleted)
        leftovers_give_up(core, host);
}

struct round {
    struct operation operation;
    uint32_t next;
};

static enum progress round_step(struct core *core, struct operation *operation)
{
    struct round *round = CONTAINER_OF(operation, struct round, operation);
    for (int count = 0; count < HOSTS_A_STEP && round->next < core->host_list.count; count++) {
        struct exec_host *host = core->host_list.items[round->next++];
        if (!host->link)
            judge_host(core, host);
    }
    return round->next < core->host_list.count ? STEP_MORE : STEP_DONE;
}

static void round_free(struct core *core, struct operation *operation)
{
    core->judging_hosts = false;
    free(CONTAINER_OF(operation, struct round, operation));
}

void lost_hosts_tick(struct core *core)
{
    if (core->judging_hosts)
        return;
    struct round *round = xmalloc(sizeof *round);
    *round = (struct round){ { round_step, round_free } };
    core->judging_hosts = true;
    operation_queue(core, &round->operation);
}
