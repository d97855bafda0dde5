/* The connection to systemd's manager. */
#pragma once

#include "base/core.h"

#include <systemd/sd-bus.h>

#define SYSTEMD_SERVICE "org.freedesktop.systemd1"
#define SYSTEMD_OBJECT "/org/freedesktop/systemd1"
#define SYSTEMD_MANAGER SYSTEMD_SERVICE ".Manager"

int bus_open(sd_bus **ret);
/* It does not wait for a peer that has stopped reading. */
void bus_closep(sd_bus **bus);
