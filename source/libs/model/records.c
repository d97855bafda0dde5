#include "model/records.h"

#include "model/codecs.h"

/* clang-format off */
MESSAGE(refusal,
    MEMBER(1, struct refusal, host,    codec_string),
    MEMBER(2, struct refusal, reason,  codec_string),
    MEMBER(3, struct refusal, tries,   codec_u32),
    MEMBER(4, struct refusal, avoided, codec_bool),
    MEMBER(5, struct refusal, lasts,   codec_bool),
    MEMBER(6, struct refusal, closed,  codec_bool))

static const struct codec codec_refusals = CODEC_OBJECTS(refusal_type);

static const struct field job_record_fields[] = {
    MEMBER(1, struct job_record, submitted_usec,    codec_u64),
    MEMBER(2, struct job_record, spec,              codec_bytes),
    MEMBER(3, struct job_record, environment,       codec_bytes),
    MEMBER(4, struct job_record, script,            codec_bytes),
    MEMBER(5, struct job_record, tasks,             codec_ids),
    MEMBER(6, struct job_record, predecessors,      codec_ids),
    MEMBER(7, struct job_record, task_predecessors, codec_ids),
    MEMBER(8, struct job_record, errors,            codec_strings),
    MEMBER(9, struct job_record, old_required,      codec_ids),
    MEMBER(10, struct job_record, has_failed,       codec_bool),
    MEMBER(11, struct job_record, started_at_once,  codec_bool),
    MEMBER(12, struct job_record, requeued_usec,     codec_u64),
    MEMBER(13, struct job_record, failed_predecessor, codec_u32),
    MEMBER(14, struct job_record, refusals,          codec_refusals),
    MEMBER(15, struct job_record, avoids_until_usec, codec_u64),
    MEMBER(16, struct job_record, required,          codec_ids),
    MEMBER(17, struct job_record, fallible,          codec_ids),
    MEMBER(18, struct job_record, awaits_failure,    codec_bool),
    MEMBER(19, struct job_record, required_arrays,   codec_ids),
    MEMBER(20, struct job_record, failed_arrays,     codec_ids),
    MEMBER(21, struct job_record, eligible,          codec_u32),
    MEMBER(22, struct job_record, releases,          codec_ids),
};
/* clang-format on */

const struct object_type job_record_type =
    OBJECT_TYPE("job record", struct job_record, job_record_fields, KEEPS_UNKNOWN(struct job_record));

/* clang-format off */
MESSAGE(queue_state,
    MEMBER(1, struct queue_state, state,      codec_u32),
    MEMBER(2, struct queue_state, error,      codec_string),
    MEMBER(3, struct queue_state, imported,   codec_bool),
    MEMBER(4, struct queue_state, reason,     codec_string),
    MEMBER(5, struct queue_state, author,     codec_string),
    MEMBER(6, struct queue_state, since_usec, codec_u64),
    MEMBER(7, struct queue_state, until_usec, codec_u64))
/* clang-format on */
