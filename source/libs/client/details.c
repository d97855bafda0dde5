#include "client/details.h"
#include "client/dialect/dialect.h"
#include "client/submit.h"

#include "base/number.h"
#include "base/text.h"
#include "model/job_options.h"
#include "model/unbound.h"

#define LABEL_WIDTH 28
#define PE_LABEL_WIDTH 23

struct view {
    const struct job_details *job;
    const struct buf *script;
    struct option_walk walk;
    struct buf *out;
};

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

static void ids_line(struct buf *out, const char *label, const struct ids *ids)
{
    AUTO(buf_free) struct buf text = { 0 };
    for (uint32_t i = 0; i < ids->count; i++)
        buf_printf(&text, "%s%u", i ? "," : "", ids->items[i]);
    text_line(out, label, text.data);
}

/* An item that lacks the first character of `bare`, such as the = of "=TRUE", gets `bare` after it. */
static void format_pairs(const struct strv *list, const char *bare, struct buf *out)
{
    for (uint32_t i = 0; i < list->count; i++)
        buf_printf(out, "%s%s%s", i ? "," : "", list->items[i], strchr(list->items[i], *bare) ? "" : bare);
}

static void format_paths(const struct strv *paths, const char *separator, struct buf *out)
{
    for (uint32_t i = 0; i < paths->count; i++) {
        AUTO(freep) char *host = pair_name(paths->items[i]);
        buf_printf(out, "%s%s%s%s", i ? "," : "", *host ? host : "NONE", separator, pair_value(paths->items[i]));
    }
}

static void format_tasks(const char *text, struct buf *out)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    if (ranges_parse(text, RANGE_TASKS, &tasks, &(struct error){ 0 }) == 0)
        for (uint32_t i = 0; i < tasks.count; i++)
            buf_printf(out, "%s%u-%u:%u", i ? "," : "", tasks.items[i].first, tasks.items[i].last, tasks.items[i].step);
}

static void format_value(const struct job_option *option, const struct job_spec *spec, struct buf *out)
{
    const void *member = field_at(&option->field, spec);
    switch (option->form) {
    case AS_DATE:
        buf_puts(out, date_format(*(const uint64_t *)member, DATE_LONG).text);
        break;
    case AS_YES:
    case AS_NO:
    case AS_CHOICE:
        buf_putc(out, option->form == AS_NO || job_option_number(option, spec) == CHOICE_NO ? 'n' : 'y');
        break;
    case AS_ADDRESSES:
        format_pairs(member, "@NONE", out);
        break;
    case AS_CONTEXT:
        format_pairs(member, "=NONE", out);
        break;
    case AS_RESOURCES:
        format_pairs(member, "=TRUE", out);
        break;
    case AS_PATHS:
        format_paths(member, ":NONE:", out);
        break;
    case AS_SHELLS:
        format_paths(member, ":", out);
        break;
    case AS_MAIL:
        mail_events_format(*(const uint32_t *)member, out);
        break;
    case AS_OCCASIONS:
        buf_printf(out, "%-5s", *(char *const *)member);
        break;
    case AS_INTERVAL:
        buf_printf(out, "%u seconds", *(const uint32_t *)member);
        break;
    case AS_PE:
        buf_printf(out, "%s range: %s", spec->request.pe, spec->request.slot_range);
        break;
    case AS_TASKS:
        format_tasks(*(char *const *)member, out);
        break;
    default:
        field_format(&option->field, spec, out);
    }
}

static bool is_shown(const struct view *view, const struct job_option *option)
{
    if (option->form == AS_BINDING)
        return !view->script;
    return option->label &&
           (option->form == AS_FLAG || option->form == AS_SHARE || job_option_is_set(option, &view->job->spec));
}

static void option_lines(struct view *view, const char *keys)
{
    for (const struct job_option *option; (option = job_options_next(&view->walk, &keys));) {
        if (!is_shown(view, option))
            continue;
        buf_put_padded(view->out, option->label, SIZE_MAX, option->form == AS_PE ? PE_LABEL_WIDTH : LABEL_WIDTH);
        format_value(option, &view->job->spec, view->out);
        buf_putc(view->out, '\n');
    }
}

static void format_origin(struct view *view)
{
    const struct job_details *job = view->job;
    struct buf *out = view->out;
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
    option_lines(view, "dl");
    text_line(out, "owner:", owner->user);
    number_line(out, "uid:", owner->uid, true);
    text_line(out, "group:", owner->group);
    number_line(out, "gid:", owner->gid, true);
    for (size_t i = 0; i < ARRAY_SIZE(origins); i++)
        text_line(out, origins[i][0], pairs_get(&job->spec.origin, origins[i][1]));
}

/* The order is Grid Engine's. */
static void format_options(struct view *view)
{
    const struct job_details *job = view->job;
    const struct buf *script = view->script;
    struct buf *out = view->out;
    option_lines(view, "a A cwd e ckpt c c_interval R j l_hard l_soft m M notify N o i p js q_hard q_soft r S");
    text_line(out, "verify:", script ? "-verify" : NULL);
    option_lines(view, "v CMDARGS masterq");
    number_line(out, "script_size:", script ? job->spec.script_size : 0, false);
    text_line(out, "script_file:", job->spec.command);
    if (script && script->size)
        buf_printf(out, "script_ptr:            \n%s\n", script->data);
    option_lines(view, "pe_name hold_jid hold_jid_ok");
    ids_line(out, "jid_predecessor_list:", &job->predecessors);
    ids_line(out, "jid_successor_list:", &job->successors);
    ids_line(out, "ja_ad_predecessor_list:", &job->task_predecessors);
    ids_line(out, "ja_ad_successor_list:", &job->task_successors);
    option_lines(view, "validation");
    number_line(out, "version:", job->spec.version, false);
    option_lines(view, "ot P ar t tc ac binding *");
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
    EACH (struct task_details, task, &job->running) {
        AUTO(freep) char *unbound = unbound_describe(&task->unbound, &task->grants);
        if (unbound)
            buf_printf(out, "unbound    %4u:            %s\n", task->task, unbound);
    }
    EACH (struct task_details, task, &job->running)
        format_map_grants(task, out);
    EACH (char, entry, &job->errors)
        buf_printf(out, "error reason       %4lu:      %s\n", strtoul(entry, NULL, 10), pair_value(entry));
    for (uint32_t i = 0; i < job->reasons.count; i++) {
        AUTO(freep) char *words = dialect_words(job->reasons.items[i]);
        text_line(out, i ? "" : "scheduling info:", words);
    }
}

void details_format(const struct job_details *job, const struct buf *script, struct buf *out)
{
    struct view view = { job, script, .out = out };
    format_origin(&view);
    format_options(&view);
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
