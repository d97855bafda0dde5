#include "base/range.h"

#include "base/list.h"
#include "base/text.h"

#define BAD_RANGE 7 /* qsub's exit status */

void ranges_free(struct ranges *ranges)
{
    free(ranges->items);
    *ranges = (struct ranges){ 0 };
}

void ranges_push(struct ranges *ranges, struct range range)
{
    uint32_t count = ranges->count++;
    if (!ranges->items || (count & (count - 1)) == 0) /* doubles at each power of two */
        ranges->items = xreallocarray(ranges->items, count ? 2 * count : 1, sizeof range);
    ranges->items[count] = range;
}

/* Reads the number at *cursor, after which only the end or one of `followers` may come. */
static int read_number(const char **cursor, const char *followers, uint32_t *ret, struct error *err)
{
    const char *text = *cursor, *digits = text + (*text == '+'), *end = digits + strspn(digits, DIGITS);
    if (end == digits)
        return error_usage(err, BAD_RANGE,
                           "Numerical value invalid!\nThe initial portion of string \"%s\" contains no decimal number",
                           text);
    if (*end && !strchr(followers, *end))
        return error_usage(err, BAD_RANGE, "Range specifier \"%s\" has unknown trailer \"%s\"", text, end);
    unsigned long long value = strtoull(text, NULL, 10);
    if (value > RANGE_MAX)
        return error_usage(err, BAD_RANGE, "Range specifier \"%s\" is above %u", text, RANGE_MAX);
    *ret = (uint32_t)value;
    *cursor = end;
    return 0;
}

static int parse_one(const char *text, enum range_syntax syntax, struct range *ret, struct error *err)
{
    struct range range = { 1, 1, 1 };
    const char *at = text;
    bool slots = syntax == RANGE_SLOTS;
    if (!(slots && *at == '-') && read_number(&at, "-:", &range.first, err) < 0)
        return -EINVAL;
    range.last = range.first;
    if (slots && streq(at, "-")) {
        range.last = RANGE_OPEN_END;
    } else if (*at) {
        at++;
        if (read_number(&at, ":", &range.last, err) < 0)
            return -EINVAL;
        if (*at++ == ':' && *at != '-' && read_number(&at, "", &range.step, err) < 0)
            return -EINVAL;
        if (range.step == 0 || strstr(text, ":-"))
            return error_usage(err, BAD_RANGE, "Negative or zero step in range is not allowed");
    }
    if (range.first > range.last && !slots)
        return error_usage(err, BAD_RANGE, "Range \"%s\" ends before it starts", text);
    *ret = (struct range){ MIN(range.first, range.last), MAX(range.first, range.last), range.step };
    return 0;
}

int ranges_parse(const char *text, enum range_syntax syntax, struct ranges *ret, struct error *err)
{
    AUTO(strv_free) struct strv words = { 0 };
    strv_split(&words, text, LIST_SEPARATORS);
    if (words.count == 0)
        strv_push(&words, text);
    EACH (char, word, &words) {
        struct range range;
        if (parse_one(word, syntax, &range, err) < 0) {
            ranges_free(ret);
            return -EINVAL;
        }
        ranges_push(ret, range);
    }
    return 0;
}

bool ranges_contain(const struct ranges *ranges, uint32_t value)
{
    for (uint32_t i = 0; i < ranges->count; i++)
        if (range_contains(ranges->items[i], value))
            return true;
    return false;
}

static uint32_t gcd(uint32_t a, uint32_t b)
{
    while (b) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

struct range ranges_hull(const struct ranges *ranges)
{
    struct range hull = ranges->items[0];
    if (ranges->count == 1)
        return hull;
    uint32_t origin = hull.first, step = 0;
    for (uint32_t i = 0; i < ranges->count; i++) {
        struct range range = ranges->items[i];
        hull.first = MIN(hull.first, range.first);
        hull.last = MAX(hull.last, range.last);
        step = gcd(step, MAX(range.first, origin) - MIN(range.first, origin));
        if (range_size(range) > 1)
            step = gcd(step, range.step);
    }
    hull.step = step ? step : 1;
    return hull;
}

void ranges_append(struct ranges *ranges, struct range range)
{
    struct range *last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;
    bool single = range.first == range.last;
    if (last && last->first == last->last && single)
        last->step = range.first - last->last;
    if (last && last->last + last->step == range.first && (single || range.step == last->step))
        last->last = range.last;
    else if (last && last->first == last->last && last->last + range.step == range.first)
        *last = (struct range){ last->first, range.last, range.step };
    else
        ranges_push(ranges, range);
}

void ranges_format_tasks(const struct ranges *ranges, struct buf *out)
{
    for (uint32_t i = 0; i < ranges->count; i++) {
        struct range range = ranges->items[i];
        buf_printf(out, "%s%u", i ? "," : "", range.first);
        if (range_size(range) == 2)
            buf_printf(out, ",%u", range.first + range.step);
        else if (range_size(range) > 2)
            buf_printf(out, "-%u:%u", range.last, range.step);
    }
}

void ranges_format_slots(const struct ranges *ranges, struct buf *out)
{
    for (uint32_t i = 0; i < ranges->count; i++) {
        struct range range = ranges->items[i];
        buf_printf(out, "%s%u", i ? "," : "", range.first);
        if (range.last != range.first)
            buf_printf(out, "-%u", range.last);
        if (range.step != 1)
            buf_printf(out, ":%u", range.step);
    }
}
