/* The course of a run: what the host prepares, the go, prolog, start procedure, job, stop procedure and epilog. */
#pragma once

#include "shepherd.h"

/* Leaves the outcome in the shepherd's report. Returns false if it has left the run, and the result, to another. */
bool course_run(struct shepherd *shepherd);
