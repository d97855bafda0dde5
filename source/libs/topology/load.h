/* What this host is, and how busy. */
#pragma once

#include "topology/topology.h"

/* What one reading leaves for the next. A zeroed one is ready. */
struct sensor {
    double busy_ticks, all_ticks;
};

/* Appends name=value for each load value. */
void sensor_read(struct sensor *sensor, const struct topology *topology, struct strv *load);
