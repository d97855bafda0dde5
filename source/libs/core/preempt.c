#include "core/preempt.h"

#include "core/audit.h"
#include "core/lifecycle.h"
#include "core/output.h"
#include "core/run.h"
#include "core/run_end.h"
#include "core/setbacks.h"
#include "core/target.h"

/* How long a job waits for a victim to end, and for a host that is away. Then it goes back in line. */
#define VICTIM_PATIENCE_USEC (900 * USEC_PER_SEC)
#define HOST_PATIENCE_USEC (60 * USEC_PER_SEC)
#define MOST_PREEMPTORS 16 /* that a run's record names */

static bool is_within_reach(const struct run *run)
{
    const struct part *part;
    LIST_FOREACH (part, &run->parts, of_run)
        if (!part->host->link)
            return false;
    return run->host->link || run->record.simulated || run->state == RUN_ORDERED;
}

/* One that has not begun loses nothing by going back in line. */
static bool is_only_ordered(const struct run *run)
{
    return run_awaits_go(run) && !run->job->interactive;
}

static bool is_checkpointed(const struct run *run)
{
    return allocation_request(run->allocation)->checkpoint && !run->job->interactive;
}

bool preempt_judge(struct victim *victim, void *core)
{
    const struct run *run = victim->allocation->owner;
    return preempt_judge_any(victim, core) && (!run->record.by_hand || victim->costs_nothing);
}

bool preempt_may_be_tried(const struct sched_job *job, void *core)
{
    return !core_preempts_after(core, CONTAINER_OF(job, struct job, sched));
}

bool preempt_judge_any(struct victim *victim, struct core *core)
{
    const struct run *run = victim->allocation->owner;
    enum displacement lent = victim->allocation->lent;
    if (run->is_stuck || !is_within_reach(run))
        return false;
    victim->costs_nothing = run_is_ending(run) || lent;
    victim->how = run_is_ending(run)                                                          ? DISPLACE_REQUEUE
                  : lent                                                                      ? lent
                  : is_only_ordered(run) || is_checkpointed(run) || run_may_repeat(core, run) ? DISPLACE_REQUEUE
                                                                                              : DISPLACE_MEMORY;
    return true;
}

uint64_t core_preempts_after(const struct core *core, const struct job *job)
{
    const struct setback *setback = job->extras ? setback_find(job, taskset_first_ready(&job->tasks)) : NULL;
    return setback && setback->preempts_after_usec > core->now_usec ? setback->preempts_after_usec : 0;
}

static void note_in_history(struct core *core, const struct run *victim, const char *by, const struct identity *who)
{
    AUTO(freep) char *job = xasprintf("%u", victim->record.job), *task = xasprintf("%u", victim->record.task),
                     *detail = xasprintf("for job %s", by);
    audit_put(core, who,
              (struct audit_entry){ .kind = AUDIT_JOB,
                                    .object = job,
                                    .action = "pre-empted",
                                    .detail = detail,
                                    .owners = (char *)job_owner(victim->job),
                                    .tasks = job_is_array(victim->job) ? task : NULL },
              0);
}

static void note_preemptor(struct core *core, struct run_record *record, const char *by)
{
    strv_remove(&record->preempted_by, by);
    if (record->preempted_by.count == MOST_PREEMPTORS)
        strv_remove(&record->preempted_by, record->preempted_by.items[0]);
    strv_push(&record->preempted_by, by);
    record->displaced_usec = core->now_usec;
}

static void displace(struct core *core, const struct victim *victim, const char *by, const struct identity *who)
{
    struct run *run = victim->allocation->owner;
    AUTO(freep) char *reason = xasprintf("pre-empted by job %s", by);
    core_log(core, LOG_LEVEL_INFO, "job %s is %s", task_name(run->job, run->record.task).text, reason);
    note_in_history(core, run, by, who);
    note_preemptor(core, &run->record, by);
    if (victim->how != run->allocation->lent || victim->is_by_hand)
        run->record.displacement =
            victim->how == DISPLACE_MEMORY && !victim->is_by_hand ? DISPLACE_AS_FITS : victim->how;
    run->record.lent = victim->how < DISPLACE_REQUEUE ? victim->how : run->record.lent;
    if (victim->how < DISPLACE_REQUEUE) {
        run_save(core, run);
        sched_displace(core->sched, run->allocation, victim->how);
    } else if (victim->how == DISPLACE_END) {
        run_abort(core, run, FAILED_AFTER_JOB, reason);
    } else if (!is_only_ordered(run) || !run_withdraw(core, run, RUN_IS_RECALLED, NULL, NULL)) {
        run_abort(core, run, is_checkpointed(run) ? FAILED_MIGRATING : FAILED_RESCHEDULED, reason);
    }
}

/* The shepherds of an earlier release do not say when they have stopped. */
static bool is_in_the_way(const struct run *victim)
{
    if (!victim || run_is_ending(victim))
        return victim;
    return victim->record.lent && !victim->has_stopped && victim->record.amendable && !run_awaits_go(victim);
}

void preempt_for(struct core *core, struct run *run, const struct buf *victims, const struct identity *who)
{
    struct task_name name = task_name(run->job, run->record.task);
    run->waits_since_usec = core->uptime_usec;
    run->record.borrows = run->allocation->borrows;
    run->record.by_hand = who && victims->size;
    ITEMS_EACH (struct victim, victim, victims) {
        const struct run *other = victim->allocation->owner;
        uint64_t id = other->record.id;
        if (!run_is_ending(other)) {
            strv_push(&run->record.preempted, task_name(other->job, other->record.task).text);
            displace(core, victim, name.text, who);
        }
        if (is_in_the_way(run_find(core, id)))
            buf_append(&run->record.awaited, &id, sizeof id);
    }
}

static bool is_overdue(const struct core *core, const struct run *run, const struct exec_host *host)
{
    return core->uptime_usec >= MAX(run->waits_since_usec, host->heard_usec) + HOST_PATIENCE_USEC;
}

enum room preempt_room(struct core *core, const struct run *run)
{
    enum room room = ROOM_IS_FREE;
    for (size_t i = 0; i < run->record.awaited.size / sizeof(uint64_t); i++) {
        struct run *victim = run_find(core, ((const uint64_t *)run->record.awaited.data)[i]);
        if (!is_in_the_way(victim))
            continue;
        if ((victim->is_stuck |= core->uptime_usec >= run->waits_since_usec + VICTIM_PATIENCE_USEC) ||
            (!victim->host->link && !victim->record.simulated && is_overdue(core, run, victim->host)))
            return ROOM_IS_LOST;
        room = ROOM_IS_AWAITED;
    }
    if (room != ROOM_IS_FREE || core->catalog.config->qmaster.simulate_execds)
        return room;
    /* After a restart, its own hosts may have yet to call. */
    EACH (struct grant, grant, &run->record.grants) {
        const struct exec_host *host = core_host(core, grant->host);
        if (!host->link)
            return is_overdue(core, run, host) ? ROOM_IS_LOST : ROOM_IS_AWAITED;
    }
    return ROOM_IS_FREE;
}

void run_restore_booking(struct sched *sched, const struct run *run, struct allocation *allocation)
{
    if (run->record.changes.count)
        sched_amend(sched, allocation, allocation_request(allocation), run->terms->seconds, NULL);
    if (run->record.borrows)
        sched_restore_borrower(sched, allocation);
    if (run->record.suspended)
        sched_set_stopped(sched, allocation, true);
}
