#include "model/audit.h"

#include "model/codecs.h"

/* clang-format off */
MESSAGE(audit_entry,
    MEMBER(1, struct audit_entry, usec,   codec_u64),
    MEMBER(2, struct audit_entry, user,   codec_string),
    MEMBER(3, struct audit_entry, host,   codec_string),
    MEMBER(4, struct audit_entry, kind,   codec_string),
    MEMBER(5, struct audit_entry, object, codec_string),
    MEMBER(6, struct audit_entry, action, codec_string),
    MEMBER(7, struct audit_entry, detail, codec_string))

MESSAGE(audit_request,
    MEMBER(1, struct audit_request, since_usec, codec_u64))
/* clang-format on */
