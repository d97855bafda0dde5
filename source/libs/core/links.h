/* The graph of dependencies: jobs, and the barriers between them.
 *
 * A name may stand for thousands of jobs, and be named by thousands. So it becomes a barrier, which waits for those
 * jobs, and which the dependent job waits for. The next barrier of that name waits for this one and for the jobs that
 * have come since. Barriers have ids like jobs, with BARRIER_BIT. */
#pragma once

#include "core/internal.h"

#define BARRIER_BIT (RANGE_MAX + 1)

enum dependency_kind { AFTER_JOBS, AFTER_SUCCESS, AFTER_FAILURE, AFTER_TASKS, AFTER_TASK_SUCCESS, DEPENDENCY_KINDS };

static inline bool dependency_is_of_tasks(enum dependency_kind kind)
{
    return kind == AFTER_TASKS || kind == AFTER_TASK_SUCCESS;
}

/* Whether it matters how they end, so that jobs count that have ended already. */
static inline bool dependency_has_batches(enum dependency_kind kind)
{
    return kind != AFTER_JOBS && kind != AFTER_TASKS;
}

static inline const char *dependency_key(enum dependency_kind kind)
{
    static const char *const keys[DEPENDENCY_KINDS] = { "hold_jid", "hold_jid_ok", "hold_jid_fail", "hold_jid_ad",
                                                        "hold_jid_ad_ok" };
    return keys[kind];
}

/* Whoever waits for a failure waits for a barrier that requires success, and hears whether that fails. */
static inline enum dependency_kind barrier_kind(enum dependency_kind kind)
{
    return kind == AFTER_FAILURE ? AFTER_SUCCESS : kind;
}

static inline const struct strv *dependency_references(const struct job_spec *spec, enum dependency_kind kind)
{
    const struct strv *lists[DEPENDENCY_KINDS] = { &spec->after_jobs, &spec->after_success, &spec->after_failure,
                                                   &spec->after_tasks, &spec->after_task_success };
    return lists[kind];
}

struct barrier {
    struct links links;
    uint32_t id;
    uint32_t waiters;     /* jobs, barriers and gatherings */
    bool over;            /* it stays until its successors have heard */
    struct taskset tasks; /* of a barrier for arrays: the ids that one of them may still have; not spooled */
    /* If the next barrier may build on it. */
    char *key;
    uint32_t last;
    uint64_t version;
};

/* Successors that have yet to hear of an end or a failure. A crash loses nothing: a start works it all out again. */
struct notice {
    uint32_t cause, failed;
    struct ids successors;
    uint32_t told;
    bool drops_barrier;
    TAILQ_ENTRY(notice) link;
};

static inline struct ids *links_list(struct links *links, enum dependency_kind kind)
{
    struct ids *lists[DEPENDENCY_KINDS] = { &links->predecessors, &links->required, &links->fallible, &links->arrays,
                                            &links->required_arrays };
    return lists[kind];
}

/* These take the id of a job or of a barrier. A job that has nothing to do with others has no links. */
struct barrier *barrier_find(const struct core *core, uint32_t id);
struct links *links_of(const struct core *core, uint32_t id);
bool link_is_gone(const struct core *core, uint32_t id);
/* Whether `successor` still waits for the end of `id`, and whether it does for its tasks. */
bool link_awaits_end(const struct core *core, uint32_t successor, uint32_t id);
bool link_awaits_tasks(const struct core *core, uint32_t successor, uint32_t id);
/* Empties a list of what is waited for, and releases the barriers in it. */
void links_empty(struct core *core, struct ids *list);
void links_free(struct links *links);

struct barrier *barrier_new(struct core *core, uint32_t number);
/* It has one waiter less, and ends with the last. */
void barrier_release(struct core *core, uint32_t id);
void barrier_end(struct core *core, struct barrier *barrier);
void barrier_free(struct core *core, struct barrier *barrier);

void notice_post(struct core *core, uint32_t cause, uint32_t failed, const struct ids *successors, bool drops_barrier);
void notice_free(struct core *core, struct notice *notice);
