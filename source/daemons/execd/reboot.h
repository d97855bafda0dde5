/* REBOOT_PROGRAM. It runs once for each order, however often that comes, and whichever execd of this boot gets it. */
#pragma once

#include "execd.h"

void reboot_take(struct execd *execd, const struct reboot_order *order);
/* The id of the last order that was obeyed since the host booted, or 0. */
uint64_t reboot_last_obeyed(const struct execd *execd);
