/* Who changed what: the entries of qconf -shistory. */
#pragma once

#include "model/object.h"

struct audit_entry {
    uint64_t usec;
    char *user, *host;
    char *kind, *object, *action;
    char *detail;
};
DECLARE_OBJECT(audit_entry)

struct audit_request {
    uint64_t since_usec;
};
DECLARE_OBJECT(audit_request)
