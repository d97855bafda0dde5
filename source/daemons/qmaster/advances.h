/* Advance reservations: qrsub, qrstat and qrdel, and their beginning and end. */
#pragma once

#include "peer.h"

const struct reservation *advance_get(const struct master *master, uint32_t id);
/* Whether the job may be submitted into the reservation that it names. */
int advance_check_job(const struct master *master, const struct request *request, struct error *err);
/* Fails if the queue, so changed, would no longer hold what is reserved in it. */
int advances_check_queue(const struct master *master, const struct queue *changed, struct error *err);
void advances_send(struct peer *peer, const struct query *query);
int advances_delete(struct peer *peer, const struct action *action, struct error *err);
void advances_tick(struct master *master);
int advances_load(struct master *master, struct error *err);
