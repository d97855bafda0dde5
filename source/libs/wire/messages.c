#include "wire/messages.h"

static const struct codec codec_job_spec = CODEC_OBJECT(job_spec_type), codec_usage = CODEC_OBJECT(usage_type),
                          codec_tasks = CODEC_OBJECTS(task_details_type),
                          codec_reports = CODEC_OBJECTS(run_report_type);

/* clang-format off */
#define MESSAGE(name, ...) \
    static const struct field name##_fields[] = { __VA_ARGS__ }; \
    const struct object_type name##_type = OBJECT_TYPE(#name, struct name, name##_fields);

MESSAGE(note,
    MEMBER(1, struct note, text,   codec_string),
    MEMBER(2, struct note, status, codec_u32))

MESSAGE(submit_request,
    MEMBER(1, struct submit_request, spec,  codec_job_spec),
    MEMBER(2, struct submit_request, key,   codec_bytes),
    MEMBER(3, struct submit_request, retry, codec_bool))

MESSAGE(job_ticket,
    MEMBER(1, struct job_ticket, job, codec_u32))

MESSAGE(watch_request,
    MEMBER(1, struct watch_request, job,  codec_u32),
    MEMBER(2, struct watch_request, seen, codec_u32))

MESSAGE(outcome,
    MEMBER(1, struct outcome, kind,   codec_u32),
    MEMBER(2, struct outcome, tasks,  codec_string),
    MEMBER(3, struct outcome, code,   codec_u32),
    MEMBER(4, struct outcome, reason, codec_string))

MESSAGE(action,
    MEMBER(1, struct action, verb,    codec_u32),
    MEMBER(2, struct action, targets, codec_strings),
    MEMBER(3, struct action, users,   codec_strings),
    MEMBER(4, struct action, holds,   codec_u32),
    MEMBER(5, struct action, force,   codec_bool))

MESSAGE(query,
    MEMBER( 1, struct query, parts,        codec_u32),
    MEMBER( 2, struct query, states,       codec_u32),
    MEMBER( 3, struct query, users,        codec_strings),
    MEMBER( 4, struct query, jobs,         codec_strings),
    MEMBER( 5, struct query, queues,       codec_strings),
    MEMBER( 6, struct query, hosts,        codec_strings),
    MEMBER( 7, struct query, resources,    codec_strings),
    MEMBER( 8, struct query, pes,          codec_strings),
    MEMBER( 9, struct query, access_users, codec_strings),
    MEMBER(10, struct query, queue_states, codec_string))

MESSAGE(job_row,
    MEMBER(1, struct job_row, job,       codec_u32),
    MEMBER(2, struct job_row, slots,     codec_u32),
    MEMBER(3, struct job_row, priority,  codec_double),
    MEMBER(4, struct job_row, name,      codec_string),
    MEMBER(5, struct job_row, owner,     codec_string),
    MEMBER(6, struct job_row, state,     codec_string),
    MEMBER(7, struct job_row, tasks,     codec_string),
    MEMBER(8, struct job_row, time_usec, codec_u64),
    MEMBER(9, struct job_row, grants,    codec_grants))

MESSAGE(queue_row,
    MEMBER(1, struct queue_row, queue,       codec_string),
    MEMBER(2, struct queue_row, host,        codec_string),
    MEMBER(3, struct queue_row, type,        codec_string),
    MEMBER(4, struct queue_row, states,      codec_string),
    MEMBER(5, struct queue_row, arch,        codec_string),
    MEMBER(6, struct queue_row, load_avg,    codec_string),
    MEMBER(7, struct queue_row, np_load_avg, codec_string),
    MEMBER(8, struct queue_row, used,        codec_u32),
    MEMBER(9, struct queue_row, total,       codec_u32))

MESSAGE(host_row,
    MEMBER(1, struct host_row, name,      codec_string),
    MEMBER(2, struct host_row, load,      codec_strings),
    MEMBER(3, struct host_row, resources, codec_strings))

MESSAGE(task_details,
    MEMBER(1, struct task_details, task,  codec_u32),
    MEMBER(2, struct task_details, usage, codec_usage))

MESSAGE(job_details,
    MEMBER( 1, struct job_details, job,               codec_u32),
    MEMBER( 2, struct job_details, submitted_usec,    codec_u64),
    MEMBER( 3, struct job_details, spec,              codec_job_spec),
    MEMBER( 4, struct job_details, predecessors,      codec_ids),
    MEMBER( 5, struct job_details, successors,        codec_ids),
    MEMBER( 6, struct job_details, task_predecessors, codec_ids),
    MEMBER( 7, struct job_details, task_successors,   codec_ids),
    MEMBER( 8, struct job_details, running,           codec_tasks),
    MEMBER( 9, struct job_details, errors,            codec_strings),
    MEMBER(10, struct job_details, reasons,           codec_strings))

MESSAGE(object_request,
    MEMBER(1, struct object_request, kind, codec_u32),
    MEMBER(2, struct object_request, mode, codec_u32),
    MEMBER(3, struct object_request, name, codec_string),
    MEMBER(4, struct object_request, data, codec_bytes))

MESSAGE(shutdown_request,
    MEMBER(1, struct shutdown_request, master,    codec_bool),
    MEMBER(2, struct shutdown_request, kill_jobs, codec_bool),
    MEMBER(3, struct shutdown_request, hosts,     codec_strings))

MESSAGE(host_report,
    MEMBER(1, struct host_report, host,        codec_string),
    MEMBER(2, struct host_report, incarnation, codec_string),
    MEMBER(3, struct host_report, load,        codec_strings),
    MEMBER(4, struct host_report, runs,        codec_reports))

const struct object_type *const message_types[MSG_COUNT] = {
    [MSG_DONE]          = &note_type,
    [MSG_NOTE]          = &note_type,
    [MSG_UNREACHABLE]   = &note_type,
    [MSG_HELLO_CLIENT]  = &identity_type,
    [MSG_SUBMIT]        = &submit_request_type,
    [MSG_ACCEPTED]      = &job_ticket_type,
    [MSG_WATCH]         = &watch_request_type,
    [MSG_OUTCOME]       = &outcome_type,
    [MSG_ACTION]        = &action_type,
    [MSG_QUERY]         = &query_type,
    [MSG_JOB_ROW]       = &job_row_type,
    [MSG_QUEUE_ROW]     = &queue_row_type,
    [MSG_HOST_ROW]      = &host_row_type,
    [MSG_JOB_DETAILS]   = &job_details_type,
    [MSG_OBJECT_GET]    = &object_request_type,
    [MSG_OBJECT_PUT]    = &object_request_type,
    [MSG_OBJECT_REMOVE] = &object_request_type,
    [MSG_OBJECT_EDIT]   = &edit_type,
    [MSG_OBJECT]        = &object_request_type,
    [MSG_SHUTDOWN]      = &shutdown_request_type,
    [MSG_HELLO_EXECD]   = &host_report_type,
    [MSG_CONFIG]        = &config_type,
    [MSG_REGISTER]      = &host_report_type,
    [MSG_LOAD]          = &host_report_type,
    [MSG_START]         = &run_order_type,
    [MSG_CONTROL]       = &run_control_type,
    [MSG_RESULT]        = &run_report_type,
};
/* clang-format on */
