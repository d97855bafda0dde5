/* The server JSV. It runs on a worker, one job at a time, so that it can stall nothing but submissions. */
#pragma once

#include "net/peer.h"

/* For struct core_output. The context is the master. */
void verifier_post(struct operation *operation, struct job_spec *spec, uint32_t job, void *context);
