/* The scheduler's keys of Univa. */
#include "model/params.h"
#include "shares/usage.h"
#include "unit.h"
#include "world.h"

#include <math.h>

/* One of two slots is free for 1000 s, and a wide job has reserved both. Says whether a short job starts meanwhile. */
static bool backfills(const char *setting, const char *resources, bool reserved)
{
    struct world world;
    world_open(&world);
    world_add_hosts(&world, 1, 2);
    world_set(&world, KIND_SCHED_CONFIG, "name scheduler\nmax_reservation 8\ndefault_duration 100\nbackfilling %s",
              setting);
    world_submit(&world, request_of("early", NULL, "h_rt=1000"), 1000);
    world_advance(&world, 0);
    struct request request = request_of("wide", NULL, "h_rt=600");
    request.pe = xstrdup("wide");
    request.slot_range = xstrdup("2");
    request.reserve = reserved;
    const struct toy *wide = world_submit(&world, request, 600),
                     *small = world_submit(&world, request_of("small", NULL, resources), 100);
    world_advance(&world, 10);
    bool passed = small->started != 0;
    for (int i = 0; i < 20; i++)
        world_advance(&world, 100);
    CU_ASSERT(wide->over && small->over);
    world_close(&world);
    return passed;
}

TEST(backfilling_says_who_may_use_what_is_reserved_for_later)
{
    CU_ASSERT(backfills("ON", "h_rt=100", true));
    CU_ASSERT(backfills("ON", "", true));
    CU_ASSERT(backfills("H_RT", "h_rt=100", true));
    CU_ASSERT_FALSE(backfills("H_RT", "s_rt=100", true));
    CU_ASSERT_FALSE(backfills("H_RT", "", true));
    CU_ASSERT_FALSE(backfills("off", "h_rt=100", true));
    CU_ASSERT(backfills("OFF", "h_rt=100", false));
}

/* h0 has the lowest seq_no, h1 the least load, and h2 the most memory. */
static const char *chosen_under(const char *settings)
{
    static char *const loads[][2] = { { "np_load_avg=0.9", "mem_free=1G" },
                                      { "np_load_avg=0.1", "mem_free=2G" },
                                      { "np_load_avg=0.5", "mem_free=3G" } };
    struct world world;
    world_open(&world);
    world_add_hosts(&world, 3, 1);
    world_set(&world, KIND_SCHED_CONFIG, "name scheduler\nqueue_sort_method load\n%s", settings);
    for (uint32_t i = 0; i < 3; i++)
        sched_report(world.sched, kept(xasprintf("h%u", i)),
                     &(struct strv){ (char *[]){ loads[i][0], loads[i][1], NULL }, 2 });
    const struct toy *toy = world_submit(&world, request_of("ann", NULL, ""), 10);
    world_advance(&world, 0);
    char *host = xstrdup(node_name(instance_node(toy->allocation->shares[0].instance)));
    world_close(&world);
    return kept(host);
}

TEST(the_formula_and_the_weights_of_univa_sort_the_hosts)
{
    ASSERT_TEXT(chosen_under(""), "h1");
    ASSERT_TEXT(chosen_under("host_sort_formula -mem_free"), "h2");
    ASSERT_TEXT(chosen_under("weight_queue_seqno 11"), "h0");
    ASSERT_TEXT(chosen_under("weight_queue_host_sort 0"), "h0");
    ASSERT_TEXT(chosen_under("queue_sort_method seqno\nweight_queue_seqno 1"), "h1");
}

TEST(wallclock_is_slots_times_seconds_with_a_weight_and_a_half_life_of_its_own)
{
    AUTO(sched_config_freep) struct sched_config *config = object_new(&sched_config_type);
    struct error err;
    CU_ASSERT(object_set(&sched_config_type, config, "usage_weight_list", "wallclock=3,cpu=1", &err) == 0);
    CU_ASSERT(object_set(&sched_config_type, config, "halflife_decay_list", "cpu=0:wallclock=60", &err) == 0);
    struct usage_policy policy = usage_policy_of(config);
    struct usage_facts facts = { { { 40 } }, .seconds = 100, .slots = 2, .requested_seconds = 500, .ended = true };
    struct consumption charged = usage_charge(&facts, false, false);
    CU_ASSERT_DOUBLE_EQUAL(usage_combine(&policy, &charged), 160, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(usage_charge(&facts, false, true).of[USAGE_WALLCLOCK], 200, 1e-9);
    struct consumption left = usage_decay(&policy, charged, 0, 0, 3600 * USEC_PER_SEC);
    CU_ASSERT_DOUBLE_EQUAL(left.of[USAGE_CPU], 40, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(left.of[USAGE_WALLCLOCK], 100, 1);
}

TEST(a_semicolon_within_usage_patterns_separates_no_parameters)
{
    AUTO(strv_free) struct strv items = { 0 };
    params_split("usage_patterns=gpu:nvidia*;power:power-*;joblog=true;sharelog=0:1:0;monitoring", &items);
    ASSERT_TEXT(joined(&items, " "), "usage_patterns=gpu:nvidia*;power:power-* joblog=true sharelog=0:1:0 monitoring");
}
