/* What became of the tasks of a job: what qstat -s f lists, and qwait and qresub -failed go by. */
#pragma once

#include "base/range.h"
#include "model/codecs.h"
#include "model/end_state.h"

#define END_UNKNOWN 255         /* in the place of an enum end_state; it counts as a failure */
#define NO_EXIT_STATUS 0x10000U /* they never ran, or their statuses differ */

/* Tasks that ended alike. A job that is no array has one group. */
struct end_group {
    uint32_t state, exit_status;
    char *tasks;    /* NULL for a job that is no array */
    uint32_t count; /* of the tasks of an array */
    char *reason;
    char *host;                          /* NULL unless all ran there */
    uint32_t start_seconds, end_seconds; /* of the first and the last; the start is 0 if none has run */
    uint64_t peak_kib;                   /* of real memory */
    bool needless;                       /* -hold_jid_fail saw no failure. Only dependencies take that for one */
    bool has_other_paths;                /* than the job's options give, which qalter has changed since they started */
    uint32_t rerun_as;                   /* the job that qresub -failed has made of them, or 0 */
};
DECLARE_OBJECT(end_group)
extern const struct codec codec_end_groups;

static inline bool end_group_failed(const struct end_group *group)
{
    return group->state != END_COMPLETED && !group->needless;
}

/* Appends its tasks; for a job that is no array, the task 1. */
void end_group_add_tasks(const struct end_group *group, struct ranges *out);

struct job_summary {
    uint32_t submitted_seconds, slots;
    uint32_t step; /* of an array */
    struct vec groups;
    /* Of its kept parts. A small environment follows the request in one part. */
    struct ids sizes;
    uint32_t request_size;
};
DECLARE_OBJECT(job_summary)
