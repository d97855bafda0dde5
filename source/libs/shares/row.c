/* Apart from the arithmetic, so that commands which only know the message do not load libm. */
#include "shares/tree.h"

/* clang-format off */
MESSAGE(share_row,
    MEMBER( 1, struct share_row, path,         codec_string),
    MEMBER( 2, struct share_row, user,         codec_string),
    MEMBER( 3, struct share_row, project,      codec_string),
    MEMBER( 4, struct share_row, shares,       codec_u32),
    MEMBER( 5, struct share_row, jobs,         codec_u32),
    MEMBER( 6, struct share_row, depth,        codec_u32),
    MEMBER( 7, struct share_row, is_leaf,      codec_bool),
    MEMBER( 8, struct share_row, usage_usec,   codec_u64),
    MEMBER( 9, struct share_row, level,        codec_double),
    MEMBER(10, struct share_row, total,        codec_double),
    MEMBER(11, struct share_row, long_target,  codec_double),
    MEMBER(12, struct share_row, short_target, codec_double),
    MEMBER(13, struct share_row, actual,       codec_double),
    MEMBER(14, struct share_row, usage,        codec_double),
    MEMBER(15, struct share_row, decayed.of[USAGE_CPU],  codec_double),
    MEMBER(16, struct share_row, decayed.of[USAGE_MEM],  codec_double),
    MEMBER(17, struct share_row, decayed.of[USAGE_IO],   codec_double),
    MEMBER(18, struct share_row, lifetime.of[USAGE_CPU], codec_double),
    MEMBER(19, struct share_row, lifetime.of[USAGE_MEM], codec_double),
    MEMBER(20, struct share_row, lifetime.of[USAGE_IO],  codec_double),
    MEMBER(21, struct share_row, decayed.of[USAGE_WALLCLOCK],  codec_double),
    MEMBER(22, struct share_row, lifetime.of[USAGE_WALLCLOCK], codec_double),
    MEMBER(23, struct share_row, weighs_wallclock, codec_bool))
/* clang-format on */
