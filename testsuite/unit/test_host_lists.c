/* Ranges in the names of hosts. */
#include "base/host_list.h"
#include "base/pattern.h"
#include "model/names.h"
#include "unit.h"

#include <fnmatch.h>

static const char *split(const char *text)
{
    AUTO(strv_free) struct strv names = { 0 };
    struct error err;
    return host_list_split(&names, text, &err) < 0 ? kept(xstrdup(err.text)) : joined(&names, " ");
}

TEST(ranges_are_written_out)
{
    ASSERT_TEXT(split("node[08-11]"), "node08 node09 node10 node11");
    ASSERT_TEXT(split("n[1-3,7, 9-10],m x"), "n1 n2 n3 n7 n9 n10 m x");
    ASSERT_TEXT(split("r[1-2]n[01-02].dom"), "r1n01.dom r1n02.dom r2n01.dom r2n02.dom");
    ASSERT_TEXT(split("all.q@n[99-100]"), "all.q@n99 all.q@n100");
    ASSERT_TEXT(split("n[135] n[13-5] n[a-c] n* @g n[1-"), "n[135] n[13-5] n[a-c] n* @g n[1-");
    ASSERT_CONTAINS(split("n[16-01]"), "runs backwards");
    ASSERT_CONTAINS(split("a[0-999999999]b[0-999999999]c[0-999999999]"), "more than 100000");
    ASSERT_CONTAINS(split("a[1-100000] b"), "more than 100000");
}

TEST(ranges_match_hosts_and_nothing_else)
{
    CU_ASSERT(host_matches("NODE[01-16]", "node09"));
    CU_ASSERT(host_matches("node[01-16].example.org", "node16"));
    CU_ASSERT(host_matches("*n[10-20]*&!*x", "r7n15b"));
    CU_ASSERT(!host_matches("node[01-16]", "node1"));
    CU_ASSERT(!host_matches("node[1-16]", "node01"));
    CU_ASSERT(!host_matches("node[16-01]", "node1"));
    CU_ASSERT(!pattern_match("job[01-16]", "job09"));
    CU_ASSERT(pattern_match("job[01-16]", "job6"));
}

TEST(sets_of_characters_match_as_in_the_shell)
{
    static const char *const wildcards[] = { "n[1-3]",  "n[135]",  "n[0-9][0-9]", "n[13-5]", "n[1-35-7]",
                                             "n[!1-3]", "n[1,3]*", "n?[2-4]",     "n[07]",   "n[[:digit:]][1-2]" };
    for (size_t i = 0; i < ARRAY_SIZE(wildcards); i++) {
        for (unsigned number = 0; number < 400; number++) {
            AUTO(freep) char *name = xasprintf("n%0*u", number < 200 ? 1 : 2, number % 200);
            CU_ASSERT_EQUAL(host_matches(wildcards[i], name), fnmatch(wildcards[i], name, 0) == 0);
        }
    }
}

TEST(a_range_matches_just_what_it_writes_out)
{
    for (int round = 0; round < 200; round++) {
        AUTO(strv_free) struct strv names = { 0 };
        uint32_t first = draw(30), other = draw(120);
        int width = 1 + (int)draw(3);
        AUTO(freep) char *range =
            xasprintf("n%s[%0*u-%0*u,%u]", draw(2) ? "[1-2]" : "", width, first, width, first + draw(90), other);
        CU_ASSERT_FATAL(host_list_split(&names, range, &(struct error){ 0 }) == 0);
        EACH (char, name, &names)
            CU_ASSERT(host_matches(range, name));
        for (int tries = 0; tries < 50; tries++) {
            AUTO(freep) char *name = xasprintf("n%0*u", 1 + (int)draw(4), draw(300));
            CU_ASSERT_EQUAL(host_matches(range, name), strv_contains(&names, name));
        }
    }
}
