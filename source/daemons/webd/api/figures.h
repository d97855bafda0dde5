/* qmaster's metrics, by family. They last as long as the process. */
#pragma once

#include "call.h"

#define FAMILY_BIT(family) (1U << (family))

struct figures {
    struct vec rows[METRIC_FAMILIES];
};

int figures_fetch(struct call *call, struct metric_request request, struct figures *ret, struct error *err);

/* Of a family that has one row. */
static inline double figure(const struct figures *figures, enum metric_family family, size_t index)
{
    return metric_value(figures->rows[family].count ? figures->rows[family].items[0] : NULL, index);
}
