#include "model/action.h"

#include "model/codecs.h"

static const struct codec codec_job_spec = CODEC_OBJECT(job_spec_type);

/* clang-format off */
MESSAGE(outcome,
    MEMBER(1, struct outcome, kind,   codec_u32),
    MEMBER(2, struct outcome, tasks,  codec_string),
    MEMBER(3, struct outcome, code,   codec_u32),
    MEMBER(4, struct outcome, reason, codec_string),
    MEMBER(5, struct outcome, is_imposed, codec_bool))

MESSAGE(action,
    MEMBER(1, struct action, verb,    codec_u32),
    MEMBER(2, struct action, targets, codec_strings),
    MEMBER(3, struct action, users,   codec_strings),
    MEMBER(4, struct action, holds,   codec_u32),
    MEMBER(5, struct action, force,   codec_bool),
    MEMBER(6, struct action, releases, codec_u32),
    MEMBER(7, struct action, changes, codec_strings),
    MEMBER(8, struct action, spec,    codec_job_spec),
    MEMBER(9, struct action, edits,   codec_strings),
    MEMBER(10, struct action, states, codec_u32),
    MEMBER(11, struct action, at_once, codec_bool),
    MEMBER(12, struct action, displacement, codec_u32),
    MEMBER(13, struct action, reason, codec_string),
    MEMBER(14, struct action, until_usec, codec_u64),
    MEMBER(15, struct action, most, codec_u32),
    MEMBER(16, struct action, rolling, codec_bool))
/* clang-format on */
