#include "views/fields.h"

#include "base/clock.h"
#include "base/nss.h"
#include "base/number.h"
#include "client/dialect/dialect.h"
#include "client/markup.h"
#include "model/job_paths.h"
#include "views/rows.h"

#define NO_VALUE ((struct cell_value){ VALUE_NONE })

static struct cell_value owned(char *text)
{
    return (struct cell_value){ text ? VALUE_TEXT : VALUE_NONE, .text = text };
}

static struct cell_value text_of(const char *text)
{
    return owned(text && *text ? xstrdup(text) : NULL);
}

static struct cell_value joined(const struct strv *list, const char *separator)
{
    struct buf text = { 0 };
    strv_join(list, separator, &text);
    return owned(text.data);
}

static struct cell_value time_of(uint64_t usec)
{
    return (struct cell_value){ usec ? VALUE_TIME : VALUE_NONE, (double)usec };
}

static const struct grant *master_of(const struct job_row *row)
{
    return row->grants.count ? row->grants.items[0] : NULL;
}

static const char *host_name(const struct job_row *row)
{
    return master_of(row) ? master_of(row)->host : row_end(row) ? row_end(row)->host : NULL;
}

#define FIELD_OF(name, value) \
    static struct cell_value get_##name(const struct job_row *row) \
    { \
        return value; \
    }

FIELD_OF(job, ((struct cell_value){ VALUE_COUNT, row->job }))
FIELD_OF(tasks, text_of(row->tasks))
FIELD_OF(name, text_of(row->name))
FIELD_OF(owner, text_of(row->owner))
FIELD_OF(state, text_of(row->state))
FIELD_OF(priority, row_end(row) ? NO_VALUE : ((struct cell_value){ VALUE_FRACTION, row->priority }))
FIELD_OF(slots, ((struct cell_value){ VALUE_COUNT, row->slots }))
FIELD_OF(queue, text_of(master_of(row) ? master_of(row)->queue : NULL))
FIELD_OF(host, text_of(host_name(row)))
FIELD_OF(project, text_of(row_details(row)->spec.request.project))
FIELD_OF(account, text_of(row_details(row)->spec.account))
FIELD_OF(requests, joined(&row_details(row)->spec.request.hard, ","))
FIELD_OF(submitted, time_of(master_of(row) ? row_details(row)->submitted_usec : row->time_usec))
FIELD_OF(started, time_of(master_of(row) ? row->time_usec
                          : row_end(row) ? row_end(row)->start_seconds *USEC_PER_SEC
                                         : 0))
FIELD_OF(ended, time_of(row_end(row) ? row_end(row)->end_seconds *USEC_PER_SEC : 0))
FIELD_OF(limit, ((struct cell_value){ row_extras(row)->limit_seconds > 0 ? VALUE_SECONDS : VALUE_NONE,
                                      row_extras(row)->limit_seconds }))
FIELD_OF(cpu, row_usage(row) ? ((struct cell_value){ VALUE_SECONDS, row_usage(row)->cpu }) : NO_VALUE)

static struct cell_value get_hosts(const struct job_row *row)
{
    AUTO(strv_free) struct strv hosts = { 0 };
    EACH (struct grant, grant, &row->grants)
        strv_push(&hosts, grant->host);
    pairs_fold(&hosts);
    return hosts.count ? joined(&hosts, ",") : row->slots > 1 ? NO_VALUE : get_host(row);
}

static struct cell_value get_pe(const struct job_row *row)
{
    const struct job_details *details = row_details(row);
    return text_of(details->running.count ? ((struct task_details *)details->running.items[0])->pe
                                          : details->spec.request.pe);
}

static struct cell_value get_elapsed(const struct job_row *row)
{
    const struct end_group *end = row_end(row);
    if (end && end->start_seconds)
        return (struct cell_value){ VALUE_SECONDS, end->end_seconds - MIN(end->start_seconds, end->end_seconds) };
    return master_of(row) ? (struct cell_value){ VALUE_SECONDS, floor(row_extras(row)->elapsed_seconds) } : NO_VALUE;
}

static struct cell_value get_remaining(const struct job_row *row)
{
    struct cell_value left = get_limit(row);
    left.number = MAX(left.number - floor(row_extras(row)->elapsed_seconds), 0);
    return left;
}

static struct cell_value get_peak(const struct job_row *row)
{
    double bytes = row_usage(row) ? row_usage(row)->maxrss : row_end(row) ? (double)row_end(row)->peak_kib * KIB : 0;
    return (struct cell_value){ bytes > 0 ? VALUE_BYTES : VALUE_NONE, bytes };
}

static struct cell_value get_memory(const struct job_row *row)
{
    return row_usage(row) && row_usage(row)->rss > 0 ? (struct cell_value){ VALUE_BYTES, row_usage(row)->rss }
           : row_end(row)                            ? get_peak(row)
                                                     : NO_VALUE;
}

static struct cell_value get_exit(const struct job_row *row)
{
    const struct end_group *end = row_end(row);
    return end && end->exit_status != NO_EXIT_STATUS ? (struct cell_value){ VALUE_COUNT, end->exit_status } : NO_VALUE;
}

static struct cell_value get_reason(const struct job_row *row)
{
    AUTO(strv_free) struct strv reasons = { 0 };
    const struct job_details *details = row_details(row);
    if (row_end(row))
        return text_of(row_end(row)->reason);
    if (*row->state == 'E' && details->errors.count)
        return text_of(pair_value(details->errors.items[0]));
    dialect_word_all(&details->reasons, &reasons);
    return joined(&reasons, " ");
}

static struct cell_value get_command(const struct job_row *row)
{
    return owned(row_details(row)->spec.command ? job_spec_command_line(&row_details(row)->spec) : NULL);
}

/* What is not settled yet stays a variable. */
static struct cell_value path_of(const struct job_row *row, size_t member)
{
    static char *user, *home; /* rows mostly come by owner */
    AUTO(job_files_clear) struct job_files files = { 0 };
    if (row->details.count == 0 || (row_end(row) && row_end(row)->has_other_paths))
        return NO_VALUE;
    if (!streq(user, row->owner)) {
        free(TAKE(home));
        if (nss_home(row->owner, 0, &home) < 0)
            home = xstrdup("$HOME");
        text_replace(&user, row->owner);
    }
    struct job_place place = { &row_details(row)->spec,    row->job, 0,   text_or(host_name(row), "$HOSTNAME"),
                               row_extras(row)->full_host, user,     home };
    place.of_any_task = row->tasks && !parse_u32(row->tasks, &place.task);
    job_files_find(&place, false, &files);
    return text_of(*(char **)((char *)&files + member));
}

FIELD_OF(directory, path_of(row, offsetof(struct job_files, directory)))
FIELD_OF(stdout, path_of(row, offsetof(struct job_files, output)))
FIELD_OF(stderr, path_of(row, offsetof(struct job_files, errors)))

/* clang-format off */
const struct row_field row_fields[] = {
    { "job",       "id",      get_job,       0,                 "its number; with its tasks, unless they have a column" },
    { "tasks",     "task",    get_tasks,     0,                 "of an array" },
    { "name",      NULL,      get_name,      0,                 "as -N gave it" },
    { "owner",     "user",    get_owner,     0,                 "who submitted it" },
    { "state",     NULL,      get_state,     0,                 "such as qw or r; or how it ended" },
    { "reason",    NULL,      get_reason,    QUERY_ROW_DETAILS | QUERY_WHY, "why it waits, or what ended it" },
    { "exit",      "exit_status", get_exit,  0,                 "the exit status of one that has ended" },
    { "priority",  "prior",   get_priority,  0,                 "as the scheduler ranks it" },
    { "slots",     NULL,      get_slots,     0,                 "that it has or asks for" },
    { "queue",     NULL,      get_queue,     0,                 "where it runs" },
    { "host",      NULL,      get_host,      0,                 "where its script runs or ran" },
    { "hosts",     NULL,      get_hosts,     0,                 "all hosts of a parallel job that runs" },
    { "pe",        NULL,      get_pe,        QUERY_ROW_DETAILS, "its parallel environment" },
    { "project",   NULL,      get_project,   QUERY_ROW_DETAILS, "as -P gave it" },
    { "account",   NULL,      get_account,   QUERY_ROW_DETAILS, "as -A gave it" },
    { "requests",  NULL,      get_requests,  QUERY_ROW_DETAILS, "its hard resources" },
    { "submitted", NULL,      get_submitted, QUERY_ROW_DETAILS, "when it was submitted" },
    { "started",   NULL,      get_started,   0,                 "when it started; of several tasks, the first" },
    { "ended",     NULL,      get_ended,     0,                 "when it ended; of several tasks, the last" },
    { "elapsed",   NULL,      get_elapsed,   0,                 "the time since its start, or up to its end" },
    { "limit",     NULL,      get_limit,     0,                 "the run time that a running job was granted" },
    { "remaining", NULL,      get_remaining, 0,                 "what is left of that" },
    { "cpu",       NULL,      get_cpu,       QUERY_ROW_DETAILS, "the CPU time of a running job" },
    { "memory",    "mem",     get_memory,    QUERY_ROW_DETAILS, "real memory in use; of one that has ended, its peak" },
    { "peak",      "maxrss",  get_peak,      QUERY_ROW_DETAILS, "the most real memory that it has used" },
    { "command",   NULL,      get_command,   QUERY_ROW_DETAILS, "its script or binary, with the arguments" },
    { "directory", "cwd",     get_directory, QUERY_ROW_DETAILS, "where it works" },
    { "stdout",    NULL,      get_stdout,    QUERY_ROW_DETAILS, "the path of its output log" },
    { "stderr",    NULL,      get_stderr,    QUERY_ROW_DETAILS, "the path of its error log" },
};
/* clang-format on */
const size_t row_field_count = ARRAY_SIZE(row_fields);

int row_fields_parse(const char *list, struct vec *out, struct error *err)
{
    AUTO(strv_free) struct strv names = { 0 };
    strv_split(&names, list, LIST_SEPARATORS);
    if (names.count == 0)
        strv_push(&names, list);
    EACH (char, name, &names) {
        const struct row_field *field = row_fields;
        while (field < row_fields + row_field_count && !strcaseeq(name, field->name) &&
               !(field->alias && strcaseeq(name, field->alias)))
            field++;
        if (field == row_fields + row_field_count)
            return error_set(err, -EINVAL, "error: there is no column \"%s\"; qstat -o help lists them", name);
        vec_remove(out, (void *)field); /* JSON has each key once */
        vec_push(out, (void *)field);
    }
    return 0;
}

void row_fields_put_json(struct json_writer *json, const struct vec *fields, const struct job_row *row)
{
    EACH (const struct row_field, field, fields) {
        struct cell_value value = field->get(row);
        if (value.kind == VALUE_NONE || value.kind == VALUE_TEXT)
            json_put_text(json, field->name, value.text);
        else if (value.kind == VALUE_TIME)
            json_put_time(json, field->name, (uint64_t)value.number);
        else
            json_put_number(json, field->name, value.number);
        free(value.text);
    }
}
