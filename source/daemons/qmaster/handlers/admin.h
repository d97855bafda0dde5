/* Requests about qmaster itself: the scheduler, waiting clients, usage, qping and snapshots. */
#pragma once

#include "net/peer.h"

request_handler handle_admin, handle_snapshot;
