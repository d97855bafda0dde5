#include "model/job_ends.h"

/* clang-format off */
MESSAGE(end_group,
    MEMBER( 1, struct end_group, state,         codec_u32),
    MEMBER( 2, struct end_group, exit_status,   codec_u32),
    MEMBER( 3, struct end_group, tasks,         codec_string),
    MEMBER( 4, struct end_group, count,         codec_u32),
    MEMBER( 5, struct end_group, reason,        codec_string),
    MEMBER( 6, struct end_group, host,          codec_string),
    MEMBER( 7, struct end_group, start_seconds, codec_u32),
    MEMBER( 8, struct end_group, end_seconds,   codec_u32),
    MEMBER( 9, struct end_group, peak_kib,      codec_u64),
    MEMBER(10, struct end_group, needless,      codec_bool),
    MEMBER(11, struct end_group, rerun_as,      codec_u32),
    MEMBER(12, struct end_group, has_other_paths, codec_bool))

const struct codec codec_end_groups = CODEC_OBJECTS(end_group_type);

MESSAGE(job_summary,
    MEMBER(1, struct job_summary, submitted_seconds, codec_u32),
    MEMBER(2, struct job_summary, slots,             codec_u32),
    MEMBER(3, struct job_summary, step,              codec_u32),
    MEMBER(4, struct job_summary, groups,            codec_end_groups),
    MEMBER(5, struct job_summary, sizes,             codec_ids),
    MEMBER(6, struct job_summary, request_size,      codec_u32))
/* clang-format on */

void end_group_add_tasks(const struct end_group *group, struct ranges *out)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    ranges_parse(group->tasks ? group->tasks : "1", RANGE_TASKS, &tasks, &(struct error){ 0 });
    for (uint32_t i = 0; i < tasks.count; i++)
        ranges_push(out, tasks.items[i]);
}
