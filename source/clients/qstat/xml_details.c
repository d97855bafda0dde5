/* qstat -j -xml. The names, their order and the numbers of flags are Grid Engine's. */
#include "xml_details.h"

#include "client/dialect/dialect.h"
#include "model/binding.h"
#include "model/complex.h"
#include "model/job_options.h"

static void put_bool(struct xml_writer *xml, const char *name, bool value)
{
    xml_text(xml, name, value ? "true" : "false");
}

/* 0 stands for never, which only a number can say. */
static void put_time(struct xml_writer *xml, const char *name, uint64_t usec)
{
    enum date_style style = dialect_style()->xml_details_date;
    if (usec || style == DATE_EPOCH)
        xml_text(xml, name, date_format(usec, style).text);
}

/* An element for each item, whose members put() writes; nothing for an empty list. */
static void put_list(struct xml_writer *xml, const char *name, const char *element, const struct strv *items,
                     void (*put)(struct xml_writer *xml, const char *item))
{
    if (items->count == 0)
        return;
    xml_open(xml, name);
    EACH (char, item, items) {
        xml_open(xml, element);
        put(xml, item);
        xml_close(xml, element);
    }
    xml_close(xml, name);
}

static void put_address(struct xml_writer *xml, const char *address)
{
    AUTO(freep) char *user = xstrndup(address, strcspn(address, "@"));
    xml_text(xml, "MR_user", user);
    xml_text(xml, "MR_host", address[strlen(user)] ? address + strlen(user) + 1 : "");
}

static void put_path(struct xml_writer *xml, const char *entry)
{
    AUTO(freep) char *host = pair_name(entry);
    xml_text(xml, "PN_path", pair_value(entry));
    xml_text(xml, "PN_host", host);
    xml_text(xml, "PN_file_host", "");
    put_bool(xml, "PN_file_staging", false);
}

static void put_queue(struct xml_writer *xml, const char *name)
{
    xml_text(xml, "QR_name", name);
}

static void put_word(struct xml_writer *xml, const char *word)
{
    xml_text(xml, "ST_name", word);
}

static void put_variable(struct xml_writer *xml, const char *pair)
{
    AUTO(freep) char *name = pair_name(pair);
    xml_text(xml, "VA_variable", name);
    xml_text(xml, "VA_value", *pair_value(pair) ? pair_value(pair) : NULL);
}

static void put_reference(struct xml_writer *xml, const char *reference)
{
    xml_number(xml, "JRE_job_number", 0, 0);
    xml_text(xml, "JRE_job_name", reference);
}

static void put_jobs(struct xml_writer *xml, const char *name, const char *element, const struct ids *ids)
{
    for (uint32_t i = 0; i < ids->count; i++) {
        if (i == 0)
            xml_open(xml, name);
        xml_open(xml, element);
        xml_number(xml, "JRE_job_number", ids->items[i], 0);
        xml_close(xml, element);
    }
    if (ids->count)
        xml_close(xml, name);
}

static void put_resources(struct xml_writer *xml, const char *name, const struct vec *rows)
{
    static const uint32_t types[] = {
        [TYPE_INT] = 1,     [TYPE_STRING] = 2, [TYPE_TIME] = 3,   [TYPE_MEMORY] = 4,   [TYPE_BOOL] = 5,
        [TYPE_CSTRING] = 6, [TYPE_HOST] = 7,   [TYPE_DOUBLE] = 8, [TYPE_RESTRING] = 9, [TYPE_RSMAP] = 10
    };
    static const char *const unused[] = { "CE_relop",       "CE_consumable",  "CE_dominant", "CE_pj_doubleval",
                                          "CE_pj_dominant", "CE_requestable", "CE_tagged" };
    if (rows->count == 0)
        return;
    xml_open(xml, name);
    EACH (struct resource_row, row, rows) {
        xml_open(xml, "qstat_l_requests");
        xml_text(xml, "CE_name", row->name);
        xml_number(xml, "CE_valtype", types[MIN(row->type, TYPE_RSMAP)], 0);
        xml_text(xml, "CE_stringval", row->text);
        xml_number(xml, "CE_doubleval", row->number, 6);
        for (size_t i = 0; i < ARRAY_SIZE(unused); i++)
            xml_number(xml, unused[i], 0, strstr(unused[i], "double") ? 6 : 0);
        xml_close(xml, "qstat_l_requests");
    }
    xml_close(xml, name);
}

static void put_ranges(struct xml_writer *xml, const char *name, const char *element, const char *text,
                       enum range_syntax syntax)
{
    AUTO(ranges_free) struct ranges ranges = { 0 };
    if (!text || ranges_parse(text, syntax, &ranges, &(struct error){ 0 }) < 0)
        return;
    xml_open(xml, name);
    for (const struct range *range = ranges.items; range < ranges.items + ranges.count; range++) {
        xml_open(xml, element);
        xml_number(xml, "RN_min", range->first, 0);
        xml_number(xml, "RN_max", range->last, 0);
        xml_number(xml, "RN_step", range->step, 0);
        xml_close(xml, element);
    }
    xml_close(xml, name);
}

static void put_environment(struct xml_writer *xml, const char *list, const struct job_spec *spec)
{
    static const char *const origins[] = { "HOME", "LOGNAME", "PATH", "SHELL", "TZ", "MAIL", "HOST", "WORKDIR" };
    AUTO(strv_free) struct strv all = { 0 };
    for (size_t i = 0; i < ARRAY_SIZE(origins); i++) {
        AUTO(freep) char *name = xasprintf("SGE_O_%s", origins[i]);
        if (pairs_get(&spec->origin, name))
            strv_push_owned(&all, xasprintf("__SGE_PREFIX__O_%s=%s", origins[i], pairs_get(&spec->origin, name)));
    }
    strv_extend(&all, &spec->variables);
    put_list(xml, list, "job_sublist", &all, put_variable);
}

static void put_usage(struct xml_writer *xml, const struct usage *usage)
{
    const struct {
        const char *name;
        double value;
    } values[] = { { "cpu", usage->cpu }, { "mem", usage->mem },   { "io", usage->io },
                   { "iow", usage->iow }, { "vmem", usage->vmem }, { "maxvmem", usage->maxvmem } };
    xml_open(xml, "JAT_scaled_usage_list");
    for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
        xml_open(xml, "scaled");
        xml_text(xml, "UA_name", values[i].name);
        xml_number(xml, "UA_value", values[i].value, 6);
        xml_close(xml, "scaled");
    }
    xml_close(xml, "JAT_scaled_usage_list");
}

static void put_grants(struct xml_writer *xml, const struct vec *grants)
{
    xml_open(xml, "JAT_granted_destin_identifier_list");
    EACH (struct grant, grant, grants) {
        xml_open(xml, "element");
        xml_line(xml, "<JG_qname>%s@%s</JG_qname>", grant->queue, grant->host);
        xml_text(xml, "JG_qhostname", grant->host);
        xml_number(xml, "JG_slots", grant->slots, 0);
        xml_close(xml, "element");
    }
    xml_close(xml, "JAT_granted_destin_identifier_list");
}

static void put_tasks(struct xml_writer *xml, const struct job_details *job)
{
    enum { IDLE = 0, RUNNING = 128 };
    if (job->running.count + job->errors.count == 0)
        return;
    xml_open(xml, "JB_ja_tasks");
    EACH (struct task_details, task, &job->running) {
        xml_open(xml, "ulong_sublist");
        xml_number(xml, "JAT_status", RUNNING, 0);
        xml_number(xml, "JAT_task_number", task->task, 0);
        put_usage(xml, &task->usage);
        put_time(xml, "JAT_start_time", task->start_usec);
        xml_number(xml, "JAT_ntix", task->rank.ntickets, 6);
        put_grants(xml, &task->grants);
        xml_close(xml, "ulong_sublist");
    }
    EACH (char, error, &job->errors) {
        xml_open(xml, "ulong_sublist");
        xml_number(xml, "JAT_status", IDLE, 0);
        xml_number(xml, "JAT_task_number", strtod(error, NULL), 0);
        xml_open(xml, "JAT_message_list");
        xml_open(xml, "ulong_sublist");
        xml_number(xml, "QIM_type", 1, 0);
        xml_text(xml, "QIM_message", pair_value(error));
        xml_close(xml, "ulong_sublist");
        xml_close(xml, "JAT_message_list");
        xml_number(xml, "JAT_start_time", 0, 0);
        xml_number(xml, "JAT_ntix", job->rank.ntickets, 6);
        xml_close(xml, "ulong_sublist");
    }
    xml_close(xml, "JB_ja_tasks");
}

static void put_binding(struct xml_writer *xml, const char *name, const char *text)
{
    static const char *const strategies[] = { "linear", "striding", "explicit" };
    AUTO(binding_free) struct binding binding = { 0 };
    bool bound = text && binding_parse(text, &binding, &(struct error){ 0 }) == 0,
         placed = binding.places.count && binding.strategy != BINDING_EXPLICIT;
    xml_open(xml, name);
    xml_open(xml, bound ? "binding" : "element");
    xml_line(xml, "<BN_strategy>%s%s</BN_strategy>", bound ? strategies[binding.strategy] : "no_job_binding",
             bound && !binding.places.count ? "_automatic" : "");
    xml_number(xml, "BN_type", bound ? 3 - binding.instance : 0, 0);
    xml_number(xml, "BN_parameter_n", binding.count, 0);
    xml_number(xml, "BN_parameter_socket_offset", placed ? binding.places.items[0] : 0, 0);
    xml_number(xml, "BN_parameter_core_offset", placed ? binding.places.items[1] : 0, 0);
    xml_number(xml, "BN_parameter_striding_step_size", binding.strategy == BINDING_STRIDING ? binding.step : 0, 0);
    xml_text(xml, "BN_parameter_explicit", bound ? strstr(text, "explicit") : "no_explicit_binding");
    xml_close(xml, bound ? "binding" : "element");
    xml_close(xml, name);
}

/* The sum of the numbers of those letters that the text has. */
static uint32_t flags_of(const char *text, const char *letters, const uint32_t *numbers)
{
    uint32_t flags = 0;
    for (size_t i = 0; text && letters[i]; i++)
        flags |= strchr(text, letters[i]) ? numbers[i] : 0;
    return flags;
}

static void put_addresses(struct xml_writer *xml, const char *name, const struct identity *owner,
                          const struct strv *list)
{
    AUTO(freep) char *usual = xasprintf("%s@%s", owner->user, owner->host);
    put_list(xml, name, strv_contains(list, usual) ? "element" : "mail_list", list, put_address);
}

static void put_list_option(struct xml_writer *xml, const struct job_details *job, const struct job_option *option)
{
    const struct strv *list = field_at(&option->field, &job->spec);
    switch (option->form) {
    case AS_ADDRESSES:
        put_addresses(xml, option->xml, &job->spec.request.owner, list);
        break;
    case AS_CONTEXT:
        put_list(xml, option->xml, "context_list", list, put_variable);
        break;
    case AS_JOBS:
        put_list(xml, option->xml, "element", list, put_reference);
        break;
    case AS_PATHS:
    case AS_SHELLS:
        put_list(xml, option->xml, "path_list", list, put_path);
        break;
    case AS_QUEUES:
        put_list(xml, option->xml, "destin_ident_list", list, put_queue);
        break;
    case AS_RESOURCES:
        put_resources(xml, option->xml, details_resources(job, list));
        break;
    case AS_VARIABLES:
        put_environment(xml, option->xml, &job->spec);
        break;
    default:
        put_list(xml, option->xml, "element", list, put_word);
    }
}

static void put_text_option(struct xml_writer *xml, const struct job_option *option, const char *text)
{
    if (option->form == AS_BINDING)
        put_binding(xml, option->xml, text);
    else if (option->form == AS_OCCASIONS)
        xml_number(xml, option->xml, flags_of(text, "msxnr", (uint32_t[]){ 1, 2, 4, 8, 16 }), 0);
    else if (option->form == AS_SLOTS)
        put_ranges(xml, option->xml, "ranges", text, RANGE_SLOTS);
    else if (option->form == AS_TASKS)
        put_ranges(xml, option->xml, "task_id_range", text_or(text, "1"), RANGE_TASKS);
    else
        xml_text(xml, option->xml, text);
}

static void put_number_option(struct xml_writer *xml, const struct job_option *option, int64_t number)
{
    enum { FIRST_MAIL_BIT = 18, PRIORITY_BASE = 1024 };
    if (option->field.codec->storage == STORE_BOOL)
        put_bool(xml, option->xml, number);
    else if (option->form == AS_DATE)
        put_time(xml, option->xml, (uint64_t)number);
    else if (option->form == AS_MAIL)
        xml_number(xml, option->xml, (uint32_t)number << FIRST_MAIL_BIT, 0);
    else
        xml_number(xml, option->xml, (double)(number + (option->form == AS_PRIORITY ? PRIORITY_BASE : 0)), 0);
}

static void put_option(struct xml_writer *xml, const struct job_details *job, const struct job_option *option)
{
    if (option->field.codec->storage == STORE_STRINGS)
        put_list_option(xml, job, option);
    else if (option->field.codec->storage == STORE_STRING)
        put_text_option(xml, option, *(char *const *)field_at(&option->field, &job->spec));
    else
        put_number_option(xml, option, job_option_number(option, &job->spec));
}

/* Those that no view names appear only in the jobs that have them. */
static void put_options(struct xml_writer *xml, const struct job_details *job, struct option_walk *walk,
                        const char *keys)
{
    bool only_set = *keys == '*';
    for (const struct job_option *option; (option = job_options_next(walk, &keys));)
        if (option->xml && (!only_set || job_option_is_set(option, &job->spec)))
            put_option(xml, job, option);
}

/* The scopes are numbered in this order. Each has its keys in the order of `members`. */
static const char *const scope_keys[] = { "l_hard q_hard par l_soft q_soft", "masterl masterq master_par",
                                          "slave_l_hard slave_q_hard slave_par" };

static void put_request_set(struct xml_writer *xml, const struct job_details *job, struct option_walk *walk,
                            unsigned scope)
{
    static const char *const members[] = { "JRS_hard_resource_list", "JRS_hard_queue_list", "JRS_allocation_rule",
                                           "JRS_soft_resource_list", "JRS_soft_queue_list" };
    AUTO(buf_free) struct buf text = { 0 };
    struct xml_writer inner = { &text, xml->indent + xml->step, xml->step };
    const char *keys = scope_keys[scope];
    for (size_t i = 0; i < ARRAY_SIZE(members) && *keys; i++) {
        struct job_option renamed = *job_options_next(walk, &keys);
        renamed.xml = members[i];
        put_option(&inner, job, &renamed);
    }
    if (text.size == 0)
        return;
    xml_open(xml, "ulong_sublist");
    xml_number(xml, "JRS_scope", scope, 0);
    buf_append(xml->out, text.data, text.size);
    xml_close(xml, "ulong_sublist");
}

static void put_requests(struct xml_writer *xml, const struct job_details *job, struct option_walk *walk)
{
    if (!dialect_style()->request_sets) {
        put_options(xml, job, walk, "l_hard l_soft q_hard q_soft");
        return;
    }
    xml_open(xml, "JB_request_set_list");
    for (unsigned scope = 0; scope < ARRAY_SIZE(scope_keys); scope++)
        put_request_set(xml, job, walk, scope);
    xml_close(xml, "JB_request_set_list");
}

static void put_job(struct xml_writer *xml, const struct job_details *job)
{
    enum { IMMEDIATE = 1, BINARY = 64, ARRAY = 128, NO_SHELL = 256 };
    const struct job_spec *spec = &job->spec;
    const struct request *request = &spec->request;
    struct option_walk walk = { 0 };
    xml_number(xml, "JB_job_number", job->job, 0);
    put_options(xml, job, &walk, "ar");
    xml_line(xml, "<JB_exec_file>job_scripts/%u</JB_exec_file>", job->job);
    put_time(xml, "JB_submission_time", job->submitted_usec);
    xml_text(xml, "JB_owner", request->owner.user);
    xml_number(xml, "JB_uid", request->owner.uid, 0);
    xml_text(xml, "JB_group", request->owner.group);
    xml_number(xml, "JB_gid", request->owner.gid, 0);
    put_options(xml, job, &walk, "A j M P notify N o js");
    put_requests(xml, job, &walk);
    put_options(xml, job, &walk, "S v CMDARGS");
    xml_text(xml, "JB_script_file", spec->command);
    put_tasks(xml, job);
    put_options(xml, job, &walk, "ac cwd e hold_jid");
    put_jobs(xml, "JB_jid_predecessor_list", "job_predecessors", &job->predecessors);
    put_jobs(xml, "JB_jid_successor_list", "ulong_sublist", &job->successors);
    put_jobs(xml, "JB_ja_ad_predecessor_list", "job_predecessors_ad", &job->task_predecessors);
    put_options(xml, job, &walk, "hold_jid_ad");
    put_jobs(xml, "JB_ja_ad_successor_list", "ulong_sublist", &job->task_successors);
    put_options(xml, job, &walk, "dl a ckpt c c_interval R m i p r");
    xml_number(xml, "JB_verify", 0, 0);
    put_options(xml, job, &walk, dialect_style()->request_sets ? "" : "masterq");
    xml_number(xml, "JB_script_size", 0, 0);
    put_options(xml, job, &walk, "pe_name pe_min validation");
    xml_number(xml, "JB_soft_wallclock_gmt", 0, 0);
    xml_number(xml, "JB_hard_wallclock_gmt", 0, 0);
    put_options(xml, job, &walk, "ot");
    xml_number(xml, "JB_version", spec->version, 0);
    put_options(xml, job, &walk, "t");
    xml_number(xml, "JB_type",
               request->immediate * IMMEDIATE + spec->binary * BINARY + (spec->tasks ? ARRAY : 0) +
                   spec->no_shell * NO_SHELL,
               0);
    put_options(xml, job, &walk, "binding tc");
    put_options(xml, job, &walk, "*");
    xml_number(xml, "JB_nurg", job->rank.nurgency, 6);
}

static void put_messages(struct xml_writer *xml, const struct vec *jobs)
{
    const struct vec *first = &((struct job_details *)jobs->items[0])->reasons;
    bool off = first->count && ((struct reason *)first->items[0])->code == WAIT_NO_JOB_INFO;
    const char *list = off ? "SME_global_message_list" : "SME_message_list";
    xml_open(xml, "messages");
    xml_open(xml, "element");
    xml_open(xml, list);
    for (uint32_t i = 0; i < (off ? 1 : jobs->count); i++) {
        const struct job_details *job = jobs->items[i];
        EACH (struct reason, reason, &job->reasons) {
            AUTO(freep) char *words = dialect_words(reason);
            xml_open(xml, "element");
            if (!off)
                xml_line(xml,
                         "<MES_job_number_list><ulong_sublist><ULNG_value>%u</ULNG_value></ulong_sublist></"
                         "MES_job_number_list>",
                         job->job);
            xml_number(xml, "MES_message_number", dialect_wait_class(reason).number, 0);
            xml_text(xml, "MES_message", words);
            xml_close(xml, "element");
        }
    }
    xml_close(xml, list);
    xml_close(xml, "element");
    xml_close(xml, "messages");
}

void xml_format_details(const struct vec *jobs, struct buf *out)
{
    struct xml_writer xml = { out, 2, 2 };
    xml_begin(out, "<detailed_job_info ", "qstat/detailed_job_info");
    xml_open(&xml, "djob_info");
    EACH (struct job_details, job, jobs) {
        xml_open(&xml, "element");
        put_job(&xml, job);
        xml_close(&xml, "element");
    }
    xml_close(&xml, "djob_info");
    put_messages(&xml, jobs);
    buf_puts(out, "</detailed_job_info>\n");
}
