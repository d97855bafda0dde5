#include "migrate/old_job.h"

#include "base/number.h"
#include "base/pattern.h"
#include "base/text.h"
#include "migrate/times.h"
#include "model/job_options.h"

#include <fnmatch.h>

#define ORIGIN_PREFIX "__SGE_PREFIX__"
#define PRIORITY_BASE 1024
#define FIRST_MAIL_BIT 18

enum job_type { IMMEDIATE = 1, INTERACTIVE = 2 | 4 | 8 | 16, BINARY = 64, ARRAY = 128, NO_SHELL = 256 };

/* What is read by itself, or is the old cluster's own bookkeeping. */
static const char *const no_options[] = {
    "JB_job_number",
    "JB_submission_time",
    "JB_owner",
    "JB_uid",
    "JB_group",
    "JB_gid",
    "JB_grp_list",
    "JB_script_*",
    "JB_exec_file",
    "JB_type",
    "JB_ja_tasks",
    "JB_ja_template",
    "JB_ja_?_h_ids",
    "JB_ja_z_ids",
    "JB_*_predecessor_list",
    "JB_*_successor_list",
    "JB_path_aliases",
    "JB_request_set_list",
    "JB_pty",
    "JB_version",
    "JB_verify",
    "JB_department",
    "JB_*_wallclock_gmt",
    "JB_*urg",
    "JB_nppri",
    "JB_??contr",
    "JB_category*",
    "JB_submission_command_line",
    "JB_submit_cmd*",
    "JB_sync_options",
    "JB_session",
    "JB_directive_prefix",
    "JB_host",
    "JB_user_list",
    "JB_job_identifier_list",
    "JB_supplementary_group_list",
    "JB_request_dispatch_info",
    "JB_ja_pending*",
};

static bool is_blank(const char *text)
{
    return !text[strspn(text, "0.")] || pattern_match_nocase("false|none|no_jc|no_bind", text);
}

static void add_variable(struct job_spec *spec, struct strv *list, enum option_form form, const struct xml_node *item)
{
    const char *name = xml_child_text(item, "VA_variable"), *origin = text_after(name, ORIGIN_PREFIX);
    if (form == AS_VARIABLES && origin)
        strv_push_owned(&spec->origin, xasprintf("SGE_%s=%s", origin, xml_child_text(item, "VA_value")));
    else if (form == AS_CONTEXT && !xml_child(item, "VA_value"))
        strv_push(list, name);
    else if (*name)
        strv_push_owned(list, xasprintf("%s=%s", name, xml_child_text(item, "VA_value")));
}

static char *joined_children(const struct xml_node *item, const char *first, const char *between, const char *second)
{
    return xasprintf("%s%s%s", xml_child_text(item, first), between, xml_child_text(item, second));
}

static void add_item(struct job_spec *spec, struct strv *list, enum option_form form, const struct xml_node *item)
{
    switch (form) {
    case AS_ADDRESSES:
        strv_push_owned(list, joined_children(item, "MR_user", *xml_child_text(item, "MR_host") ? "@" : "", "MR_host"));
        break;
    case AS_CONTEXT:
    case AS_VARIABLES:
        add_variable(spec, list, form, item);
        break;
    case AS_JOBS: /* 8.1.9 shows neither for -hold_jid_ad */
        if (*xml_child_text(item, "JRE_job_name") || xml_child_number(item, "JRE_job_number"))
            strv_push(list,
                      xml_child_text(item, *xml_child_text(item, "JRE_job_name") ? "JRE_job_name" : "JRE_job_number"));
        break;
    case AS_PATHS:
    case AS_SHELLS:
        strv_push_owned(list, joined_children(item, "PN_host", "=", "PN_path"));
        break;
    case AS_QUEUES:
        strv_push(list, xml_child_text(item, "QR_name"));
        break;
    case AS_RESOURCES:
        strv_push_owned(list, joined_children(item, "CE_name", "=", "CE_stringval"));
        break;
    default:
        strv_push(list, xml_child_text(item, "ST_name"));
    }
}

static void format_ranges(const struct xml_node *list, enum option_form form, struct buf *out)
{
    AUTO(ranges_free) struct ranges ranges = { 0 };
    EACH (const struct xml_node, item, &list->children)
        ranges_push(&ranges, (struct range){ xml_child_number(item, "RN_min"), xml_child_number(item, "RN_max"),
                                             MAX(1, xml_child_number(item, "RN_step")) });
    if (form == AS_SLOTS)
        ranges_format_slots(&ranges, out);
    for (uint32_t i = 0; form == AS_TASKS && i < ranges.count; i++)
        buf_printf(out, "%s%u-%u:%u", i ? "," : "", ranges.items[i].first, ranges.items[i].last, ranges.items[i].step);
}

/* False for one that is not in the terms of -binding, such as those of Open Cluster Scheduler 9.1. */
static bool format_binding(const struct xml_node *list, struct buf *out)
{
    static const char *const instances[] = { "set", "pe", "env", "set" };
    const struct xml_node *item = list->children.count == 1 ? list->children.items[0] : list;
    const char *strategy = xml_child_text(item, "BN_strategy");
    uint32_t count = xml_child_number(item, "BN_parameter_n");
    if (!pattern_match("linear|striding|*_automatic|explicit", strategy))
        return xml_child_number(item, "BN_amount") == 0 && (!*strategy || streq(strategy, "no_job_binding"));
    buf_printf(out, "%s ", instances[xml_child_number(item, "BN_type") % ARRAY_SIZE(instances)]);
    if (streq(strategy, "explicit"))
        buf_puts(out, xml_child_text(item, "BN_parameter_explicit"));
    else if (text_after(strategy, "striding"))
        buf_printf(out, "striding:%u:%u", count, xml_child_number(item, "BN_parameter_striding_step_size"));
    else if (count == 0 || count >= RANGE_MAX)
        buf_puts(out, "linear:slots");
    else
        buf_printf(out, "linear:%u", count);
    if (pattern_match("linear|striding", strategy))
        buf_printf(out, ":%u,%u", xml_child_number(item, "BN_parameter_socket_offset"),
                   xml_child_number(item, "BN_parameter_core_offset"));
    return true;
}

static bool read_text(const struct job_option *option, const struct xml_node *node, char **member)
{
    AUTO(buf_free) struct buf text = { 0 };
    bool understood = option->form != AS_BINDING || format_binding(node, &text);
    if (option->form == AS_SLOTS || option->form == AS_TASKS) {
        format_ranges(node, option->form, &text);
    } else if (option->form == AS_OCCASIONS) {
        for (unsigned long bit = 0, bits = strtoul(node->text, NULL, 10); bit < strlen("msxnr"); bit++)
            buf_append(&text, &"msxnr"[bit], bits >> bit & 1);
    } else if (option->form != AS_BINDING && (option->form != AS_TEXT || !is_blank(node->text))) {
        understood = node->children.count == 0;
        buf_puts(&text, node->text);
    }
    text_replace(member, text.size ? text.data : NULL);
    return understood;
}

static bool read_number(const struct job_option *option, const char *text, void *member)
{
    uint32_t number = 0;
    if (option->form == AS_DATE)
        return old_time_parse(text, member);
    if (option->field.codec->storage == STORE_BOOL)
        return parse_bool(text, member);
    if (!parse_u32(text, &number))
        return false;
    if (option->form == AS_PRIORITY)
        *(int32_t *)member = (int32_t)MIN(number, RANGE_MAX) - PRIORITY_BASE;
    else
        *(uint32_t *)member = option->form == AS_MAIL ? number >> FIRST_MAIL_BIT : number;
    return true;
}

/* Says whether it was understood. */
static bool read_option(const struct job_option *option, const struct xml_node *node, struct job_spec *spec)
{
    void *member = field_at(&option->field, spec);
    if (option->check)
        return node->children.count == 0 && job_option_set_checked(option, node->text, spec, &(struct error){ 0 }) == 0;
    if (option->field.codec->storage == STORE_STRING)
        return read_text(option, node, member);
    if (option->field.codec->storage != STORE_STRINGS)
        return read_number(option, node->text, member);
    strv_free(member); /* 8.1.9 shows some lists twice */
    EACH (const struct xml_node, item, &node->children)
        add_item(spec, member, option->form, item);
    return true;
}

static const struct job_option *option_named(const char *element)
{
    for (const struct job_option *option = job_options; option < job_options + job_option_count; option++)
        if (streq(option->xml, element))
            return option;
    return NULL;
}

static void note_lost(const struct xml_node *node, struct strv *lost)
{
    if (node->children.count || !is_blank(node->text))
        strv_add(lost, node->name);
}

/* Open Cluster Scheduler has a set of requests for each scope. */
static void read_request_set(const struct xml_node *set, struct job_spec *spec, struct strv *lost)
{
    static const struct {
        const char *element, *keys[3];
    } parts[] = {
        { "JRS_hard_resource_list", { "l_hard", "masterl", "slave_l_hard" } },
        { "JRS_hard_queue_list", { "q_hard", "masterq", "slave_q_hard" } },
        { "JRS_soft_resource_list", { "l_soft" } },
        { "JRS_soft_queue_list", { "q_soft" } },
        { "JRS_allocation_rule", { "par", "master_par", "slave_par" } },
    };
    const char *word = xml_child_text(set, "JRS_scope");
    size_t scope = pattern_match_nocase("1|master", word) ? 1 : pattern_match_nocase("2|slave", word) ? 2 : 0;
    EACH (const struct xml_node, node, &set->children) {
        const struct job_option *option = NULL;
        for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
            if (streq(parts[i].element, node->name) && parts[i].keys[scope])
                option = job_option_find(parts[i].keys[scope]);
        if (!(option && read_option(option, node, spec)) && !streq(node->name, "JRS_scope"))
            note_lost(node, lost);
    }
}

static bool is_no_option(const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(no_options); i++)
        if (fnmatch(no_options[i], name, 0) == 0)
            return true;
    return false;
}

static int read_options(const struct xml_node *element, struct job_spec *spec, struct strv *lost, struct error *err)
{
    EACH (const struct xml_node, node, &element->children) {
        const struct job_option *option = option_named(node->name);
        if (option && read_option(option, node, spec))
            continue;
        if (option && option->field.codec->storage != STORE_STRING)
            return error_set(err, -EINVAL, "its %s is \"%.60s\", which cannot be read", node->name, node->text);
        if (option || !is_no_option(node->name))
            note_lost(node, lost);
    }
    EACH (const struct xml_node, set, xml_items(element, "JB_request_set_list"))
        read_request_set(set, spec, lost);
    return 0;
}

static void read_rest(const struct xml_node *element, struct job_spec *spec)
{
    struct request *request = &spec->request;
    uint32_t type = xml_child_number(element, "JB_type");
    spec->command = xstrdup(xml_child_text(element, "JB_script_file"));
    spec->binary = type & BINARY;
    spec->no_shell = type & NO_SHELL;
    spec->interaction = type & INTERACTIVE ? INTERACTION_COMMAND : INTERACTION_NONE;
    spec->terminal = xml_child_number(element, "JB_pty") == 1 ? CHOICE_YES : CHOICE_DEFAULT;
    spec->version = xml_child_number(element, "JB_version");
    request->immediate = type & IMMEDIATE;
    request->owner.user = xstrdup(xml_child_text(element, "JB_owner"));
    request->owner.group = xstrdup(xml_child_text(element, "JB_group"));
    request->owner.host = xstrdup(pairs_get(&spec->origin, "SGE_O_HOST"));
    if (!(type & ARRAY))
        text_replace(&spec->tasks, NULL);
    if (!request->checkpoint) {
        text_replace(&spec->checkpoint_occasions, NULL);
        spec->checkpoint_seconds = 0;
    }
    /* Every Grid Engine shows a department, but only in Open Cluster Scheduler can a user choose it. */
    const char *department = xml_child_text(element, "JB_department");
    if (xml_child(element, "JB_request_set_list") && !is_blank(department) && !streq(department, DEFAULT_DEPARTMENT))
        text_replace(&request->department, department);
    if (request->job_class && is_blank(request->job_class))
        text_replace(&request->job_class, NULL);
    EACH (const struct xml_node, alias, xml_items(element, "JB_path_aliases"))
        strv_push_owned(&spec->path_aliases,
                        xasprintf("%s %s %s", xml_child_text(alias, "PA_origin"), xml_child_text(alias, "PA_exec_host"),
                                  xml_child_text(alias, "PA_translation")));
}

static void read_errors(const struct xml_node *element, struct strv *errors)
{
    EACH (const struct xml_node, task, xml_items(element, "JB_ja_tasks")) {
        const struct vec *messages = xml_items(task, "JAT_message_list");
        if (messages->count)
            strv_push_owned(errors, xasprintf("%u=%s", xml_child_number(task, "JAT_task_number"),
                                              xml_child_text(messages->items[messages->count - 1], "QIM_message")));
    }
}

int old_job_read(const struct xml_node *element, struct imported_job *ret, struct strv *lost, struct error *err)
{
    const char *submitted = xml_child_text(element, "JB_submission_time");
    if (!old_time_parse(submitted, &ret->submitted_usec) || !ret->submitted_usec)
        return error_set(err, -EINVAL, "its JB_submission_time is \"%.60s\", which cannot be read", submitted);
    if (read_options(element, &ret->spec, lost, err) < 0)
        return -EINVAL;
    read_rest(element, &ret->spec);
    read_errors(element, &ret->errors);
    return 0;
}

void old_job_list(const struct xml_node *element, const char *name, struct ids *out)
{
    EACH (const struct xml_node, item, xml_items(element, name))
        ids_push(out, xml_child_number(item, "JRE_job_number"));
    ids_sort(out);
}
