/* The small languages: ranges, sizes, durations, dates, wildcard expressions and rates. */
#include "fuzz.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/pattern.h"
#include "base/range.h"
#include "model/rates.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(freep) char *text = xstrndup((const char *)data, size);
    AUTO(buf_free) struct buf out = { 0 };
    struct error err;
    uint64_t usec;
    double number;
    for (enum range_syntax syntax = RANGE_TASKS; syntax <= RANGE_SLOTS; syntax++) {
        AUTO(ranges_free) struct ranges ranges = { 0 };
        if (ranges_parse(text, syntax, &ranges, &err) < 0)
            continue;
        REQUIRE(ranges_contain(&ranges, ranges.items[0].first));
        REQUIRE(range_contains(ranges_hull(&ranges), ranges.items[0].first));
        ranges_format_tasks(&ranges, &out);
        ranges_format_slots(&ranges, &out);
    }
    if (parse_size(text, &number))
        format_size(&out, number, 3);
    if (parse_duration(text, &number))
        format_duration(&out, number);
    if (date_parse(text, &usec, &err) == 0)
        date_format(usec, DATE_LONG);
    pattern_check(text, &err);
    pattern_match(text, "all.q@node1");
    pattern_match_nocase(text, "ALL.Q");
    text_append_printable(&out, text);
    AUTO(rates_free) struct rates rates = { 0 };
    out.size = 0;
    buf_append(&out, data, size);
    rates_parse("rates", &out, NULL, &rates, &err);
    return 0;
}
