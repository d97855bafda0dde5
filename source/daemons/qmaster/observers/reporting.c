#include "observers/reporting.h"

#include "observers/letters.h"
#include "sched/describe.h"
#include "store/store.h"

static bool is_on(const struct master *master)
{
    return master_config(master)->reporting.reporting;
}

/* A field for each letter of the form: s is a text, in which nothing can add a field or a line; u and d are an
 * unsigned and a signed number, t a point in time, and f a real number. */
static void record(struct master *master, const char *type, const char *form, ...)
{
    AUTO(buf_free) struct buf line = { 0 };
    va_list values;
    va_start(values, form);
    buf_printf(&line, "%" PRIu64 ":%s", now_usec() / USEC_PER_SEC, type);
    for (; *form; form++) {
        buf_putc(&line, ':');
        if (*form == 's')
            for (const char *at = text_or(va_arg(values, const char *), ""); *at; at++)
                buf_putc(&line, (char)(*at == ':' ? '_' : (unsigned char)*at < ' ' ? ' ' : *at));
        else if (*form == 't')
            buf_printf(&line, "%" PRIu64, va_arg(values, uint64_t) / USEC_PER_SEC);
        else if (*form == 'f')
            buf_printf(&line, "%f", va_arg(values, double));
        else
            buf_printf(&line, "%" PRId64, *form == 'u' ? (int64_t)va_arg(values, uint32_t) : va_arg(values, int));
    }
    va_end(values);
    buf_putc(&line, '\n');
    store_append(master, LEDGER_REPORTING, &line);
}

/* `user` and `host` say who did it; NULL is qmaster. */
static void report_job_event(struct master *master, const struct job *job, uint32_t task, const char *event,
                             const char *state, const char *user, const char *host, const char *message)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    if (!master_config(master)->reporting.joblog)
        return;
    spec_unpack(job->spec, NULL, &spec);
    record(master, "job_log", "tsudssssudtsssssss", now_usec(), event, job_id(job),
           task == UINT32_MAX  ? -1
           : job_is_array(job) ? (int)task
                               : 0,
           "NONE", state, text_or(user, "master"), text_or(host, master->cell.host), 0U, spec.request.priority + 1024,
           job->submitted_usec, job->name, job_owner(job), spec.request.owner.group, spec.request.project,
           sched_job_department(core_sched(master->core), &job->sched), spec.account, message);
}

static void report_new_job(struct master *master, const struct job *job)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    const struct identity *owner = &job_request(job)->owner;
    spec_unpack(job->spec, NULL, &spec);
    record(master, "new_job", "tudsssssssd", job->submitted_usec, job_id(job), -1, "NONE", job->name, owner->user,
           owner->group, spec.request.project, sched_job_department(core_sched(master->core), &job->sched),
           spec.account, spec.request.priority + 1024);
    report_job_event(master, job, UINT32_MAX, "pending", "", owner->user, owner->host, "new job");
}

void report_accounting(struct master *master, const struct buf *line)
{
    AUTO(buf_free) struct buf text = { 0 };
    if (!is_on(master))
        return;
    buf_printf(&text, "%" PRIu64 ":acct:%s", now_usec() / USEC_PER_SEC, buf_text(line));
    store_append(master, LEDGER_REPORTING, &text);
}

/* A host's own report_variables, or else the global host's. */
static const struct strv *variables_of(const struct master *master, const char *name)
{
    const struct host *host = catalog_find(core_catalog(master->core), KIND_HOST, name),
                      *global = catalog_find(core_catalog(master->core), KIND_HOST, GLOBAL);
    return host && host->report_variables.count ? &host->report_variables : &global->report_variables;
}

static bool list_consumables(struct master *master, const struct node *node, const struct instance *instance,
                             struct buf *out)
{
    bool all = master_config(master)->reporting.log_consumables;
    sched_describe_consumables(core_sched(master->core), node, instance,
                               all ? NULL : variables_of(master, node ? node_name(node) : GLOBAL), out);
    return out->size > 0;
}

static void report_consumables(struct master *master, const struct vec *grants)
{
    AUTO(buf_free) struct buf global = { 0 };
    if (list_consumables(master, NULL, NULL, &global))
        record(master, "host_consumable", "stss", GLOBAL, now_usec(), "X", global.data);
    EACH (struct grant, grant, grants) {
        const struct node *node = sched_node(core_sched(master->core), grant->host);
        AUTO(buf_free) struct buf of_host = { 0 }, of_queue = { 0 };
        if (!node)
            continue;
        if (list_consumables(master, node, NULL, &of_host))
            record(master, "host_consumable", "stss", node_name(node), now_usec(), "X", of_host.data);
        EACH (struct instance, instance, node_instances(node))
            if (streq(instance_values(instance)->name, grant->queue) &&
                list_consumables(master, node, instance, &of_queue))
                record(master, "queue_consumable", "sstss", grant->queue, node_name(node), now_usec(),
                       instance_letters(instance).text, of_queue.data);
    }
}

void report_load(struct master *master, const char *host, const struct strv *load)
{
    AUTO(buf_free) struct buf values = { 0 };
    if (!is_on(master))
        return;
    EACH (char, name, variables_of(master, host))
        if (pairs_get(load, name))
            buf_printf(&values, "%s%s=%s", values.size ? "," : "", name, pairs_get(load, name));
    if (values.size)
        record(master, "host", "stss", host, now_usec(), "X", values.data);
}

static void report_queue_state(struct master *master, const struct instance *instance)
{
    record(master, "queue", "ssts", instance_values(instance)->name, node_name(instance_node(instance)), now_usec(),
           instance_letters(instance).text);
}

static void report_new_advance(struct master *master, const struct reservation *reservation)
{
    AUTO(buf_free) struct buf resources = { 0 };
    strv_join(&reservation->request.hard, ",", &resources);
    record(master, "new_ar", "tus", reservation->submitted_usec, reservation->id, reservation->request.owner.user);
    record(master, "ar_attr", "ttussttss", now_usec(), reservation->submitted_usec, reservation->id, reservation->name,
           reservation->account, reservation->start_usec, reservation->end_usec, reservation->pe,
           text_or(resources.data, "NONE"));
}

static void report_advance_event(struct master *master, const struct reservation *reservation, const char *state,
                                 const char *event, const char *message)
{
    record(master, "ar_log", "ttusss", now_usec(), reservation->submitted_usec, reservation->id, state, event, message);
}

static void report_advance_end(struct master *master, const struct reservation *reservation)
{
    report_advance_event(master, reservation, reservation->deleted ? "d" : "x",
                         reservation->deleted ? "DELETED" : "TERMINATED",
                         reservation->deleted ? "AR deleted" : "end time of AR reached");
    EACH (struct grant, grant, &reservation->grants)
        record(master, "ar_acct", "ttussu", now_usec(), reservation->submitted_usec, reservation->id, grant->queue,
               grant->host, grant->slots);
}

void reporting_tick(struct master *master)
{
    AUTO(vec_free) struct vec rows = { 0 };
    double interval = master_config(master)->reporting.sharelog.value;
    uint64_t now = now_usec();
    if (!is_on(master) || interval <= 0 || monotonic_usec() < master->sharelog_usec + seconds_to_usec(interval - 0.1))
        return;
    master->sharelog_usec = monotonic_usec();
    sched_describe_shares(core_sched(master->core), now, &rows);
    EACH (struct share_row, row, &rows) {
        const double *used = row->decayed.of, *ever = row->lifetime.of;
        record(master, "sharelog", "ttsssuuffffffffffffs", now, row->usage_usec, row->path, row->user, row->project,
               row->shares, row->jobs, row->level, row->total, row->long_target, row->short_target, row->actual,
               row->usage, used[0], used[1], used[2], ever[0], ever[1], ever[2], "");
        object_free(&share_row_type, row);
    }
}

static void report_end(struct master *master, const struct run *run, enum fate fate)
{
    const struct job *job = run->job;
    const char *execd = "execution daemon", *host = run->host->name;
    uint32_t task = run->record.task;
    if (fate != FATE_OVER) {
        AUTO(freep) char *message = xasprintf("rescheduling job %u.%u", job_id(job), task);
        report_job_event(master, job, task, fate == FATE_AGAIN ? "restart" : "error", "r", execd, host,
                         fate == FATE_AGAIN ? "job will be restarted" : "job set in error state ");
        report_job_event(master, job, task, "restart", "r", NULL, NULL, message);
        return;
    }
    if (run->record.deleted_by) {
        report_job_event(master, job, task, "deleted", "r", execd, host, "job removed ");
        report_job_event(master, job, task, "finished", "r", NULL, NULL, "job waits for scheduler's deletion");
    } else {
        report_job_event(master, job, task, "finished", "r", execd, host, "job exited");
    }
    report_job_event(master, job, task, "deleted", "T", "scheduler", NULL, "job deleted by scheduler");
}

static void report_deletion(struct master *master, const struct core_event *event)
{
    const struct identity *who = event->who;
    report_job_event(master, event->job, event->tasks.first, "deleted", "", who ? who->user : NULL,
                     who ? who->host : NULL, who ? "job deleted" : event->text);
    report_job_event(master, event->job, event->tasks.first, "finished", "", NULL, NULL, "job exited");
}

static void report_run(struct master *master, const struct core_event *event)
{
    const struct run *run = event->run;
    const struct identity *who = event->who;
    uint32_t task = event->tasks.first;
    if (event->kind == CORE_RUN_ORDERED)
        report_job_event(master, run->job, task, "sent", "t", NULL, NULL, "sent to execd");
    else if (event->kind == CORE_RUN_SENT)
        report_job_event(master, run->job, task, "delivered", "r", NULL, NULL, "job received by execd");
    else if (event->kind == CORE_RUN_DELETED)
        report_job_event(master, run->job, task, "deleted", "r", who->user, who->host, "job deleted");
    else if (event->kind == CORE_RUN_SUSPENDED)
        report_job_event(master, run->job, task, run->record.suspended ? "suspended" : "unsuspended", "r", who->user,
                         who->host, "");
    else if (event->kind == CORE_RUN_ENDED)
        report_end(master, run, event->fate);
    if (event->kind == CORE_RUN_ORDERED || event->kind == CORE_RUN_RELEASED)
        report_consumables(master, &run->record.grants);
}

void reporting_observe(struct master *master, const struct core_event *event)
{
    if (!is_on(master))
        return;
    if (event->run)
        report_run(master, event);
    else if (event->kind == CORE_JOB_ADDED)
        report_new_job(master, event->job);
    else if (event->kind == CORE_TASKS_DELETED)
        report_deletion(master, event);
    else if (event->kind == CORE_QUEUE_CHANGED)
        report_queue_state(master, event->instance);
    else if (event->kind == CORE_ADVANCE_GRANTED)
        report_new_advance(master, event->reservation);
    else if (event->kind == CORE_ADVANCE_BEGAN)
        report_advance_event(master, event->reservation, "r", "START TIME REACHED", "start time of AR reached");
    else if (event->kind == CORE_ADVANCE_ENDED)
        report_advance_end(master, event->reservation);
}
