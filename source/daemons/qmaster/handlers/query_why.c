#include "handlers/query_why.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "sched/describe.h"

#define MOST_PREDECESSORS 5 /* that are named */
#define MOST_PREEMPTIONS 8

/* Of those that do not run. */
static uint32_t task_states(const struct job *job)
{
    uint32_t states = 0;
    SPANS_EACH(span, &job->tasks)
    states |= span->state & TASK_RUNNING ? 0 : span->state;
    return states;
}

/* For a job that is not in line. */
static uint32_t standing(const struct job *job, bool plain)
{
    uint32_t states = task_states(job);
    bool together = job_request(job)->together;
    bool has_ready = taskset_first_ready(&job->tasks) && !(together && states & TASK_NOT_READY);
    if (job_awaits_jobs(job) || (states & TASK_HOLD_ARRAY && !has_ready))
        return plain ? WAIT_WHY_DEPENDENCIES : WAIT_DEPENDENCIES;
    if (job_awaits_time(job))
        return plain ? WAIT_WHY_START_TIME : WAIT_START_TIME;
    if (job->pins)
        return REPLY_BEING_CHANGED;
    if (has_ready)
        return !plain ? WAIT_TASK_LIMIT : together ? WAIT_WHY_TOGETHER_LIMIT : WAIT_WHY_TASK_LIMIT;
    if (states & TASK_PAUSED)
        return REPLY_PAUSES;
    if (states & TASK_ERROR)
        return plain ? WAIT_WHY_IN_ERROR : WAIT_IN_ERROR;
    if (states & TASK_HOLDS)
        return plain ? WAIT_WHY_HELD : WAIT_HELD;
    return plain ? WAIT_WHY_RUNNING : 0;
}

struct predecessor {
    const struct job *job;
    enum wait_code code;
    uint32_t task; /* that the code is true of, or 0 for the job */
    bool by_task;
};

static bool is_suspended(const struct job *job)
{
    const struct run *run = LIST_FIRST(&job->runs);
    return job->run_count == 1 && (run->record.suspended || run->allocation->suspension);
}

/* By its tasks in that range. The one that is least likely to end by itself counts. */
static struct predecessor judge(const struct job *job, struct range tasks, bool by_task)
{
    uint32_t task, held = 0;
    if ((task = taskset_first(&job->tasks, tasks, TASK_ERROR, TASK_RUNNING)))
        return (struct predecessor){ job, WAIT_WHY_AFTER_ERROR, task, by_task };
    for (uint32_t hold = TASK_HOLD_USER; hold & TASK_HOLDS_OF_PEOPLE && !held; hold <<= 1)
        held = taskset_first(&job->tasks, tasks, hold, TASK_RUNNING);
    if (held)
        return (struct predecessor){ job, WAIT_WHY_AFTER_HELD, held, by_task };
    const struct run *run = LIST_FIRST(&job->runs);
    enum wait_code code = is_suspended(job)                                                   ? WAIT_WHY_AFTER_SUSPENDED
                          : run                                                               ? WAIT_WHY_AFTER_RUNNING
                          : !job->sched.ready && standing(job, true) == WAIT_WHY_DEPENDENCIES ? WAIT_WHY_AFTER_DEPENDENT
                                                                                              : WAIT_WHY_AFTER_WAITING;
    return (struct predecessor){ job, code, 0, by_task };
}

static void name_predecessor(const struct core *core, struct predecessor one, struct vec *reasons)
{
    const struct job *job = one.job;
    const struct setback *setback = one.code == WAIT_WHY_AFTER_ERROR ? setback_find(job, one.task) : NULL;
    struct date_text date = date_format(job->start_after_usec, DATE_EPOCH);
    AUTO(freep) char *task = one.task && job_is_array(job) ? xasprintf("%u", one.task) : NULL;
    if (one.code == WAIT_WHY_AFTER_WAITING && !sched_could_ever_start(core_sched(core), &job->sched))
        one.code = WAIT_WHY_AFTER_HOPELESS;
    reasons_add(reasons, one.code, "%u%s%s%s%s", job_id(job), job->name, one.by_task ? "1" : "", task,
                setback                                                      ? setback->error
                : one.code == WAIT_WHY_AFTER_WAITING && job_awaits_time(job) ? date.text
                                                                             : "");
}

struct roll {
    struct predecessor named[MOST_PREDECESSORS + 1]; /* in the order of their codes */
    uint32_t count;
    uint32_t others[4]; /* in error, held, waiting and running */
};

static void roll_add(struct roll *roll, struct predecessor one)
{
    uint32_t place = roll->count;
    for (; place && roll->named[place - 1].code > one.code; place--)
        roll->named[place] = roll->named[place - 1];
    roll->named[place] = one;
    if (roll->count < MOST_PREDECESSORS) {
        roll->count++;
        return;
    }
    enum wait_code code = roll->named[MOST_PREDECESSORS].code;
    roll->others[(code > WAIT_WHY_AFTER_ERROR) + (code > WAIT_WHY_AFTER_HELD) + (code > WAIT_WHY_AFTER_WAITING)]++;
}

/* The tasks of an array that the job's held ones may be waiting for. */
static struct range awaited_tasks(const struct job *job, const struct job *array)
{
    struct range held = { 0, 0, 1 };
    SPANS_EACH(span, &job->tasks)
    if (span->state & TASK_HOLD_ARRAY)
        held = (struct range){ held.first ? held.first : span->first, span->last, 1 };
    return tasks_overlapping(held, MAX(job->array.step, 1), MAX(array->array.step, 1));
}

static void name_predecessors(const struct core *core, const struct job *job, struct job_details *details)
{
    struct roll roll = { 0 };
    uint32_t others = 0;
    bool awaits_tasks = task_states(job) & TASK_HOLD_ARRAY;
    for (uint32_t i = 0; i < details->predecessors.count; i++)
        roll_add(&roll, judge(core_job(core, details->predecessors.items[i]), ALL_TASKS, false));
    for (uint32_t i = 0; awaits_tasks && i < details->task_predecessors.count; i++) {
        const struct job *array = core_job(core, details->task_predecessors.items[i]);
        struct range tasks = awaited_tasks(job, array);
        if (taskset_first(&array->tasks, tasks, 0, 0))
            roll_add(&roll, judge(array, tasks, true));
    }
    for (uint32_t i = 0; i < roll.count; i++)
        name_predecessor(core, roll.named[i], &details->reasons);
    if (roll.count == 0) /* they have just ended */
        reasons_add(&details->reasons, WAIT_WHY_DEPENDENCIES, "%s", "");
    for (size_t i = 0; i < ARRAY_SIZE(roll.others); i++)
        others += roll.others[i];
    AUTO(reason_clear) struct reason rest = reason_make(WAIT_WHY_MORE_PREDECESSORS, "%u", others);
    for (size_t i = 0; i < ARRAY_SIZE(roll.others); i++)
        strv_push_owned(&rest.arguments, roll.others[i] ? xasprintf("%u", roll.others[i]) : xstrdup(""));
    if (others)
        vec_push(&details->reasons, object_copy(&reason_type, &rest));
}

/* "It is running" would be wrong. */
static bool is_displaced_or_waits(const struct job *job)
{
    const struct run *run = LIST_FIRST(&job->runs);
    return job->run_count == 1 &&
           (run->record.lent || run->record.displacement || (run->record.awaited.size && run->record.preempted.count));
}

/* Names the holds if a plain qrls would leave one. */
static void name_holds(struct vec *reasons, uint32_t states)
{
    if (states & (TASK_HOLD_OPERATOR | TASK_HOLD_SYSTEM))
        reasons_add(reasons, WAIT_WHY_HELD, "%s",
                    (const char *[]){ "", "u", "o", "uo", "s", "us", "os", "uos" }[states & TASK_HOLDS_OF_PEOPLE]);
    else
        vec_push(reasons, object_copy(&reason_type, &(struct reason){ WAIT_WHY_HELD }));
}

/* All that keeps it out of line, since mending one cause would not be enough. */
static void explain_standing(const struct core *core, const struct job *job, struct job_details *details)
{
    uint32_t code = standing(job, true), states = task_states(job);
    struct vec *reasons = &details->reasons;
    if (code == WAIT_WHY_DEPENDENCIES)
        name_predecessors(core, job, details);
    else if (code == WAIT_WHY_HELD)
        name_holds(reasons, states);
    else if (code != WAIT_WHY_START_TIME && !(code == WAIT_WHY_RUNNING && is_displaced_or_waits(job)))
        vec_push(reasons, object_copy(&reason_type, &(struct reason){ code == WAIT_WHY_RUNNING && is_suspended(job)
                                                                          ? WAIT_WHY_RUN_SUSPENDED
                                                                          : code }));
    if (job_awaits_time(job))
        reasons_add(reasons, WAIT_WHY_START_TIME, "%s", date_format(job->start_after_usec, DATE_EPOCH).text);
    if (code != WAIT_WHY_HELD && !taskset_first(&job->tasks, ALL_TASKS, 0, TASK_HOLDS_OF_PEOPLE | TASK_RUNNING) &&
        states & TASK_HOLDS_OF_PEOPLE)
        name_holds(reasons, states);
    AUTO(reason_clear) struct reason question = { 0 };
    if (job->run_count == 0 && !core_awaits_groups(core, job_request(job), &question))
        sched_explain_never(core_sched(core), &job->sched, reasons);
}

static void explain_closures(const struct core *core, const char *name, struct strv *hosts, struct vec *out)
{
    static const uint32_t codes[CLOSURE_KINDS] = {
        [CLOSURE_DISABLED] = WAIT_WHY_DISABLED_FOR,    [CLOSURE_SICK] = WAIT_WHY_HOST_SICK,
        [CLOSURE_UNCHECKED] = WAIT_WHY_HOST_UNCHECKED, [CLOSURE_REBOOT_PENDING] = WAIT_WHY_HOST_REBOOTS,
        [CLOSURE_REBOOTING] = WAIT_WHY_HOST_REBOOTS,   [CLOSURE_REBOOT_FAILED] = WAIT_WHY_HOST_NOT_REBOOTED,
        [CLOSURE_POWERING_OFF] = WAIT_WHY_HOST_OFF,    [CLOSURE_OFF] = WAIT_WHY_HOST_OFF,
        [CLOSURE_POWERING_ON] = WAIT_WHY_HOST_STARTS,  [CLOSURE_POWER_FAILED] = WAIT_WHY_HOST_NOT_UP,
    };
    const char *host = strchr(name, '@') + 1;
    const struct node *node = sched_node(core_sched(core), host);
    AUTO(closures_free) struct vec closures = { 0 };
    EACH (struct instance, instance, node_instances(node))
        if (streq(instance_name(instance), name))
            core_list_queue_closures(core, instance, &closures);
    if (strv_add(hosts, host))
        core_list_host_closures(core, host, &closures);
    EACH (struct closure, closure, &closures)
        if (codes[closure->kind] && (closure->kind != CLOSURE_DISABLED || closure->reason))
            reasons_add(out, codes[closure->kind], "%s%s%s%s", name, host, closure->reason, closure->author);
}

/* The scheduler knows jobs by number alone, and of a closed instance only that it is. */
static void explain_in_line(const struct core *core, const struct job *job, struct vec *reasons)
{
    uint32_t id;
    sched_explain_job(core_sched(core), &job->sched, reasons);
    AUTO(strv_free) struct strv closed = { 0 }, hosts = { 0 };
    EACH (struct reason, reason, reasons) {
        if (reason->code == WAIT_WHY_RESERVED_BY_JOB && parse_u32(reason->arguments.items[0], &id))
            text_replace(&reason->arguments.items[1], core_job(core, id)->name);
        if (reason->code == WAIT_WHY_DISABLED || reason->code == WAIT_WHY_HOST_DOWN)
            strv_split(&closed, reason->arguments.items[0], LIST_SEPARATORS);
    }
    EACH (char, name, &closed)
        explain_closures(core, name, &hosts, reasons);
}

static void name_preemption(const struct job *job, uint32_t task, enum wait_code code, const char *others,
                            uint64_t usec, uint32_t *count, struct vec *reasons)
{
    AUTO(freep) char *number = job_is_array(job) ? xasprintf("%u", task) : NULL;
    if (++*count <= MOST_PREEMPTIONS)
        reasons_add(reasons, code, "%s%s%s", number, others, date_format(usec, DATE_EPOCH).text);
}

static void explain_preemptions(const struct core *core, const struct job *job, struct vec *reasons)
{
    uint32_t count = 0;
    const struct run *run;
    LIST_FOREACH (run, &job->runs, of_job) {
        const struct run_record *record = &run->record;
        AUTO(buf_free) struct buf victims = { 0 };
        bool ends = record->displacement >= DISPLACE_REQUEUE;
        if ((ends || record->lent) && record->preempted_by.count)
            name_preemption(job, record->task, ends ? WAIT_WHY_ENDING_FOR : WAIT_WHY_SUSPENDED_FOR,
                            record->preempted_by.items[record->preempted_by.count - 1], record->displaced_usec, &count,
                            reasons);
        strv_join(&record->preempted, ", ", &victims);
        if (record->preempted.count)
            name_preemption(job, record->task, record->awaited.size ? WAIT_WHY_AWAITS_VICTIMS : WAIT_WHY_HAS_PREEMPTED,
                            victims.data, record->start_usec, &count, reasons);
    }
    if (job->extras)
        MAP_EACH (const struct setback, setback, &job->extras->setbacks)
            if (setback->preempted_by)
                name_preemption(job, setback->task, WAIT_WHY_REQUEUED_FOR, setback->preempted_by,
                                setback->preempted_usec, &count, reasons);
    uint64_t barred_usec = core_preempts_after(core, job);
    if (barred_usec)
        name_preemption(job, taskset_first_ready(&job->tasks), WAIT_WHY_MAY_NOT_PREEMPT, "", barred_usec, &count,
                        reasons);
    if (count > MOST_PREEMPTIONS)
        reasons_add(reasons, WAIT_WHY_MORE_PREEMPTIONS, "%u", count - MOST_PREEMPTIONS);
}

void query_explain(const struct core *core, const struct job *job, bool plain, struct job_details *details)
{
    AUTO(reason_clear) struct reason question = { 0 };
    struct vec *reasons = &details->reasons;
    if (!plain && !sched_config_explains(catalog_sched_config(core_catalog(core)), job_id(job))) {
        vec_push(reasons, object_copy(&reason_type, &(struct reason){ WAIT_NO_JOB_INFO }));
        return;
    }
    if (!plain) /* as in Grid Engine, these stand first, and for every job */
        sched_explain_closed(core_sched(core), reasons);
    if (!job->sched.ready && plain)
        explain_standing(core, job, details);
    else if (!job->sched.ready && standing(job, false))
        vec_push(reasons, object_copy(&reason_type, &(struct reason){ standing(job, false) }));
    else if (job->sched.ready && core_totals(core).scheduler_paused)
        vec_push(reasons, object_copy(&reason_type, &(struct reason){ WAIT_WHY_SCHEDULER_STOPPED }));
    else if (job->sched.ready && core_awaits_groups(core, job_request(job), &question))
        vec_push(reasons, object_copy(&reason_type, &question));
    else if (job->sched.ready && plain)
        explain_in_line(core, job, reasons);
    else if (job->sched.ready)
        sched_explain_open(core_sched(core), &job->sched, reasons);
    if (plain)
        explain_preemptions(core, job, reasons);
    EACH (struct refusal, refusal, job->extras ? &job->extras->refusals : &(struct vec){ 0 })
        if (refusal->tries)
            reasons_add(reasons, REPLY_TURNED_AWAY, "%s%s", refusal->host, refusal->reason);
}
