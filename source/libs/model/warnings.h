/* What an administrator should know of an object that is taken as it is. */
#pragma once

#include "model/kind.h"

/* Appends a struct reason for each warning that `old`, which may be NULL, would not have drawn. */
void object_warnings(enum kind kind, const void *old, const void *object, struct vec *ret);
