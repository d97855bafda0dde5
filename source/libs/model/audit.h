/* Who changed what: the entries of qconf -shistory. */
#pragma once

#include "model/catalog.h"

/* The kinds that are no objects of the configuration. */
#define AUDIT_JOB "job"
#define AUDIT_HOST "host"

struct audit_entry {
    uint64_t usec;
    char *user, *host; /* NULL for qmaster itself */
    char *kind;
    char *object; /* of jobs: their numbers, as 7,9-12:1 */
    char *action;
    char *detail;          /* such as a reason */
    char *key, *old, *new; /* a value is NULL where there is none */
    char *owners, *tasks;  /* of jobs */
    bool is_setting;       /* a change of the configuration */
};
DECLARE_OBJECT(audit_entry)

struct audit_request {
    uint64_t since_usec;
    struct strv users, objects; /* patterns; none for all */
};
DECLARE_OBJECT(audit_request)

/* In the place of a user. */
#define AUDIT_QMASTER "qmaster"

const char *audit_kind_word(enum kind kind);
/* An entry about a queue instance also answers to its queue and its host, and one about a host to the host's groups. */
bool audit_is_wanted(const struct catalog *catalog, const struct audit_request *request,
                     const struct audit_entry *entry);
