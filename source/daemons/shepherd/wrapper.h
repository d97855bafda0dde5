/* shepherd_cmd: a program of the site's that starts sge_shepherd in its turn.
 *
 * It may close or reuse any descriptor, and knows only the plain shepherd's name. So the shepherd that execd has
 * started stays, as the outer one: it prepares the run, starts the wrapper, and hands its descriptors to the inner
 * shepherd when that calls at a socket in the run's directory. For execd the run lasts until both, and the wrapper,
 * have ended. */
#pragma once

#include "fault.h"

#define WRAPPED_ARGUMENT "-wrapped"

/* For the outer shepherd. With NO_FAULT, an inner one has had the run, and everything is over. */
struct fault wrapper_run(struct shepherd *shepherd, struct error *err);

/* If an outer shepherd waits in this directory, takes its descriptors, and starts anew with WRAPPED_ARGUMENT. */
void wrapper_seek_outer(void);
/* For the inner shepherd, once it has read its launch; and before it exits. */
void wrapper_take_over(struct shepherd *shepherd);
void wrapper_hand_back(const struct shepherd *shepherd);
