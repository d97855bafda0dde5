/* Execution hosts, and the network between them and qmaster. */
#pragma once

#include "sim.h"

void hosts_open(void);
/* Each says whether there was anything to do. */
bool host_receive(struct sim_host *host);
bool host_deliver(struct sim_host *host);
bool host_finish_a_run(struct sim_host *host);
/* Connects if it has no connection, and else reports its load. */
void host_call(struct sim_host *host);
/* Something goes wrong with it, or is mended. */
void host_suffer(struct sim_host *host);
/* At qmaster's wish, so no run that it knows may be there. */
void host_go_down(struct sim_host *host);
