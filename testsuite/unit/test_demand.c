/* The causes of qstat -why -g c. */
#include "sched/demand.h"
#include "sched/match.h"
#include "sched/sieve.h"
#include "unit.h"
#include "world.h"

/* Three hosts of four slots, of which h2 alone has much memory and h1 alone has a GPU; and two licences. */
static void open_site(struct world *world)
{
    static const char *const consumables[] = { "lic", "memory", "gpus" };
    world_open(world);
    for (size_t i = 0; i < ARRAY_SIZE(consumables); i++)
        world_set(world, KIND_COMPLEX, "name %s\nshortcut %s\ntype INT\nrelop <=\nrequestable YES\nconsumable YES",
                  consumables[i], consumables[i]);
    world_add_hosts(world, 3, 4);
    world_set(world, KIND_HOST, "hostname global\ncomplex_values lic=2");
    world_set(world, KIND_HOST, "hostname h0\ncomplex_values memory=8");
    world_set(world, KIND_HOST, "hostname h1\ncomplex_values memory=8,gpus=1");
    world_set(world, KIND_HOST, "hostname h2\ncomplex_values memory=64");
    world_set(world, KIND_PE, "pe_name smp\nslots 999\nallocation_rule $pe_slots");
    world_set(world, KIND_QUEUE, "qname q\npe_list wide smp");
}

static void set_quota(struct world *world, const char *rule)
{
    struct quota_set *set = object_new(&quota_set_type);
    text_replace(&set->name, "rules");
    set->enabled = true;
    strv_push(&set->rules, rule);
    catalog_put(&world->catalog, KIND_QUOTA, set);
    world_changed(world, KIND_QUOTA, "rules");
}

static struct request asking(const char *resources, const char *pe, const char *slots)
{
    struct request request = request_of("ann", NULL, resources);
    request.pe = xstrdup(pe);
    request.slot_range = xstrdup(slots);
    return request;
}

static void start(struct world *world, struct request request)
{
    struct toy *toy = world_submit(world, request, 1000);
    CU_ASSERT(world_start_next(world) == toy);
}

/* `name` is the subject, or else the resource. */
static bool waits_for(struct world *world, struct request request, enum demand_cause code, const char *name)
{
    struct toy *toy = world_submit(world, request, 1000);
    struct inquiry *inquiry = inquiry_new(world->sched, NULL);
    struct cause cause = inquiry_cause(inquiry, &toy->in_line);
    bool is_right = cause.code == code && streq(text_or(text_or(cause.subject, cause.resource), ""), name);
    inquiry_free(inquiry);
    world_end(world, toy);
    return is_right;
}

static bool serial_waits_for(struct world *world, const char *resources, enum demand_cause code, const char *name)
{
    return waits_for(world, asking(resources, NULL, NULL), code, name);
}

TEST(a_licence_is_named_whether_or_not_slots_are_free)
{
    struct world world;
    open_site(&world);
    start(&world, asking("lic=1", NULL, NULL));
    CU_ASSERT(serial_waits_for(&world, "lic=1", DEMAND_FITS, ""));
    CU_ASSERT(serial_waits_for(&world, "lic=2", DEMAND_CLUSTER_RESOURCE, "lic"));
    CU_ASSERT(waits_for(&world, asking("lic=1", "wide", "2-8"), DEMAND_CLUSTER_RESOURCE, "lic"));
    CU_ASSERT(serial_waits_for(&world, "lic=3", DEMAND_NEVER, "lic"));
    start(&world, asking("", "wide", "11"));
    CU_ASSERT(serial_waits_for(&world, "lic=2", DEMAND_CLUSTER_RESOURCE, "lic"));
    CU_ASSERT(serial_waits_for(&world, "lic=1", DEMAND_FULL, ""));
    world_close(&world);
}

TEST(only_the_hosts_that_suit_a_job_give_its_cause)
{
    struct world world;
    open_site(&world);
    start(&world, asking("memory=40", NULL, NULL));
    CU_ASSERT(serial_waits_for(&world, "memory=30", DEMAND_HOST_RESOURCE, "memory"));
    CU_ASSERT(serial_waits_for(&world, "memory=30,gpus=1", DEMAND_NEVER, "memory"));
    set_quota(&world, "users {*} hosts {*} to slots=1");
    CU_ASSERT(serial_waits_for(&world, "memory=20", DEMAND_QUOTA, "rules/1"));
    CU_ASSERT(serial_waits_for(&world, "memory=8", DEMAND_FITS, ""));
    sched_set_state(world.sched, sched_instances(world.sched)->items[1], INSTANCE_DISABLED);
    CU_ASSERT(serial_waits_for(&world, "gpus=1", DEMAND_DISABLED, ""));
    sched_report(world.sched, "h1", NULL);
    CU_ASSERT(serial_waits_for(&world, "gpus=1", DEMAND_UNKNOWN, ""));
    world_close(&world);
}

TEST(a_quota_of_the_cluster_comes_before_full_queues_and_one_of_each_host_after)
{
    struct world world;
    open_site(&world);
    start(&world, asking("", "wide", "12"));
    set_quota(&world, "users {*} to slots=13");
    CU_ASSERT(serial_waits_for(&world, "", DEMAND_FULL, ""));
    CU_ASSERT(waits_for(&world, asking("", "smp", "2"), DEMAND_QUOTA, "rules/1"));
    set_quota(&world, "hosts {*} to slots=4");
    CU_ASSERT(serial_waits_for(&world, "", DEMAND_FULL, ""));
    world_set(&world, KIND_SCHED_CONFIG, "name scheduler\nmaxujobs 1");
    CU_ASSERT(serial_waits_for(&world, "", DEMAND_USER_LIMIT, ""));
    world_close(&world);
}

TEST(a_parallel_job_lacks_what_its_last_slot_lacks)
{
    struct world world;
    open_site(&world);
    start(&world, asking("hostname=h0", NULL, NULL));
    start(&world, asking("hostname=h1", NULL, NULL));
    start(&world, asking("memory=60", NULL, NULL));
    CU_ASSERT(waits_for(&world, asking("", "smp", "4"), DEMAND_SCATTERED, ""));
    CU_ASSERT(waits_for(&world, asking("", "smp", "5"), DEMAND_NEVER, "slots"));
    CU_ASSERT(waits_for(&world, asking("", "wide", "9"), DEMAND_FITS, ""));
    CU_ASSERT(waits_for(&world, asking("", "wide", "10-"), DEMAND_FULL, ""));
    CU_ASSERT(waits_for(&world, asking("memory=4", "wide", "6"), DEMAND_HOST_RESOURCE, "memory"));
    CU_ASSERT(waits_for(&world, asking("memory=4", "wide", "9"), DEMAND_NEVER, ""));
    start(&world, asking("", "smp", "2"));
    world_set(&world, KIND_PE, "pe_name smp\nslots 3");
    CU_ASSERT(waits_for(&world, asking("", "smp", "2"), DEMAND_PE_SLOTS, "smp"));
    world_close(&world);
}

TEST(a_reservation_is_the_cause_only_for_the_jobs_that_it_stops)
{
    struct world world;
    open_site(&world);
    world_set(&world, KIND_SCHED_CONFIG, "name scheduler\nmax_reservation 1");
    start(&world, asking("h_rt=1000", NULL, NULL));
    struct request wide = asking("h_rt=100", "wide", "12");
    wide.reserve = true;
    struct toy *holder = world_submit(&world, wide, 100),
               *longer = world_submit(&world, asking("h_rt=5000", NULL, NULL), 100);
    CU_ASSERT(!world_start_next(&world));
    struct inquiry *inquiry = inquiry_new(world.sched, NULL);
    struct cause cause = inquiry_cause(inquiry, &longer->in_line);
    CU_ASSERT(cause.code == DEMAND_RESERVATION && cause.number == holder->in_line.id);
    CU_ASSERT(inquiry_cause(inquiry, &holder->in_line).code == DEMAND_FULL);
    inquiry_free(inquiry);
    CU_ASSERT(serial_waits_for(&world, "h_rt=10", DEMAND_FITS, ""));
    world_close(&world);
}

static struct request any_request(void)
{
    static const char *const pes[] = { NULL, NULL, "smp", "wide" };
    const char *pe = pes[draw(4)];
    AUTO(freep) char *slots = pe ? xasprintf("%u", 1 + draw(6)) : NULL;
    AUTO(freep) char *resources =
        xasprintf("memory=%u%s%s", draw(4) ? draw(6) : draw(70), draw(4) ? "" : ",lic=1", draw(6) ? "" : ",gpus=1");
    return asking(resources, pe, slots);
}

/* Hosts change during an inquiry. */
TEST(never_and_about_to_start_agree_with_the_scheduler)
{
    struct world world;
    open_site(&world);
    for (int round = 0; round < 60; round++) {
        struct inquiry *inquiry = inquiry_new(world.sched, NULL);
        for (int i = 0; i < 40; i++) {
            if (draw(10) == 0)
                world_set(&world, KIND_HOST, "hostname h0\ncomplex_values memory=%u", draw(30));
            struct toy *toy = world_submit(&world, any_request(), 1 + draw(5));
            enum demand_cause code = inquiry_cause(inquiry, &toy->in_line).code;
            CU_ASSERT((code == DEMAND_NEVER) == !sched_could_ever_start(world.sched, &toy->in_line));
            CU_ASSERT((code == DEMAND_FITS) == sched_would_fit(world.sched, &toy->request, VIEW_NOW, NULL));
            if (code != DEMAND_FITS || draw(8))
                world_end(&world, toy);
        }
        inquiry_free(inquiry);
        world_advance(&world, 1);
    }
    world_close(&world);
}

TEST(a_sieve_gives_what_each_instance_would_say)
{
    static const char *const relations[] = { "<=", "<", ">=", ">", "==", "!=" };
    for (size_t i = 0; i < ARRAY_SIZE(relations); i++) {
        struct world world;
        world_open(&world);
        world_set(&world, KIND_COMPLEX, "name size\nshortcut size\ntype INT\nrelop %s\nrequestable YES", relations[i]);
        world_add_hosts(&world, 70, 1);
        for (uint32_t host = 0; host < 66; host++)
            world_set(&world, KIND_HOST, "hostname h%u\ncomplex_values size=%d", host, (int)draw(12) - 2);
        struct sieve sieve = { world.sched };
        for (int size = -3; size < 12; size++) {
            struct toy *toy = world_submit(&world, asking(kept(xasprintf("size=%d", size)), NULL, NULL), 1);
            struct outlook outlook = outlook_at_present(world.sched, VIEW_NOW);
            const struct want *want = toy->in_line.category->hard.items;
            struct offer offer;
            sieve_sync(&sieve);
            const struct instance_set *set = sieve_granting(&sieve, want, VIEW_NOW);
            EACH (struct instance, instance, sched_instances(world.sched))
                CU_ASSERT(
                    (set_next(set, instance->index) == instance->index) ==
                    (match_want(world.sched, &(struct site){ instance->node, instance, &outlook }, want, &offer) > 0));
            uint32_t samples[4], count = set_sample(set, 4, samples);
            CU_ASSERT(count == MIN(4, set_count_shared(set, set)));
            for (uint32_t k = 0; k < count; k++)
                CU_ASSERT(set_next(set, samples[k]) == samples[k] && (k == 0 || samples[k] > samples[k - 1]));
        }
        sieve_clear(&sieve);
        world_close(&world);
    }
}
