#include "layouts.h"

#include "client/dialect/style.h"

/* clang-format off */
#define REMARKS { "end_reason", ACCT_END_REASON, REMARK }, { "unbound", ACCT_UNBOUND, REMARK }, \
    { "preempted", ACCT_PREEMPTED, REMARK }, { "preempted_by", ACCT_PREEMPTED_BY, REMARK }

const struct line classic_lines[] = {
    { "qname", ACCT_QNAME, PADDED },           { "hostname", ACCT_HOSTNAME, PADDED },   { "group", ACCT_GROUP, PADDED },
    { "owner", ACCT_OWNER, PADDED },           { "project", ACCT_PROJECT, PADDED },     { "department", ACCT_DEPARTMENT, PADDED },
    { "jobname", ACCT_JOB_NAME, PADDED },      { "jobnumber", ACCT_JOB_NUMBER, WHOLE }, { "taskid", ACCT_TASK_NUMBER, OPTIONAL },
    { "account", ACCT_ACCOUNT, PADDED },       { "priority", ACCT_PRIORITY, WHOLE },    { "qsub_time", ACCT_SUBMISSION_TIME, DATE },
    { "start_time", ACCT_START_TIME, DATE },   { "end_time", ACCT_END_TIME, DATE },     { "granted_pe", ACCT_GRANTED_PE, PADDED },
    { "slots", ACCT_SLOTS, WHOLE },            { "failed", ACCT_FAILED, FAILURE },      { "exit_status", ACCT_EXIT_STATUS, EXIT_STATUS },
    { "ru_wallclock", ACCT_WALLCLOCK, WHOLE_SECONDS }, { "ru_utime", ACCT_UTIME, SECONDS }, { "ru_stime", ACCT_STIME, SECONDS },
    { "ru_maxrss", ACCT_MAXRSS, KIBIBYTES },   { "ru_ixrss", ACCT_IXRSS, BYTES },       { "ru_ismrss", ACCT_ISMRSS, BYTES },
    { "ru_idrss", ACCT_IDRSS, BYTES },         { "ru_isrss", ACCT_ISRSS, BYTES },       { "ru_minflt", ACCT_MINFLT, WHOLE },
    { "ru_majflt", ACCT_MAJFLT, WHOLE },       { "ru_nswap", ACCT_NSWAP, WHOLE },       { "ru_inblock", ACCT_INBLOCK, WHOLE },
    { "ru_oublock", ACCT_OUBLOCK, WHOLE },     { "ru_msgsnd", ACCT_MSGSND, WHOLE },     { "ru_msgrcv", ACCT_MSGRCV, WHOLE },
    { "ru_nsignals", ACCT_NSIGNALS, WHOLE },   { "ru_nvcsw", ACCT_NVCSW, WHOLE },       { "ru_nivcsw", ACCT_NIVCSW, WHOLE },
    { "cpu", ACCT_CPU, SECONDS },              { "mem", ACCT_MEM, GIBIBYTE_SECONDS },   { "io", ACCT_IO, GIBIBYTES },
    { "iow", ACCT_IOW, SECONDS },              { "maxvmem", ACCT_MAXVMEM, BYTES },      { "arid", ACCT_ARID, OPTIONAL },
    { "ar_sub_time", ACCT_AR_SUBMISSION_TIME, OPTIONAL_DATE }, { "category", ACCT_CATEGORY, PLAIN },
    REMARKS, { 0 }
};

#define NAMES \
    { "qname", ACCT_QNAME, PLAIN },      { "hostname", ACCT_HOSTNAME, PLAIN },    { "group", ACCT_GROUP, PLAIN }, \
    { "owner", ACCT_OWNER, PLAIN },      { "project", ACCT_PROJECT, PLAIN },      { "department", ACCT_DEPARTMENT, PLAIN }, \
    { "jobname", ACCT_JOB_NAME, PLAIN }, { "jobnumber", ACCT_JOB_NUMBER, WHOLE }, { "taskid", ACCT_TASK_NUMBER, OPTIONAL }, \
    { "pe_taskid", ACCT_PE_TASKID, PLAIN }
#define RUN \
    { "start_time", ACCT_START_TIME, DATE }, { "end_time", ACCT_END_TIME, DATE }, { "granted_pe", ACCT_GRANTED_PE, PLAIN }, \
    { "slots", ACCT_SLOTS, WHOLE },          { "failed", ACCT_FAILED, FAILURE }
#define BARE_USAGE \
    { "ru_utime", ACCT_UTIME, DECIMAL },     { "ru_stime", ACCT_STIME, DECIMAL },   { "ru_maxrss", ACCT_MAXRSS, WHOLE }, \
    { "ru_ixrss", ACCT_IXRSS, WHOLE },       { "ru_ismrss", ACCT_ISMRSS, WHOLE },   { "ru_idrss", ACCT_IDRSS, WHOLE }, \
    { "ru_isrss", ACCT_ISRSS, WHOLE },       { "ru_minflt", ACCT_MINFLT, WHOLE },   { "ru_majflt", ACCT_MAJFLT, WHOLE }, \
    { "ru_nswap", ACCT_NSWAP, WHOLE },       { "ru_inblock", ACCT_INBLOCK, WHOLE }, { "ru_oublock", ACCT_OUBLOCK, WHOLE }, \
    { "ru_msgsnd", ACCT_MSGSND, WHOLE },     { "ru_msgrcv", ACCT_MSGRCV, WHOLE },   { "ru_nsignals", ACCT_NSIGNALS, WHOLE }, \
    { "ru_nvcsw", ACCT_NVCSW, WHOLE },       { "ru_nivcsw", ACCT_NIVCSW, WHOLE },   { "wallclock", ACCT_EXACT_WALLCLOCK, DECIMAL }, \
    { "cpu", ACCT_CPU, DECIMAL },            { "mem", ACCT_MEM, DECIMAL },          { "io", ACCT_IO, DECIMAL }

static const struct line ocs[] = {
    NAMES,
    { "arid", ACCT_ARID, OPTIONAL },             { "account", ACCT_ACCOUNT, PLAIN }, { "priority", ACCT_PRIORITY, WHOLE },
    { "qsub_time", ACCT_SUBMISSION_TIME, DATE }, { "submit_cmd_line", ACCT_COMMAND_LINE, PLAIN },
    RUN,
    { "exit_status", ACCT_EXIT_STATUS, WHOLE },  { "deleted_by", ACCT_DELETED_BY, PLAIN }, { "ru_wallclock", ACCT_WALLCLOCK, WHOLE },
    BARE_USAGE,
    { "ioops", ACCT_IOOPS, WHOLE },              { "iow", ACCT_IOW, DECIMAL },       { "maxvmem", ACCT_MAXVMEM, WHOLE },
    { "maxrss", ACCT_PEAK_RSS, WHOLE },          { "maxpss", ACCT_PEAK_PSS, WHOLE },
    REMARKS, { 0 }
};

static const struct line uge[] = {
    NAMES,
    { "account", ACCT_ACCOUNT, PLAIN },         { "priority", ACCT_PRIORITY, WHOLE },       { "cwd", ACCT_DIRECTORY, PLAIN },
    { "submit_host", ACCT_SUBMIT_HOST, PLAIN }, { "submit_cmd", ACCT_COMMAND_LINE, PLAIN }, { "qsub_time", ACCT_SUBMISSION_TIME, DATE },
    RUN,
    { "deleted_by", ACCT_DELETED_BY, PLAIN },   { "exit_status", ACCT_EXIT_STATUS, WHOLE }, { "ru_wallclock", ACCT_WALLCLOCK, RUN_TIME },
    BARE_USAGE,
    { "iow", ACCT_IOW, DECIMAL },               { "ioops", ACCT_IOOPS, WHOLE },             { "maxvmem", ACCT_MAXVMEM, SCALED },
    { "maxrss", ACCT_PEAK_RSS, SCALED },        { "maxpss", ACCT_PEAK_PSS, SCALED },        { "arid", ACCT_ARID, OPTIONAL },
    { "jc_name", ACCT_JOB_CLASS, PLAIN },       { "bound_cores", ACCT_BOUND_CORES, PLAIN },
    REMARKS, { 0 }
};

static const struct layout layouts[DIALECT_COUNT] = {
    [DIALECT_SGE] = { classic_lines, 13, 20, DATE_LONG },
    [DIALECT_OCS] = { ocs, 35, 0, DATE_SORTABLE_USEC, .has_later_fields = true },
    [DIALECT_UGE] = { uge, 13, 0, DATE_TABLE_MSEC, .has_later_fields = true, .run_time_failure = 44 },
};
/* clang-format on */

const struct layout *record_layout(void)
{
    return &layouts[dialect_in_use()];
}
