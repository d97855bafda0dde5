/* The format of drmaa_start_time. */
#include "template.h"

#include "base/clock.h"
#include "base/text.h"

#include <time.h>

enum { YEAR, MONTH, DAY, DATE_PARTS };
#define MOST_STEPS 9 /* two leap days can be eight years apart */

struct moment {
    int date[DATE_PARTS], date_count; /* the last `date_count` parts were given */
    int clock[3];
    bool has_zone;
    long zone_seconds;
};

/* Reads numbers with a separator between them. Returns how many there were, or 0 for anything else. */
static int read_numbers(const char *text, char separator, int most, int *ret)
{
    for (int count = 0; count < most; text++) {
        size_t length = strspn(text, DIGITS);
        if (length == 0 || length > 4)
            return 0;
        ret[count++] = (int)strtol(text, NULL, 10);
        text += length;
        if (*text != separator)
            return *text ? 0 : count;
    }
    return 0;
}

static bool read_moment(const char *text, struct moment *ret)
{
    AUTO(strv_free) struct strv words = { 0 };
    int date[DATE_PARTS], zone[2];
    strv_split(&words, text, BLANKS);
    char *const *word = words.items;
    if (words.count && !strchr(*word, ':')) {
        if (!(ret->date_count = read_numbers(*word++, '/', DATE_PARTS, date)))
            return false;
        memcpy(ret->date + DATE_PARTS - ret->date_count, date, (size_t)ret->date_count * sizeof *date);
    }
    if (!word || !*word || read_numbers(*word++, ':', 3, ret->clock) < 2)
        return false;
    if (*word) {
        if (!strchr("+-", **word) || read_numbers(*word + 1, ':', 2, zone) != 2 || zone[0] > 23 || zone[1] > 59)
            return false;
        ret->has_zone = true;
        ret->zone_seconds = (**word++ == '-' ? -60L : 60L) * (60 * zone[0] + zone[1]);
    }
    return !*word && ret->clock[0] <= 23 && ret->clock[1] <= 59 && ret->clock[2] <= 61;
}

/* The moment in today's day, month or year, or `steps` of them later. -1 if that has no such day. */
static time_t complete(const struct moment *moment, struct tm date, int steps)
{
    if (moment->date_count == DATE_PARTS)
        date.tm_year =
            moment->date[YEAR] < 100 ? date.tm_year / 100 * 100 + moment->date[YEAR] : moment->date[YEAR] - 1900;
    else
        *(int *[]){ &date.tm_mday, &date.tm_mon, &date.tm_year }[moment->date_count] += steps;
    if (moment->date_count >= 2)
        date.tm_mon = moment->date[MONTH] - 1;
    if (moment->date_count >= 1)
        date.tm_mday = moment->date[DAY];
    date.tm_hour = moment->clock[0];
    date.tm_min = moment->clock[1];
    date.tm_sec = 0;
    date.tm_isdst = -1;
    time_t time = moment->has_zone ? timegm(&date) - moment->zone_seconds : mktime(&date);
    if ((moment->date_count >= 1 && date.tm_mday != moment->date[DAY]) ||
        (moment->date_count >= 2 && date.tm_mon != moment->date[MONTH] - 1))
        return -1;
    return time + moment->clock[2];
}

bool start_time_parse(const char *text, uint64_t now_usec, uint64_t *ret_usec)
{
    struct moment moment = { 0 };
    struct tm today;
    if (!read_moment(text, &moment))
        return false;
    time_t now = (time_t)(now_usec / USEC_PER_SEC), there = now + moment.zone_seconds;
    if (!(moment.has_zone ? gmtime_r(&there, &today) : localtime_r(&now, &today)))
        return false;
    for (int steps = 0; steps < MOST_STEPS; steps++) {
        time_t time = complete(&moment, today, steps);
        if (time >= (moment.date_count == DATE_PARTS ? 0 : now)) {
            *ret_usec = (uint64_t)time * USEC_PER_SEC;
            return true;
        }
    }
    return false;
}
