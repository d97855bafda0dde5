/* The latest events, for those who follow the cluster through sge_webd. */
#pragma once

#include "model/object.h"

#define JOURNAL_ENTRIES 65536U

/* The numbers are on the wire: only append. */
enum journal_kind {
    JOURNAL_PLACE, /* no event: the number of the last before those that follow */
    JOURNAL_GAP,   /* the same, after events that are no longer kept */
    JOURNAL_JOB_SUBMITTED,
    JOURNAL_TASK_STARTED,
    JOURNAL_TASK_ENDED,
    JOURNAL_JOB_ENDED,
    JOURNAL_JOB_CHANGED,
    JOURNAL_QUEUE_CHANGED,
    JOURNAL_CONFIG_CHANGED,
    JOURNAL_KINDS
};

struct journal_entry {
    uint64_t number, usec; /* the first has no gaps, and goes on across restarts */
    char *name;            /* of the job's owner, or else of the object */
    uint32_t kind, job;
    uint32_t first, last, step; /* of an array */
    uint32_t outcome;           /* of an end, an enum end_state */
};
DECLARE_OBJECT(journal_entry)

struct journal_request {
    uint64_t after;
    bool from_now;
};
DECLARE_OBJECT(journal_request)
