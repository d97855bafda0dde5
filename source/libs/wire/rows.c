#include "wire/rows.h"

#include "model/unbound.h"

static const struct codec codec_job_spec = CODEC_OBJECT(job_spec_type), codec_usage = CODEC_OBJECT(usage_type),
                          codec_tasks = CODEC_OBJECTS(task_details_type),
                          codec_details = CODEC_OBJECTS(job_details_type), codec_rank = CODEC_OBJECT(rank_type),
                          codec_resources = CODEC_OBJECTS(resource_row_type),
                          codec_extras = CODEC_OBJECTS(row_extras_type);

/* clang-format off */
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
    MEMBER(10, struct query, queue_states, codec_string),
    MEMBER(11, struct query, shown_resources, codec_strings),
    MEMBER(12, struct query, projects,     codec_strings),
    MEMBER(13, struct query, most_runs,    codec_u32))

MESSAGE(job_row,
    MEMBER(1, struct job_row, job,       codec_u32),
    MEMBER(2, struct job_row, slots,     codec_u32),
    MEMBER(3, struct job_row, priority,  codec_double),
    MEMBER(4, struct job_row, name,      codec_string),
    MEMBER(5, struct job_row, owner,     codec_string),
    MEMBER(6, struct job_row, state,     codec_string),
    MEMBER(7, struct job_row, tasks,     codec_string),
    MEMBER(8, struct job_row, time_usec, codec_u64),
    MEMBER(9, struct job_row, grants,    codec_grants),
    MEMBER(10, struct job_row, master_is_extra, codec_bool),
    MEMBER(11, struct job_row, details,  codec_details),
    MEMBER(12, struct job_row, job_class, codec_string),
    MEMBER(13, struct job_row, extras,   codec_extras))

MESSAGE(row_extras,
    MEMBER(1, struct row_extras, next_start_usec, codec_u64),
    MEMBER(2, struct row_extras, last_start_usec, codec_u64),
    MEMBER(3, struct row_extras, reasons,         codec_reasons),
    MEMBER(4, struct row_extras, ends,            codec_end_groups),
    MEMBER(5, struct row_extras, elapsed_seconds, codec_double),
    MEMBER(6, struct row_extras, limit_seconds,   codec_double),
    MEMBER(7, struct row_extras, full_host,       codec_string))

MESSAGE(job_progress,
    MEMBER(1, struct job_progress, job,       codec_u32),
    MEMBER(2, struct job_progress, reference, codec_u32),
    MEMBER(3, struct job_progress, name,      codec_string),
    MEMBER(4, struct job_progress, ended,     codec_u32),
    MEMBER(5, struct job_progress, failed,    codec_u32),
    MEMBER(6, struct job_progress, running,   codec_u32),
    MEMBER(7, struct job_progress, left,      codec_u32),
    MEMBER(8, struct job_progress, error,     codec_string),
    MEMBER(9, struct job_progress, ends,      codec_end_groups))

MESSAGE(queue_row,
    MEMBER(1, struct queue_row, queue,       codec_string),
    MEMBER(2, struct queue_row, host,        codec_string),
    MEMBER(3, struct queue_row, type,        codec_string),
    MEMBER(4, struct queue_row, states,      codec_string),
    MEMBER(5, struct queue_row, arch,        codec_string),
    MEMBER(6, struct queue_row, load_avg,    codec_string),
    MEMBER(7, struct queue_row, np_load_avg, codec_string),
    MEMBER(8, struct queue_row, used,        codec_u32),
    MEMBER(9, struct queue_row, total,       codec_u32),
    MEMBER(10, struct queue_row, reserved,   codec_u32),
    MEMBER(11, struct queue_row, resources,  codec_strings),
    MEMBER(12, struct queue_row, explanations, codec_strings),
    MEMBER(13, struct queue_row, seq_no,     codec_u32),
    MEMBER(14, struct queue_row, closures,   codec_closures))

MESSAGE(host_row,
    MEMBER(1, struct host_row, name,      codec_string),
    MEMBER(2, struct host_row, load,      codec_strings),
    MEMBER(3, struct host_row, resources, codec_strings),
    MEMBER(4, struct host_row, closures,  codec_closures))

MESSAGE(task_details,
    MEMBER(1, struct task_details, task,  codec_u32),
    MEMBER(2, struct task_details, usage, codec_usage),
    MEMBER(3, struct task_details, binding, codec_string),
    MEMBER(4, struct task_details, start_usec, codec_u64),
    MEMBER(5, struct task_details, pe,         codec_string),
    MEMBER(6, struct task_details, grants,     codec_grants),
    MEMBER(7, struct task_details, map_grants, codec_map_grants),
    MEMBER(8, struct task_details, rank,       codec_rank),
    MEMBER(9, struct task_details, name,       codec_string),
    MEMBER(10, struct task_details, host,      codec_string),
    MEMBER(11, struct task_details, unbound,   codec_unbound_hosts),
    MEMBER(12, struct task_details, state,     codec_string),
    MEMBER(13, struct task_details, wallclock, codec_double),
    MEMBER(14, struct task_details, consumed,  codec_resources))
MESSAGE(resource_row,
    MEMBER(1, struct resource_row, name,    codec_string),
    MEMBER(2, struct resource_row, text,    codec_string),
    MEMBER(3, struct resource_row, type,    codec_u32),
    MEMBER(4, struct resource_row, number,  codec_double),
    MEMBER(5, struct resource_row, urgency, codec_double))
MESSAGE(quota_row,
    MEMBER(1, struct quota_row, rule,     codec_string),
    MEMBER(2, struct quota_row, resource, codec_string),
    MEMBER(3, struct quota_row, limit,    codec_string),
    MEMBER(4, struct quota_row, used,     codec_string),
    MEMBER(5, struct quota_row, filters,  codec_strings))

MESSAGE(run_so_far,
    MEMBER(1, struct run_so_far, line, codec_bytes))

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
    MEMBER(10, struct job_details, reasons,           codec_reasons),
    MEMBER(11, struct job_details, pe_tasks,          codec_tasks),
    MEMBER(12, struct job_details, hard,              codec_resources),
    MEMBER(13, struct job_details, soft,              codec_resources),
    MEMBER(14, struct job_details, department,        codec_string),
    MEMBER(15, struct job_details, rank,              codec_rank),
    MEMBER(16, struct job_details, master_hard,       codec_resources),
    MEMBER(17, struct job_details, slave_hard,        codec_resources),
    MEMBER(18, struct job_details, category,          codec_u32),
    MEMBER(19, struct job_details, waiting_tasks,     codec_u32),
    MEMBER(20, struct job_details, hides_variables,   codec_bool))
/* clang-format on */

const struct vec *details_resources(const struct job_details *details, const struct strv *requests)
{
    const struct request *request = &details->spec.request;
    return requests == &request->soft          ? &details->soft
           : requests == &request->master_hard ? &details->master_hard
           : requests == &request->slave_hard  ? &details->slave_hard
                                               : &details->hard;
}
