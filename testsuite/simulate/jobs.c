#include "jobs.h"

#include "base/number.h"
#include "base/pattern.h"
#include "runs.h"
#include "sched/state.h"

#define BIT(index) (UINT64_C(1) << (index))

struct knowledge known;

static struct known_job *find(uint32_t id)
{
    for (uint32_t i = 0; i < known.count; i++)
        if (known.jobs[i].id == id)
            return &known.jobs[i];
    fail("job %u was never added", id);
}

static uint32_t name_index(const char *name)
{
    uint32_t index = 0;
    while (!streq(job_names[index], name))
        index++;
    return index;
}

/* A request that is in progress may have looked at the jobs at any time since then. */
static uint64_t window_start(void)
{
    uint64_t start = sim.step;
    for (const struct client *client = sim.clients; client < sim.clients + MOST_CLIENTS; client++)
        start = client->busy ? MIN(start, client->since_step) : start;
    return start;
}

static uint32_t names_matching(const char *reference)
{
    uint32_t names = 0;
    for (uint32_t name = 0; name < NAMES; name++)
        names |= (uint32_t)pattern_match(reference, job_names[name]) << name;
    return names;
}

/* A pattern need not stand for a name that came only while its request was in progress. */
static bool any_named_before(uint64_t jobs, uint64_t step)
{
    for (uint32_t i = 0; i < known.count; i++)
        if ((jobs & BIT(i)) && known.jobs[i].named_step < step && !job_facts[known.jobs[i].id].may_be_forgiven)
            return true;
    return false;
}

static uint64_t resolve(struct known_job *job, const struct strv *references, bool for_success)
{
    uint64_t certain = 0, start = window_start();
    EACH (char, reference, references) {
        uint32_t id = 0, names = parse_u32(reference, &id) ? 0 : names_matching(reference);
        for (uint32_t i = 0; (names || id < MOST_JOB_ID) && i < known.count; i++) {
            const struct known_job *other = &known.jobs[i];
            bool is_own = other->owner == job->owner;
            if (other == job)
                continue;
            if ((other->id == id && (for_success || other->named_step < start)) ||
                (is_own && (names >> other->name & 1) && other->tasks && other->named_step < start))
                certain |= BIT(i);
            if (for_success && (other->id == id || (is_own && (names & other->names_ever) &&
                                                    (other->tasks || other->ended_step >= start))))
                job->may_need |= BIT(i);
            if (for_success && is_own && (names >> other->name & 1) && other->named_step >= start && start < sim.step)
                known.blurred[job->owner] = true; /* the name may have come too late for its batch to be closed */
        }
        for (uint32_t name = 0; for_success && name < NAMES; name++) {
            struct known_batch *batch = &known.batches[job->owner][name];
            job->doomed |= (names >> name & 1) && any_named_before(batch->failures, start);
            job->may_be_doomed |= (names >> name & 1) && batch->failures;
            job->may_be_doomed |= names && (known.blurred[job->owner] || start < sim.step);
            batch->closed |= names >> name & 1;
        }
    }
    return certain;
}

static void join_batch(struct known_job *job, const char *name)
{
    job->name = name_index(name);
    job->names_ever |= 1U << job->name;
    job->named_step = sim.step;
    struct known_batch *batch = &known.batches[job->owner][job->name];
    if (batch->closed)
        *batch = (struct known_batch){ 0 };
    batch->members |= BIT(job - known.jobs);
}

static uint32_t task_bits(struct range tasks)
{
    uint32_t bits = 0;
    for (uint32_t task = tasks.first; task <= MIN(tasks.last, MOST_TASK_ID); task += tasks.step)
        bits |= 1U << task;
    return bits;
}

static uint64_t numbered(const struct strv *references)
{
    uint64_t jobs = 0;
    EACH (char, reference, references)
        jobs |= BIT(find((uint32_t)strtoul(reference, NULL, 10)) - known.jobs);
    return jobs;
}

static void add(const struct job *job)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    AUTO(ranges_free) struct ranges tasks = { 0 };
    spec_unpack(job->spec, NULL, &spec);
    EXPECT(known.count < MOST_JOBS && job_id(job) < MOST_JOB_ID, "the episode has too many jobs");
    EXPECT(!core_catalog(sim.core)->config->jsv_url || streq(spec.directory, "/verified") || window_start() < sim.step,
           "job %u has gone round the JSV", job_id(job));
    ranges_parse(text_or(spec.tasks, "1"), RANGE_TASKS, &tasks, &(struct error){ 0 });
    struct known_job *own = &known.jobs[known.count++];
    *own = (struct known_job){ job_id(job), streq(job_owner(job), "bob"), .step = tasks.items[0].step };
    for (const struct range *range = tasks.items; range < tasks.items + tasks.count; range++)
        own->tasks |= job->array.last > MOST_TASK_ID ? 1 : task_bits(*range);
    own->all_tasks = own->tasks;
    own->step = spec.array || range_size(tasks.items[0]) == 1 ? MAX(job->array.step, 1) : own->step;
    own->is_array = job_is_array(job);
    for (const struct known_job *other = known.jobs; other < own; other++) {
        EXPECT(other->id != own->id, "job number %u is given out twice", own->id);
        known.blurred[own->owner] |= other->id > own->id;
    }
    own->after = resolve(own, &spec.after_jobs, false);
    own->arrays = resolve(own, &spec.after_tasks, false);
    own->success = resolve(own, &spec.after_success, true);
    own->failure = numbered(&spec.after_failure);
    own->task_success = numbered(&spec.after_task_success);
    join_batch(own, job->name);
}

static void end_tasks(const struct core_event *event)
{
    struct known_job *job = find(job_id(event->job));
    uint32_t bits = job->tasks == 1 ? !event->job->tasks.page_count : task_bits(event->tasks);
    EXPECT((job->tasks & bits) == bits, "a task of job %u ends twice", job->id);
    job->changed_step = sim.step;
    job->failed_tasks |= known.ending_failed ? bits : 0;
    if ((job->tasks &= ~bits))
        return;
    struct known_batch *batch = &known.batches[job->owner][job->name];
    job->ended_step = sim.step;
    batch->failures |= job->failed ? batch->members & BIT(job - known.jobs) : 0;
}

/* The tasks of the other job that this task stands for. */
static uint32_t counterparts(const struct known_job *job, uint32_t task, const struct known_job *other)
{
    uint32_t bits = 0;
    for (uint32_t theirs = 1; theirs <= MOST_TASK_ID; theirs++)
        bits |= (uint32_t)(theirs + other->step > task && theirs < task + job->step) << theirs;
    return other->is_array ? bits : UINT32_MAX;
}

static bool has_seen_failure(const struct known_job *job)
{
    for (uint32_t i = 0; i < known.count; i++)
        if ((job->failure & BIT(i)) && known.jobs[i].failed)
            return true;
    return false;
}

static void check_dependencies(const struct known_job *job, uint32_t task)
{
    EXPECT(!job->doomed, "job %u starts, although a batch that it needs has failed", job->id);
    for (uint32_t i = 0; i < known.count; i++) {
        const struct known_job *other = &known.jobs[i];
        EXPECT(!((job->after | job->success | job->failure) & BIT(i)) || !other->tasks,
               "job %u starts before job %u has ended", job->id, other->id);
        EXPECT(!(job->success & BIT(i)) || !other->failed, "job %u starts, although job %u has failed", job->id,
               other->id);
        uint32_t theirs = counterparts(job, task, other);
        EXPECT(!((job->arrays | job->task_success) & BIT(i)) || !other->is_array || !(other->tasks & theirs),
               "task %u.%u starts before its like in job %u has ended", job->id, task, other->id);
        EXPECT(!(job->task_success & BIT(i)) || !(other->failed_tasks & theirs),
               "task %u.%u starts, although its like in job %u has failed", job->id, task, other->id);
    }
    EXPECT(!job->failure || has_seen_failure(job), "job %u starts, although no job has failed", job->id);
}

static void check_giving_up(const struct known_job *job, uint32_t task)
{
    bool has_cause = job->doomed || job->may_be_doomed;
    bool is_needless = job->failure && !has_seen_failure(job);
    for (uint32_t i = 0; i < known.count; i++) {
        const struct known_job *other = &known.jobs[i];
        has_cause |= (job->may_need & BIT(i)) && other->failed;
        has_cause |= (job->task_success & BIT(i)) && other->failed &&
                     (other->all_tasks == 1 || (other->failed_tasks & counterparts(job, task, other)) ||
                      (!other->tasks && !core_finished(sim.core, other->id)));
        is_needless &= !(job->failure & BIT(i)) || !other->tasks;
    }
    EXPECT(has_cause || is_needless, "job %u is given up, although nothing that it needs has failed", job->id);
}

void known_event(const struct core_event *event)
{
    EXPECT(event->number > known.last_event, "event %lu comes after %lu", event->number, known.last_event);
    if (event->kind == CORE_JOB_ADDED || event->kind == CORE_TASKS_ENDED || event->kind == CORE_RUN_ORDERED)
        known.last_event = event->number;
    if (event->kind == CORE_JOB_ADDED) {
        add(event->job);
    } else if (event->kind == CORE_RUN_ORDERED) {
        check_dependencies(find(job_id(event->job)), event->tasks.first);
        EXPECT(!event->job->pins, "job %u starts, although an action has selected it", job_id(event->job));
    } else if (event->kind == CORE_RUN_ACCOUNTED && !event->part) {
        known.last_run_failed = event->report->failed || event->report->exit_status || event->run->record.deleted_by;
    } else if (event->kind == CORE_RUN_ENDED && event->fate == FATE_OVER) {
        find(job_id(event->job))->failed |= known.ending_failed = known.last_run_failed;
    } else if (event->kind == CORE_TASKS_DELETED || event->kind == CORE_TASK_GIVEN_UP) {
        if (event->kind == CORE_TASK_GIVEN_UP)
            check_giving_up(find(job_id(event->job)), event->tasks.first);
        find(job_id(event->job))->failed = known.ending_failed = true;
    } else if (event->kind == CORE_TASKS_ENDED) {
        end_tasks(event);
    }
}

static void alter(uint32_t code, uint32_t id)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    struct known_job *job = find(id);
    spec_unpack(core_job(sim.core, id)->spec, NULL, &spec);
    if (code == REPLY_HOLD_LIST_MODIFIED) {
        job->after = resolve(job, &spec.after_jobs, false);
    } else if (code == REPLY_ARRAY_LIST_MODIFIED) {
        job->arrays = resolve(job, &spec.after_tasks, false);
    } else if (code == REPLY_SUCCESS_LIST_MODIFIED) {
        job->doomed = job->may_be_doomed = false;
        job->may_need = 0;
        job->success = resolve(job, &spec.after_success, true);
    } else if (name_index(spec.name) != job->name) {
        known.batches[job->owner][job->name].members &= ~BIT(job - known.jobs);
        known.blurred[job->owner] = true;
        join_batch(job, spec.name);
    }
}

void known_reply(const struct reason *reason)
{
    uint32_t code = reason->code;
    if (code == REPLY_HOLD_LIST_MODIFIED || code == REPLY_ARRAY_LIST_MODIFIED || code == REPLY_SUCCESS_LIST_MODIFIED ||
        code == REPLY_OPTION_MODIFIED)
        alter(code, (uint32_t)strtoul(reason->arguments.items[code == REPLY_OPTION_MODIFIED], NULL, 10));
}

void known_accepted(uint32_t key, uint32_t job)
{
    EXPECT(!known.job_of_key[key] || known.job_of_key[key] == job, "one submission has made the jobs %u and %u",
           known.job_of_key[key], job);
    known.job_of_key[key] = job;
}

static void check_job(const struct known_job *own, const struct job *job, uint32_t slots[HOSTS])
{
    uint32_t tasks = 0, running = 0, runs = 0;
    const struct run *run;
    SPANS_EACH(span, &job->tasks)
    {
        uint32_t bits = own->tasks == 1 ? 1 : task_bits((struct range){ span->first, span->last, job->tasks.step });
        tasks |= bits;
        running |= span->state & TASK_RUNNING ? bits : 0;
    }
    LIST_FOREACH (run, &job->runs, of_job) {
        EXPECT(!(runs >> run->record.task & 1), "task %u.%u has two runs", own->id, run->record.task);
        runs |= 1U << run->record.task;
        EACH (struct grant, grant, &run->record.grants)
            slots[grant->host[1] - '0'] += grant->slots;
    }
    EXPECT(tasks == own->tasks, "job %u has the tasks %x, and should have %x", own->id, tasks, own->tasks);
    EXPECT(running == runs, "job %u has the running tasks %x, and runs for %x", own->id, running, runs);
}

/* What is kept of its ended tasks is what happened to them. */
static void check_ends(const struct known_job *own)
{
    AUTO(job_summary_clear) struct job_summary summary = { 0 };
    const struct finished_job *finished = own->tasks ? NULL : core_finished(sim.core, own->id);
    uint32_t ended = 0, failed = 0;
    if (own->all_tasks == 1 || !(finished || own->tasks))
        return;
    if (finished)
        finished_unpack(finished, &summary);
    else
        core_list_task_ends(sim.core, own->id, &summary.groups);
    EACH (struct end_group, group, &summary.groups) {
        AUTO(ranges_free) struct ranges tasks = { 0 };
        end_group_add_tasks(group, &tasks);
        for (const struct range *range = tasks.items; range < tasks.items + tasks.count; range++) {
            ended |= task_bits(*range);
            failed |= group->state == END_COMPLETED ? 0 : task_bits(*range);
        }
    }
    EXPECT(ended == (own->all_tasks & ~own->tasks) && failed == own->failed_tasks,
           "job %u has the ended tasks %x, of which %x failed, and should have %x and %x", own->id, ended, failed,
           own->all_tasks & ~own->tasks, own->failed_tasks);
}

void known_check(void)
{
    uint32_t slots[HOSTS] = { 0 }, count = 0;
    for (const struct known_job *own = known.jobs; own < known.jobs + known.count; own++) {
        const struct job *job = core_job(sim.core, own->id);
        EXPECT(!job == !own->tasks, "job %u is %s", own->id, job ? "still there" : "lost");
        if (job)
            check_job(own, job, slots);
        if (own->changed_step + 1 >= sim.step || sim.step % 64 == 0)
            check_ends(own);
        count += job != NULL;
    }
    EXPECT(count == core_totals(sim.core).jobs, "there is a job that nobody submitted");
    EACH (struct node, node, sched_nodes(core_sched(sim.core)))
        EXPECT(node->level.slots_used == slots[node->name[1] - '0'], "%s has %u slots booked, and runs for %u",
               node->name, node->level.slots_used, slots[node->name[1] - '0']);
}
