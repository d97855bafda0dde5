#include "model/import.h"

#include "model/codecs.h"

static const struct codec codec_spec = CODEC_OBJECT(job_spec_type), codec_groups = CODEC_OBJECTS(task_group_type),
                          codec_jobs = CODEC_OBJECTS(imported_job_type),
                          codec_advances = CODEC_OBJECTS(reservation_type);

/* clang-format off */
MESSAGE(task_group,
    MEMBER(1, struct task_group, first, codec_u32),
    MEMBER(2, struct task_group, last,  codec_u32),
    MEMBER(3, struct task_group, step,  codec_u32),
    MEMBER(4, struct task_group, state, codec_u32))

MESSAGE(imported_job,
    MEMBER( 1, struct imported_job, id,                codec_u32),
    MEMBER( 2, struct imported_job, submitted_usec,    codec_u64),
    MEMBER( 3, struct imported_job, spec,              codec_spec),
    MEMBER( 4, struct imported_job, waiting,           codec_groups),
    MEMBER( 5, struct imported_job, held,              codec_groups),
    MEMBER( 6, struct imported_job, started,           codec_groups),
    MEMBER( 7, struct imported_job, errors,            codec_strings),
    MEMBER( 8, struct imported_job, predecessors,      codec_ids),
    MEMBER( 9, struct imported_job, required,          codec_ids),
    MEMBER(10, struct imported_job, task_predecessors, codec_ids))

MESSAGE(import,
    MEMBER(1, struct import, verify_only,      codec_bool),
    MEMBER(2, struct import, release,          codec_bool),
    MEMBER(3, struct import, queues,           codec_strings),
    MEMBER(4, struct import, reservations,     codec_advances),
    MEMBER(5, struct import, last_reservation, codec_u32),
    MEMBER(6, struct import, jobs,             codec_jobs))
/* clang-format on */
