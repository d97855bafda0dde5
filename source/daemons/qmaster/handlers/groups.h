/* Learns the numbers of the Unix groups that usersets name, for users whose groups have no name on their host. */
#pragma once

#include "net/peer.h"

/* For each second, and after a userset has changed. */
void groups_tick(struct master *master);
void groups_look_up(struct master *master);
