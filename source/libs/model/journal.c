#include "model/journal.h"

/* clang-format off */
MESSAGE(journal_entry,
    MEMBER(1, struct journal_entry, number,  codec_u64),
    MEMBER(2, struct journal_entry, usec,    codec_u64),
    MEMBER(3, struct journal_entry, name,    codec_string),
    MEMBER(4, struct journal_entry, kind,    codec_u32),
    MEMBER(5, struct journal_entry, job,     codec_u32),
    MEMBER(6, struct journal_entry, first,   codec_u32),
    MEMBER(7, struct journal_entry, last,    codec_u32),
    MEMBER(8, struct journal_entry, step,    codec_u32),
    MEMBER(9, struct journal_entry, outcome, codec_u32))

MESSAGE(journal_request,
    MEMBER(1, struct journal_request, after,    codec_u64),
    MEMBER(2, struct journal_request, from_now, codec_bool))
/* clang-format on */
