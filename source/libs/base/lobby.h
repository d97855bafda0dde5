/* Connections that have yet to show who they are. When there are too many, the address that has the most gives up its
 * oldest. Turning the newest away, or the oldest of all, would let one host on the network lock the others out. */
#pragma once

#include "base/map.h"

#include <sys/queue.h>

struct lobby {
    struct map origins; /* by address */
    unsigned count;
};

/* Part of its owner. A zeroed one is in no lobby. */
struct seat {
    struct lobby_origin *origin;
    void *owner;
    TAILQ_ENTRY(seat) link;
};

/* All that have no network address, as with an fd of -1, count as one address. */
void lobby_enter(struct lobby *lobby, struct seat *seat, int fd, void *owner);
/* Does nothing for a seat that is not taken. An empty lobby holds no memory. */
void lobby_leave(struct lobby *lobby, struct seat *seat);
/* The owner that has to make room, or NULL if the lobby is empty. */
void *lobby_next_to_go(const struct lobby *lobby);
/* For the log. NULL if the seat is not taken, or has no network address. The caller frees it. */
char *seat_address(const struct seat *seat);
