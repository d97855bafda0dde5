/* The nursery is an idle shepherd that forks the others, which spares each run an exec and the loading of libraries.
 * It answers nothing: if a shepherd is not born, its listener closes, and execd starts a successor as for a dead one.
 */
#pragma once

#include "base/core.h"

/* Returns true in each new shepherd, which is then as if execd had started it; and false to exit. */
bool nursery_serve(char **argv);
