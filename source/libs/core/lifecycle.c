#include "core/lifecycle.h"

#include "core/eligible.h"
#include "core/output.h"

/* clang-format off */
static const struct task_change task_table[TASK_EVENTS] = {
    /*                    with          without                    set                             clear */
    [TASK_STARTS]     = { 0,            TASK_RUNNING,              TASK_RUNNING,                   TASK_ERROR | TASK_PAUSED },
    [TASK_RETURNS]    = { TASK_RUNNING, 0,                         0,                              TASK_RUNNING },
    [TASK_RESTARTS]   = { 0,            0,                         TASK_RESTARTED,                 TASK_RUNNING },
    [TASK_MIGRATES]   = { TASK_RUNNING, 0,                         TASK_RESTARTED | TASK_MIGRATED, TASK_RUNNING },
    [TASK_FAILS]      = { 0,            0,                         TASK_ERROR,                     TASK_RUNNING | TASK_PAUSED },
    [TASK_IS_CLEARED] = { TASK_ERROR,   0,                         0,                              TASK_ERROR },
    [TASK_PAUSES]     = { 0,            TASK_RUNNING | TASK_ERROR, TASK_PAUSED,                    0 },
    [TASK_RESUMES]    = { TASK_PAUSED,  0,                         0,                              TASK_PAUSED },
    [TASK_IS_DOOMED]  = { 0,            TASK_RUNNING,              TASK_DOOMED,                    0 },
    [TASK_ENDS]       = { .remove = true },
    [TASK_ARRIVES]        = { .set = TASK_IMPORTED | TASK_HOLD_SYSTEM },
    [TASK_STAYS_BEHIND]   = { .without = TASK_IMPORTED, .remove = true },
    [TASK_IS_HANDED_OVER] = { .with = TASK_IMPORTED, .clear = TASK_IMPORTED | TASK_HOLD_SYSTEM },
};

/* An event that is not listed for a state does not apply in it. */
static const enum run_state run_table[RUN_STATES][RUN_EVENTS] = {
    [RUN_NEW] = {
        [RUN_IS_GRANTED]   = RUN_ORDERED,
        [RUN_IS_SIMULATED] = RUN_STARTED,
        [RUN_IS_LOADED]    = RUN_IN_DOUBT },
    [RUN_ORDERED] = {
        [RUN_IS_SENT]      = RUN_SENT,
        [RUN_IS_SIMULATED] = RUN_STARTED,
        [RUN_IS_RECALLED]  = RUN_WITHDRAWN,
        [RUN_IS_UNKNOWN]   = RUN_WITHDRAWN,
        [RUN_IS_OVER]      = RUN_ENDED },
    [RUN_SENT] = {
        [RUN_IS_READY]     = RUN_READY,
        [RUN_IS_RECALLED]  = RUN_WITHDRAWN,
        [RUN_IS_UNKNOWN]   = RUN_WITHDRAWN,
        [RUN_IS_OVER]      = RUN_ENDED },
    [RUN_READY] = {
        [RUN_GETS_GO]      = RUN_STARTED,
        [RUN_IS_RECALLED]  = RUN_WITHDRAWN,
        [RUN_IS_UNKNOWN]   = RUN_WITHDRAWN,
        [RUN_IS_OVER]      = RUN_ENDED },
    [RUN_IN_DOUBT] = {
        [RUN_IS_READY]     = RUN_READY,
        [RUN_GETS_GO]      = RUN_STARTED,
        [RUN_IS_UNKNOWN]   = RUN_WITHDRAWN,
        [RUN_LEAVES_PARTS] = RUN_FINISHING,
        [RUN_IS_OVER]      = RUN_ENDED },
    [RUN_STARTED] = {
        [RUN_LEAVES_PARTS] = RUN_FINISHING,
        [RUN_IS_OVER]      = RUN_ENDED },
    [RUN_FINISHING] = {
        [RUN_IS_OVER]      = RUN_ENDED },
};
/* clang-format on */

struct spool_key task_page_key(uint32_t job, uint32_t page)
{
    struct spool_key key = number_key(TABLE_TASKS, job);
    spool_key_add_number(&key, page);
    return key;
}

static void change_tasks(struct core *core, struct job *job, struct range tasks, struct task_change change)
{
    AUTO(ids_free) struct ids dropped = { 0 };
    eligible_note_change(job, tasks, change, core->now_usec);
    taskset_change(&job->tasks, tasks, change, &dropped);
    for (uint32_t i = 0; i < dropped.count; i++) {
        if (dropped.items[i] == 0) /* that one is in the job's record */
            continue;
        struct spool_key key = task_page_key(job_id(job), dropped.items[i]);
        record_remove(core, &key);
    }
}

void tasks_apply(struct core *core, struct job *job, struct range tasks, enum task_event event)
{
    change_tasks(core, job, tasks, task_table[event]);
}

void tasks_hold(struct core *core, struct job *job, struct range tasks, uint32_t set, uint32_t clear)
{
    uint32_t mark = (set | clear) & TASK_HOLD_SYSTEM ? TASK_IMPORTED : 0;
    change_tasks(core, job, tasks,
                 (struct task_change){ .set = set & TASK_HOLDS, .clear = (clear & TASK_HOLDS) | mark });
}

bool run_awaits_go(const struct run *run)
{
    return run->state == RUN_WITHDRAWN || run_table[run->state][RUN_IS_RECALLED] == RUN_WITHDRAWN;
}

void run_set_timed(struct core *core, struct run *run, bool timed)
{
    if (timed && !run->timed)
        LIST_INSERT_HEAD(&core->timed_runs, run, of_timed);
    else if (!timed && run->timed)
        LIST_REMOVE(run, of_timed);
    run->timed = timed;
    run->ticks = 0;
}

bool run_apply(struct core *core, struct run *run, enum run_event event)
{
    enum run_state next = run_table[run->state][event];
    if (next == RUN_NEW)
        return false;
    if (run->state == RUN_ORDERED)
        TAILQ_REMOVE(&core->unsent_runs, run, of_unsent);
    if (next == RUN_ORDERED)
        TAILQ_INSERT_TAIL(&core->unsent_runs, run, of_unsent);
    bool begins = next == RUN_STARTED && (run->state == RUN_READY || run->state == RUN_ORDERED);
    run->state = next;
    run->record.had_go |= next == RUN_STARTED;
    run_set_timed(core, run, next == RUN_SENT || next == RUN_READY);
    if (begins)
        emit(core, (struct core_event){ CORE_RUN_STARTED, .run = run });
    return true;
}
