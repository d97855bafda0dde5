/* Reading the accounting files as the settings say. */
#pragma once

#include "settings.h"

/* A scan within the selection's bounds. */
struct acct_scan scan_for(const struct settings *settings, void *context);
/* It names the damaged lines. */
int scan_one(const struct settings *settings, struct acct_scan *scan, const char *path, struct error *err);
/* The JSON file beside a classic one, or NULL if there is none. */
char *companion_path(const char *path);
