/* Keys whose values differ, as qconf shows them. */
#pragma once

#include "model/catalog.h"
#include "model/difference.h"

/* In quotes and with escapes, unless it is one plain word. So it stays on its line, and sends a terminal nothing. */
void put_quoted(struct buf *out, const char *text);
/* "key: old -> new". A value that is absent is a dash. */
void put_change(struct buf *out, const char *key, const char *old, const char *new);
/* Like object_differences(), but for those that are only in spelling or order. The catalog has the complexes. */
void real_differences(const struct catalog *catalog, enum kind kind, const void *old, const void *new, struct vec *out);
/* A line for each, indented. */
void show_differences(const struct vec *differences);
