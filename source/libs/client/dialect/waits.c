#include "client/dialect/dialect.h"

#define WAIT(code) [WAIT_##code - WAIT_CODE_BASE]

#define CLOSED "queue instance \"{1}\" dropped because it is "
#define NO_VALUE(n) "{?" #n "}: no value for complex attribute \"{" #n "}\"{}"
#define WRONG_PROJECT " does not have the correct project to run in "

/* {1} is the job's requests, {2} the place, and {3} is set if the resource is not among the requests. */
#define LACK(place) "(-l {1}) cannot run " place " because {?3}for default request {}"
#define IN_USE "exclusive resource ({4}) is already in use"
#define OFFERS_ONLY "it offers only {4}{?5} due to a reservation{}"

#define PE_BARS_USER "cannot run because no access to PE \"{1}\""
#define PE_OFFERS_ONLY "cannot run in PE \"{1}\" because it only offers {2} slots"

#define GROUP(words) "{1}{?2} and {2} more{}: " words "{?3}, as the rest is reserved{}"
#define OFFERS "{6}{?8} to {8}{}{?9} or another value{}"
#define HAS(level) GROUP("{4}: asks {5}, and the " level " has " OFFERS "{?7} free{}")

#define IT "It{?1}s task {1}{}"
#define NAMED "{1}{?2} ({2}){}"
#define AFTER(state) "It waits for {?3}the tasks of {}job " NAMED ", {?4}of {}which {?4}task {4} {}" state

/* clang-format off */
const char *const wait_wordings[WAIT_CODE_END - WAIT_CODE_BASE] = {
    WAIT(NO_JOB_INFO)  = "(Collecting of scheduler job information is turned off)",
    WAIT(DEPENDENCIES) = "job dropped because of job dependencies",
    WAIT(START_TIME)   = "execution time not reached",
    WAIT(TASK_LIMIT)   = "not all array tasks may be started due to 'max_aj_instances'",
    WAIT(IN_ERROR)     = "Job is in error state",
    WAIT(HELD)         = "Job is in hold state",

    WAIT(USER_LIMIT)        = "job dropped because of user limitations",
    WAIT(ADVANCE_GONE)      = "Job's advance reservation is gone",
    WAIT(ADVANCE_NOT_BEGUN) = "Job's advance reservation has not begun",
    WAIT(ADVANCE_TOO_SHORT) = "Job would not end before its advance reservation does",
    WAIT(ADVANCE_IN_ERROR)  = "Job's advance reservation is in error state",

    WAIT(ALL_CLOSED)                 = "All queues dropped because of overload or full",
    WAIT(CLOSED_DISABLED)            = CLOSED "disabled",
    WAIT(CLOSED_UNAVAILABLE)         = CLOSED "temporarily not available",
    WAIT(CLOSED_SUSPEND_ALARM)       = CLOSED "in suspend alarm",
    WAIT(CLOSED_FULL)                = CLOSED "full",
    WAIT(CLOSED_NO_LOAD_VALUE)       = CLOSED "overloaded" NO_VALUE(2) NO_VALUE(3) NO_VALUE(4) NO_VALUE(5) NO_VALUE(6)
                                       NO_VALUE(7) NO_VALUE(8) NO_VALUE(9),
    WAIT(CLOSED_OVERLOADED)          = CLOSED "overloaded: {2}={3} (no load adjustment) {4} {5}",
    WAIT(CLOSED_OVERLOADED_ADJUSTED) = CLOSED "overloaded: {2}={3} (= {6} + {7} * {8}) {4} {5}",

    WAIT(QUEUE_LIST)      = "cannot run in queue \"{1}\" because it is not contained in its hard queue list (-q)",
    WAIT(HOST_AVOIDED)    = "cannot run at host \"{1}\" because the host turned the job away a short while ago",
    WAIT(PE_LIST)         = "cannot run in queue \"{1}\" because PE \"{2}\" is not in PE list",
    WAIT(CHECKPOINT_LIST) = "cannot run in queue instance \"{1}\" because ckpt object \"{2}\" is not in ckpt list of queue",
    WAIT(NOT_INTERACTIVE) = "cannot run in queue \"{1}\" because it is not of type interactive",
    WAIT(NOT_BATCH)       = "cannot run in queue instance \"{1}\" because it is not of type batch",
    WAIT(CALENDAR)        = "cannot run in queue \"{1}\" because its calendar closes it before the job would end",

    WAIT(HOST_BARS_USER)           = "has no permission for host \"{1}\"",
    WAIT(QUEUE_BARS_USER)          = "has no permission for cluster queue \"{1}\"",
    WAIT(INSTANCE_BARS_USER)       = "has no permission for queue \"{1}\"",
    WAIT(HOST_BARS_PROJECT)        = "(project {2})" WRONG_PROJECT "host \"{1}\"",
    WAIT(QUEUE_BARS_PROJECT)       = "(project {2})" WRONG_PROJECT "cluster queue \"{1}\"",
    WAIT(INSTANCE_BARS_PROJECT)    = "(project {2})" WRONG_PROJECT "queue \"{1}\"",
    WAIT(HOST_BARS_NO_PROJECT)     = "(no project)" WRONG_PROJECT "host \"{1}\"",
    WAIT(QUEUE_BARS_NO_PROJECT)    = "(no project)" WRONG_PROJECT "cluster queue \"{1}\"",
    WAIT(INSTANCE_BARS_NO_PROJECT) = "(no project)" WRONG_PROJECT "queue \"{1}\"",

    WAIT(HOST_FORCES)          = "does not request 'forced' resource \"{2}\" of host {1}",
    WAIT(INSTANCE_FORCES)      = "does not request 'forced' resource \"{2}\" of queue instance {1}",
    WAIT(QUOTA)                = "cannot run because it exceeds limit \"{2}/{3}/{4}/{5}/{6}/\" in rule \"{1}\"",
    WAIT(RESOURCE_GONE)        = LACK("in queue \"{2}\"") "job requests unknown resource",
    WAIT(RESOURCE_UNKNOWN)     = LACK("in queue \"{2}\"") "job requests unknown resource ({4})",
    WAIT(CLUSTER_EXCLUSIVE)    = LACK("globally") IN_USE,
    WAIT(HOST_EXCLUSIVE)       = LACK("at host \"{2}\"") IN_USE,
    WAIT(INSTANCE_EXCLUSIVE)   = LACK("in queue \"{2}\"") IN_USE,
    WAIT(CLUSTER_OFFERS_ONLY)  = LACK("globally") OFFERS_ONLY,
    WAIT(HOST_OFFERS_ONLY)     = LACK("at host \"{2}\"") OFFERS_ONLY,
    WAIT(INSTANCE_OFFERS_ONLY) = LACK("in queue \"{2}\"") OFFERS_ONLY,
    WAIT(PE_BARS_USER)         = PE_BARS_USER,
    WAIT(PE_OFFERS_ONLY)       = PE_OFFERS_ONLY,

    WAIT(WHY_DEPENDENCIES)      = "It waits for other jobs to end.",
    WAIT(WHY_START_TIME)        = "Its start time (-a){?1}, {@1},{} has not come.",
    WAIT(WHY_TASK_LIMIT)        = "As many of its tasks run as -tc and max_aj_instances allow.",
    WAIT(WHY_IN_ERROR)          = "It is in the error state; mend the cause, and clear it with qmod -cj.",
    WAIT(WHY_HELD)              = "It is held; {?1}an administrator's {}qrls{?1} -h {1}{} releases it.",
    WAIT(WHY_RUNNING)           = "It is running.",
    WAIT(WHY_SCHEDULER_STOPPED) = "The scheduler is stopped; qconf -at scheduler starts it.",
    WAIT(WHY_PLACE_IN_LINE)     = "It is number {1} of {2} in line, with priority {3}.",
    WAIT(WHY_NEVER)             = "It can never start as the cluster is configured, even if nothing else runs.",
    WAIT(WHY_RESERVATION)       = "It has a reservation for {@1} in {2}.",
    WAIT(WHY_PE_BARS_USER)      = "It asks for {3} slots, and " PE_BARS_USER ".",
    WAIT(WHY_PE_OFFERS_ONLY)    = "It asks for {3} slots, and " PE_OFFERS_ONLY ".",
    WAIT(WHY_NO_HOSTS)          = "No queue has a host; install_execd adds one.",

    WAIT(WHY_QUEUE_LIST)           = GROUP("it is not contained in its hard queue list (-q)"),
    WAIT(WHY_HOST_AVOIDED)         = GROUP("the host turned the job away a short while ago"),
    WAIT(WHY_PE_LIST)              = GROUP("its parallel environment is not in pe_list"),
    WAIT(WHY_CHECKPOINT_LIST)      = GROUP("its checkpointing environment is not in ckpt_list"),
    WAIT(WHY_NOT_INTERACTIVE)      = GROUP("it is not an interactive queue"),
    WAIT(WHY_NOT_BATCH)            = GROUP("it is not a batch queue"),
    WAIT(WHY_CALENDAR)             = GROUP("its calendar {4} closes it {?5}at {@5}, {}before the job would end"),
    WAIT(WHY_CLUSTER_BARS_USER)    = GROUP("its owner has no permission for the cluster"),
    WAIT(WHY_HOST_BARS_USER)       = GROUP("its owner has no permission for the host"),
    WAIT(WHY_QUEUE_BARS_USER)      = GROUP("its owner has no permission for the queue"),
    WAIT(WHY_CLUSTER_BARS_PROJECT) = GROUP("it does not have a project that may use the cluster"),
    WAIT(WHY_HOST_BARS_PROJECT)    = GROUP("it does not have a project that may use the host"),
    WAIT(WHY_QUEUE_BARS_PROJECT)   = GROUP("it does not have a project that may use the queue"),
    WAIT(WHY_FORCED)               = GROUP("only for jobs that request {4}"),
    WAIT(WHY_RESOURCE_GONE)        = GROUP("it requests a resource that no longer exists"),
    WAIT(WHY_NOT_EMPTY)            = GROUP("{4}: other jobs run there"),
    WAIT(WHY_TAKEN_EXCLUSIVELY)    = GROUP("{4}: another job has it exclusively"),
    WAIT(WHY_NONE_OFFERED)         = GROUP("{4}: asks {5}, but there is none"),
    WAIT(WHY_QUOTA_HAS)            = GROUP("{4}: asks {5}, and the quota {7} has " OFFERS " free"),
    WAIT(WHY_QUOTA_ALLOWS)         = GROUP("{4}: asks {5}, and the quota {7} allows " OFFERS),
    WAIT(WHY_CLUSTER_HAS)          = HAS("cluster"),
    WAIT(WHY_HOST_HAS)             = HAS("host"),
    WAIT(WHY_QUEUE_HAS)            = HAS("queue"),
    WAIT(WHY_HOST_DOWN)            = GROUP("the host does not answer"),
    WAIT(WHY_QUEUE_IN_ERROR)       = GROUP("in the error state"),
    WAIT(WHY_DISABLED)             = GROUP("disabled"),
    WAIT(WHY_AMBIGUOUS)            = GROUP("its configuration is ambiguous"),
    WAIT(WHY_CLOSED_BY_CALENDAR)   = GROUP("closed by its calendar {4}{?5} until {@5}{}"),
    WAIT(WHY_SUSPENDED)            = GROUP("suspended"),
    WAIT(WHY_SUBORDINATED)         = GROUP("suspended for another queue"),
    WAIT(WHY_OVERLOADED)           = GROUP("over a load threshold"),
    WAIT(WHY_OVERLOADED_ADJUSTED)  = GROUP("over a load threshold, with the load that recent jobs are expected to add"),
    WAIT(WHY_ROOM)                 = GROUP("slots: asks {4} in all, and there is room for {5}{?7} to {7}{} here"),
    WAIT(WHY_FITS)                 = GROUP("it fits, and is about to start"),

    WAIT(CLASS_LIST)           = "cannot run in queue instance \"{1}\" because job class \"{2}\" is not in its jc_list",
    WAIT(HOST_LACKS_UNITS)     = "cannot run at host \"{1}\" because it offers only {2} {3} for binding",
    WAIT(TOO_FEW_TOGETHER)     = "cannot run because only {1} of its {2} tasks can start together (-tcon)",
    WAIT(WHY_TOO_FEW_TOGETHER) = "Its {2} tasks start together (-tcon), and there is room for {1}.",
    WAIT(WHY_TOGETHER_LIMIT)   = "Its tasks start together (-tcon), and max_aj_instances no longer allows so many.",
    WAIT(WHY_FOR_MASTER)       = "For its master:",
    WAIT(WHY_FOR_SLAVES)       = "For each of its slaves:",
    WAIT(WHY_FOR_FURTHER_SLOT) = "For a further slot, if it took those that it can have:",
    WAIT(WHY_CLASS_LIST)       = GROUP("its job class, or NO_JC for none, is not in jc_list"),
    WAIT(WHY_NO_UNITS)         = GROUP("binding: asks for {4}, and the host has none that it may use"),
    WAIT(WHY_HOST_HAS_UNITS)   = GROUP("binding: asks {5} {4}, and the host has " OFFERS " free"),
    WAIT(WHY_MASTER_FITS)      = GROUP("the master fits"),
    WAIT(WHY_TASK_FITS)        = GROUP("there is room for one slot"),
    WAIT(WHY_HOST_HAS_IN_ALL)  = GROUP("{4}: asks {5}, and the host has " OFFERS " in all"),
    WAIT(WHY_IN_LINE)          = "It is one of {1} in line, with priority {2}.",

    WAIT(WHY_ADVANCE_NOT_BEGUN)   = "Its advance reservation " NAMED " begins at {@3}.",
    WAIT(WHY_ADVANCE_TOO_SHORT)   = "Its advance reservation " NAMED " ends at {@4}, before the job would.",
    WAIT(WHY_RESERVED_IN_ADVANCE) = "Advance reservation " NAMED " is in its way, from {@3} to {@4}.",
    WAIT(WHY_RESERVED_BY_JOB)     = "Job " NAMED " is ahead of it, and has a reservation for {@3}.",
    WAIT(WHY_MORE_RESERVATIONS)   = "Later reservations in its way: {1}.",
    WAIT(WHY_NO_RUN_TIME)         = "It asks for no run time; with a short enough -l h_rt it could end before then.",

    WAIT(WHY_AFTER_ERROR)       = AFTER("is in the error state{?5}: {5}{}"),
    WAIT(WHY_AFTER_HELD)        = AFTER("is held."),
    WAIT(WHY_AFTER_HOPELESS)    = AFTER("can never start."),
    WAIT(WHY_AFTER_DEPENDENT)   = AFTER("is waiting for other jobs."),
    WAIT(WHY_AFTER_WAITING)     = AFTER("is waiting{?5} until {@5}{}."),
    WAIT(WHY_AFTER_SUSPENDED)   = AFTER("is suspended."),
    WAIT(WHY_AFTER_RUNNING)     = AFTER("is running."),
    WAIT(WHY_MORE_PREDECESSORS) = "It waits for {1} more{?2}, {2} in the error state{}{?3}, {3} held{}{?4}, {4} waiting{}"
                                  "{?5}, {5} running{}.",

    WAIT(WHY_RESERVATIONS_OFF)   = "It gets no reservation (-R y), since the scheduler's max_reservation is 0.",
    WAIT(WHY_RESERVATIONS_TAKEN) = "It has no reservation (-R y), since other jobs have the {1} of max_reservation.",
    WAIT(WHY_NO_TIME_TO_RESERVE) = "It has no reservation (-R y), since no time is known at which it would fit.",

    WAIT(START_HELD)           = "held",
    WAIT(START_IN_ERROR)       = "in the error state",
    WAIT(START_NEVER)          = "can never start as the cluster is configured",
    WAIT(START_AFTER_UNKNOWN)  = "waits for job " NAMED ", whose end is not known",
    WAIT(START_BEHIND_ENDLESS) = "job " NAMED " is in its way, and has no run time limit",
    WAIT(START_BEHIND_ITSELF)  = "its earlier tasks have no run time limit",
    WAIT(START_CLOSED)         = "its queues are disabled, down or overloaded",
    WAIT(START_NOT_FREED)      = "no job's end makes room for it; see qstat -why",
    WAIT(START_ADVANCE_ENDS)   = "its advance reservation ends first",
    WAIT(START_TOO_FAR)        = "too far down the line",
    WAIT(START_STOPPED)        = "the scheduler is stopped",
    WAIT(START_CHANGED)        = "it is new, or has just changed; ask again",
    WAIT(START_AFTER_FAILURE)  = "starts only if a predecessor fails",
    WAIT(START_AFTER_DROPPED)  = "needs the success of job " NAMED ", which is not expected",
    WAIT(START_NO_JOB)         = "job \"{1}\" does not exist",

    WAIT(AMEND_TAKEN)          = "{2} has {3} too little of {1} free",
    WAIT(AMEND_RESERVED)       = "an advance reservation needs {3} of its {1} in {2}",
    WAIT(AMEND_QUOTA)          = "it would exceed the quota {2} by {3} of {1}",
    WAIT(AMEND_BEYOND_ADVANCE) = "its advance reservation has {3} too little of {1} free in {2}",
    WAIT(AMEND_NOT_OFFERED)    = "{2} does not offer {1}",
    WAIT(AMEND_ADVANCE_ENDS)   = "its advance reservation {1} ends before then",
    WAIT(AMEND_TOO_OFTEN)      = "it has been changed {1} times, the limit",

    WAIT(WHY_SUSPENDED_FOR)    = IT " was pre-empted by job {2} at {@3}, and is suspended until its resources are free again.",
    WAIT(WHY_ENDING_FOR)       = IT " was pre-empted by job {2} at {@3}, and is ending.",
    WAIT(WHY_REQUEUED_FOR)     = IT " was pre-empted by job {2} at {@3}, and was requeued.",
    WAIT(WHY_AWAITS_VICTIMS)   = IT " has pre-empted job {2}, and starts as soon as what it needs is free.",
    WAIT(WHY_HAS_PREEMPTED)    = IT " has pre-empted job {2}.",
    WAIT(WHY_MAY_NOT_PREEMPT)  = IT " pre-empts nobody before {@3}, since it has failed after it last did.",
    WAIT(WHY_RUN_SUSPENDED)    = "It is suspended.",
    WAIT(WHY_MORE_PREEMPTIONS) = "{1} more of its tasks have pre-empted others or were pre-empted.",

    WAIT(WHY_DISABLED_FOR)     = "{1} was disabled by {4}: {3}",
    WAIT(WHY_HOST_SICK)        = "Host {2} fails its health check: {3}",
    WAIT(WHY_HOST_UNCHECKED)   = "Host {2} has yet to pass its health check.",
    WAIT(WHY_HOST_REBOOTS)     = "Host {2} is closed for a reboot{?3}: {3}{}",
    WAIT(WHY_HOST_OFF)         = "Host {2} is switched off, and is switched on when a job can use it.",
    WAIT(WHY_HOST_STARTS)      = "Host {2} is being switched on.",
    WAIT(WHY_HOST_NOT_UP)      = "Host {2} has failed to come up, and needs an administrator; see qhost -state.",
    WAIT(WHY_HOST_NOT_REBOOTED) = "Host {2} has failed to reboot, and needs an administrator; see qhost -state.",

    WAIT(BUDGET)         = "cannot run because budget \"{1}\" does not cover it",
    WAIT(BUDGET_SHORT)   = "The budget \"{1}\" does not cover it: up to its h_rt it costs {2}, and {3} is left; see qquota -budget.",
    WAIT(BUDGET_USED_UP) = "The budget \"{1}\" has nothing left; see qquota -budget.",
    WAIT(BUDGET_UNKNOWN) = "What is left of the budget \"{1}\" is not known; see qquota -budget.",
    WAIT(WHY_BUDGET)     = GROUP("the budget {4} does not cover it there"),
    WAIT(START_BUDGET)   = "its budget does not cover it; see qstat -why",
};

#define OF_CLUSTER     { .of_cluster = true }
#define IN_ERROR       { 32, .heading = "Jobs dropped because of error state" }
#define CLUSTER_LACKS  { 17, .heading = "Jobs can not run globally because the resource requirements can not be satisfied" }
#define HOST_LACKS     { 17, .heading = "Jobs can not run because no host can satisfy the resource requirements" }
#define INSTANCE_LACKS { 17, .heading = "Jobs can not run because the resource requirements can not be satisfied" }
#define PE_LACKS       { 24, .heading = "Jobs can not run because available slots combined under PE are not in range of job" }
#define NOT_LISTED     { 6, .heading = "Jobs can not run because queue instance is not contained in its hard queue list" }
#define FORCED         { 6, .heading = "Jobs can not run because they do not request 'forced' resource" }
#define NOT_TAKEN      { 6, .heading = "Jobs can not run because a queue does not take them" }

static const struct wait_class classes[WAIT_CODE_END - WAIT_CODE_BASE] = {
    WAIT(NO_JOB_INFO)                = { 83, .of_cluster = true },
    WAIT(DEPENDENCIES)               = { 35, .heading = "Job dropped because of job dependencies" },
    WAIT(START_TIME)                 = { 34, .heading = "Jobs can not run because execution time not reached" },
    WAIT(TASK_LIMIT)                 = { 0, .heading = "Not all array tasks may be started due to 'max_aj_instances'" },
    WAIT(IN_ERROR)                   = IN_ERROR,
    WAIT(HELD)                       = { 33, .heading = "Jobs dropped because of hold state" },
    WAIT(USER_LIMIT)                 = { 0, .heading = "Job dropped because of user limitations" },
    WAIT(ADVANCE_IN_ERROR)           = IN_ERROR,
    WAIT(ALL_CLOSED)                 = OF_CLUSTER,
    WAIT(CLOSED_DISABLED)            = OF_CLUSTER,
    WAIT(CLOSED_UNAVAILABLE)         = OF_CLUSTER,
    WAIT(CLOSED_SUSPEND_ALARM)       = OF_CLUSTER,
    WAIT(CLOSED_FULL)                = OF_CLUSTER,
    WAIT(CLOSED_NO_LOAD_VALUE)       = OF_CLUSTER,
    WAIT(CLOSED_OVERLOADED)          = OF_CLUSTER,
    WAIT(CLOSED_OVERLOADED_ADJUSTED) = OF_CLUSTER,
    WAIT(QUEUE_LIST)                 = NOT_LISTED,
    WAIT(HOST_AVOIDED)               = { 0, .heading = "Jobs can not run at a host that turned them away a short while ago" },
    WAIT(PE_LIST)                    = NOT_TAKEN,
    WAIT(CHECKPOINT_LIST)            = NOT_TAKEN,
    WAIT(NOT_INTERACTIVE)            = NOT_TAKEN,
    WAIT(NOT_BATCH)                  = NOT_TAKEN,
    WAIT(CALENDAR)                   = NOT_TAKEN,
    WAIT(HOST_FORCES)                = FORCED,
    WAIT(INSTANCE_FORCES)            = FORCED,
    WAIT(QUOTA)                      = { 86, .heading = "Jobs dropped because of exceeding limit in rule" },
    WAIT(RESOURCE_GONE)              = INSTANCE_LACKS,
    WAIT(RESOURCE_UNKNOWN)           = INSTANCE_LACKS,
    WAIT(CLUSTER_EXCLUSIVE)          = CLUSTER_LACKS,
    WAIT(HOST_EXCLUSIVE)             = HOST_LACKS,
    WAIT(INSTANCE_EXCLUSIVE)         = INSTANCE_LACKS,
    WAIT(CLUSTER_OFFERS_ONLY)        = CLUSTER_LACKS,
    WAIT(HOST_OFFERS_ONLY)           = HOST_LACKS,
    WAIT(INSTANCE_OFFERS_ONLY)       = INSTANCE_LACKS,
    WAIT(PE_OFFERS_ONLY)             = PE_LACKS,
    WAIT(CLASS_LIST)                 = NOT_TAKEN,
    WAIT(HOST_LACKS_UNITS)           = HOST_LACKS,
    WAIT(TOO_FEW_TOGETHER)           = INSTANCE_LACKS,
    WAIT(WHY_IN_ERROR)               = IN_ERROR,
    WAIT(WHY_PE_OFFERS_ONLY)         = PE_LACKS,
    WAIT(WHY_QUEUE_LIST)             = NOT_LISTED,
    WAIT(WHY_QUEUE_IN_ERROR)         = IN_ERROR,
};
/* clang-format on */

struct wait_class dialect_wait_class(const struct reason *reason)
{
    uint32_t code = reason->code;
    return code >= WAIT_CODE_BASE && code < WAIT_CODE_END ? classes[code - WAIT_CODE_BASE] : (struct wait_class){ 0 };
}
