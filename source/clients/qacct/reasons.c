#include "reasons.h"

#include "acct/index.h"
#include "files.h"
#include "layouts.h"

static char *copy_of(const struct acct_line *line, enum acct_field field)
{
    bool wants_all = record_layout()->has_later_fields;
    if (!wants_all && field >= ACCT_COMMAND_LINE && field <= ACCT_PEAK_PSS)
        return NULL;
    struct slice text = wants_all ? acct_later_field(line, field) : acct_field(line, field);
    char *copy = text.size ? xstrndup(text.data, text.size) : NULL;
    for (char *at = copy; at && !line->is_json && (at = strchr(at, '\xff'));)
        *at = ':';
    return copy;
}

struct extras extras_of(const struct acct_line *line)
{
    struct extras extras;
    for (enum acct_field field = ACCT_FIELD_COUNT; field < ACCT_JSON_FIELD_COUNT; field++)
        extras.fields[field - ACCT_FIELD_COUNT] = copy_of(line, field);
    for (enum acct_field field = ACCT_SUBMISSION_TIME; field <= ACCT_END_TIME; field++)
        extras.times_usec[field - ACCT_SUBMISSION_TIME] = acct_time_usec(line, field);
    return extras;
}

void extras_clear(struct extras *extras)
{
    for (size_t i = 0; i < ARRAY_SIZE(extras->fields); i++)
        free(extras->fields[i]);
}

static char *run_key(const struct acct_line *line)
{
    struct slice part = acct_field(line, ACCT_PE_TASKID);
    return xasprintf("%u:%u:%u:%u:%u:%.*s", line->job, acct_count(line, ACCT_TASK_NUMBER), line->start, line->end,
                     acct_count(line, ACCT_FAILED), (int)part.size, part.data);
}

static bool is_wanted(const struct acct_line *line, struct acct_worker *worker, void *context)
{
    struct reasons *reasons = context;
    bool is_notable = reasons->all || acct_field(line, ACCT_END_REASON).size || acct_field(line, ACCT_UNBOUND).size ||
                      acct_field(line, ACCT_PREEMPTED).size || acct_field(line, ACCT_PREEMPTED_BY).size ||
                      (reasons->of_failures &&
                       (acct_count(line, ACCT_FAILED) || acct_count(line, ACCT_EXIT_STATUS) || acct_is_parallel(line)));
    return is_notable && (reasons->of_runs ? selection_concerns(reasons->selection, line, worker)
                                           : selection_judge(reasons->selection, line, worker) == ADMITTED);
}

static void keep(const struct acct_line *line, void *context)
{
    struct reasons *reasons = context;
    AUTO(freep) char *key = run_key(line);
    struct vec *list = map_get(&reasons->by_run, key);
    struct extras *extras = xmalloc(sizeof *extras);
    if (!list)
        map_put(&reasons->by_run, key, list = xcalloc(1, sizeof *list));
    *extras = extras_of(line);
    vec_push(list, extras);
}

int reasons_load(struct reasons *reasons, struct settings *settings, const char *path, struct error *err)
{
    AUTO(freep) char *companion = acct_companion(path);
    struct acct_scan scan = scan_for(settings, reasons);
    scan.visit = is_wanted;
    scan.emit = keep;
    reasons->selection = &settings->selection;
    return companion ? acct_scan_file(&scan, companion, err) : 0;
}

struct extras reasons_take(struct reasons *reasons, const struct acct_line *line)
{
    AUTO(freep) char *key = run_key(line);
    struct vec *list = map_get(&reasons->by_run, key);
    if (!list || list->count == 0)
        return extras_of(line);
    AUTO(freep) struct extras *first = list->items[0];
    vec_remove_at(list, 0);
    return *first;
}

void end_reasons_free(struct reasons *reasons)
{
    MAP_EACH (struct vec, list, &reasons->by_run) {
        EACH (struct extras, extras, list) {
            extras_clear(extras);
            free(extras);
        }
        vec_free(list);
        free(list);
    }
    map_free(&reasons->by_run);
}
