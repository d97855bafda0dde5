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

struct wanted {
    char *text;
    bool is_pattern, is_number;
    uint32_t number;
};

struct criterion {
    bool given;         /* its option was */
    struct strv typed;  /* each time */
    char *value;        /* the last of those; NULL admits all */
    bool is_pattern;    /* that is */
    struct buf choices; /* of struct wanted: any of them will do */
};

struct selection {
    struct criterion criteria[CATEGORY_COUNT]; /* the queues have a list in place of a value */
    struct strv queues, resources;
    struct criterion job;
    struct ranges tasks;
    bool masters_only;
    bool is_report;       /* so the catalog is needed, and -j takes a list */
    bool takes_job_tasks; /* -j JOB.TASKS stands for -t */
    unsigned states;      /* the bits 1 << state; 0 admits all. They are of runs, and so only runs.c judges by them. */
    struct acct_bounds bounds;

    struct criterion *narrowing[CATEGORY_COUNT + 1]; /* those but the host's that have a value; ends with NULL */
    struct catalog catalog;
    char *catalog_failure;          /* why it has only what every cluster has */
    struct map instances, offering; /* for -l, by name: all there are, and those that offer the resources */
    _Atomic uint64_t homeless;      /* records that -l cannot judge, because their queue instance is gone */
};

/* `session` is NULL without a cell. */
int selection_prepare(struct selection *selection, struct session *session, struct error *err);
enum verdict { ADMITTED, REFUSED, HOMELESS };
/* It looks at the times only if the bounds are of the fields. */
enum verdict selection_judge(const struct selection *selection, const struct acct_line *line,
                             struct acct_worker *worker);
/* Its two halves: all but the queue instance, and that. */
bool selection_admits_job(const struct selection *selection, const struct acct_line *line, struct acct_worker *worker);
enum verdict selection_judge_place(const struct selection *selection, struct slice queue, struct slice host,
                                   struct acct_worker *worker);
bool selection_names_places(const struct selection *selection);
/* Appends "; key a, b" for each option that narrows it. */
void selection_describe(const struct selection *selection, struct buf *out);
/* Like selection_judge(), and it counts the homeless. */
bool selection_admits(struct selection *selection, const struct acct_line *line, struct acct_worker *worker);
/* Whether the record may belong to a run of which any record is chosen. */
bool selection_concerns(const struct selection *selection, const struct acct_line *line, struct acct_worker *worker);
/* Words the error for a job that has no record. */
int selection_not_found(const struct selection *selection, struct error *err);

static inline bool selection_takes_state(const struct selection *selection, enum end_state state)
{
    return !selection->states || selection->states >> state & 1;
}
