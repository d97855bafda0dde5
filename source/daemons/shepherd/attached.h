/* qrsh -attach: a further command among the job's processes. It has a streamer, which like the job's own is not one of
 * them; and a parent that is, which stands in for the shepherd and so keeps the command's end apart from the job's. */
#pragma once

#include "shepherd.h"

/* Starts those that execd has asked for since the last call. */
void attached_start(struct shepherd *shepherd);
/* After the job's end: gives their streamers a moment to pass on the rest. */
void attached_dismiss(struct shepherd *shepherd);
