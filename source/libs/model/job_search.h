/* Asking for one page of the jobs, present and ended. */
#pragma once

#include "model/object.h"

#define SEARCH_MOST_JOBS 1000
#define SEARCH_MOST_OFFSET 10000
#define SEARCH_MOST_USERS 100

/* A task's state in one word. The numbers are on the wire. */
enum phase {
    PHASE_PENDING,
    PHASE_HELD, /* also by other jobs */
    PHASE_ERROR,
    PHASE_RUNNING,
    PHASE_SUSPENDED,
    PHASE_COMPLETED,
    PHASE_FAILED,
    PHASES
};
#define PRESENT_PHASES PHASE_COMPLETED
#define PHASE_BITS_PRESENT ((1U << PRESENT_PHASES) - 1)
#define PHASE_BITS_ENDED (1U << PHASE_COMPLETED | 1U << PHASE_FAILED)
extern const char *const phase_names[PHASES];

/* The one that says most about a job with so many tasks in each. */
enum phase phase_of_job(const uint32_t tasks[PHASES]);

enum job_order { ORDER_BY_JOB, ORDER_BY_NAME, ORDER_BY_OWNER, ORDER_BY_STATE, ORDER_BY_PRIORITY, JOB_ORDERS };

struct job_search {
    uint32_t job;      /* only this one; or 0 */
    uint32_t phases;   /* bits */
    struct strv users; /* names */
    char *text;        /* a part of the name, the owner, or the number */
    char *project, *host, *queue;
    uint32_t order;
    bool descending;
    char *first_user; /* whose jobs come before all others */
    uint32_t after;   /* only jobs that come after this one by number; or 0 */
    uint32_t offset, limit;
    bool has_all_rows;  /* of a job that is found, and not only those in the phases */
    uint32_t most_runs; /* that get a row, of one job; 0 for all */
};
DECLARE_OBJECT(job_search)

/* A job that was found. Its rows follow. After the last comes one for job 0, with the total. */
struct job_found {
    uint32_t job, total;
    uint32_t last; /* with the total: the last job of the page, if another page follows */
    char *array;   /* the range of all its tasks */
    uint64_t submitted_usec;
    struct ids tasks; /* how many are in each phase */
};
DECLARE_OBJECT(job_found)
