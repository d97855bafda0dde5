#include "model/calendar.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"

#include <time.h>

#define DAY_SECONDS 86400U
#define MOST_DAYS_AHEAD 370

static const struct field calendar_fields[] = {
    FIELD(1, "calendar_name", struct calendar, name, codec_name, "template"),
    FIELD(2, "year", struct calendar, year, codec_string, NULL),
    FIELD(3, "week", struct calendar, week, codec_string, NULL),
};
const struct object_type calendar_type =
    OBJECT_TYPE("calendar", struct calendar, calendar_fields, KEEPS_UNKNOWN(struct calendar), .name_width = 17);

/* Each list holds pairs of first and last, which may wrap around; an empty one holds everything. */
struct period {
    struct ids days;  /* yyyymmdd, or weekdays from Monday as 0 */
    struct ids times; /* seconds of the day; the last is not included */
    enum calendar_state state;
};

typedef int point_parser(const char *text, uint32_t *ret, struct error *err);

/* Three letters of a word are enough. */
static bool find_word(const char *words, const char *text, uint32_t *ret)
{
    AUTO(strv_free) struct strv list = { 0 };
    strv_split(&list, words, " ");
    for (*ret = 0; *ret < list.count; ++*ret)
        if (strncasecmp(list.items[*ret], text, MAX(3, strlen(text))) == 0)
            return true;
    return false;
}

static int parse_weekday(const char *text, uint32_t *ret, struct error *err)
{
    return find_word("monday tuesday wednesday thursday friday saturday sunday", text, ret)
               ? 0
               : error_set(err, -EINVAL, "\"%s\" is not a weekday", text);
}

static int parse_date(const char *text, uint32_t *ret, struct error *err)
{
    AUTO(strv_free) struct strv parts = { 0 };
    uint32_t day, month, year;
    strv_split(&parts, text, ".");
    bool named = parts.count == 3 &&
                 find_word("- january february march april may june july august september october november december",
                           parts.items[1], &month);
    if (parts.count != 3 || !parse_u32(parts.items[0], &day) || !(named || parse_u32(parts.items[1], &month)) ||
        !parse_u32(parts.items[2], &year) || day < 1 || day > 31 || month < 1 || month > 12 || year < 1970 ||
        year > 9999)
        return error_set(err, -EINVAL, "\"%s\" is not a date of the form day.month.year", text);
    *ret = year * 10000 + month * 100 + day;
    return 0;
}

static int parse_daytime(const char *text, uint32_t *ret, struct error *err)
{
    AUTO(strv_free) struct strv parts = { 0 };
    strv_split(&parts, text, ":");
    bool valid = parts.count >= 1 && parts.count <= 3;
    *ret = 0;
    for (uint32_t i = 0, part = 0; valid && i < 3; i++, part = 0) {
        valid = i >= parts.count || (parse_u32(parts.items[i], &part) && part < 60);
        *ret = *ret * 60 + part;
    }
    return valid && *ret <= DAY_SECONDS ? 0 : error_set(err, -EINVAL, "\"%s\" is not a time of day", text);
}

static int parse_ranges(const char *text, point_parser *parse, struct ids *ret, struct error *err)
{
    AUTO(strv_free) struct strv ranges = { 0 };
    strv_split(&ranges, text, ",");
    EACH (char, range, &ranges) {
        char *dash = strchr(range, '-');
        uint32_t first, last;
        if (dash)
            *dash = '\0';
        if (parse(range, &first, err) < 0 || parse(dash ? dash + 1 : range, &last, err) < 0)
            return -EINVAL;
        if (parse == parse_daytime ? first == last : parse == parse_date && first > last)
            return error_set(err, -EINVAL, "the range from \"%s\" is empty", range);
        ids_push(ret, first);
        ids_push(ret, last);
    }
    return 0;
}

/* [days=][times=][state] */
static int parse_period(const char *text, bool of_year, struct period *period, struct error *err)
{
    AUTO(strv_free) struct strv parts = { 0 };
    uint32_t state = CALENDAR_OFF, at = 0;
    strv_split(&parts, text, "=");
    if (parts.count && find_word("off suspended on", parts.items[parts.count - 1], &state)) {
        period->state = state;
        strv_remove_at(&parts, parts.count - 1);
    }
    if (parts.count && (of_year ? strchr(parts.items[0], '.') != NULL : !strchr(DIGITS, *parts.items[0])) &&
        parse_ranges(parts.items[at++], of_year ? parse_date : parse_weekday, &period->days, err) < 0)
        return -EINVAL;
    if (at < parts.count && parse_ranges(parts.items[at++], parse_daytime, &period->times, err) < 0)
        return -EINVAL;
    return at < parts.count ? error_set(err, -EINVAL, "\"%s\" is none of on, off and suspended", parts.items[at]) : 0;
}

static int parse_periods(const struct calendar *calendar, bool of_year, struct vec *ret, struct error *err)
{
    AUTO(strv_free) struct strv words = { 0 };
    strv_split(&words, text_or(of_year ? calendar->year : calendar->week, ""), BLANKS);
    EACH (char, word, &words) {
        struct period *period = xcalloc(1, sizeof *period);
        vec_push(ret, period);
        if (parse_period(word, of_year, period, err) < 0) {
            error_prefix(err, "error in disabled_%s of calendar \"%s\": ", of_year ? "year" : "week", calendar->name);
            return -EINVAL;
        }
    }
    return 0;
}

int timetable_parse(const struct calendar *calendar, struct timetable *ret, struct error *err)
{
    return parse_periods(calendar, true, &ret->year, err) < 0 ? -EINVAL
                                                              : parse_periods(calendar, false, &ret->week, err);
}

static void periods_free(struct vec *periods)
{
    EACH (struct period, period, periods) {
        ids_free(&period->days);
        ids_free(&period->times);
        free(period);
    }
    vec_free(periods);
}

void timetable_free(struct timetable *timetable)
{
    periods_free(&timetable->year);
    periods_free(&timetable->week);
}

static bool is_within(const struct ids *ranges, uint32_t value, bool with_last)
{
    for (uint32_t i = 0; i < ranges->count; i += 2) {
        bool after_first = value >= ranges->items[i], before_last = value < ranges->items[i + 1] + with_last;
        if (ranges->items[i] <= ranges->items[i + 1] ? after_first && before_last : after_first || before_last)
            return true;
    }
    return ranges->count == 0;
}

/* Says whether any period covers that second. *next gets the next second of the day at which one starts or ends. */
static bool consult(const struct vec *periods, uint32_t day, uint32_t second, enum calendar_state *state,
                    uint32_t *next)
{
    bool covered = false;
    EACH (struct period, period, periods) {
        if (!is_within(&period->days, day, true))
            continue;
        for (uint32_t i = 0; i < period->times.count; i++)
            *next = period->times.items[i] > second ? MIN(*next, period->times.items[i]) : *next;
        if (is_within(&period->times, second, false)) {
            *state = covered ? MAX(*state, period->state) : period->state;
            covered = true;
        }
    }
    return covered;
}

static enum calendar_state look_up(const struct timetable *timetable, time_t when, time_t *ret_next)
{
    struct tm local = { 0 };
    localtime_r(&when, &local);
    uint32_t second = (uint32_t)(local.tm_hour * 3600 + local.tm_min * 60 + local.tm_sec), next = DAY_SECONDS;
    uint32_t date = (uint32_t)((local.tm_year + 1900) * 10000 + (local.tm_mon + 1) * 100 + local.tm_mday);
    enum calendar_state state = CALENDAR_ON;
    if (!consult(&timetable->year, date, second, &state, &next))
        consult(&timetable->week, (uint32_t)(local.tm_wday + 6) % 7, second, &state, &next);
    local.tm_hour = local.tm_min = 0;
    local.tm_sec = (int)next;
    local.tm_isdst = -1;
    time_t later = mktime(&local);
    *ret_next = MAX(later, when + 1);
    return state;
}

enum calendar_state timetable_state(const struct timetable *timetable, uint64_t usec)
{
    return look_up(timetable, (time_t)(usec / USEC_PER_SEC), &(time_t){ 0 });
}

static uint64_t next_change(const struct timetable *timetable, bool to_on, uint64_t from_usec, uint64_t until_usec)
{
    uint64_t first = from_usec / USEC_PER_SEC,
             last = MIN(until_usec / USEC_PER_SEC, first + (uint64_t)MOST_DAYS_AHEAD * DAY_SECONDS);
    for (time_t when = (time_t)first, next; (uint64_t)when < last; when = next)
        if ((look_up(timetable, when, &next) == CALENDAR_ON) == to_on)
            return MAX(from_usec, (uint64_t)when * USEC_PER_SEC);
    return until_usec;
}

uint64_t timetable_next_closing(const struct timetable *timetable, uint64_t from_usec, uint64_t until_usec)
{
    return next_change(timetable, false, from_usec, until_usec);
}

uint64_t timetable_next_opening(const struct timetable *timetable, uint64_t from_usec, uint64_t until_usec)
{
    return next_change(timetable, true, from_usec, until_usec);
}
