/* An administrator's days with the cluster of fleet.h: rolling reboots, a night of power saving, and which hosts are
 * switched on for which jobs. */
#pragma once

void shifts_work(void);
