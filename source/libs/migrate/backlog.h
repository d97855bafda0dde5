/* The old cluster's jobs: which of their tasks wait, under which holds, and for which other jobs. */
#pragma once

#include "base/map.h"
#include "migrate/xml.h"
#include "model/import.h"

struct backlog_job {
    uint32_t id;
    char *name;
    const char *details;               /* its element in the document; NULL if qstat -j did not show it */
    struct vec waiting, held, started; /* of struct task_group */
    bool suspended, deleted;           /* some of those that have started; any */
    uint32_t step;                     /* between its tasks */
    struct ids predecessors, task_predecessors;
    bool is_array, ordered;

    /* The loader's. */
    bool arrives;     /* it is here, or is on its way */
    char *problem;    /* why not */
    struct strv lost; /* its options that have no counterpart */
};

struct backlog {
    struct xml_document details;
    struct map jobs;  /* by id */
    struct vec order; /* each job comes after those that it waits for */
};

/* From the directory `jobs` of a saved folder. `details.percent_lt` is set beforehand. */
int backlog_read(struct backlog *backlog, const char *directory, struct error *err);
void backlog_free(struct backlog *backlog);
/* NULL for a job that had ended. */
struct backlog_job *backlog_find(const struct backlog *backlog, uint32_t id);

/* Gives the job its tasks and holds, and the predecessors that arrive. What waits for anything else gets a system hold.
 */
void backlog_fill(const struct backlog *backlog, const struct backlog_job *job, struct imported_job *ret);
/* The first job that stays in the old cluster, wholly or in part, and that this one waits for; or NULL. */
const struct backlog_job *backlog_obstacle(const struct backlog *backlog, const struct backlog_job *job);
