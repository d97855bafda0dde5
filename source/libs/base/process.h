/* Processes, by way of /proc. */
#pragma once

#include "base/core.h"

/* A descriptor that goes on meaning this process when its id has passed to another; or a negative errno. */
int process_open(pid_t pid);
/* Until its last thread has ended, whether or not it has been reaped. */
bool process_is_running(int process);

/* Closes the caller's descriptors from `lowest` up. It allocates nothing, so the child of a threaded program may use
 * it. */
void process_close_from(int lowest);
