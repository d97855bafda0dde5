#include "gather.h"

#include "acct/days.h"
#include "acct/ending.h"
#include "acct/joined.h"
#include "files.h"
#include "live.h"
#include "rows.h"
#include "sums.h"

#include <pthread.h>

/* The visitors of all threads would wait for each other at one counter. */
#define COUNTERS 64

struct live_run {
    struct slice line;
    _Atomic bool has_ended; /* since qmaster was asked, so it has a record */
};

struct gathering {
    struct {
        _Alignas(128) _Atomic uint64_t count;
    } judged[COUNTERS];
    struct report *report;
    struct buf live_text;
    struct map live; /* by run id */
    /* Under -state a task counts if its job's run does, which may come later. */
    pthread_mutex_t lock;
    struct vec tasks;   /* of struct acct_line */
    struct map parents; /* bufs of struct span, by job and task */
};

static enum end_state state_of(const struct acct_line *line)
{
    AUTO(buf_free) struct buf reason = { 0 }, deleter = { 0 };
    struct slice why = acct_field(line, ACCT_END_REASON), who = acct_later_field(line, ACCT_DELETED_BY);
    if (!why.size && !who.size && !acct_count(line, ACCT_FAILED) && !acct_count(line, ACCT_EXIT_STATUS))
        return END_COMPLETED;
    AUTO(acct_ending_clear) struct acct_ending ending =
        acct_ending_of(line, slice_text(why, &reason), slice_text(who, &deleter));
    return ending.state;
}

static uint64_t task_key(const struct acct_line *line)
{
    return (uint64_t)line->job << 32 | acct_count(line, ACCT_TASK_NUMBER);
}

static void keep_for_tasks(struct gathering *own, const struct acct_line *line)
{
    uint64_t key = task_key(line);
    pthread_mutex_lock(&own->lock);
    if (acct_is_pe_task(line)) {
        struct acct_line *copy = xmalloc(sizeof *copy);
        *copy = acct_line_copy(line);
        vec_push(&own->tasks, copy);
    } else {
        struct buf *spans = map_get_bytes(&own->parents, &key, sizeof key);
        if (!spans)
            map_put_bytes(&own->parents, &key, sizeof key, spans = xcalloc(1, sizeof *spans));
        buf_append(spans, &(struct span){ acct_from(line), acct_until(line) }, sizeof(struct span));
    }
    pthread_mutex_unlock(&own->lock);
}

static void add(struct gathering *own, const struct acct_line *line, enum end_state state, struct acct_worker *worker)
{
    if (sums_add(own->report, line, state, false, worker) && !line->has_granted)
        own->judged[acct_piece_of(line) % COUNTERS].count++;
}

static bool visit(const struct acct_line *line, struct acct_worker *worker, void *context)
{
    struct gathering *own = context;
    const struct selection *selection = own->report->selection;
    struct slice id = acct_field(line, ACCT_RUN_ID);
    struct live_run *live = id.size ? map_get_bytes(&own->live, id.data, id.size) : NULL;
    if (live)
        live->has_ended = true;
    if (!selection_admits_job(selection, line, worker))
        return false;
    bool is_task = acct_is_pe_task(line);
    enum end_state state = !is_task && (selection->states || own->report->counts_outcomes) ? state_of(line) : 0;
    if (selection->states && acct_is_parallel(line) && (is_task || selection_takes_state(selection, state)))
        keep_for_tasks(own, line);
    if (!selection->states || (!is_task && selection_takes_state(selection, state)))
        add(own, line, state, worker);
    return false;
}

/* The clocks of hosts differ a little. */
static void add_tasks(struct gathering *own, struct acct_worker *worker)
{
    enum { SKEW_SECONDS = 2 };
    EACH (struct acct_line, line, &own->tasks) {
        uint64_t key = task_key(line);
        const struct buf *spans = map_get_bytes(&own->parents, &key, sizeof key);
        bool has_parent = false;
        ITEMS_EACH (const struct span, span, spans ? spans : &(struct buf){ 0 })
            has_parent |= acct_from(line) + SKEW_SECONDS >= span->from && acct_from(line) <= span->until + SKEW_SECONDS;
        if (has_parent)
            add(own, line, END_COMPLETED, worker);
        acct_line_free(line);
        free(line);
    }
    MAP_EACH (struct buf, spans, &own->parents) {
        buf_free(spans);
        free(spans);
    }
    vec_free(&own->tasks);
    map_free(&own->parents);
}

/* It comes before the files, so that a run which ends meanwhile is in either. */
static void fetch_live(struct settings *settings, struct gathering *own)
{
    AUTO(acct_line_free) struct acct_line line = { 0 };
    struct error err;
    if (live_fetch_records(settings, &own->live_text, &err) < 0) {
        strv_push_owned(&own->report->doubts, xasprintf("Running jobs are left out: %s", err.text));
        return;
    }
    memset(buf_reserve(&own->live_text, ACCT_LINE_PADDING), 0, ACCT_LINE_PADDING);
    for (const char *at = own->live_text.data, *end; (end = strchr(at, '\n')); at = end + 1) {
        if (!acct_line_parse(&line, at, (size_t)(end - at)))
            continue;
        struct slice id = acct_field(&line, ACCT_RUN_ID);
        struct live_run *run = xcalloc(1, sizeof *run);
        run->line = (struct slice){ at, (size_t)(end - at) };
        free(map_put_bytes(&own->live, id.data, id.size, run));
    }
}

static void add_live(struct gathering *own, struct acct_worker *worker)
{
    AUTO(acct_line_free) struct acct_line line = { 0 };
    MAP_EACH (struct live_run, run, &own->live) {
        if (!run->has_ended && acct_line_parse(&line, run->line.data, run->line.size) &&
            selection_admits_job(own->report->selection, &line, worker))
            own->report->running += sums_add(own->report, &line, END_COMPLETED, true, worker);
        free(run);
    }
    map_free(&own->live);
    buf_free(&own->live_text);
}

static void note_count(struct strv *notes, uint64_t count, const char *one, const char *many, const char *rest)
{
    if (count)
        strv_push_owned(notes, xasprintf("%" PRIu64 " %s %s", count, count == 1 ? one : many, rest));
}

static void take_notes(struct report *report, const struct acct_join *join)
{
    const char *failure = report->selection->catalog_failure;
    AUTO(freep) char *means = failure ? xasprintf("judged by the requests alone, since %s.", failure)
                                      : xstrdup("judged by the requests and the cell's present complexes.");
    note_count(&report->notes, report->running, "job is still running, and counts", "jobs are still running, and count",
               "up to now.");
    note_count(&report->notes, report->judged, "record does not say what was granted, and was",
               "records do not say what was granted, and were", means);
    note_count(&report->doubts, join->damaged, "line is damaged, and was", "lines are damaged, and were", "left out.");
    note_count(&report->doubts, join->only_in_json, "record of the JSON files is in no classic file, and was",
               "records of the JSON files are in no classic file, and were", "left out.");
    note_count(&report->notes, join->copies, "record is a copy of one in another file, and was",
               "records are copies of those in another file, and were", "not counted again.");
    strv_extend(&report->notes, &report->doubts);
    EACH (char, name, &join->files->left_out)
        strv_push_owned(&report->notes,
                        xasprintf("The file %s is not named like a rotated one, and was left out.", name));
}

int gather(struct settings *settings, struct report *report, struct acct_scan *scan, struct error *err)
{
    struct gathering own = { .report = report, .lock = PTHREAD_MUTEX_INITIALIZER };
    AUTO(acct_files_free) struct acct_files files = { 0 };
    AUTO(acct_join_free) struct acct_join join = { scan, &files };
    struct acct_worker worker = { 0 };
    int rc = 0;
    *scan = scan_for(settings, &own);
    scan->visit = visit;
    scan->merge = groups_merge;
    if (report->judge.rates) /* a month is rounded from its start */
        scan->bounds.least_end = (uint32_t)day_of(report->period.from)->month;
    if (report->counts_running)
        fetch_live(settings, &own);
    if (settings->of_cell)
        rc = acct_files_of_cell(settings->files.items[0], scan->bounds.least_end, &files, err);
    else
        acct_files_named(&settings->files, &files);
    if (rc == 0)
        rc = acct_join_run(&join, err);
    add_tasks(&own, &worker);
    add_live(&own, &worker);
    acct_scan_collect(scan, &worker);
    for (size_t i = 0; i < COUNTERS; i++)
        report->judged += own.judged[i].count;
    take_notes(report, &join);
    return rc;
}
