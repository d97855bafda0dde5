#include "runs.h"

#include "files.h"

struct reader {
    struct settings *settings;
    const char *path;
    struct reasons reasons;
    bool has_reasons;
    run_taker *take;
    void *context;
};

static bool is_wanted(const struct acct_line *line, struct acct_worker *worker, void *context)
{
    const struct reader *reader = context;
    return selection_concerns(&reader->settings->selection, line, worker);
}

static void parts_free(struct vec *parts)
{
    EACH (struct record, part, parts) {
        acct_line_free(&part->line);
        extras_clear(&part->extras);
        free(part);
    }
    vec_free(parts);
}

/* A task's record comes before its job's, which may even be in the next file. */
static char *key_of(const struct acct_line *line)
{
    return xasprintf("%u.%u", line->job, acct_count(line, ACCT_TASK_NUMBER));
}

static void hold_part(struct map *held, const struct acct_line *line, struct extras extras)
{
    AUTO(freep) char *key = key_of(line);
    struct vec *parts = map_get(held, key);
    struct record *part = xmalloc(sizeof *part);
    if (!parts)
        map_put(held, key, parts = xcalloc(1, sizeof *parts));
    *part = (struct record){ acct_line_copy(line), extras };
    vec_push(parts, part);
}

static struct vec take_parts(struct map *held, const struct acct_line *line)
{
    AUTO(freep) char *key = map_count(held) ? key_of(line) : NULL;
    AUTO(freep) struct vec *parts = key ? map_remove(held, key) : NULL;
    return parts ? *parts : (struct vec){ 0 };
}

/* Univa's lines name the deleter themselves. */
struct acct_ending ending_of(const struct acct_line *line, const struct extras *extras)
{
    AUTO(buf_free) struct buf own = { 0 };
    const char *deleter = slice_text(acct_later_field(line, ACCT_DELETED_BY), &own);
    return acct_ending_of(line, extras_field(extras, ACCT_END_REASON),
                          text_or(extras_field(extras, ACCT_DELETED_BY), deleter));
}

/* The reasons are read at the first record, and so are at least as new as any. */
static void take_record(const struct acct_line *line, void *context)
{
    struct reader *reader = context;
    struct settings *settings = reader->settings;
    struct error err;
    if (!reader->has_reasons && reasons_load(&reader->reasons, settings, reader->path, &err) < 0)
        fprintf(stderr, "%s; some runs may lack their reason, and have the wrong state\n", err.text);
    reader->has_reasons = settings->has_records = true;
    struct extras extras = reasons_take(&reader->reasons, line);
    if (acct_is_pe_task(line)) {
        hold_part(&settings->held_parts, line, extras);
        return;
    }
    struct run run = { line, &extras, ending_of(line, &extras), take_parts(&settings->held_parts, line) };
    if (selection_takes_state(&settings->selection, run.ending.state))
        reader->take(&run, reader->context);
    parts_free(&run.parts);
    acct_ending_clear(&run.ending);
    extras_clear(&extras);
}

static int read_file(struct reader *reader, struct error *err)
{
    struct acct_scan scan = scan_for(reader->settings, reader);
    scan.visit = is_wanted;
    scan.emit = take_record;
    reader->reasons.of_runs = true;
    int rc = scan_one(reader->settings, &scan, reader->path, err);
    end_reasons_free(&reader->reasons);
    return rc;
}

/* Between the reader and whoever wants the runs, or the records. */
struct relay {
    struct settings *settings;
    struct acct_worker worker;
    run_taker *take;
    void *context;
    struct acct_scan *scan;
};

static void relay_run(const struct run *run, void *context)
{
    struct relay *relay = context;
    if (selection_admits(&relay->settings->selection, run->line, &relay->worker))
        relay->take(run, relay->context);
}

int runs_read(struct settings *settings, run_taker *take, void *context, struct error *err)
{
    struct relay relay = { settings, .take = take, .context = context };
    unsigned states = settings->selection.states;
    bool wants_completed = !states || states >> END_COMPLETED & 1;
    int rc = 0;
    for (uint32_t i = 0; i < settings->files.count && rc == 0; i++) {
        struct reader reader = { settings,
                                 settings->files.items[i],
                                 { .all = wants_completed, .of_failures = true },
                                 .take = relay_run,
                                 .context = &relay };
        rc = read_file(&reader, err);
        rc = rc == -ENOENT && settings->of_cell ? 0 : rc; /* in a new cluster no job has ended */
    }
    acct_worker_free(&relay.worker);
    return rc;
}

static void relay_record(struct relay *relay, const struct acct_line *line)
{
    struct acct_scan *scan = relay->scan;
    struct acct_line placed = *line;
    placed.position = scan->pieces++;
    if (scan->visit(&placed, &relay->worker, scan->context))
        scan->emit(&placed, scan->context);
}

static void relay_records(const struct run *run, void *context)
{
    EACH (struct record, part, &run->parts)
        relay_record(context, &part->line);
    relay_record(context, run->line);
}

int scan_by_state(struct settings *settings, struct acct_scan *scan, const char *path, struct error *err)
{
    if (!settings->selection.states)
        return scan_one(settings, scan, path, err);
    struct relay relay = { settings, .worker.groups = scan->groups, .scan = scan };
    int rc = read_file(&(struct reader){ settings, path, .take = relay_records, .context = &relay }, err);
    scan->groups = relay.worker.groups;
    relay.worker.groups = (struct map){ 0 };
    acct_worker_free(&relay.worker);
    return rc;
}
