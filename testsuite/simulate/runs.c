#include "runs.h"

struct run_facts {
    uint64_t id;
    uint32_t job, task, records;
    double bytes, asked_bytes;
    bool may_have_go, started, concluded;
};

struct task_facts {
    const struct run_facts *last; /* that really started */
    uint32_t times_asked_again;
    bool asked_again;
};

struct job_facts job_facts[MOST_JOB_ID];
bool queue_has_rerun;
static struct map runs, tasks;

static struct run_facts *run_facts(uint64_t id)
{
    struct run_facts *run = map_get_bytes(&runs, &id, sizeof id);
    EXPECT(run, "run %lu has come out before it was committed", id);
    return run;
}

static struct task_facts *task_facts(const struct host_run *run)
{
    uint32_t key[] = { run->job, run->task };
    struct task_facts *task = map_get_bytes(&tasks, key, sizeof key);
    if (!task)
        map_put_bytes(&tasks, key, sizeof key, task = xcalloc(1, sizeof *task));
    return task;
}

void runs_committed(const struct letter *fact)
{
    if (fact->kind == ORDERED) {
        struct run_facts *run = xmalloc(sizeof *run);
        *run = (struct run_facts){ fact->id, fact->job, fact->task, 0, fact->bytes, fact->asked_bytes };
        EXPECT(!map_put_bytes(&runs, &fact->id, sizeof fact->id, run), "run id %lu is given out twice", fact->id);
        return;
    }
    struct run_facts *run = run_facts(fact->id);
    if (fact->kind == CONCLUDED) {
        EXPECT(run->records || !run->started, "task %u.%u has run, and has no record", run->job, run->task);
        run->concluded = true;
        return;
    }
    EXPECT(run->records++ == 0, "a run of task %u.%u has two records", run->job, run->task);
    EXPECT(run->may_have_go || !fact->report.start_usec, "task %u.%u is accounted with a start that never was",
           run->job, run->task);
    EXPECT(fact->bytes == run->bytes && fact->asked_bytes == run->asked_bytes,
           "task %u.%u is not charged for what it was granted", run->job, run->task);
}

void runs_note_go(uint64_t id)
{
    run_facts(id)->may_have_go = true;
}

void runs_doubt_all(void)
{
    MAP_EACH (struct run_facts, run, &runs)
        run->may_have_go = true;
}

void runs_really_start(const struct host_run *given)
{
    struct run_facts *run = run_facts(given->id);
    struct task_facts *task = task_facts(given);
    EXPECT(!run->started, "a run of task %u.%u starts twice", run->job, run->task);
    EXPECT(!run->concluded || run->records, "task %u.%u starts, although its run was withdrawn", run->job, run->task);
    EXPECT(!task->last || task->asked_again || job_facts[run->job].may_repeat || queue_has_rerun,
           "task %u.%u starts again without leave", run->job, run->task);
    EXPECT(!task->last || task->last->records || run->concluded,
           "task %u.%u starts again while its last run has no record", run->job, run->task);
    run->started = true;
    task->last = run;
    task->asked_again = false;
}

bool runs_ask_again(const struct host_run *run)
{
    struct task_facts *task = task_facts(run);
    task->asked_again = task->times_asked_again++ < 2;
    return task->asked_again;
}

void runs_check_and_forget(void)
{
    MAP_EACH (struct run_facts, run, &runs) {
        EXPECT(run->concluded, "a run of task %u.%u has vanished", run->job, run->task);
        free(run);
    }
    MAP_EACH (struct task_facts, task, &tasks)
        free(task);
    map_free(&runs);
    map_free(&tasks);
    memset(job_facts, 0, sizeof job_facts);
    queue_has_rerun = false;
}
