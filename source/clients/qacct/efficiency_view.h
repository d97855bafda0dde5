/* One job of qacct -eff, as text or as JSON. */
#pragma once

#include "acct/fitting.h"
#include "base/json.h"

struct sized_job {
    uint32_t job, submitted;
    char *name, *owner, *pe; /* the last is NULL for none */
    uint32_t by_state[END_STATE_COUNT], running, waiting;
    struct vec runs; /* of sized_run: those that started */
};

/* `for_whole_job` is as for sized_run_request(). */
void efficiency_print_text(const struct sized_job *job, unsigned for_whole_job);
void efficiency_put_json(struct json_writer *json, const struct sized_job *job, unsigned for_whole_job);
