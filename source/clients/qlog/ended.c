/* The output of a task that has ended. Its host serves it no longer, so this host must have the file too. */
#include "base/number.h"
#include "client/status.h"
#include "qlog.h"

struct wanted {
    char *job;
    uint32_t task; /* 0 if none was named */
};

static struct wanted parse_target(const char *target, bool with_task)
{
    const char *dot = with_task ? strrchr(target, '.') : NULL;
    uint32_t task;
    if (dot && parse_u32(dot + 1, &task) && task)
        return (struct wanted){ xstrndup(target, (size_t)(dot - target)), task };
    return (struct wanted){ xstrdup(target) };
}

static bool has_task(const struct job_row *row, uint32_t task)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    end_group_add_tasks(row_end(row), &tasks);
    return ranges_contain(&tasks, task);
}

/* A name stands for the caller's last job of that name that has the task. */
static int fetch(struct qlog *qlog, const char *job, uint32_t task, struct status *status, struct error *err)
{
    AUTO(query_clear) struct query query = { QUERY_JOBS, SHOW_ENDED };
    uint32_t id = 0;
    strv_push(&query.jobs, job);
    if (!text_is_number(job)) {
        AUTO(status_free) struct status named = { 0 };
        strv_push(&query.users, "$user");
        if (status_fetch(&qlog->session, &query, &named, err) < 0)
            return -EIO;
        EACH (struct job_row, row, &named.ended)
            id = streq(row->name, job) && (!task || has_task(row, task)) ? MAX(id, row->job) : id;
        free(query.jobs.items[0]);
        query.jobs.items[0] = xasprintf("%u", id);
    }
    query.parts |= QUERY_ROW_DETAILS;
    return status_fetch(&qlog->session, &query, status, err);
}

/* Sets *task for an array of one. */
static int choose_row(const struct qlog *qlog, const struct vec *rows, uint32_t *task, const struct job_row **ret,
                      struct error *err)
{
    const struct job_row *first = rows->items[0];
    if (!*task && first->tasks && (rows->count > 1 || !parse_u32(first->tasks, task)))
        return error_set(err, -EINVAL, "qlog: job %u is an array; name a task, as in %u.%lu", first->job, first->job,
                         strtoul(first->tasks, NULL, 10));
    EACH (struct job_row, row, rows) {
        if (has_task(row, MAX(*task, 1))) {
            *ret = row;
            return 0;
        }
    }
    return error_set(err, -ENOENT, "qlog: there is no task %s", qlog->request.target);
}

static int print_row(const struct qlog *qlog, const struct job_row *row, uint32_t task, struct error *err)
{
    const struct end_group *end = row_end(row);
    const struct job_details *details = row->details.count ? row->details.items[0] : NULL;
    const char *target = qlog->request.target;
    if (details && details->spec.request.owner.uid != geteuid())
        return error_set(err, -EPERM, "qlog: job %s belongs to another user", target);
    if (end->has_other_paths)
        return error_set(err, -ENOENT,
                         "qlog: job %s has ended, and qalter has changed its name or its paths since it started",
                         target);
    if (!details)
        return error_set(err, -ENOENT, "qlog: job %s has ended, and where its output went is not kept", target);
    struct job_place place = { &details->spec, row->job, row->tasks ? task : 0, text_or(end->host, "$HOSTNAME"),
                               row_extras(row)->full_host };
    AUTO(freep) char *path = output_path_of(qlog, place);
    if (path && is_own_file(path))
        return print_local_file(path, 0, err);
    if (!end->start_seconds)
        return error_set(err, -ENOENT, "qlog: job %s has ended while it waited: %s", target,
                         text_or(end->reason, end_state_name(end->state)));
    if (path && strstr(path, "$HOSTNAME"))
        return error_set(err, -ENOENT, "qlog: job %s has ended, and wrote to %s; qacct -j %u.%u -brief has its host",
                         target, path, row->job, task);
    return error_set(err, -ENOENT, "qlog: job %s has ended, and its output is no file of yours on this host: %s%s%s",
                     target, text_or(end->host, ""), end->host ? ":" : "", text_or(path, ""));
}

int print_ended(struct qlog *qlog, struct error *err)
{
    for (int with_task = 1; with_task >= 0; with_task--) { /* a name may have dots too */
        AUTO(status_free) struct status status = { 0 };
        struct wanted wanted = parse_target(qlog->request.target, with_task);
        AUTO(freep) char *job = wanted.job;
        const struct job_row *row = NULL;
        if (fetch(qlog, job, wanted.task, &status, err) < 0)
            return -EIO;
        if (status.ended.count)
            return choose_row(qlog, &status.ended, &wanted.task, &row, err) < 0 || !row
                       ? -EINVAL
                       : print_row(qlog, row, wanted.task, err);
    }
    return -ENOENT;
}
