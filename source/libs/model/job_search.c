#include "model/job_search.h"

const char *const phase_names[PHASES] = { "pending", "held", "error", "running", "suspended", "completed", "failed" };

/* clang-format off */
MESSAGE(job_search,
    MEMBER( 1, struct job_search, job,          codec_u32),
    MEMBER( 2, struct job_search, phases,       codec_u32),
    MEMBER( 3, struct job_search, users,        codec_strings),
    MEMBER( 4, struct job_search, text,         codec_string),
    MEMBER( 5, struct job_search, project,      codec_string),
    MEMBER( 6, struct job_search, host,         codec_string),
    MEMBER( 7, struct job_search, queue,        codec_string),
    MEMBER( 8, struct job_search, order,        codec_u32),
    MEMBER( 9, struct job_search, descending,   codec_bool),
    MEMBER(10, struct job_search, first_user,   codec_string),
    MEMBER(11, struct job_search, after,        codec_u32),
    MEMBER(12, struct job_search, offset,       codec_u32),
    MEMBER(13, struct job_search, limit,        codec_u32),
    MEMBER(14, struct job_search, has_all_rows, codec_bool),
    MEMBER(15, struct job_search, most_runs,    codec_u32))

MESSAGE(job_found,
    MEMBER(1, struct job_found, job,            codec_u32),
    MEMBER(2, struct job_found, total,          codec_u32),
    MEMBER(3, struct job_found, array,          codec_string),
    MEMBER(4, struct job_found, submitted_usec, codec_u64),
    MEMBER(5, struct job_found, tasks,          codec_ids),
    MEMBER(6, struct job_found, last,           codec_u32))
/* clang-format on */

enum phase phase_of_job(const uint32_t tasks[PHASES])
{
    static const enum phase order[] = { PHASE_ERROR,   PHASE_RUNNING, PHASE_SUSPENDED,
                                        PHASE_PENDING, PHASE_HELD,    PHASE_FAILED };
    for (size_t i = 0; i < ARRAY_SIZE(order); i++)
        if (tasks[order[i]])
            return order[i];
    return PHASE_COMPLETED;
}
