/* Noticing a failover. A master that is stopped or cut off closes no connection, so act_qmaster is read again. */
#pragma once

#include "daemon/worker.h"
#include "wire/cell.h"

/* Calls named() with the host in that file, every few seconds. Dial on the same worker, and no connection is younger
 * than the news. */
typedef void master_named(const char *host, void *context);
void master_follow(const struct cell *cell, struct event_base *loop, struct worker *worker, master_named *named,
                   void *context);
