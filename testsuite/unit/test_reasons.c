/* A job's place in line, and its reasons for waiting. */
#include "client/dialect/dialect.h"
#include "unit.h"
#include "world.h"

TEST(every_reason_for_waiting_has_words)
{
    for (uint32_t code = WAIT_CODE_BASE; code < WAIT_CODE_END; code++) {
        struct reason bare = { code };
        AUTO(reason_clear) struct reason full = { code };
        strv_split(&full.arguments, "1 2 3 4 5 6 7 8 9", " ");
        CU_ASSERT_FATAL(wait_wordings[code - WAIT_CODE_BASE] != NULL);
        CU_ASSERT(!strpbrk(kept(dialect_words(&bare)), "{}"));
        CU_ASSERT(!strpbrk(kept(dialect_words(&full)), "{}"));
    }
}

TEST(a_reason_is_filed_by_its_code_whatever_it_names)
{
    AUTO(reason_clear) struct reason reason = reason_make(WAIT_QUEUE_LIST, "%s", "dependencies");
    CU_ASSERT(dialect_wait_class(&reason).number == 6 && !dialect_wait_class(&reason).of_cluster);
    CU_ASSERT(dialect_wait_class(&(struct reason){ WAIT_CLOSED_FULL }).of_cluster);
    CU_ASSERT(!dialect_wait_class(&(struct reason){ REPLY_TEXT }).heading);
}

static bool goes_first(const struct toy *one, const struct toy *other)
{
    if (one->request.priority != other->request.priority)
        return one->request.priority > other->request.priority;
    return one->in_line.since_usec != other->in_line.since_usec ? one->in_line.since_usec < other->in_line.since_usec
                                                                : one->in_line.id < other->in_line.id;
}

static uint32_t place_of(const struct world *world, const struct toy *toy)
{
    uint32_t place = 1;
    EACH (struct toy, other, &world->alive)
        place += other->in_line.ready && goes_first(other, toy);
    return place;
}

TEST(jobs_that_leave_and_rejoin_are_told_their_places_and_start_in_that_order)
{
    struct world world;
    world_open(&world);
    world_add_hosts(&world, 1, 1000);
    for (int i = 0; i < 300; i++, world.now += draw(2)) {
        struct request request = request_of(kept(xasprintf("user%u", draw(2) ? 0 : draw(20))), NULL, "");
        request.priority = -(int)draw(2);
        world_submit(&world, request, 10);
    }
    for (int round = 0; round < 5; round++) {
        for (int i = 0; i < 200; i++)
            sched_job_set_ready(world.sched, &((struct toy *)world.alive.items[draw(300)])->in_line, draw(3));
        EACH (struct toy, toy, &world.alive) {
            AUTO(freep) char *expected = xasprintf("It is number %u of", place_of(&world, toy));
            if (toy->in_line.ready)
                ASSERT_CONTAINS(world_why(&world, toy, true), expected);
        }
    }
    for (const struct toy *toy; (toy = world_start_next(&world));)
        CU_ASSERT(place_of(&world, toy) == 1);
    CU_ASSERT(sched_totals(world.sched).waiting == 0);
    world_close(&world);
}

TEST(shared_reasons_last_only_until_something_changes)
{
    struct world world;
    struct toy *last = NULL;
    world_open(&world);
    world_add_hosts(&world, 5, 2);
    for (int i = 0; i < 3; i++)
        last = world_submit(&world, request_of("ann", NULL, "num_proc=2"), 10);
    for (int i = 0; i < 2; i++) {
        ASSERT_CONTAINS(world_why(&world, last, true),
                        "q@h0, q@h1, q@h2 and 2 more: num_proc: asks 2, and the host has 1");
        ASSERT_CONTAINS(world_why(&world, last, false), "\"h4\" because it offers only hl:num_proc=1.000000");
    }
    sched_report(world.sched, "h4", &(struct strv){ (char *[]){ "num_proc=3", NULL }, 1 });
    ASSERT_CONTAINS(world_why(&world, last, true), "and 2 more: num_proc: asks 2, and the host has 1 to 3");
    ASSERT_CONTAINS(world_why(&world, last, false), "\"h4\" because it offers only hl:num_proc=3.000000");
    sched_set_state(world.sched, sched_instances(world.sched)->items[4], INSTANCE_DISABLED);
    ASSERT_CONTAINS(world_why(&world, last, false), "\"q@h4\" dropped because it is disabled");
    world_close(&world);
}

TEST(a_job_has_its_reservation_on_a_full_cluster_without_waiting_for_a_tick)
{
    struct world world;
    world_open(&world);
    world_set(&world, KIND_SCHED_CONFIG, "name scheduler\nmax_reservation 1\nparams DURATION_OFFSET=0");
    world_add_hosts(&world, 1, 1);
    world_submit(&world, request_of("ann", NULL, "h_rt=100"), 100);
    CU_ASSERT(world_start_next(&world) && !world_start_next(&world));
    struct toy *toys[2];
    for (size_t i = 0; i < ARRAY_SIZE(toys); i++) {
        struct request request = request_of("ann", NULL, "");
        request.reserve = true;
        toys[i] = world_submit(&world, request, 10);
    }
    for (int changes = 0; changes < 2; changes++) {
        CU_ASSERT_PTR_NULL(world_start_next(&world));
        ASSERT_CONTAINS(world_why(&world, toys[0], true), "It has a reservation for 11/14/2023 22:15:00 in q@h0.");
        ASSERT_CONTAINS(world_why(&world, toys[1], true), "other jobs have the 1 of max_reservation");
        world_set(&world, KIND_HOST, "hostname h0");
    }
    world_close(&world);
}

TEST(free_memory_above_the_total_is_hopeless_unless_it_is_scaled)
{
    struct world world;
    world_open(&world);
    world_add_hosts(&world, 2, 1);
    sched_report(world.sched, "h0", &(struct strv){ (char *[]){ "mem_free=1G", "mem_total=4G", NULL }, 2 });
    sched_report(world.sched, "h1", &(struct strv){ (char *[]){ "mem_free=2G", "mem_total=8G", NULL }, 2 });
    const struct toy *all = world_submit(&world, request_of("ann", NULL, "mem_free=8G"), 10),
                     *more = world_submit(&world, request_of("ann", NULL, "mem_free=9G"), 10);
    CU_ASSERT(sched_could_ever_start(world.sched, &all->in_line));
    ASSERT_CONTAINS(world_why(&world, all, true), "q@h0, q@h1: mem_free: asks 8G, and the host has 1.000G to 2.000G");
    ASSERT_CONTAINS(world_why(&world, more, true), "never");
    ASSERT_CONTAINS(world_why(&world, more, true), "asks 9G, and the host has 4.000G to 8.000G in all");
    ASSERT_CONTAINS(world_why(&world, more, false), "offers only hl:mem_free=1.000G");
    world_set(&world, KIND_HOST, "hostname h1\nload_scaling mem_free=2");
    CU_ASSERT(sched_could_ever_start(world.sched, &more->in_line));
    world_close(&world);
}

TEST(a_closed_calendar_says_to_the_second_when_it_opens)
{
    static const char *const cases[][2] = {
        { "week 22-22:13:47=off", "until 11/14/2023 22:13:47" },
        { "week 20-0=off", "until 11/15/2023 00:00:00" },
        { "week tue-fri=off", "until 11/18/2023 00:00:00" },
        { "week 6:10:05-5:20:07=off", "until 11/15/2023 05:20:07" },
        { "week NONE\nyear 1.11.2023-3.12.2023=suspended", "until 12/04/2023 00:00:00" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct world world;
        world_open(&world);
        world_set(&world, KIND_CALENDAR, "calendar_name night\n%s", cases[i][0]);
        world_add_hosts(&world, 1, 1);
        world_set(&world, KIND_QUEUE, "qname q\ncalendar night");
        ASSERT_CONTAINS(world_why(&world, world_submit(&world, request_of("ann", NULL, ""), 10), true), cases[i][1]);
        world_close(&world);
    }
}
