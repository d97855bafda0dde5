/* Signals by name. */
#pragma once

#include "base/core.h"

#include <signal.h>

struct signal_name {
    char text[24];
};

/* Such as SIGTERM. Use as signal_name(...).text within one expression. */
struct signal_name signal_name(int number);
/* Such as "Terminated"; NULL for a signal without a name. */
const char *signal_description(int number);
/* Takes SIGTERM or 15. Returns 0 for anything else. */
int signal_parse(const char *text);
/* The same, and also TERM. */
int signal_parse_short(const char *text);
/* Gives a new child the dispositions and the mask of a fresh process. Safe after fork(). */
void signals_reset(void);
