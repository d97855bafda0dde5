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
    ASSERT_CONTAINS(world_why(&world, last, true), "q@h4: num_proc: asks 2, and the host has 3");
    ASSERT_CONTAINS(world_why(&world, last, false), "\"h4\" because it offers only hl:num_proc=3.000000");
    sched_set_state(world.sched, sched_instances(world.sched)->items[4], INSTANCE_DISABLED);
    ASSERT_CONTAINS(world_why(&world, last, false), "\"q@h4\" dropped because it is disabled");
    world_close(&world);
}
