/* The answer to qstat -why -g c. */
#pragma once

#include "model/reason.h"

struct demand_row {
    uint64_t slots;
};
DECLARE_OBJECT(demand_row)
