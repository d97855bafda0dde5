#include "wire/demand.h"

#include "model/codecs.h"

/* clang-format off */
MESSAGE(demand_row,
    MEMBER(1, struct demand_row, slots, codec_u64))
/* clang-format on */
