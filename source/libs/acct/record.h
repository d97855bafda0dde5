/* Accounting records: a line of 45 fields in `accounting`, and one of JSON beside it for what those cannot hold. */
#pragma once

#include "base/version.h"
#include "model/holding.h"
#include "model/run.h"

#define ACCOUNTING_FILE "accounting"
#define ACCOUNTING_JSON_FILE "accounting.jsonl"
#define ACCOUNTING_HEADER "# Version: " COMPATIBLE_VERSION "\n# \n# DO NOT MODIFY THIS FILE MANUALLY!\n# \n"
#define UNRUN_PLACE "UNKNOWN" /* the queue and host of a job that was ended without a run */

/* The fields of a line, in order. */
/* clang-format off */
enum acct_field {
    ACCT_QNAME, ACCT_HOSTNAME, ACCT_GROUP, ACCT_OWNER, ACCT_JOB_NAME, ACCT_JOB_NUMBER, ACCT_ACCOUNT, ACCT_PRIORITY,
    ACCT_SUBMISSION_TIME, ACCT_START_TIME, ACCT_END_TIME, ACCT_FAILED, ACCT_EXIT_STATUS, ACCT_WALLCLOCK, ACCT_UTIME,
    ACCT_STIME, ACCT_MAXRSS, ACCT_IXRSS, ACCT_ISMRSS, ACCT_IDRSS, ACCT_ISRSS, ACCT_MINFLT, ACCT_MAJFLT, ACCT_NSWAP,
    ACCT_INBLOCK, ACCT_OUBLOCK, ACCT_MSGSND, ACCT_MSGRCV, ACCT_NSIGNALS, ACCT_NVCSW, ACCT_NIVCSW, ACCT_PROJECT,
    ACCT_DEPARTMENT, ACCT_GRANTED_PE, ACCT_SLOTS, ACCT_TASK_NUMBER, ACCT_CPU, ACCT_MEM, ACCT_IO, ACCT_CATEGORY, ACCT_IOW,
    ACCT_PE_TASKID, ACCT_MAXVMEM, ACCT_ARID, ACCT_AR_SUBMISSION_TIME, ACCT_FIELD_COUNT,
    /* JSON has these, and Univa's longer lines some. Each grant of a resource map is "resource\thost\tid\n". */
    ACCT_END_REASON = ACCT_FIELD_COUNT, ACCT_DELETED_BY, ACCT_PEAK_RSS, ACCT_UNBOUND, ACCT_COMMAND_LINE, ACCT_DIRECTORY,
    ACCT_SUBMIT_HOST, ACCT_JOB_CLASS, ACCT_BOUND_CORES, ACCT_EXACT_WALLCLOCK, ACCT_IOOPS, ACCT_PEAK_PSS,
    ACCT_PREEMPTED, ACCT_PREEMPTED_BY, ACCT_RUN_ID, ACCT_ELIGIBLE_TIME, ACCT_RUN_TIME_LIMIT, ACCT_SUMMARY,
    ACCT_TASKS_CPU, ACCT_GRANTS,
    ACCT_JSON_FIELD_COUNT
};
/* clang-format on */

/* What a run was granted. */
struct acct_grants {
    uint64_t run;
    uint32_t eligible;                                          /* in seconds; 0 for its submission */
    const struct vec *places, *holdings, *suspensions, *limits; /* the first is of struct grant */
    const struct usage *tasks;                                  /* of those that qrsh -inherit started */
    bool is_summary;                                            /* they have no records, and its usage has theirs */
};

/* One run that has ended. It borrows all that it points to. */
struct acct_record {
    const struct request *request;
    const struct run_report *report;
    const char *queue, *host, *name, *account, *department, *pe, *deleted_by;
    uint32_t job, task, slots; /* the task is 0 for a job that is no array */
    int32_t nice;
    uint64_t submitted_usec, reservation_submitted_usec;
    const char *pe_task;          /* such as 1.node2; NULL for the job itself */
    const struct vec *map_grants; /* optional */
    const char *unbound;          /* where its -binding was not met; or NULL */
    const char *binding;          /* its host's topology, with its cores in lower case; or NULL */
    const char *command_line, *directory;
    const struct strv *preempted, *preempted_by; /* tasks such as 7 or 7.2; optional, like the next */
    const struct vec *changes;                   /* of struct resource_change */
    const struct acct_grants *granted;           /* NULL for a task, and for a job that had no run */
};

void acct_format_line(const struct acct_record *record, struct buf *out);
void acct_format_json(const struct acct_record *record, struct buf *out);
/* For that: some members, each with a comma after it. */
void acct_format_granted(const struct acct_record *record, struct buf *out);
/* The words for a code of the `failed` field; NULL for none. */
const char *acct_failure_text(uint32_t failed);
