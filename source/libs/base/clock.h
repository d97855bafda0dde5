/* Points in time are microseconds since the epoch. */
#pragma once

#include "base/core.h"

#define USEC_PER_SEC UINT64_C(1000000)

uint64_t now_usec(void);
/* For intervals: this clock never jumps. */
uint64_t monotonic_usec(void);
/* Saturates far below overflow, so that the result can be added to a point in time. */
uint64_t seconds_to_usec(double seconds);

static inline double usec_to_seconds(uint64_t usec)
{
    return (double)usec / 1e6;
}

enum date_style {
    DATE_TABLE,         /* 12/31/2030 23:59:59 */
    DATE_TABLE_MSEC,    /* 12/31/2030 23:59:59.999 */
    DATE_LONG,          /* Tue Dec 31 23:59:59 2030 */
    DATE_ISO,           /* 2030-12-31T23:59:59 */
    DATE_ISO_USEC,      /* 2030-12-31T23:59:59.999999 */
    DATE_SORTABLE,      /* 2030-12-31 23:59:59 */
    DATE_SORTABLE_USEC, /* 2030-12-31 23:59:59.999999 */
    DATE_EPOCH,         /* 1924991999 */
};

struct date_text {
    char text[40];
};

/* In local time. Use as date_format(...).text within one expression. */
struct date_text date_format(uint64_t usec, enum date_style style);
/* The span of time that the style's last digit stands for. */
uint64_t date_step_usec(enum date_style style);
/* Parses [[CC]YY]MMDDhhmm[.SS] in local time. */
int date_parse(const char *text, uint64_t *ret_usec, struct error *err);
/* Parses YYYY-MM-DD [hh:mm[:ss]] in local time. */
bool date_parse_sortable(const char *text, uint64_t *ret_usec);
