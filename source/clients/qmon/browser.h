/* Opening a sign-in link. */
#pragma once

#include "base/core.h"

/* Returns whether there was a browser to start. */
bool browser_open(const char *link);
