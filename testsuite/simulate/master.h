/* What qmaster does around the core: it holds output back, commits, and crashes. */
#pragma once

#include "sim.h"

void master_found(void);
void master_close(void);
/* The halves of a commit. The first does nothing while one is under way, and the second unless one is. */
void master_seal(void);
void master_commit(void);
/* A commit that is under way may or may not reach the disk. */
void master_crash(void);
void master_tick(uint32_t seconds);
void master_dispatch(void);
/* Answers a request for a script, or for the JSV's verdict. */
void master_serve(void);
/* Finishes the pending work, commits, and compares the core with one that is loaded from the disk. */
void master_compare_with_reload(void);
