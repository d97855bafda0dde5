/* NVIDIA's driver makes its device files, and loads nvidia-uvm, when a program first needs them. systemd 239 can allow
 * a job only what is there when its scope starts. */
#pragma once

#include "base/list.h"

/* Has the driver's own helper, where that is installed, make what the cards among these "path=mode" need. */
void driver_prepare(const struct strv *devices);
