#include "wire/messages.h"

static const struct codec codec_job_spec = CODEC_OBJECT(job_spec_type), codec_reports = CODEC_OBJECTS(run_report_type);

/* clang-format off */
MESSAGE(note,
    MEMBER(1, struct note, text,   codec_string),
    MEMBER(2, struct note, status, codec_u32),
    MEMBER(3, struct note, reason, codec_reason))

MESSAGE(submit_request,
    MEMBER(1, struct submit_request, spec,  codec_job_spec),
    MEMBER(2, struct submit_request, key,   codec_bytes),
    MEMBER(3, struct submit_request, named_key,   codec_string),
    MEMBER(4, struct submit_request, fingerprint, codec_bytes))

MESSAGE(job_ticket,
    MEMBER(1, struct job_ticket, job, codec_u32))

MESSAGE(watch_request,
    MEMBER(1, struct watch_request, job,  codec_u32),
    MEMBER(2, struct watch_request, seen, codec_u32))

MESSAGE(task_request,
    MEMBER(1, struct task_request, job,     codec_u32),
    MEMBER(2, struct task_request, task,    codec_u32),
    MEMBER(3, struct task_request, host,    codec_string),
    MEMBER(4, struct task_request, command, codec_job_spec))
MESSAGE(stream_address,
    MEMBER(1, struct stream_address, host,           codec_string),
    MEMBER(2, struct stream_address, address,        codec_string),
    MEMBER(3, struct stream_address, port,           codec_u32),
    MEMBER(4, struct stream_address, daemon_command, codec_string),
    MEMBER(5, struct stream_address, refusal,        codec_string),
    MEMBER(6, struct stream_address, try_again,      codec_bool),
    MEMBER(7, struct stream_address, reason,         codec_reason))

MESSAGE(object_request,
    MEMBER(1, struct object_request, kind, codec_u32),
    MEMBER(2, struct object_request, mode, codec_u32),
    MEMBER(3, struct object_request, name, codec_string),
    MEMBER(4, struct object_request, data, codec_bytes))

MESSAGE(shutdown_request,
    MEMBER(1, struct shutdown_request, master,    codec_bool),
    MEMBER(2, struct shutdown_request, kill_jobs, codec_bool),
    MEMBER(3, struct shutdown_request, hosts,     codec_strings))

MESSAGE(epoch_notice,
    MEMBER(1, struct epoch_notice, epoch, codec_u64))

MESSAGE(snapshot_request,
    MEMBER(1, struct snapshot_request, id, codec_u64))

static const struct codec codec_guest = CODEC_OBJECT(identity_type);
MESSAGE(guest_hello,
    MEMBER(1, struct guest_hello, credential, codec_string),
    MEMBER(2, struct guest_hello, who,        codec_guest))

MESSAGE(host_report,
    MEMBER(1, struct host_report, host,        codec_string),
    MEMBER(2, struct host_report, incarnation, codec_string),
    MEMBER(3, struct host_report, load,        codec_strings),
    MEMBER(4, struct host_report, runs,        codec_reports),
    MEMBER(5, struct host_report, address,     codec_string),
    MEMBER(6, struct host_report, started_usec, codec_u64),
    MEMBER(7, struct host_report, full_name,   codec_string),
    MEMBER(8, struct host_report, is_first,    codec_bool),
    MEMBER(9, struct host_report, attaches,    codec_bool),
    MEMBER(10, struct host_report, amends,     codec_bool),
    MEMBER(11, struct host_report, reboots,    codec_bool),
    MEMBER(12, struct host_report, last_reboot, codec_u64),
    MEMBER(13, struct host_report, health,     codec_u32),
    MEMBER(14, struct host_report, sickness,   codec_string),
    MEMBER(15, struct host_report, has_shadow, codec_bool),
    MEMBER(16, struct host_report, fixed_limits, codec_strings),
    MEMBER(17, struct host_report, is_rebooting, codec_bool))

static const struct codec codec_report = CODEC_OBJECT(run_report_type);

MESSAGE(session_request,
    MEMBER(1, struct session_request, name,   codec_string),
    MEMBER(2, struct session_request, forget, codec_ids),
    MEMBER(3, struct session_request, listen, codec_bool))

MESSAGE(ending,
    MEMBER(1, struct ending, job,            codec_u32),
    MEMBER(2, struct ending, kind,           codec_u32),
    MEMBER(3, struct ending, tasks,          codec_string),
    MEMBER(6, struct ending, submitted_usec, codec_u64),
    MEMBER(7, struct ending, priority,       codec_i32),
    MEMBER(8, struct ending, report,         codec_report),
    MEMBER(9, struct ending, deleted,        codec_bool))

MESSAGE(presence,
    MEMBER(1, struct presence, job,   codec_u32),
    MEMBER(2, struct presence, tasks, codec_string))

MESSAGE(standing,
    MEMBER(1, struct standing, job,                  codec_u32),
    MEMBER(2, struct standing, task,                 codec_u32),
    MEMBER(3, struct standing, state,                codec_u32),
    MEMBER(4, struct standing, whole_array,          codec_bool),
    MEMBER(5, struct standing, waits,                codec_bool),
    MEMBER(6, struct standing, suspended,            codec_bool),
    MEMBER(7, struct standing, suspended_with_queue, codec_bool))

MESSAGE(job_event,
    MEMBER(1, struct job_event, kind,      codec_u32),
    MEMBER(2, struct job_event, job,       codec_u32),
    MEMBER(3, struct job_event, first,     codec_u32),
    MEMBER(4, struct job_event, last,      codec_u32),
    MEMBER(5, struct job_event, step,      codec_u32),
    MEMBER(6, struct job_event, run_count, codec_u32),
    MEMBER(7, struct job_event, job_count, codec_u32),
    MEMBER(8, struct job_event, usec,      codec_u64),
    MEMBER(9, struct job_event, project,   codec_string),
    MEMBER(10, struct job_event, number,   codec_u64))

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
    [MSG_ADMIN]         = &action_type,
    [MSG_RESERVE]       = &reservation_type,
    [MSG_RESERVATION]   = &reservation_type,
    [MSG_SHARE_ROW]     = &share_row_type,
    [MSG_QUOTA_ROW]     = &quota_row_type,
    [MSG_BUDGET_ROW]    = &budget_row_type,
    [MSG_RUN_SO_FAR]    = &run_so_far_type,
    [MSG_TASK]          = &task_request_type,
    [MSG_STREAM]        = &stream_address_type,
    [MSG_LISTENING]     = &run_report_type,
    [MSG_EPOCH]         = &epoch_notice_type,
    [MSG_SNAPSHOT]      = &snapshot_request_type,
    [MSG_HELLO_GUEST]   = &guest_hello_type,
    [MSG_SESSION]       = &session_request_type,
    [MSG_ENDING]        = &ending_type,
    [MSG_PRESENT]       = &presence_type,
    [MSG_STANDING]      = &standing_type,
    [MSG_SUBSCRIBE]     = &note_type,
    [MSG_READY]         = &run_report_type,
    [MSG_IMPORT]        = &import_type,
    [MSG_PROGRESS]      = &job_progress_type,
    [MSG_EVENT]         = &job_event_type,
    [MSG_ATTACH]        = &attach_request_type,
    [MSG_ATTACHED]      = &attach_answer_type,
    [MSG_AMEND]         = &run_amendment_type,
    [MSG_AUDIT]         = &audit_request_type,
    [MSG_AUDIT_ENTRY]   = &audit_entry_type,
    [MSG_DEMAND]        = &query_type,
    [MSG_DEMAND_ROW]    = &demand_row_type,
    [MSG_REBOOT]        = &reboot_order_type,
    [MSG_TOKEN]         = &token_request_type,
    [MSG_TOKEN_ROW]     = &token_row_type,
    [MSG_WEB_ADDRESS]   = &web_address_type,
    [MSG_METRICS]       = &metric_request_type,
    [MSG_METRIC_ROW]    = &metric_row_type,
    [MSG_SEARCH]        = &job_search_type,
    [MSG_JOB_FOUND]     = &job_found_type,
    [MSG_JOURNAL]       = &journal_request_type,
    [MSG_JOURNAL_ENTRY] = &journal_entry_type,
};
/* clang-format on */
