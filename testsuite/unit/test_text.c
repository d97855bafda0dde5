/* Numbers, dates, ranges, patterns and text files. */
#include "unit.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/number.h"
#include "base/pattern.h"
#include "base/range.h"

#include <math.h>

TEST(sizes_have_decimal_and_binary_units)
{
    static const struct {
        const char *text;
        double bytes;
    } good[] = { { "7", 7 },           { "2k", 2000 },    { "2K", 2048 },
                 { "1.5G", 0x1.8p30 }, { "1t", 1e12 },    { "infinity", INFINITY },
                 { "4GB", 0x1p32 },    { "4gb", 0x1p32 }, { "2KiB", 2048 },
                 { "9B", 9 } };
    static const char *const bad[] = { "", "G", "4GBs", "4iB", "GB", "4 G", "nan", "1X" };
    double bytes;
    for (size_t i = 0; i < ARRAY_SIZE(good); i++)
        CU_ASSERT(parse_size(good[i].text, &bytes) && bytes == good[i].bytes);
    for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
        CU_ASSERT_FALSE(parse_size(bad[i], &bytes));
}

TEST(durations_are_seconds_three_parts_or_units)
{
    static const char *const bad[] = { "",       "1:30",      "2w",  "-5",   "-2h",  "1:2:3:4:5", "1-2:3",
                                       ":1:2:3", "1-2:3:4:5", "4GB", "1h30", "5s2h", "true" };
    double seconds;
    CU_ASSERT(parse_duration("90", &seconds) && seconds == 90);
    CU_ASSERT(parse_duration("1:02:03", &seconds) && seconds == 3723);
    CU_ASSERT(parse_duration("1::", &seconds) && seconds == 3600);
    CU_ASSERT(parse_duration("1:02:00:03", &seconds) && seconds == 93603);
    CU_ASSERT(parse_duration("2-12:00:00", &seconds) && seconds == 216000);
    CU_ASSERT(parse_duration("2d", &seconds) && seconds == 172800);
    CU_ASSERT(parse_duration("1.5H", &seconds) && seconds == 5400);
    CU_ASSERT(parse_duration("1h30m5s", &seconds) && seconds == 5405);
    CU_ASSERT(parse_duration("30min", &seconds) && seconds == 1800);
    CU_ASSERT(parse_duration("30m", &seconds) && seconds == 30e6);
    for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
        CU_ASSERT_FALSE(parse_duration(bad[i], &seconds));
}

TEST(whole_numbers_do_not_wrap)
{
    uint32_t number;
    int32_t with_sign;
    CU_ASSERT(parse_u32("4294967295", &number) && number == UINT32_MAX);
    CU_ASSERT_FALSE(parse_u32("4294967296", &number) || parse_u32("-1", &number) || parse_u32("1x", &number));
    CU_ASSERT(parse_i32("-1023", &with_sign) && with_sign == -1023);
    CU_ASSERT_FALSE(parse_i32("2147483648", &with_sign));
}

TEST(a_date_must_exist)
{
    struct error err;
    uint64_t usec;
    CU_ASSERT(date_parse("203012312359.58", &usec, &err) == 0);
    ASSERT_TEXT(date_format(usec, DATE_TABLE).text, "12/31/2030 23:59:58");
    ASSERT_TEXT(date_format(usec, DATE_LONG).text, "Tue Dec 31 23:59:58 2030");
    ASSERT_TEXT(date_format(usec, DATE_ISO).text, "2030-12-31T23:59:58");
    CU_ASSERT(date_parse("202602301200", &usec, &err) < 0);
    CU_ASSERT(date_parse("1231", &usec, &err) < 0);
}

static const char *tidied(const char *text, enum range_syntax syntax)
{
    AUTO(ranges_free) struct ranges ranges = { 0 };
    struct buf out = { 0 };
    if (ranges_parse(text, syntax, &ranges, &(struct error){ 0 }) < 0)
        return NULL;
    (syntax == RANGE_TASKS ? ranges_format_tasks : ranges_format_slots)(&ranges, &out);
    return kept(buf_take(&out));
}

TEST(ranges_are_read_and_refused)
{
    static const char *const bad[] = { "", "5-1", "1-5:0", "a", "1-", "1-99999999999" };
    ASSERT_TEXT(tidied("1-9:2", RANGE_TASKS), "1-9:2");
    ASSERT_TEXT(tidied("-4,8", RANGE_SLOTS), "1-4,8");
    ASSERT_TEXT(tidied("2-", RANGE_SLOTS), "2-9999999");
    for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
        ASSERT_TEXT(tidied(bad[i], RANGE_TASKS), NULL);
}

TEST(a_wildcard_has_no_operators)
{
    CU_ASSERT(wildcard_match("sp|P1|*", "sp|P1|x") && wildcard_match("[!a]*", "b") && wildcard_match("a[1]", "a[1]"));
    CU_ASSERT_FALSE(wildcard_match("!a", "b") || wildcard_match("a*|b*", "b") || wildcard_match("(a)", "a"));
}

TEST(patterns_combine)
{
    CU_ASSERT(pattern_match("lx-*&!*arm*", "lx-amd64"));
    CU_ASSERT_FALSE(pattern_match("lx-*&!*arm*", "lx-arm64"));
    CU_ASSERT(pattern_match("(a|b)&?", "b"));
    CU_ASSERT(pattern_match_nocase("NODE[12]", "node2"));
    CU_ASSERT(pattern_check("(a|b", &(struct error){ 0 }) < 0);
}

TEST(patterns_nest_at_most_64_deep)
{
    for (int depth = 60; depth <= 70; depth += 10) {
        AUTO(buf_free) struct buf text = { 0 };
        for (int i = 0; i <= 2 * depth; i++)
            buf_puts(&text, i < depth ? "(" : i == depth ? "a" : ")");
        CU_ASSERT((pattern_check(text.data, &(struct error){ 0 }) == 0) == (depth == 60));
    }
}

static const char *normalized(const char *text)
{
    struct buf file = { 0 };
    buf_puts(&file, text);
    int rc = text_normalize(&file, &(struct error){ 0 });
    const char *result = kept(buf_take(&file));
    return rc < 0 ? NULL : result;
}

TEST(editors_marks_are_undone)
{
    ASSERT_TEXT(normalized("\xef\xbb\xbf"
                           "a\r\nb\r\n"),
                "a\nb\n");
    ASSERT_TEXT(normalized("a\nb"), "a\nb\n");
    ASSERT_TEXT(normalized("a\rb\r"), "a\nb\n");
    ASSERT_TEXT(normalized("\xff\xfe"
                           "a"),
                NULL);
}

TEST(a_binary_payload_stays_untouched)
{
    static const char script[] = "#!/bin/sh\nexit\n\x1f\x8b\0\r\n\1";
    AUTO(buf_free) struct buf file = { 0 };
    buf_append(&file, script, sizeof script - 1);
    CU_ASSERT(text_normalize(&file, &(struct error){ 0 }) == 0);
    CU_ASSERT(file.size == sizeof script - 1 && memcmp(file.data, script, file.size) == 0);
}

TEST(json_is_valid_whatever_the_bytes)
{
    AUTO(buf_free) struct buf out = { 0 };
    struct json_writer json = { .out = &out };
    json_open(&json, NULL, '{');
    json_put_text(&json, "a", "\"\\\x1b\xff\xc3\xa9");
    json_open(&json, "b", '[');
    json_close(&json, ']');
    json_put_number(&json, "c", INFINITY);
    json_close(&json, '}');
    ASSERT_TEXT(out.data, "{\n  \"a\": \"\\\"\\\\\\u001b\\ufffd\xc3\xa9\",\n  \"b\": [],\n  \"c\": null\n}\n");
}
