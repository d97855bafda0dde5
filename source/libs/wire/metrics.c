#include "wire/metrics.h"

#include <math.h>

const char *const host_condition_names[HOST_CONDITIONS] = { "ok",   "partly_closed", "closed", "error", "sick",
                                                            "down", "rebooting",     "off",    "failed" };

const double wait_bounds[HISTOGRAM_BOUNDS] = { 1, 5, 15, 60, 300, 900, 3600, 10800, 28800, 86400, 259200, 604800 };
const double latency_bounds[HISTOGRAM_BOUNDS] = { 0.0001, 0.0005, 0.001, 0.0025, 0.005, 0.01,
                                                  0.025,  0.05,   0.1,   0.25,   1,     5 };

/* clang-format off */
MESSAGE(metric_request,
    MEMBER(1, struct metric_request, families, codec_u32),
    MEMBER(2, struct metric_request, host,     codec_string))

MESSAGE(metric_row,
    MEMBER(1, struct metric_row, family, codec_u32),
    MEMBER(2, struct metric_row, name,   codec_string),
    MEMBER(3, struct metric_row, values, codec_bytes))
/* clang-format on */

void histogram_add(struct histogram *histogram, const double *bounds, double value)
{
    size_t bucket = 0;
    while (bucket < HISTOGRAM_BOUNDS && value > bounds[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->sum += value;
}

double metric_value(const struct metric_row *row, size_t index)
{
    return row && index < row->values.size / sizeof(double) ? ((const double *)row->values.data)[index] : NAN;
}
