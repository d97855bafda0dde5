/* The listings of jobs and queues: asking for the rows, and choosing who prints them. */
#pragma once

#include "settings.h"

int show_listing(struct session *session, struct settings *settings, struct error *err);
