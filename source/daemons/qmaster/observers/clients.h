/* The event clients of qconf -secl: connections that wait for news, each with the lowest number that was free. */
#pragma once

#include "net/peer.h"

#define SCHEDULER_CLIENT_ID 1U
#define FIRST_CLIENT_ID 11U

/* It keeps its number until it leaves. `name` is a constant. Fails for one that was shut down. */
int client_enroll(struct peer *peer, const char *name, struct error *err);
void client_leave(struct peer *peer);
/* The one with that number, or NULL; numbers end before the second. */
struct peer *client_find(const struct master *master, uint32_t id);
uint32_t clients_end(const struct master *master);
