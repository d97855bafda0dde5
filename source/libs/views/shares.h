/* The fields of sge_share_mon, and a share tree as JSON. */
#pragma once

#include "client/status.h"

struct share_column {
    const char *name;
    enum { SHARE_NOW, SHARE_TIME, SHARE_TEXT, SHARE_COUNT, SHARE_REAL } style;
    size_t offset;
};
#define SHARE_COLUMNS 21
#define CLASSIC_SHARE_COLUMNS 19
extern const struct share_column share_columns[SHARE_COLUMNS];

const void *share_value(const struct share_column *column, const struct share_row *row, const uint64_t *time_usec);
/* A whole document. The fields are places in share_columns. */
void view_shares(const struct ids *fields, const struct vec *rows, uint64_t time_usec, struct buf *out);
