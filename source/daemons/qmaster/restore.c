#include "restore.h"

#include "acct/ledger.h"
#include "acct/scan.h"
#include "base/number.h"
#include "parts.h"
#include "run.h"
#include "sessions.h"
#include "watch.h"

#include <stdatomic.h>

/* Job numbers are skipped where nothing is left that knows the last one. */
#define SKIPPED_JOBS 1000000

struct recorded_end {
    uint32_t job, task, start, end, failed, exit_status;
    bool of_whole_job;
};

struct history {
    const struct master *master;
    struct vec endings; /* of the jobs that the dump has */
    _Atomic uint32_t last_job;
};

static bool is_of_loaded_job(const struct acct_line *line, UNUSED struct acct_worker *worker, void *context)
{
    struct history *history = context;
    const struct job *job = job_find(history->master, line->job);
    for (uint32_t last = history->last_job; line->job > last && line->job <= RANGE_MAX;)
        if (atomic_compare_exchange_weak(&history->last_job, &last, line->job))
            break;
    return job && line->submitted == job->submitted_usec / USEC_PER_SEC && !acct_is_pe_task(line);
}

static void note_ending(const struct acct_line *line, void *history)
{
    struct recorded_end *ending = xmalloc(sizeof *ending);
    *ending = (struct recorded_end){ line->job,
                                     MAX(1, acct_count(line, ACCT_TASK_NUMBER)),
                                     line->start,
                                     line->end,
                                     acct_count(line, ACCT_FAILED),
                                     acct_count(line, ACCT_EXIT_STATUS),
                                     slice_is(acct_field(line, ACCT_HOSTNAME), UNRUN_PLACE) };
    vec_push(&((struct history *)history)->endings, ending);
}

static int read_history(struct history *history, struct error *err)
{
    const struct master *master = history->master;
    AUTO(freep) char *current = cell_path(&master->cell, ACCOUNTING_FILE);
    AUTO(strv_free) struct strv paths = { 0 };
    AUTO(acct_scan_free) struct acct_scan scan = {
        .index = INDEX_NEVER, .context = history, .visit = is_of_loaded_job, .emit = note_ending
    };
    uint64_t oldest_usec = now_usec();
    const struct job *job;
    for (uint32_t id = 0; (job = idmap_next(&master->jobs, &id));)
        oldest_usec = MIN(oldest_usec, job->submitted_usec);
    ledger_list_rotated(current, oldest_usec, &paths);
    EACH (char, path, &paths)
        if (!text_after(basename(path), ACCOUNTING_JSON_FILE) && acct_scan_file(&scan, path, err) < 0)
            log_warning("%s; jobs that only this file shows to have run will run again", err->text);
    int rc = acct_scan_file(&scan, current, err);
    return rc == -ENOENT ? 0 : rc;
}

static struct run *run_of(const struct job *job, uint32_t task)
{
    struct run *run;
    LIST_FOREACH (run, &job->runs, of_job)
        if (run->record.task == task)
            break;
    return run;
}

static void drop_run(struct master *master, struct run *run)
{
    run->record.accounting_summary = true; /* its tasks have their records already */
    parts_drop(master, run);
    run_remove(master, run);
}

static void finish(struct master *master, struct job *job, const struct recorded_end *ending)
{
    struct range tasks = ending->of_whole_job && !job->run_count ? ALL_TASKS : one_task(ending->task);
    AUTO(ranges_free) struct ranges over = { 0 };
    struct run_report report = { .failed = ending->failed,
                                 .exit_status = ending->exit_status,
                                 .start_usec = ending->start * USEC_PER_SEC,
                                 .end_usec = ending->end * USEC_PER_SEC };
    taskmap_select(&job->tasks, tasks, 0, 0, &over);
    watch_report(master, job, ending->start ? OUTCOME_EXITED : OUTCOME_NEVER_RAN, &over, ending->exit_status, NULL);
    sessions_note_end(master, job, &over, &report, NULL);
    job->has_failed |= ending->failed || ending->exit_status;
    job_finish_tasks(master, job, tasks);
}

/* A record that ends its task is later than the dump. Another may be of an earlier run. Says whether it counted. */
static bool apply(struct master *master, const struct recorded_end *ending)
{
    struct job *job = job_find(master, ending->job);
    const struct task_span *span = job ? taskmap_find(&job->tasks, ending->task) : NULL;
    if (!span)
        return false;
    struct run *run = span->state & TASK_RUNNING ? run_of(job, ending->task) : NULL;
    enum fate fate = failure_fate(ending->failed);
    bool is_later = run ? ending->end > run->record.start_usec / USEC_PER_SEC
                        : ending->start && !(span->state & (TASK_RESTARTED | TASK_ERROR));
    if (fate != FATE_OVER && !is_later)
        return false;
    if (run)
        drop_run(master, run);
    if (fate == FATE_OVER || job->interactive) {
        finish(master, job, ending);
    } else if (fate == FATE_AGAIN) {
        taskmap_change(&job->tasks, one_task(ending->task), TASK_RESTARTED, TASK_RUNNING);
    } else {
        taskmap_change(&job->tasks, one_task(ending->task), TASK_ERROR, TASK_RUNNING);
        strv_push_owned(&job_extras(job)->errors,
                        xasprintf("%u=it ran, and failed, after the spool that was restored was saved", ending->task));
    }
    job_changed(master, job);
    return true;
}

/* A run that its host does not know may have come and gone since the dump was made, so it must not be sent again. */
static void distrust_runs(struct master *master)
{
    MAP_EACH (struct run, run, &master->runs) {
        text_replace(&run->record.incarnation, "before the dump");
        run_save(master, run);
    }
    master->last_run = MAX(master->last_run, now_usec());
}

static int catch_up(struct master *master, uint32_t last_of_replaced, struct error *err)
{
    struct history history = { master, .last_job = MAX(master->last_job, last_of_replaced) };
    uint32_t skipped = last_of_replaced < master->last_job ? SKIPPED_JOBS : 0, applied = 0;
    int rc = read_history(&history, err);
    EACH (struct recorded_end, ending, &history.endings) {
        applied += rc == 0 && apply(master, ending);
        free(ending);
    }
    vec_free(&history.endings);
    if (rc < 0)
        return rc;
    distrust_runs(master);
    master->last_job = (history.last_job + skipped) % RANGE_MAX;
    master->counters_changed = true;
    log_milestone("the spool was loaded from a dump: %u runs have ended since, and the next job number is %u", applied,
                  master->last_job + 1);
    return 0;
}

int restore_catch_up(struct master *master, struct error *err)
{
    AUTO(buf_free) struct buf text = { 0 };
    struct spool_key key;
    uint32_t last_of_replaced = 0;
    master->scheduler_paused = store_get_flag(master, TABLE_SALVAGED, &text);
    if (master->scheduler_paused)
        log_error("a salvage of the spool has lost records, so no job starts; check the configuration, and then run "
                  "\"qconf -at scheduler\"");
    buf_resize(&text, 0);
    if (!store_get_flag(master, TABLE_LOADED, &text))
        return 0;
    parse_u32(buf_text(&text), &last_of_replaced); /* or else it is not known */
    spool_key_init(&key, TABLE_LOADED);
    store_remove(master, &key);
    return catch_up(master, last_of_replaced, err);
}

void restore_approve(struct master *master)
{
    struct spool_key key;
    spool_key_init(&key, TABLE_SALVAGED);
    store_remove(master, &key);
}
