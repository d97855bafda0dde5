#include "wire/demand.h"

#include "model/codecs.h"

/* clang-format off */
MESSAGE(demand_row,
    MEMBER( 1, struct demand_row, slots,     codec_u64),
    MEMBER( 2, struct demand_row, cause,     codec_u32),
    MEMBER( 3, struct demand_row, subject,   codec_string),
    MEMBER( 4, struct demand_row, resource,  codec_string),
    MEMBER( 5, struct demand_row, tasks,     codec_u64),
    MEMBER( 6, struct demand_row, first_job, codec_u32),
    MEMBER( 7, struct demand_row, used,      codec_u64),
    MEMBER( 8, struct demand_row, free,      codec_u64),
    MEMBER( 9, struct demand_row, reserved,  codec_u64),
    MEMBER(10, struct demand_row, closed,    codec_u64))
/* clang-format on */
