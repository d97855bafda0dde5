/* Telling qmaster where sge_webd is, for qmon's links. qmaster keeps that only while the connection lasts, so no link
 * leads to a port that somebody else may have taken since. */
#pragma once

#include "wire/cell.h"

/* Starts a process for it, which ends with ours. It has the admin user's rights if we have root's, and takes no input
 * but qmaster's. Returns after its first try, of which it prints a failure. */
int announce_start(const struct cell *cell, const char *url, struct error *err);
