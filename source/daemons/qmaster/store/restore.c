#include "store/restore.h"

#include "acct/index.h"
#include "acct/ledger.h"
#include "acct/scan.h"
#include "base/number.h"
#include "store/store.h"

#include <stdatomic.h>

/* Job numbers are skipped where nothing is left that knows the last one. */
#define SKIPPED_JOBS 1000000

struct history {
    const struct master *master;
    struct vec endings; /* of the jobs that the dump has */
    _Atomic uint32_t last_job;
};

static bool is_of_loaded_job(const struct acct_line *line, UNUSED struct acct_worker *worker, void *context)
{
    struct history *history = context;
    const struct job *job = core_job(history->master->core, line->job);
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
    for (uint32_t id = 0; (job = core_next_job(master->core, &id));)
        oldest_usec = MIN(oldest_usec, job->submitted_usec);
    ledger_list_rotated(current, oldest_usec, &paths);
    EACH (char, path, &paths)
        if (!text_after(basename(path), ACCOUNTING_JSON_FILE) && acct_scan_file(&scan, path, err) < 0)
            log_warning("%s; jobs that only this file shows to have run will run again", err->text);
    int rc = acct_scan_file(&scan, current, err);
    return rc == -ENOENT ? 0 : rc;
}

static int catch_up(struct master *master, uint32_t last_of_replaced, struct error *err)
{
    uint32_t last_job = core_totals(master->core).last_job;
    struct history history = { master, .last_job = MAX(last_job, last_of_replaced) };
    uint32_t skipped = last_of_replaced < last_job ? SKIPPED_JOBS : 0, applied = 0;
    int rc = read_history(&history, err);
    EACH (struct recorded_end, ending, &history.endings) {
        applied += rc == 0 && core_restore_end(master->core, ending);
        free(ending);
    }
    vec_free(&history.endings);
    if (rc < 0)
        return rc;
    last_job = (history.last_job + skipped) % RANGE_MAX;
    core_restore_finish(master->core, last_job);
    log_milestone("the spool was loaded from a dump: %u runs have ended since, and the next job number is %u", applied,
                  last_job + 1);
    return 0;
}

int restore_catch_up(struct master *master, struct error *err)
{
    AUTO(buf_free) struct buf text = { 0 };
    uint32_t last_of_replaced = 0;
    if (store_get_flag(master, TABLE_SALVAGED, &text)) {
        core_pause_scheduler(master->core, true);
        log_error("a salvage of the spool has lost records, so no job starts; check the configuration, and then run "
                  "\"qconf -at scheduler\"");
    }
    buf_resize(&text, 0);
    if (!store_get_flag(master, TABLE_LOADED, &text))
        return 0;
    parse_u32(buf_text(&text), &last_of_replaced); /* or else it is not known */
    return catch_up(master, last_of_replaced, err);
}
