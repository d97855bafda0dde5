/* A spool that was loaded from a dump is behind the world. This brings it up to what is known to have happened. */
#pragma once

#include "master.h"

/* After everything is loaded. It does nothing to any other spool. */
int restore_catch_up(struct master *master, struct error *err);
