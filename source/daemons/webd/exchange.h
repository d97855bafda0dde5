/* Gives each request a process of its own, in turn, and passes its answer on. So a request may block, and what it takes
 * is freed with it. */
#pragma once

#include "connection.h"
#include "wire/cell.h"

struct server_handlers exchanges_open(struct event_base *loop, const struct cell *cell, bool is_secure);
