/* How long a shepherd waits for its qrsh. The client learns the port from qmaster, so its time runs only once qmaster
 * has shown that it has the port, and only while that connection lasts. */
#pragma once

#include "task.h"

/* Its shepherd is ready for qrsh: reports the port, and starts the clock. */
void client_expect(struct task *task);
/* For the WISH_FORGET that answers a result of RUN_ID_NONE. */
void clients_hear_echo(struct execd *execd);
/* After registering, and after losing qmaster. */
void clients_follow_link(struct execd *execd);
