/* Descriptors that pass between processes. */
#pragma once

#include "base/core.h"

/* Like recv() without waiting, for a message that may bring up to two descriptors. Those that it lacks are -1. */
ssize_t descriptors_receive(int fd, void *data, size_t size, int ret[2]);
/* For a child that lives on without an exec: closes all others above standard error. */
void descriptors_keep_only(const int *kept, size_t count);
