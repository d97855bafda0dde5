/* Which records the options choose. */
#pragma once

#include "acct/scan.h"
#include "client/session.h"
#include "model/catalog.h"
#include "model/end_state.h"

/* What totals can be broken down by, in the order of their columns. */
enum category {
    BY_HOST,
    BY_QUEUE,
    BY_GROUP,
    BY_OWNER,
    BY_PROJECT,
    BY_DEPARTMENT,
    BY_PE,
    BY_SLOTS,
    BY_RESERVATION,
    BY_ACCOUNT,
    CATEGORY_COUNT
};

struct category_info {
    const char *title, *key; /* in the classic table; in the others and after -report */
    enum acct_field field;
    bool is_number;
};
extern const struct category_info categories[CATEGORY_COUNT];

struct criterion {
    bool given;  /* its option was */
    char *value; /* NULL admits all */
    bool is_pattern;
    uint32_t number;
};

struct selection {
    struct criterion criteria[CATEGORY_COUNT]; /* the queues have a list in place of a value */
    struct strv queues, resources;
    struct criterion job;
    struct ranges tasks;
    bool masters_only;
    bool takes_job_tasks; /* -j JOB.TASKS stands for -t */
    unsigned states;      /* the bits 1 << state; 0 admits all. They are of runs, and so only runs.c judges by them. */
    struct acct_bounds bounds;

    struct criterion *narrowing[CATEGORY_COUNT + 1]; /* those but the host's that have a value; ends with NULL */
    struct catalog catalog;
    struct map instances, offering; /* for -l, by name: all there are, and those that offer the resources */
    _Atomic uint64_t homeless;      /* records that -l cannot judge, because their queue instance is gone */
};

/* `session` is NULL without a cell. */
int selection_prepare(struct selection *selection, struct session *session, struct error *err);
enum verdict { ADMITTED, REFUSED, HOMELESS };
/* It looks at the times only if the bounds are of the fields. */
enum verdict selection_judge(const struct selection *selection, const struct acct_line *line,
                             struct acct_worker *worker);
/* The same, and it counts the homeless. */
bool selection_admits(struct selection *selection, const struct acct_line *line, struct acct_worker *worker);
/* Whether the record may belong to a run of which any record is chosen. */
bool selection_concerns(const struct selection *selection, const struct acct_line *line, struct acct_worker *worker);
/* Words the error for a job that has no record. */
int selection_not_found(const struct selection *selection, struct error *err);

static inline bool selection_takes_state(const struct selection *selection, enum end_state state)
{
    return !selection->states || selection->states >> state & 1;
}
