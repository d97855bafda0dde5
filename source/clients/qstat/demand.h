/* qstat -why -g c: the waiting slots by cause, beside the idle ones. */
#pragma once

#include "settings.h"

int show_demand(struct session *session, struct settings *settings, struct error *err);
