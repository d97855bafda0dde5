#include "client/details.h"

#include "base/nss.h"
#include "base/text.h"
#include "client/details_tasks.h"
#include "client/details_values.h"
#include "client/dialect/dialect.h"
#include "client/dialect/layouts.h"
#include "client/submit.h"

struct view {
    const struct job_details *job;
    const struct buf *script;
    const struct details_layout *layout;
    struct option_walk walk;
    struct buf *out;
};

/* What a line says that is no option. Each of these prints nothing for a value that is absent. */
struct fact {
    const char *key, *label;
    void (*print)(const struct view *view, const char *label, const void *member);
    size_t offset; /* of that member, in struct job_details */
};

static const char *label_of(const struct view *view, const char *key, const char *usual)
{
    for (const struct relabel *entry = view->layout->labels; entry->key; entry++)
        if (streq(entry->key, key))
            return entry->label;
    return usual;
}

static void put_line(const struct view *view, const char *label, const char *text)
{
    if (text)
        buf_printf(view->out, "%-*s%s\n", view->layout->label_width, label, text);
}

static void text_line(const struct view *view, const char *label, const void *member)
{
    put_line(view, label, *(char *const *)member);
}

static void number_line(const struct view *view, const char *label, const void *member)
{
    AUTO(freep) char *text = xasprintf("%u", *(const uint32_t *)member);
    put_line(view, label, text);
}

static void nonzero_line(const struct view *view, const char *label, const void *member)
{
    if (*(const uint32_t *)member)
        number_line(view, label, member);
}

static void date_line(const struct view *view, const char *label, const void *member)
{
    if (*(const uint64_t *)member)
        put_line(view, label, date_format(*(const uint64_t *)member, view->layout->date).text);
}

static void ids_line(const struct view *view, const char *label, const void *member)
{
    const struct ids *ids = member;
    AUTO(buf_free) struct buf text = { 0 };
    for (uint32_t i = 0; i < ids->count; i++)
        buf_printf(&text, "%s%u", i ? "," : "", ids->items[i]);
    put_line(view, label, text.data);
}

/* Whatever was typed, it stays one line. */
static void typed_line(const struct view *view, const char *label, const void *member)
{
    AUTO(buf_free) struct buf text = { 0 };
    text_append_printable(&text, text_or(*(char *const *)member, ""));
    for (char *at = text.data; at && (at = strchr(at, '\n'));)
        *at = ' ';
    put_line(view, label, text.data);
}

static void effective_line(const struct view *view, const char *label, const void *spec)
{
    AUTO(buf_free) struct buf text = { 0 };
    options_format_command(spec, &text);
    typed_line(view, label, &text.data);
}

static void job_number_line(const struct view *view, const char *label, const void *member)
{
    if (view->job->job)
        number_line(view, label, member);
    else
        put_line(view, label, "unassigned");
}

static void exec_file_line(const struct view *view, const char *label, UNUSED const void *member)
{
    AUTO(freep) char *path = xasprintf("job_scripts/%u", view->job->job);
    put_line(view, label, view->job->job ? path : NULL);
}

/* qmaster keeps the names; the numbers are this host's. */
static void groups_line(const struct view *view, const char *label, const void *member)
{
    const struct identity *owner = member;
    AUTO(buf_free) struct buf text = { 0 };
    buf_printf(&text, "%u(%s)", owner->gid, text_or(owner->group, ""));
    EACH (char, name, &owner->groups) {
        if (streq(name, owner->group))
            continue;
        gid_t gid;
        if (nss_group_id(name, &gid) == 0)
            buf_printf(&text, ",%u(%s)", gid, name);
        else
            buf_printf(&text, ",%s", name);
    }
    put_line(view, label, text.data);
}

static void origin_lines(const struct view *view, UNUSED const char *label, const void *member)
{
    static const char *const origins[][2] = {
        { "sge_o_home:", "SGE_O_HOME" },       { "sge_o_log_name:", "SGE_O_LOGNAME" }, { "sge_o_path:", "SGE_O_PATH" },
        { "sge_o_mail:", "SGE_O_MAIL" },       { "sge_o_shell:", "SGE_O_SHELL" },      { "sge_o_tz:", "SGE_O_TZ" },
        { "sge_o_workdir:", "SGE_O_WORKDIR" }, { "sge_o_host:", "SGE_O_HOST" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(origins); i++)
        put_line(view, origins[i][0], pairs_get(member, origins[i][1]));
}

static void verify_line(const struct view *view, const char *label, UNUSED const void *member)
{
    put_line(view, label, view->script ? "-verify" : NULL);
}

static void script_size_line(const struct view *view, const char *label, const void *member)
{
    if (view->script)
        nonzero_line(view, label, member);
}

static void script_lines(const struct view *view, const char *label, UNUSED const void *member)
{
    if (view->script && view->script->size)
        buf_printf(view->out, "%-23s\n%s\n", label, view->script->data);
}

/* A job that has not been sent has only the one that it asks for. */
static void department_line(const struct view *view, const char *label, UNUSED const void *member)
{
    put_line(view, label, text_or(view->job->department, view->job->spec.request.department));
}

static void sync_line(const struct view *view, const char *label, const void *member)
{
    static const char *const letters[2][2] = { { "n", "x" }, { "r", "rx" } };
    const struct job_spec *spec = member;
    put_line(view, label, letters[spec->sync_start][spec->sync]);
}

static void waiting_line(const struct view *view, const char *label, const void *member)
{
    if (view->job->job)
        number_line(view, label, member);
}

static void bindings_line(const struct view *view, const char *label, const void *spec)
{
    AUTO(buf_free) struct buf text = { 0 };
    options_format_binding(spec, &text);
    put_line(view, label, text.data);
}

/* -rdi has nothing to do: the reasons of any job are worked out when someone asks. */
static void dispatch_info_line(const struct view *view, const char *label, UNUSED const void *member)
{
    put_line(view, label, "FALSE");
}

static void type_line(const struct view *view, const char *label, const void *member)
{
    const struct job_spec *spec = member;
    AUTO(buf_free) struct buf text = { 0 };
    buf_printf(&text, "%s%s%s", spec->binary ? ",binary" : "", spec->no_shell ? ",noshell" : "",
               spec->request.immediate ? ",immediate" : "");
    put_line(view, label, text.size ? text.data + 1 : "NONE");
}

/* clang-format off */
#define AT(member) offsetof(struct job_details, member)
static const struct fact facts[] = {
    { "job_number",        "job_number:",                job_number_line,    AT(job) },
    { "category_id",       "category_id:",               nonzero_line,       AT(category) },
    { "exec_file",         "exec_file:",                 exec_file_line },
    { "submission_time",   "submission_time:",           date_line,          AT(submitted_usec) },
    { "command_line",      NULL,                         typed_line,         AT(spec.command_line) },
    { "effective_line",    "effective_submit_cmd_line:", effective_line,     AT(spec) },
    { "owner",             "owner:",                     text_line,          AT(spec.request.owner.user) },
    { "uid",               "uid:",                       number_line,        AT(spec.request.owner.uid) },
    { "group",             "group:",                     text_line,          AT(spec.request.owner.group) },
    { "gid",               "gid:",                       number_line,        AT(spec.request.owner.gid) },
    { "groups",            "groups:",                    groups_line,        AT(spec.request.owner) },
    { "origin",            NULL,                         origin_lines,       AT(spec.origin) },
    { "verify",            "verify:",                    verify_line },
    { "script_size",       "script_size:",               script_size_line,   AT(spec.script_size) },
    { "script_file",       "script_file:",               text_line,          AT(spec.command) },
    { "script_ptr",        "script_ptr:",                script_lines },
    { "predecessors",      "jid_predecessor_list:",      ids_line,           AT(predecessors) },
    { "successors",        "jid_successor_list:",        ids_line,           AT(successors) },
    { "task_predecessors", "ja_ad_predecessor_list:",    ids_line,           AT(task_predecessors) },
    { "task_successors",   "ja_ad_successor_list:",      ids_line,           AT(task_successors) },
    { "version",           "version:",                   nonzero_line,       AT(spec.version) },
    { "department",        "department:",                department_line },
    { "sync_options",      "sync_options:",              sync_line,          AT(spec) },
    { "pending_tasks",     "pending_tasks:",             waiting_line,       AT(waiting_tasks) },
    { "bindings",          "binding:",                   bindings_line,      AT(spec) },
    { "dispatch_info",     "request_dispatch_info:",     dispatch_info_line },
    { "job_type",          "job_type:",                  type_line,          AT(spec) },
};
/* clang-format on */

static bool is_shown(const struct view *view, const struct job_option *option, char sign)
{
    bool withheld =
        (option->form == AS_BINDING && view->script) || (option->form == AS_VARIABLES && view->job->hides_variables);
    return option->label && sign != '-' && !withheld && (sign == '+' || job_option_is_set(option, &view->job->spec));
}

static void option_lines(struct view *view, const char *key, char sign)
{
    const struct details_layout *layout = view->layout;
    for (const struct job_option *option; (option = job_options_next(&view->walk, &key));) {
        if (!is_shown(view, option, sign))
            continue;
        buf_put_padded(view->out, label_of(view, option->key, option->label), SIZE_MAX,
                       (size_t)(option->form == AS_PE ? layout->pe_label_width : layout->label_width));
        option_format_value(option, &view->job->spec, view->out);
        buf_putc(view->out, '\n');
    }
}

static void format_key(struct view *view, const char *key)
{
    for (const struct fact *fact = facts; fact < facts + ARRAY_SIZE(facts); fact++) {
        if (streq(fact->key, key)) {
            fact->print(view, label_of(view, key, fact->label), (const char *)view->job + fact->offset);
            return;
        }
    }
    option_lines(view, key + (*key == '+' || *key == '-'), *key);
}

void details_format(const struct job_details *job, const struct buf *script, struct buf *out)
{
    struct view view = { job, script, details_layout(), .out = out };
    AUTO(freep) char *keys = xstrdup(view.layout->lines);
    for (char *rest = keys; rest;)
        format_key(&view, strsep(&rest, " "));
    details_format_tasks(job, out);
    for (uint32_t i = 0; i < job->reasons.count; i++) {
        AUTO(freep) char *words = dialect_words(job->reasons.items[i]);
        put_line(&view, i ? "" : "scheduling info:", words);
    }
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
