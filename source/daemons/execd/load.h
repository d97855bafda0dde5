/* What this host is, and how busy. */
#pragma once

#include "base/list.h"

struct sensor;

/* Reads the topology through hwloc, once. */
int sensor_open(struct sensor **ret, struct error *err);
/* Appends name=value for each load value. */
void sensor_read(struct sensor *sensor, struct strv *load);
