/* Finds the cause of a job's end where its exit status alone would leave the user guessing. */
#pragma once

#include "shepherd.h"

/* For a job whose exit status is in the report. A cause becomes the report's reason, unless that has one. If the job
 * has failed of a probable slip in its request, that is also said in its error log. */
void diagnose(struct shepherd *shepherd);
