/* The kinds of configuration object. The numbers reach the disk: only append. */
#pragma once

#include "model/object.h"

enum kind {
    KIND_NONE,
    KIND_QUEUE,
    KIND_HOST,
    KIND_HOSTGROUP,
    KIND_PE,
    KIND_COMPLEX,
    KIND_USERSET,
    KIND_PROJECT,
    KIND_USER,
    KIND_CONFIG,
    KIND_SCHED_CONFIG,
    KIND_ADMIN_HOST,
    KIND_SUBMIT_HOST,
    KIND_MANAGER,
    KIND_OPERATOR,
    KIND_CALENDAR,
    KIND_CHECKPOINT,
    KIND_QUOTA,
    KIND_SHARE_TREE,
    KIND_JOB_CLASS,
    KIND_BUDGET,
    KIND_COUNT
};

struct kind_info {
    const struct object_type *type; /* its first member is the name */
    const char *noun;               /* in "... already exists" and "... does not exist" */
    const char *list;               /* in "added ... to the list" and "modified ... in the list" */
    const char *removal_list;       /* in "removed ... from the list" */
    const char *title;              /* at the start of a message about a reference */
    bool named_by_host;
};

extern const struct kind_info kinds[KIND_COUNT];

/* All there is to an admin host, a submit host, a manager or an operator. */
struct member {
    char *name;
    struct buf unknown;
};
DECLARE_OBJECT(member)

static inline const char *object_name(const void *object)
{
    return *(char *const *)object;
}
