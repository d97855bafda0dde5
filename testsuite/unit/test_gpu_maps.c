/* Reading resource maps. */
#include "model/rsmap.h"
#include "unit.h"

/* Such as "a*2[x=1] b*1[]", or the error. */
static const char *read_map(const char *text)
{
    AUTO(rsmap_free) struct vec ids = { 0 };
    struct buf out = { 0 };
    struct error err;
    if (rsmap_parse("gpu", text, &ids, &err) < 0)
        return kept(xstrdup(err.text));
    EACH (struct rsmap_id, id, &ids)
        buf_printf(&out, "%s%s*%u[%s]", out.size ? " " : "", id->name, id->count, joined(&id->properties, ","));
    return kept(buf_take(&out));
}

TEST(maps_mix_names_ranges_and_repeats)
{
    ASSERT_TEXT(read_map("2"), "0*1[] 1*1[]");
    ASSERT_TEXT(read_map("0()"), "");
    ASSERT_TEXT(read_map("6( a 7-9\tGPU-1-2 a )"), "a*2[] 7*1[] 8*1[] 9*1[] GPU-1-2*1[]");
}

TEST(ids_keep_their_properties)
{
    ASSERT_TEXT(read_map("2(a[devices=/dev/a:rw;/dev/b=r,m=1] b[])"), "a*1[devices=/dev/a:rw;/dev/b=r,m=1] b*1[]");
    ASSERT_TEXT(read_map("2(a[ m = Tesla K80, n=2 ] a[n=2,m=TeslaK80])"), "a*2[m=TeslaK80,n=2]");
}

TEST(malformed_maps_are_refused)
{
    static const char *const cases[][2] = {
        { "", "not of the form count" },        { "2(a b", "not of the form count" },
        { "-1", "not of the form count" },      { "1(a[m=1)", "cannot be an id" },
        { "1([m=1])", "cannot be an id" },      { "1(a[m=1]b)", "cannot be an id" },
        { "1(a[m=1][n=2])", "name=value" },     { "1(a[m=1=2])", "name=value" },
        { "1(0-4294967295)", "at most 65536" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        ASSERT_CONTAINS(read_map(cases[i][0]), cases[i][1]);
}
