/* The course of a run: what the host prepares, the go, prolog, start procedure, job, stop procedure and epilog. */
#pragma once

#include "shepherd.h"

/* Leaves the outcome in the shepherd's report. */
void course_run(struct shepherd *shepherd);
