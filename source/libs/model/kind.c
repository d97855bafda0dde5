#include "model/kind.h"

#include "model/budget.h"
#include "model/calendar.h"
#include "model/checkpoint.h"
#include "model/complex.h"
#include "model/config.h"
#include "model/host.h"
#include "model/job_class.h"
#include "model/pe.h"
#include "model/people.h"
#include "model/queue.h"
#include "model/quota.h"
#include "model/sharetree.h"

static const struct field member_fields[] = { MEMBER(1, struct member, name, codec_string) };
const struct object_type member_type =
    OBJECT_TYPE("list entry", struct member, member_fields, KEEPS_UNKNOWN(struct member));

/* clang-format off */
const struct kind_info kinds[KIND_COUNT] = {
    [KIND_QUEUE]        = { &queue_type, "cluster queue", "cluster queue", "cluster queue", "Cluster queue", false },
    [KIND_HOST]         = { &host_type, "exechost", "exechost", "execution host", "Host object", true },
    [KIND_HOSTGROUP]    = { &hostgroup_type, "host group", "host group", "host group entry", "Hostgroup", false },
    [KIND_PE]           = { &pe_type, "parallel environment", "parallel environment", "parallel environment",
                            "Parallel environment", false },
    [KIND_COMPLEX]      = { &centry_type, "complex entry", "complex entry", "complex", "Complex attribute", false },
    [KIND_USERSET]      = { &userset_type, "userset", "userset", "userset", "Userset", false },
    [KIND_PROJECT]      = { &project_type, "project", "project", "project", "Project", false },
    [KIND_USER]         = { &user_type, "user", "user", "user", "User", false },
    [KIND_CONFIG]       = { &config_text_type, "configuration", "configuration", "configuration", NULL, true },
    [KIND_SCHED_CONFIG] = { &sched_config_type, "scheduler configuration", "scheduler", "scheduler", NULL, false },
    [KIND_ADMIN_HOST]   = { &member_type, "adminhost", "administrative host", "administrative host", NULL, true },
    [KIND_SUBMIT_HOST]  = { &member_type, "submit host", "submit host", "submit host", NULL, true },
    [KIND_MANAGER]      = { &member_type, "manager", "manager", "manager", NULL, false },
    [KIND_OPERATOR]     = { &member_type, "operator", "operator", "operator", NULL, false },
    [KIND_CALENDAR]     = { &calendar_type, "calendar", "calendar", "calendar", "Calendar", false },
    [KIND_CHECKPOINT]   = { &checkpoint_type, "checkpointing environment", "checkpoint interface",
                            "checkpointing environment", "Ckpt", false },
    [KIND_QUOTA]        = { &quota_set_type, "resource quota set", "resource quota set", "resource quota set", NULL, false },
    [KIND_SHARE_TREE]   = { &share_tree_type, "sharetree", "sharetree", "sharetree", NULL, false },
    [KIND_JOB_CLASS]    = { &job_class_type, "job class", "job class", "job class", "Job class", false },
    [KIND_BUDGET]       = { &budget_type, "budget", "budget", "budget", "Budget", false },
};
/* clang-format on */
