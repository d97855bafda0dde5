/* qstat -j -xml. The names, their order and the numbers of flags are Grid Engine's. */
#include "model/binding.h"
#include "model/complex.h"
#include "qstat.h"

static void put_bool(struct xml_writer *xml, const char *name, bool value)
{
    xml_text(xml, name, value ? "true" : "false");
}

static void put_time(struct xml_writer *xml, const char *name, uint64_t usec)
{
    uint64_t seconds = usec / USEC_PER_SEC;
    xml_number(xml, name, (double)seconds, 0);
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

static void put_environment(struct xml_writer *xml, const struct job_spec *spec)
{
    static const char *const origins[] = { "HOME", "LOGNAME", "PATH", "SHELL", "TZ", "MAIL", "HOST", "WORKDIR" };
    AUTO(strv_free) struct strv all = { 0 };
    for (size_t i = 0; i < ARRAY_SIZE(origins); i++) {
        AUTO(freep) char *name = xasprintf("SGE_O_%s", origins[i]);
        if (pairs_get(&spec->origin, name))
            strv_push_owned(&all, xasprintf("__SGE_PREFIX__O_%s=%s", origins[i], pairs_get(&spec->origin, name)));
    }
    strv_extend(&all, &spec->variables);
    put_list(xml, "JB_env_list", "job_sublist", &all, put_variable);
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

static void put_binding(struct xml_writer *xml, const char *text)
{
    static const char *const strategies[] = { "linear", "striding", "explicit" };
    AUTO(binding_free) struct binding binding = { 0 };
    bool bound = text && binding_parse(text, &binding, &(struct error){ 0 }) == 0,
         placed = binding.places.count && binding.strategy != BINDING_EXPLICIT;
    xml_open(xml, "JB_binding");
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
    xml_close(xml, "JB_binding");
}

/* The sum of the numbers of those letters that the text has. */
static uint32_t flags_of(const char *text, const char *letters, const uint32_t *numbers)
{
    uint32_t flags = 0;
    for (size_t i = 0; text && letters[i]; i++)
        flags |= strchr(text, letters[i]) ? numbers[i] : 0;
    return flags;
}

static void put_first_half(struct xml_writer *xml, const struct job_details *job)
{
    const struct job_spec *spec = &job->spec;
    const struct request *request = &spec->request;
    xml_number(xml, "JB_job_number", job->job, 0);
    xml_number(xml, "JB_ar", request->reservation, 0);
    xml_line(xml, "<JB_exec_file>job_scripts/%u</JB_exec_file>", job->job);
    put_time(xml, "JB_submission_time", job->submitted_usec);
    xml_text(xml, "JB_owner", request->owner.user);
    xml_number(xml, "JB_uid", request->owner.uid, 0);
    xml_text(xml, "JB_group", request->owner.group);
    xml_number(xml, "JB_gid", request->owner.gid, 0);
    xml_text(xml, "JB_account", spec->account);
    put_bool(xml, "JB_merge_stderr", spec->merge);
    AUTO(freep) char *usual = xasprintf("%s@%s", request->owner.user, request->owner.host);
    put_list(xml, "JB_mail_list", strv_contains(&spec->mail_list, usual) ? "element" : "mail_list", &spec->mail_list,
             put_address);
    xml_text(xml, "JB_project", request->project);
    put_bool(xml, "JB_notify", spec->notify);
    xml_text(xml, "JB_job_name", spec->name);
    put_list(xml, "JB_stdout_path_list", "path_list", &spec->stdout_paths, put_path);
    xml_number(xml, "JB_jobshare", request->share, 0);
    put_resources(xml, "JB_hard_resource_list", &job->hard);
    put_resources(xml, "JB_soft_resource_list", &job->soft);
    put_list(xml, "JB_hard_queue_list", "destin_ident_list", &request->hard_queues, put_queue);
    put_list(xml, "JB_soft_queue_list", "destin_ident_list", &request->soft_queues, put_queue);
    put_list(xml, "JB_shell_list", "path_list", &spec->shells, put_path);
    put_environment(xml, spec);
    put_list(xml, "JB_job_args", "element", &spec->arguments, put_word);
    xml_text(xml, "JB_script_file", spec->command);
    put_tasks(xml, job);
    put_list(xml, "JB_context", "context_list", &spec->context, put_variable);
    xml_text(xml, "JB_cwd", spec->directory);
    put_list(xml, "JB_stderr_path_list", "path_list", &spec->stderr_paths, put_path);
    put_list(xml, "JB_jid_request_list", "element", &spec->after_jobs, put_reference);
    put_jobs(xml, "JB_jid_predecessor_list", "job_predecessors", &job->predecessors);
    put_jobs(xml, "JB_jid_successor_list", "ulong_sublist", &job->successors);
    put_jobs(xml, "JB_ja_ad_predecessor_list", "job_predecessors_ad", &job->task_predecessors);
    put_list(xml, "JB_ja_ad_request_list", "element", &spec->after_tasks, put_reference);
    put_jobs(xml, "JB_ja_ad_successor_list", "ulong_sublist", &job->task_successors);
}

static void put_second_half(struct xml_writer *xml, const struct job_details *job)
{
    enum { FIRST_MAIL_BIT = 18, IMMEDIATE = 1, BINARY = 64, ARRAY = 128, NO_SHELL = 256 };
    const struct job_spec *spec = &job->spec;
    const struct request *request = &spec->request;
    put_time(xml, "JB_deadline", request->deadline_usec);
    put_time(xml, "JB_execution_time", spec->start_after_usec);
    xml_text(xml, "JB_checkpoint_name", request->checkpoint);
    xml_number(xml, "JB_checkpoint_attr", flags_of(spec->checkpoint_occasions, "msxnr", (uint32_t[]){ 1, 2, 4, 8, 16 }),
               0);
    xml_number(xml, "JB_checkpoint_interval", spec->checkpoint_seconds, 0);
    put_bool(xml, "JB_reserve", request->reserve);
    xml_number(xml, "JB_mail_options", spec->mail_events << FIRST_MAIL_BIT, 0);
    put_list(xml, "JB_stdin_path_list", "path_list", &spec->stdin_paths, put_path);
    xml_number(xml, "JB_priority", request->priority + 1024, 0);
    xml_number(xml, "JB_restart", spec->rerun, 0);
    xml_number(xml, "JB_verify", 0, 0);
    put_list(xml, "JB_master_hard_queue_list", "destin_ident_list", &request->master_queues, put_queue);
    xml_number(xml, "JB_script_size", 0, 0);
    xml_text(xml, "JB_pe", request->pe);
    put_ranges(xml, "JB_pe_range", "ranges", request->slot_range, RANGE_SLOTS);
    xml_number(xml, "JB_verify_suitable_queues", spec->validation, 0);
    xml_number(xml, "JB_soft_wallclock_gmt", 0, 0);
    xml_number(xml, "JB_hard_wallclock_gmt", 0, 0);
    xml_number(xml, "JB_override_tickets", request->override_tickets, 0);
    xml_number(xml, "JB_version", spec->version, 0);
    put_ranges(xml, "JB_ja_structure", "task_id_range", text_or(spec->tasks, "1"), RANGE_TASKS);
    xml_number(xml, "JB_type",
               request->immediate * IMMEDIATE + spec->binary * BINARY + (spec->tasks ? ARRAY : 0) +
                   spec->no_shell * NO_SHELL,
               0);
    put_binding(xml, spec->binding);
    xml_number(xml, "JB_ja_task_concurrency", spec->task_concurrency, 0);
    xml_number(xml, "JB_nurg", job->rank.nurgency, 6);
}

static void put_messages(struct xml_writer *xml, const struct vec *jobs)
{
    bool off = strv_contains(&((struct job_details *)jobs->items[0])->reasons, NO_JOB_INFO);
    const char *list = off ? "SME_global_message_list" : "SME_message_list";
    xml_open(xml, "messages");
    xml_open(xml, "element");
    xml_open(xml, list);
    for (uint32_t i = 0; i < (off ? 1 : jobs->count); i++) {
        const struct job_details *job = jobs->items[i];
        EACH (char, reason, &job->reasons) {
            uint32_t number;
            reason_class(reason, &number);
            xml_open(xml, "element");
            if (!off)
                xml_line(xml,
                         "<MES_job_number_list><ulong_sublist><ULNG_value>%u</ULNG_value></ulong_sublist></"
                         "MES_job_number_list>",
                         job->job);
            xml_number(xml, "MES_message_number", number, 0);
            xml_text(xml, "MES_message", reason);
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
    buf_puts(out, XML_HEAD "<detailed_job_info  xmlns:xsd=\"" XML_SCHEMAS "qstat/detailed_job_info.xsd\">\n");
    xml_open(&xml, "djob_info");
    EACH (struct job_details, job, jobs) {
        xml_open(&xml, "element");
        put_first_half(&xml, job);
        put_second_half(&xml, job);
        xml_close(&xml, "element");
    }
    xml_close(&xml, "djob_info");
    put_messages(&xml, jobs);
    buf_puts(out, "</detailed_job_info>\n");
}
