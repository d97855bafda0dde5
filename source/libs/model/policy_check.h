/* The checks of calendars, quota sets, the share tree and subordination; catalog_check.c calls them. */
#pragma once

#include "model/catalog.h"

int check_calendar(const struct catalog *catalog, const void *object, struct error *err);
int check_quota_set(const struct catalog *catalog, const void *object, struct error *err);
int check_share_tree(const struct catalog *catalog, const void *object, struct error *err);
int check_subordinates(const struct catalog *catalog, const struct queue *queue, struct error *err);
/* Whether none of those names the object. */
int check_unused_by_policies(const struct catalog *catalog, enum kind kind, const char *name, struct error *err);
