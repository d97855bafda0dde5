/* The requests of model/attach.h. A command or a session is for the run's shepherd. Output is for a reader, a process
 * that has nothing to do with the job: so it neither suffers from the job's limits nor holds up its end. */
#pragma once

#include "execd.h"

void attach_take(struct execd *execd, const struct attach_request *request);
