/* qstat -start: when waiting jobs are expected to start. */
#pragma once

#include "settings.h"

int set_starts(const struct flag *flag, const char *value, void *settings, struct error *err);
int show_starts(struct session *session, struct settings *settings, struct error *err);
