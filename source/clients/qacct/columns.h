/* The figures that a report can have for a row. */
#pragma once

#include "report_result.h"

enum unit { UNIT_COUNT, UNIT_HOURS, UNIT_PERCENT, UNIT_SECONDS, UNIT_MONEY };

struct column {
    char *name;
    /* NAN for none. */
    double (*value)(const struct report *report, const struct usage_row *row, uint32_t parameter);
    uint32_t parameter;
    enum unit unit;
    const char *help;
};

/* Fills report->columns, and has the report count what they need. Without names they are the usual ones. */
int columns_choose(struct report *report, const struct strv *names, struct error *err);
/* After the scan: fails for a column of a resource that is no complex, never had a capacity and is in no record. */
int columns_check(const struct report *report, struct error *err);
/* Whether these names need the rates. */
bool columns_have_cost(const struct strv *names);
/* For a name that is among the usual ones. */
double column_value(const struct report *report, const struct usage_row *row, const char *name);
void columns_print_help(void);
