/* The classic sums, for the whole file or by category. */
#pragma once

#include "settings.h"

int print_totals(struct settings *settings, struct error *err);

/* The sums, which a scan keeps in its groups. */
struct totals {
    struct selection *selection;
    enum category columns[CATEGORY_COUNT];
    size_t count;
    bool one_row; /* each column has one value that was asked for */
};
struct totals totals_prepare(struct selection *selection, struct acct_scan *scan);
void totals_add(const struct totals *totals, const struct acct_line *line, struct acct_worker *worker);
void totals_print(const struct totals *totals, const struct acct_scan *scan, enum table_format format);
