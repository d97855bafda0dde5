/* Being the master: the heartbeat that shadows watch, act_qmaster, and the room that is left for the spool. */
#pragma once

#include "master.h"

/* Keeps the heartbeat going while the spool is copied and read, however long that takes. */
void office_prepare(struct master *master);
/* Names this host in act_qmaster. */
int office_take(struct master *master, struct error *err);
/* Logs and mails it, if this master was told to take over or another host had the office. */
void office_report_takeover(struct master *master, bool told);
/* For each second. It ends the process if another master has taken over. */
void office_tick(struct master *master);
/* Tells the shadows that this stop is meant. */
int office_leave(struct master *master, struct error *err);
/* As it was at the last tick. What is free is UINT64_MAX if the file system does not say. */
struct spool_room {
    uint64_t used_bytes, free_bytes;
};
struct spool_room office_room(const struct master *master);
/* Sets aside room for a request of that size, or refuses it. */
int office_reserve_room(struct master *master, size_t bytes, struct error *err);
