#include "core/preempt_action.h"

#include "base/number.h"
#include "core/dispatch.h"
#include "core/output.h"
#include "core/preempt.h"
#include "core/run.h"
#include "core/run_end.h"
#include "core/target.h"

/* JOB[/TASKS], by number. */
static int find_job(const struct core *core, const char *text, struct job **ret, struct ranges *tasks,
                    struct error *err)
{
    AUTO(freep) char *name = xstrndup(text, strcspn(text, "/"));
    uint32_t id;
    if (!parse_u32(name, &id) || !(*ret = job_find(core, id)))
        return error_refuse(err, REPLY_NO_SUCH_JOB, "%s", name);
    if (text[strlen(name)])
        return ranges_parse(text + strlen(name) + 1, RANGE_TASKS, tasks, err);
    ranges_push(tasks, ALL_TASKS);
    return 0;
}

/* Returns 1 if the run can give way. What it has given up already stays so. */
static int judge(struct core *core, const struct action *action, struct victim *victim, struct error *err)
{
    const struct run *run = victim->allocation->owner;
    enum displacement how = action->displacement;
    bool is_in_reach = preempt_judge_any(victim, core);
    if (run->allocation->advance || !(is_in_reach || (action->force && how >= DISPLACE_REQUEUE)))
        return 0;
    if (is_in_reach && (how == DISPLACE_AS_FITS || run_is_ending(run)))
        return 1;
    if (how == DISPLACE_REQUEUE &&
        (run->job->interactive || !(action->force || victim->how == how || run_may_repeat(core, run))))
        return error_refuse(err, REPLY_PREEMPTEE_NOT_RERUNNABLE, "%s", task_name(run->job, run->record.task).text);
    *victim = (struct victim){ run->allocation, MAX(how, run->allocation->lent), how <= run->allocation->lent, true };
    return 1;
}

static int list_victims(struct core *core, const struct action *action, const char *text, struct map *seen,
                        struct buf *victims, struct error *err)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    struct job *job;
    bool has_any = false;
    if (find_job(core, text, &job, &tasks, err) < 0)
        return -EINVAL;
    AUTO(vec_free) struct vec runs = job_runs(job);
    EACH (struct run, run, &runs) {
        struct victim victim = { run->allocation };
        int rc = ranges_contain(&tasks, run->record.task) ? judge(core, action, &victim, err) : 0;
        if (rc < 0)
            return rc;
        has_any |= rc;
        if (rc && !map_put_bytes(seen, &run->record.id, sizeof run->record.id, run))
            buf_append(victims, &victim, sizeof victim);
    }
    return has_any ? 0 : error_refuse(err, REPLY_PREEMPTEE_NOT_RUNNING, "%u", job_id(job));
}

static void announce(struct core *core, struct caller caller, const struct job *job, const struct buf *victims)
{
    struct task_name own = task_name(job, taskset_first_ready(&job->tasks));
    bool has_any = false;
    ITEMS_EACH (struct victim, victim, victims) {
        const struct run *run = victim->allocation->owner;
        struct task_name name = task_name(run->job, run->record.task);
        has_any |= !run_is_ending(run);
        if (!run_is_ending(run))
            reply(core, caller, 0, REPLY_PREEMPTED, "%s%s%s", caller.who->user, name.text, own.text);
    }
    if (!has_any)
        reply(core, caller, 0, REPLY_PREEMPTOR_FITS, "%s", own.text);
}

/* The operator vouches that they are dead. */
static void give_up_absent_victims(struct core *core, const struct run *run)
{
    for (size_t i = 0; i < run->record.awaited.size / sizeof(uint64_t); i++) {
        struct run *victim = run_find(core, ((const uint64_t *)run->record.awaited.data)[i]);
        if (victim && !victim->host->link && !victim->record.simulated)
            run_abandon(core, victim, FAILED_AFTER_JOB, NULL);
    }
}

static int preempt(struct core *core, struct caller caller, const struct action *action, struct error *err)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    AUTO(map_free) struct map seen = { 0 };
    AUTO(buf_free) struct buf victims = { 0 };
    struct job *job;
    if (!core_is_operator(core, caller.who))
        return error_refuse(err, REPLY_NEEDS_ROLE, "%s%s", caller.who->user, "operator");
    if (action->targets.count < 2 || action->displacement >= DISPLACEMENTS)
        return error_refuse(err, REPLY_PREEMPTEE_MISSING, "");
    if (find_job(core, action->targets.items[0], &job, &tasks, err) < 0)
        return -EINVAL;
    if (!job->sched.ready)
        return error_refuse(err, REPLY_PREEMPTOR_NOT_WAITING, "%u", job_id(job));
    if (!ranges_contain(&tasks, taskset_first_ready(&job->tasks)))
        return error_refuse(err, REPLY_PREEMPTOR_NOT_NEXT, "%u%u", job_id(job), taskset_first_ready(&job->tasks));
    for (uint32_t i = 1; i < action->targets.count; i++)
        if (list_victims(core, action, action->targets.items[i], &seen, &victims, err) < 0)
            return -EINVAL;
    struct decision decision = sched_start_in_place_of(core->sched, &job->sched, &victims);
    if (decision.kind == DECISION_START) {
        announce(core, caller, job, &decision.victims);
        const struct run *run = dispatch_start(core, &decision, caller.who);
        if (action->force)
            give_up_absent_victims(core, run);
    }
    buf_free(&decision.victims);
    return decision.kind == DECISION_START ? 0 : error_refuse(err, REPLY_PREEMPTION_IN_VAIN, "%u", job_id(job));
}

void preempt_by_hand(struct core *core, struct caller caller, const struct action *action)
{
    struct error err;
    if (preempt(core, caller, action, &err) < 0)
        reply_error(core, caller, &err);
}
