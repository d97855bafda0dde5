#include "model/reservation.h"

static const struct codec codec_request = CODEC_OBJECT(request_type);

/* clang-format off */
static const struct field reservation_fields[] = {
    MEMBER( 1, struct reservation, id,             codec_u32),
    MEMBER( 2, struct reservation, name,           codec_string),
    MEMBER( 3, struct reservation, account,        codec_string),
    MEMBER( 4, struct reservation, request,        codec_request),
    MEMBER( 5, struct reservation, submitted_usec, codec_u64),
    MEMBER( 6, struct reservation, start_usec,     codec_u64),
    MEMBER( 7, struct reservation, end_usec,       codec_u64),
    MEMBER( 8, struct reservation, users,          codec_strings),
    MEMBER( 9, struct reservation, mail_list,      codec_strings),
    MEMBER(10, struct reservation, mail_events,    codec_u32),
    MEMBER(11, struct reservation, hard_errors,    codec_bool),
    MEMBER(12, struct reservation, verify_only,    codec_bool),
    MEMBER(13, struct reservation, grants,         codec_grants),
    MEMBER(14, struct reservation, pe,             codec_string),
    MEMBER(15, struct reservation, deleted,        codec_bool),
    MEMBER(16, struct reservation, begun,          codec_bool),
    MEMBER(17, struct reservation, state,          codec_string),
    MEMBER(18, struct reservation, problems,       codec_strings),
    MEMBER(19, struct reservation, length_usec,    codec_u64),
};
/* clang-format on */
const struct object_type reservation_type =
    OBJECT_TYPE("advance reservation", struct reservation, reservation_fields, KEEPS_UNKNOWN(struct reservation));
