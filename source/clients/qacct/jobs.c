#include "jobs.h"

#include "files.h"
#include "layouts.h"
#include "runs.h"
#include "show.h"
#include "totals.h"

struct listing {
    struct settings *settings;
    const char *path;
    struct reasons reasons;
    bool has_reasons, found, with_totals;
    struct totals totals;
    struct table table;
};

static bool is_selected(const struct acct_line *line, struct acct_worker *worker, void *context)
{
    const struct listing *listing = context;
    bool selected = selection_admits(&listing->settings->selection, line, worker);
    if (selected && listing->with_totals)
        totals_add(&listing->totals, line, worker);
    return selected;
}

static void start_table(struct listing *listing)
{
    if (listing->table.format != TABLE_TEXT && !listing->found) {
        show_columns(&listing->table);
        table_start(&listing->table, "jobs");
    }
}

/* The reasons are read at the first record, and so are at least as new as any. */
static void show(const struct acct_line *line, void *context)
{
    struct listing *listing = context;
    struct error err;
    if (!listing->has_reasons && reasons_load(&listing->reasons, listing->settings, listing->path, &err) < 0)
        advise("%s", err.text);
    listing->has_reasons = true;
    start_table(listing);
    listing->found = true;
    AUTO(extras_clear) struct extras extras = reasons_take(&listing->reasons, line);
    if (listing->table.format == TABLE_TEXT)
        show_record(line, &extras);
    else
        show_row(&listing->table, line, &extras);
}

int print_jobs(struct settings *settings, struct error *err)
{
    struct listing listing = { settings,
                               .reasons.all = settings->format != TABLE_TEXT || record_layout()->has_later_fields,
                               .table.format = settings->format };
    AUTO(acct_scan_free) struct acct_scan scan = scan_for(settings, &listing);
    listing.with_totals = settings->format == TABLE_TEXT && !settings->selection.job.value;
    listing.totals = totals_prepare(&settings->selection, &scan);
    scan.visit = is_selected;
    scan.emit = show;
    EACH (char, path, &settings->files) {
        listing.path = path;
        listing.has_reasons = false;
        int rc = scan_by_state(settings, &scan, path, err);
        end_reasons_free(&listing.reasons);
        if (rc < 0 && !(rc == -ENOENT && settings->of_cell)) /* in a new cluster no job has ended */
            return rc;
    }
    if (!listing.found && !settings->has_records && settings->selection.job.value)
        return selection_not_found(&settings->selection, err);
    if (listing.with_totals)
        totals_print(&listing.totals, &scan, TABLE_TEXT);
    start_table(&listing);
    if (settings->format != TABLE_TEXT) {
        table_end_rows(&listing.table);
        table_finish(&listing.table);
    }
    return 0;
}
