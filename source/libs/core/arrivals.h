/* Which jobs and reservations have come from another cluster. This outlasts them, so that none comes twice. */
#pragma once

#include "core/internal.h"

enum arrival_kind { ARRIVAL_JOB, ARRIVAL_ADVANCE };

struct arrival {
    enum arrival_kind kind;
    uint32_t id;
    uint64_t submitted_usec;
    const char *owner, *name;
};

void arrival_note(struct core *core, struct arrival arrival);
bool arrival_is_known(const struct core *core, struct arrival arrival);
/* The job of that number, if it is one that has come. */
struct job *arrived_job(const struct core *core, uint32_t id);
bool advance_has_arrived(const struct core *core, const struct reservation *reservation);
spool_reader arrival_read;
void arrivals_free(struct core *core);
