#include "base/clock.h"

#include "base/text.h"

#include <time.h>

static uint64_t read_clock(clockid_t clock)
{
    struct timespec time = { 0 };
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * USEC_PER_SEC + (uint64_t)time.tv_nsec / 1000;
}

uint64_t now_usec(void)
{
    return read_clock(CLOCK_REALTIME);
}

uint64_t monotonic_usec(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t seconds_to_usec(double seconds)
{
    return seconds > 0 ? (uint64_t)(MIN(seconds, 1e11) * 1e6) : 0;
}

static int decimals_of(enum date_style style)
{
    return style == DATE_TABLE_MSEC ? 3 : style == DATE_ISO_USEC || style == DATE_SORTABLE_USEC ? 6 : 0;
}

uint64_t date_step_usec(enum date_style style)
{
    return decimals_of(style) == 6 ? 1 : decimals_of(style) == 3 ? 1000 : USEC_PER_SEC;
}

struct date_text date_format(uint64_t usec, enum date_style style)
{
    struct date_text date = { "" };
    time_t seconds = (time_t)(usec / USEC_PER_SEC);
    struct tm parts;
    if (!localtime_r(&seconds, &parts))
        return date;
    if (style == DATE_TABLE || style == DATE_TABLE_MSEC)
        strftime(date.text, sizeof date.text, "%m/%d/%Y %H:%M:%S", &parts);
    else if (style == DATE_LONG)
        strftime(date.text, sizeof date.text, "%a %b %e %H:%M:%S %Y", &parts);
    else if (style == DATE_ISO || style == DATE_ISO_USEC)
        strftime(date.text, sizeof date.text, "%Y-%m-%dT%H:%M:%S", &parts);
    else if (style == DATE_SORTABLE || style == DATE_SORTABLE_USEC)
        strftime(date.text, sizeof date.text, "%Y-%m-%d %H:%M:%S", &parts);
    else
        snprintf(date.text, sizeof date.text, "%" PRIu64, usec / USEC_PER_SEC);
    if (decimals_of(style))
        snprintf(strchr(date.text, '\0'), sizeof date.text - strlen(date.text), ".%0*" PRIu64, decimals_of(style),
                 usec % USEC_PER_SEC / date_step_usec(style));
    return date;
}

static int two_digits(const char *text)
{
    return (text[0] - '0') * 10 + text[1] - '0';
}

static int days_in_month(const struct tm *date)
{
    struct tm last = { .tm_year = date->tm_year, .tm_mon = date->tm_mon + 1, .tm_mday = 0 };
    timegm(&last);
    return last.tm_mday;
}

int date_parse(const char *text, uint64_t *ret_usec, struct error *err)
{
    size_t digits = strspn(text, DIGITS);
    const char *seconds = text[digits] == '.' && text[digits + 1] ? text + digits + 1 : NULL;
    if ((digits != 8 && digits != 10 && digits != 12) || (text[digits] && text[digits] != '.'))
        return error_set(err, -EINVAL, "Invalid format of date/hour-minute field.");
    if (seconds && (strlen(seconds) != 2 || !text_is_number(seconds)))
        return error_set(err, -EINVAL, "Invalid format of seconds field.");

    time_t now = time(NULL);
    struct tm date = { 0 };
    localtime_r(&now, &date);
    if (digits == 12)
        date.tm_year = two_digits(text) * 100 + two_digits(text + 2) - 1900;
    else if (digits == 10)
        date.tm_year = two_digits(text) + (two_digits(text) < 70 ? 100 : 0);
    const char *rest = text + digits - 8;
    date.tm_mon = two_digits(rest) - 1;
    date.tm_mday = two_digits(rest + 2);
    date.tm_hour = two_digits(rest + 4);
    date.tm_min = two_digits(rest + 6);
    date.tm_sec = seconds ? two_digits(seconds) : 0;
    date.tm_isdst = -1;

    const struct {
        const char *name;
        int value, least, most;
    } parts[] = {
        { "year", date.tm_year, 70, 9999 },
        { "month", date.tm_mon, 0, 11 },
        { "day", date.tm_mday, 1, days_in_month(&date) },
        { "hour", date.tm_hour, 0, 23 },
        { "minute", date.tm_min, 0, 59 },
        { "seconds", date.tm_sec, 0, 61 },
    };
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
        if (parts[i].value < parts[i].least || parts[i].value > parts[i].most)
            return error_set(err, -EINVAL, "Invalid %s specification.", parts[i].name);
    time_t result = mktime(&date);
    *ret_usec = result > 0 ? (uint64_t)result * USEC_PER_SEC : 1;
    return 0;
}

bool date_parse_sortable(const char *text, uint64_t *ret_usec)
{
    static const char *const forms[] = { "%F %T", "%FT%T", "%F %R", "%FT%R", "%F" };
    for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
        struct tm date = { 0 };
        char classic[32];
        if (streq(strptime(text, forms[i], &date), "") && strftime(classic, sizeof classic, "%Y%m%d%H%M.%S", &date))
            return date.tm_year >= 0 && date_parse(classic, ret_usec, &(struct error){ 0 }) == 0;
    }
    return false;
}
