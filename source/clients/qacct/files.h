/* Reading the accounting files as the settings say. */
#pragma once

#include "acct/files.h"
#include "settings.h"

/* A scan within the selection's bounds. */
struct acct_scan scan_for(const struct settings *settings, void *context);
/* It names the damaged lines. */
int scan_one(const struct settings *settings, struct acct_scan *scan, const char *path, struct error *err);
