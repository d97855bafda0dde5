/* The records of the accounting files. */
#pragma once

#include "master.h"

void accounting_observe(struct master *master, const struct core_event *event);
