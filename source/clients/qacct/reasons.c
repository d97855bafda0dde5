#include "reasons.h"

#include "base/clock.h"

#include <jansson.h>

static void add(struct reasons *reasons, const char *line)
{
    json_auto_t *record = json_loads(line, 0, NULL);
    json_int_t job, task, start, end, failed;
    const char *reason;
    if (json_unpack(record, "{sI sI sI sI sI ss}", "job_number", &job, "task_number", &task, "start_time", &start,
                    "end_time", &end, "failed", &failed, "end_reason", &reason) < 0)
        return;
    AUTO(freep) char *key = xasprintf("%lld:%lld:%lld:%lld:%lld", job, task, start / (json_int_t)USEC_PER_SEC,
                                      end / (json_int_t)USEC_PER_SEC, failed);
    struct strv *list = map_get(&reasons->by_run, key);
    if (!list)
        map_put(&reasons->by_run, key, list = xcalloc(1, sizeof *list));
    strv_push(list, reason);
}

int reasons_load(struct reasons *reasons, const char *path, uint32_t job, struct error *err)
{
    AUTO(fclosep) FILE *file = fopen(path, "re");
    AUTO(freep) char *line = NULL, *start = job ? xasprintf("{\"job_number\":%u,", job) : xstrdup("{");
    size_t room = 0;
    if (!file)
        return errno == ENOENT ? 0 : error_errno(err, "%s", path);
    while (getline(&line, &room, file) > 0)
        if (strncmp(line, start, strlen(start)) == 0 && strstr(line, "\"end_reason\":"))
            add(reasons, line);
    return ferror(file) ? error_errno(err, "%s", path) : 0;
}

char *reasons_take(struct reasons *reasons, char *const fields[ACCT_FIELD_COUNT])
{
    AUTO(freep) char *key = xasprintf("%s:%s:%s:%s:%s", fields[ACCT_JOB_NUMBER], fields[ACCT_TASK_NUMBER],
                                      fields[ACCT_START_TIME], fields[ACCT_END_TIME], fields[ACCT_FAILED]);
    struct strv *list = map_get(&reasons->by_run, key);
    if (!list || list->count == 0)
        return NULL;
    char *reason = xstrdup(list->items[0]);
    strv_remove_at(list, 0);
    return reason;
}

void reasons_free(struct reasons *reasons)
{
    MAP_EACH (struct strv, list, &reasons->by_run) {
        strv_free(list);
        free(list);
    }
    map_free(&reasons->by_run);
}
