/* Looking a user up, and becoming that user. */
#pragma once

#include "shepherd.h"

int person_find(const char *name, struct person *ret, struct error *err);
/* With `for_good` unset, root can be taken up again. */
int person_become(const struct shepherd *shepherd, struct person *person, bool for_good, struct error *err);
