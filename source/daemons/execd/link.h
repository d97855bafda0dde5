/* The connection to qmaster: greeting, configuration, registration, and then orders one way and reports the other. */
#pragma once

#include "execd.h"

void link_start(struct execd *execd);
