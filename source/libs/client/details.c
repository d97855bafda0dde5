#include "client/details.h"
#include "client/submit.h"

#include "base/number.h"
#include "base/text.h"

#define LABEL_WIDTH 28

/* Each of these prints nothing for a value that is absent. */
static void text_line(struct buf *out, const char *label, const char *text)
{
    if (text)
        buf_printf(out, "%-*s%s\n", LABEL_WIDTH, label, text);
}

static void number_line(struct buf *out, const char *label, int64_t number, bool even_if_zero)
{
    if (number || even_if_zero)
        buf_printf(out, "%-*s%" PRId64 "\n", LABEL_WIDTH, label, number);
}

static void date_line(struct buf *out, const char *label, uint64_t usec)
{
    if (usec)
        text_line(out, label, date_format(usec, DATE_LONG).text);
}

/* An item that lacks the first character of `bare`, such as the = of "=TRUE", gets `bare` after it. */
static void pairs_line(struct buf *out, const char *label, const struct strv *list, const char *bare)
{
    AUTO(buf_free) struct buf text = { 0 };
    for (uint32_t i = 0; i < list->count; i++)
        buf_printf(&text, "%s%s%s", i ? "," : "", list->items[i], strchr(list->items[i], *bare) ? "" : bare);
    text_line(out, label, text.data);
}

static void list_line(struct buf *out, const char *label, const struct strv *list)
{
    pairs_line(out, label, list, "");
}

static void ids_line(struct buf *out, const char *label, const struct ids *ids)
{
    AUTO(buf_free) struct buf text = { 0 };
    for (uint32_t i = 0; i < ids->count; i++)
        buf_printf(&text, "%s%u", i ? "," : "", ids->items[i]);
    text_line(out, label, text.data);
}

static void paths_line(struct buf *out, const char *label, const struct strv *paths, const char *separator)
{
    AUTO(buf_free) struct buf text = { 0 };
    EACH (char, entry, paths) {
        AUTO(freep) char *host = pair_name(entry);
        buf_separate(&text, ",");
        buf_printf(&text, "%s%s%s", *host ? host : "NONE", separator, pair_value(entry));
    }
    text_line(out, label, text.data);
}

static void format_origin(const struct job_details *job, struct buf *out)
{
    static const char *const origins[][2] = {
        { "sge_o_home:", "SGE_O_HOME" },       { "sge_o_log_name:", "SGE_O_LOGNAME" }, { "sge_o_path:", "SGE_O_PATH" },
        { "sge_o_mail:", "SGE_O_MAIL" },       { "sge_o_shell:", "SGE_O_SHELL" },      { "sge_o_tz:", "SGE_O_TZ" },
        { "sge_o_workdir:", "SGE_O_WORKDIR" }, { "sge_o_host:", "SGE_O_HOST" },
    };
    const struct identity *owner = &job->spec.request.owner;
    AUTO(freep) char *number = xasprintf("%u", job->job), *exec_file = xasprintf("job_scripts/%u", job->job);
    text_line(out, "job_number:", job->job ? number : "unassigned");
    text_line(out, "exec_file:", job->job ? exec_file : NULL);
    date_line(out, "submission_time:", job->submitted_usec);
    date_line(out, "deadline:", job->spec.request.deadline_usec);
    text_line(out, "owner:", owner->user);
    number_line(out, "uid:", owner->uid, true);
    text_line(out, "group:", owner->group);
    number_line(out, "gid:", owner->gid, true);
    for (size_t i = 0; i < ARRAY_SIZE(origins); i++)
        text_line(out, origins[i][0], pairs_get(&job->spec.origin, origins[i][1]));
}

static void format_options(const struct job_spec *spec, struct buf *out)
{
    const struct request *request = &spec->request;
    AUTO(buf_free) struct buf mail = { 0 };
    for (size_t i = 0; i < strlen(MAIL_LETTERS); i++)
        if (spec->mail_events & (1U << i))
            buf_putc(&mail, MAIL_LETTERS[i]);
    date_line(out, "execution_time:", spec->start_after_usec);
    text_line(out, "account:", spec->account);
    text_line(out, "cwd:", spec->directory);
    paths_line(out, "stderr_path_list:", &spec->stderr_paths, ":NONE:");
    text_line(out, "checkpoint_object:", request->checkpoint);
    if (spec->checkpoint_occasions)
        buf_printf(out, "%-*s%-5s\n", LABEL_WIDTH, "checkpoint_attr:", spec->checkpoint_occasions);
    if (spec->checkpoint_seconds)
        buf_printf(out, "%-*s%u seconds\n", LABEL_WIDTH, "checkpoint_interval:", spec->checkpoint_seconds);
    text_line(out, "reserve:", request->reserve ? "y" : NULL);
    text_line(out, "merge:", spec->merge ? "y" : NULL);
    pairs_line(out, "hard resource_list:", &request->hard, "=TRUE");
    pairs_line(out, "soft resource_list:", &request->soft, "=TRUE");
    text_line(out, "mail_options:", mail.data);
    pairs_line(out, "mail_list:", &spec->mail_list, "@NONE");
    text_line(out, "notify:", spec->notify ? "TRUE" : "FALSE");
    text_line(out, "job_name:", spec->name);
    paths_line(out, "stdout_path_list:", &spec->stdout_paths, ":NONE:");
    paths_line(out, "stdin_path_list:", &spec->stdin_paths, ":NONE:");
    number_line(out, "priority:", request->priority, false);
    number_line(out, "jobshare:", request->share, true);
    list_line(out, "hard_queue_list:", &request->hard_queues);
    list_line(out, "soft_queue_list:", &request->soft_queues);
    text_line(out, "restart:", spec->rerun == CHOICE_YES ? "y" : spec->rerun == CHOICE_NO ? "n" : NULL);
    paths_line(out, "shell_list:", &spec->shells, ":");
}

static void format_work(const struct job_details *job, const struct buf *script, struct buf *out)
{
    const struct job_spec *spec = &job->spec;
    text_line(out, "verify:", script ? "-verify" : NULL);
    list_line(out, "env_list:", &spec->variables);
    list_line(out, "job_args:", &spec->arguments);
    list_line(out, "master hard queue_list:", &spec->request.master_queues);
    number_line(out, "script_size:", script ? spec->script_size : 0, false);
    text_line(out, "script_file:", spec->command);
    if (script && script->size)
        buf_printf(out, "script_ptr:            \n%s\n", script->data);
    if (spec->request.pe)
        buf_printf(out, "parallel environment:  %s range: %s\n", spec->request.pe, spec->request.slot_range);
    list_line(out, "jid_predecessor_list (req): ", &spec->after_jobs);
    list_line(out, "jid_success_list (req): ", &spec->after_success);
    ids_line(out, "jid_predecessor_list:", &job->predecessors);
    ids_line(out, "jid_successor_list:", &job->successors);

    ids_line(out, "ja_ad_predecessor_list:", &job->task_predecessors);
    ids_line(out, "ja_ad_successor_list:", &job->task_successors);
    number_line(out, "verify_suitable_queues:", spec->validation, false);
    number_line(out, "version:", spec->version, false);
    number_line(out, "oticket:", spec->request.override_tickets, false);
    text_line(out, "project:", spec->request.project);
    number_line(out, "ar_id:", spec->request.reservation, false);

    AUTO(ranges_free) struct ranges tasks = { 0 };
    AUTO(buf_free) struct buf text = { 0 };
    if (spec->tasks && ranges_parse(spec->tasks, RANGE_TASKS, &tasks, &(struct error){ 0 }) == 0)
        for (const struct range *range = tasks.items; range < tasks.items + tasks.count; range++)
            buf_printf(&text, "%s%u-%u:%u", text.size ? "," : "", range->first, range->last, range->step);
    text_line(out, "job-array tasks:", text.data);
    number_line(out, "maximum concurrency:", spec->task_concurrency, false);
    pairs_line(out, "context:", &spec->context, "=NONE");
}

static void format_type(const struct job_spec *spec, struct buf *out)
{
    AUTO(buf_free) struct buf text = { 0 };
    buf_printf(&text, "%s%s%s", spec->binary ? ",binary" : "", spec->no_shell ? ",noshell" : "",
               spec->request.immediate ? ",immediate" : "");
    text_line(out, "job_type:", text.size ? text.data + 1 : "NONE");
}

static void add_memory(struct buf *out, const char *name, double bytes)
{
    buf_puts(out, name);
    if (bytes > 0)
        format_size(out, bytes, 3);
    else
        buf_puts(out, "N/A");
}

/* gpu=node1=(0 1),gpu=node2=(0) */
static void format_map_grants(const struct task_details *task, struct buf *out)
{
    const struct map_grant *previous = NULL;
    EACH (struct map_grant, grant, &task->map_grants) {
        if (!previous)
            buf_printf(out, "resource_map %4u:          ", task->task);
        if (previous && streq(previous->resource, grant->resource) && streq(previous->host, grant->host))
            buf_printf(out, " %s", grant->id);
        else
            buf_printf(out, "%s%s=%s=(%s", previous ? ")," : "", grant->resource, grant->host, grant->id);
        previous = grant;
    }
    buf_puts(out, previous ? ")\n" : "");
}

static void format_state(const struct job_details *job, struct buf *out)
{
    EACH (struct task_details, task, &job->running) {
        buf_printf(out, "usage      %4u:            cpu=", task->task);
        format_duration(out, task->usage.cpu);
        buf_printf(out, ", mem=%.5f GB s, io=%.5f GB", task->usage.mem, task->usage.io);
        add_memory(out, ", vmem=", task->usage.vmem);
        add_memory(out, ", maxvmem=", task->usage.maxvmem);
        buf_putc(out, '\n');
    }
    EACH (struct task_details, task, &job->running)
        buf_printf(out, "binding    %4u:            %s\n", task->task, text_or(task->binding, "NONE"));
    EACH (struct task_details, task, &job->running)
        format_map_grants(task, out);
    EACH (char, entry, &job->errors)
        buf_printf(out, "error reason       %4lu:      %s\n", strtoul(entry, NULL, 10), pair_value(entry));
    for (uint32_t i = 0; i < job->reasons.count; i++)
        text_line(out, i ? "" : "scheduling info:", job->reasons.items[i]);
}

void details_format(const struct job_details *job, const struct buf *script, struct buf *out)
{
    format_origin(job, out);
    format_options(&job->spec, out);
    format_work(job, script, out);
    text_line(out, "binding:", script ? NULL : text_or(job->spec.binding, "NONE"));
    format_type(&job->spec, out);
    format_state(job, out);
}

void details_print_unsent(const struct cell *cell, struct job_spec *spec, const struct buf *script)
{
    AUTO(buf_free) struct buf text = { 0 };
    submit_guess_owner(cell, spec);
    if (spec->mail_list.count == 0)
        strv_push_owned(&spec->mail_list, xasprintf("%s@%s", spec->request.owner.user, cell->host));
    details_format(&(struct job_details){ .spec = *spec }, script, &text);
    fputs(text.data, stdout);
}
