/* Lists of device files: "/dev/a=r;/dev/b:rw". */
#pragma once

#include "base/list.h"

/* The job variable that fences a job in. */
#define DEVICES_VARIABLE "SGE_DEBUG_DEVICES_ALLOW"

/* Adds "path=mode" pairs, where the mode is r, w or rw. Of two modes for one path the wider counts. */
int devices_parse(const char *text, struct strv *pairs, struct error *err);
