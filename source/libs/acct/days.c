#include "acct/days.h"

#include "model/budget.h"

#include <time.h>

static int64_t midnight(struct tm date, int days)
{
    return mktime(
        &(struct tm){ .tm_year = date.tm_year, .tm_mon = date.tm_mon, .tm_mday = date.tm_mday + days, .tm_isdst = -1 });
}

const struct day *day_of(uint32_t time)
{
    static const struct day undated = { 0, INT64_MAX, 0, INT64_MAX, NO_DATE };
    static _Thread_local struct day known[2048];
    struct day *day = &known[time / (6 * 3600) % ARRAY_SIZE(known)];
    struct tm date;
    if (time && time >= day->start && time < day->next)
        return day;
    if (!time || !localtime_r(&(time_t){ time }, &date))
        return &undated;
    struct span month = period_around(PERIOD_OF_MONTH, time);
    day->start = MIN(time, midnight(date, 0));
    day->next = MAX((int64_t)time + 1, midnight(date, 1));
    day->month = month.from;
    day->next_month = MAX(day->next, month.until);
    strftime(day->date, sizeof day->date, "%Y-%m-%d", &date);
    return day;
}
