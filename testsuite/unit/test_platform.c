/* What each systemd can enforce, and the weights of jobs. */
#include "scopes/platform.h"
#include "unit.h"

#define V1 "blkio cpu cpuacct cpuset devices freezer memory"
#define V2 "cpuset cpu io memory devices freezer"

static const char *lacking(uint32_t version, bool unified, const char *controllers)
{
    AUTO(platform_clear) struct platform platform = { version, version >= 253, unified };
    AUTO(strv_free) struct strv names = { 0 }, explanations = { 0 };
    static struct buf text;
    strv_split(&platform.controllers, controllers, " ");
    lacks_name(platform_lacks(&platform), &names);
    lacks_explain(platform_lacks(&platform), &explanations);
    CU_ASSERT_EQUAL(names.count, explanations.count);
    CU_ASSERT_EQUAL(!(platform_lacks(&platform) & LACKS_OOM_POLICY), platform.has_oom_policy);
    buf_resize(&text, 0);
    strv_join(&names, " ", &text);
    return buf_text(&text);
}

TEST(each_systemd_lacks_what_came_later)
{
    CU_ASSERT_STRING_EQUAL(lacking(239, false, V1), "binding freezing");
    CU_ASSERT_STRING_EQUAL(lacking(257, false, V1), "binding freezing");
    CU_ASSERT_STRING_EQUAL(lacking(239, true, V2), "binding devices freezing");
    CU_ASSERT_STRING_EQUAL(lacking(240, true, V2), "binding freezing");
    CU_ASSERT_STRING_EQUAL(lacking(244, true, V2), "freezing");
    CU_ASSERT_STRING_EQUAL(lacking(251, true, V2), "freezing");
    CU_ASSERT_STRING_EQUAL(lacking(252, true, V2), "");
    CU_ASSERT_STRING_EQUAL(lacking(257, true, V2), "");
}

TEST(a_kernel_lacks_what_it_has_no_controller_for)
{
    CU_ASSERT_STRING_EQUAL(lacking(257, true, "cpuset io devices"), "cpu_weight freezing memory");
    CU_ASSERT_STRING_EQUAL(lacking(247, false, "cpu memory"), "binding devices freezing");
}

TEST(weights_follow_slots_and_priority_within_what_systemd_takes)
{
    for (uint32_t slots = 1; slots <= 500; slots++)
        CU_ASSERT_EQUAL(cpu_weight(slots, 0), slots * cpu_weight(1, 0));
    for (uint32_t slots = 0; slots < 5000; slots = slots * 2 + 1)
        for (int priority = -20; priority <= 20; priority++) {
            CU_ASSERT(cpu_weight(slots, priority) >= 1 && cpu_weight(slots, priority) <= 10000);
            CU_ASSERT(cpu_weight(slots, priority) >= cpu_weight(slots, priority + 1));
        }
    CU_ASSERT_EQUAL(cpu_weight(5, 1), cpu_weight(4, 0));
    CU_ASSERT_EQUAL(cpu_weight(4, -1), cpu_weight(5, 0));
}
