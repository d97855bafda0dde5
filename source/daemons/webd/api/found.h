/* A page of jobs, as qmaster has found it. */
#pragma once

#include "call.h"

struct found_job {
    struct job_found head;
    struct vec rows; /* of job_row */
};

/* It lasts as long as the process. */
struct found {
    struct vec jobs;
    uint32_t total, last; /* the second if another page follows */
};

int found_fetch(struct call *call, const struct job_search *search, struct found *ret, struct error *err);
/* Fails if there is no such job. */
int found_fetch_one(struct call *call, uint32_t id, uint32_t most_runs, const struct found_job **ret,
                    struct error *err);
