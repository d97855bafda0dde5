/* REBOOT_PROGRAM. It runs once for each order, however often that comes, and whichever execd of this boot gets it. */
#pragma once

#include "execd.h"

void reboot_take(struct execd *execd, const struct reboot_order *order);
/* Whether a program that an earlier execd started still runs. If so, qmaster is told of its end. */
bool reboot_is_under_way(struct execd *execd);
/* The id of the last order that was obeyed since the host booted, or 0. */
uint64_t reboot_last_obeyed(const struct execd *execd);
