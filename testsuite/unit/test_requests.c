/* Which request the scheduler goes by: hosts that a job avoids, and what a run was granted. */
#include "base/clock.h"
#include "unit.h"
#include "world.h"

static struct request avoiding(const char *hosts, const char *slots, const char *resources)
{
    struct request request = request_of("ann", NULL, resources);
    strv_split(&request.avoided_hosts, hosts, ",");
    request.pe = slots ? xstrdup("wide") : NULL;
    request.slot_range = xstrdup(slots);
    return request;
}

static const char *hosts_of(const struct allocation *allocation)
{
    struct buf hosts = { 0 };
    for (uint32_t i = 0; allocation && i < allocation->count; i++)
        buf_printf(&hosts, "%s%s", i ? "," : "", allocation->shares[i].instance->node->name);
    return kept(buf_take(&hosts));
}

TEST(an_avoided_host_is_neither_master_nor_slave)
{
    struct world world;
    world_open(&world);
    world_add_hosts(&world, 4, 1);
    struct toy *serial = world_submit(&world, avoiding("h0,h1,h2", NULL, ""), 10);
    struct toy *wide = world_submit(&world, avoiding("h1,h3", "1-4", ""), 10);
    world_advance(&world, 1);
    ASSERT_TEXT(hosts_of(serial->allocation), "h3");
    ASSERT_TEXT(hosts_of(wide->allocation), "h0,h2");
    world_close(&world);
}

TEST(a_job_that_avoids_every_host_waits_and_is_told_so)
{
    struct world world;
    world_open(&world);
    world_add_hosts(&world, 1, 1);
    struct toy *toy = world_submit(&world, avoiding("h0", NULL, ""), 10);
    CU_ASSERT(!world_start_next(&world));
    CU_ASSERT(!sched_would_fit(world.sched, &toy->request, VIEW_EMPTY, NULL));
    ASSERT_TEXT(world_why(&world, toy, false),
                "cannot run at host \"h0\" because the host turned the job away a short while ago");
    ASSERT_TEXT(world_why(&world, toy, true), "It is number 1 of 1 in line, with priority 0.55500.\n"
                                              "q@h0: the host turned the job away a short while ago");
    world_close(&world);
}

TEST(no_reservation_is_made_on_an_avoided_host)
{
    struct world world;
    world_open(&world);
    world_add_hosts(&world, 2, 2);
    world_set(&world, KIND_HOST, "hostname h0\ncomplex_values slots=1");
    world_set(&world, KIND_HOST, "hostname h1\ncomplex_values slots=1");
    world_set(&world, KIND_SCHED_CONFIG, "name scheduler\nmax_reservation 2");
    world_submit(&world, request_of("bob", NULL, "h_rt=100"), 100);
    world_submit(&world, request_of("bob", NULL, "h_rt=900"), 900);
    world_advance(&world, 1);
    struct request request = avoiding("h0", NULL, "h_rt=100");
    request.reserve = true;
    struct toy *toy = world_submit(&world, request, 10);
    world_advance(&world, 1);
    ASSERT_CONTAINS(world_why(&world, toy, true), " in q@h1.");
    world_close(&world);
}

TEST(a_restored_run_books_and_keeps_the_request_that_it_was_granted)
{
    struct world world;
    world_open(&world);
    world_add_hosts(&world, 1, 9);
    world_set(&world, KIND_COMPLEX, "name disk\nshortcut disk\ntype INT\nrelop <=\nrequestable YES\nconsumable YES");
    world_set(&world, KIND_HOST, "hostname h0\ncomplex_values disk=4");
    struct toy *altered = world_submit(&world, request_of("ann", NULL, "disk=1"), 10);
    struct request granted = request_of("ann", NULL, "disk=3");
    struct vec grants = { (void *[]){ &(struct grant){ "q", "h0", 1 }, NULL }, 1 };
    sched_job_set_ready(world.sched, &altered->in_line, false);
    altered->allocation = sched_restore(world.sched, &altered->in_line, &granted, NULL, &grants, &(struct vec){ 0 },
                                        world.now * USEC_PER_SEC);
    request_clear(&granted);
    ASSERT_TEXT(allocation_request(altered->allocation)->hard.items[0], "disk=3");
    ASSERT_TEXT(sched_job_request(&altered->in_line)->hard.items[0], "disk=1");

    struct toy *next = world_submit(&world, request_of("bob", NULL, "disk=2"), 10);
    CU_ASSERT(!world_start_next(&world));
    world_end(&world, altered);
    CU_ASSERT(world_start_next(&world) == next);
    ASSERT_TEXT(allocation_request(next->allocation)->hard.items[0], "disk=2");
    CU_ASSERT(sched_totals(world.sched).categories == 1);
    world_close(&world);
}
