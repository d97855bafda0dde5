/* Reading resource maps, and granting their ids while they are edited. */
#include "model/rsmap.h"
#include "model/run.h"
#include "unit.h"
#include "world.h"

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

static void set_complex(struct world *world, const char *name, const char *type, const char *consumable)
{
    world_set(world, KIND_COMPLEX, "name %s\nshortcut %s\ntype %s\nrelop <=\nrequestable YES\nconsumable %s", name,
              name, type, consumable);
}

static void set_maps(struct world *world, const char *host, const char *maps)
{
    world_set(world, KIND_HOST, "hostname %s\ncomplex_values %s", host, maps);
}

static void open_with_maps(struct world *world, const char *maps)
{
    world_open(world);
    world_add_hosts(world, 1, 20);
    set_complex(world, "gpu", "RSMAP", "YES");
    set_complex(world, "new_gpu", "RSMAP", "YES");
    set_complex(world, "port", "RSMAP", "YES");
    set_maps(world, "h0", maps);
}

static struct toy *start_job(struct world *world, struct request request)
{
    struct toy *toy = world_submit(world, request, 100);
    CU_ASSERT_FATAL(world_start_next(world) == toy);
    return toy;
}

/* The ids that jobs with this request get until none fits. A job without any shows as "-". They then end. */
static const char *on_offer(struct world *world, const char *resources)
{
    AUTO(strv_free) struct strv ids = { 0 };
    uint32_t before = world->alive.count;
    for (struct toy *toy;
         world_submit(world, request_of("u", NULL, resources), 100), (toy = world_start_next(world));) {
        const struct vec *grants = &toy->allocation->map_grants;
        strv_push(&ids, grants->count ? ((struct map_grant *)grants->items[0])->id : "-");
    }
    while (world->alive.count > before)
        world_end(world, world->alive.items[world->alive.count - 1]);
    return joined(&ids, " ");
}

#define FILE_0 "[devices=/dev/nvidia0:rw;/dev/nvidiactl:rw]"
#define FILE_1 "[devices=/dev/nvidia1:rw;/dev/nvidiactl:rw]"

TEST(a_card_stays_taken_however_its_map_is_edited)
{
    /* A job has the first id of the first map. Then come the new maps, a request, and the ids that are left for it. */
    static const char *const cases[][4] = {
        { "gpu=2(gpu0 gpu1)", "gpu=2(card0 card1)", "gpu=1", "card1" },
        { "gpu=2(gpu0 gpu1)", "gpu=2(card1 card0)", "gpu=1", "card1" },
        { "gpu=2(gpu0 gpu1)", "gpu=2(spare gpu1)", "gpu=1", "gpu1" },
        { "gpu=2(a b)", "gpu=2(c b)", "gpu=1", "b" },
        { "gpu=2(a b)", "gpu=2(c d)", "gpu=1", "" },
        { "gpu=1(a)", "gpu=2(c a)", "gpu=1", "c" },
        { "gpu=1(a" FILE_0 ")", "gpu=3(a" FILE_0 " b" FILE_0 " c" FILE_1 ")", "gpu=1", "c" },
        { "gpu=2(a" FILE_0 " b" FILE_0 ")", "gpu=2(b" FILE_0 " a" FILE_0 ")", "gpu=1", "b" },
        { "gpu=2(a a)", "gpu=2(b b)", "gpu=1", "b" },
        { "gpu=2(a" FILE_0 " b" FILE_1 ")", "gpu=2(c" FILE_0 " d" FILE_1 ")", "gpu=1", "d" },
        { "gpu=2(a" FILE_0 " b" FILE_1 ")", "gpu=2(b" FILE_0 " a" FILE_1 ")", "gpu=1", "a" },
        { "gpu=2(a" FILE_0 " b" FILE_1 ")", "gpu=2", "gpu=1", "1" },
        { "gpu=2", "gpu=2(1[uuid=GPU-x,devices=/dev/nvidia0] 0[uuid=GPU-y,devices=/dev/nvidia1])", "gpu=1", "0" },
        { "gpu=2(gpu0 gpu1)", "gpu=2(gpu0[uuid=GPU-x] gpu1[uuid=GPU-y])", "gpu=1", "gpu1" },
        { "gpu=2(a[uuid=GPU-x] b[uuid=GPU-y])", "gpu=2(GPU-x GPU-y)", "gpu=1", "GPU-y" },
        { "gpu=2(a[uuid=GPU-x] b[uuid=GPU-y])", "gpu=2(b[uuid=GPU-x] a[uuid=GPU-y])", "gpu=1", "a" },
        { "gpu=2(GPU-x" FILE_0 " GPU-y" FILE_1 ")", "gpu=3(MIG-a" FILE_0 " MIG-b" FILE_0 " GPU-y" FILE_1 ")", "gpu=1",
          "GPU-y" },
        { "gpu=2(MIG-a" FILE_0 " MIG-b" FILE_0 ")", "gpu=2(x[uuid=MIG-a] MIG-b" FILE_0 ")", "gpu=1", "MIG-b" },
        { "gpu=2(gpu0 gpu1)", "new_gpu=2(gpu0 gpu1)", "new_gpu=1", "gpu1" },
        { "gpu=2(a" FILE_0 " b" FILE_1 ")", "gpu=1(b" FILE_1 "),new_gpu=1(c" FILE_0 ")", "new_gpu=1", "" },
        { "gpu=1(a" FILE_0 ")", "gpu=1(a" FILE_0 "),new_gpu=2(c" FILE_0 " d" FILE_1 ")", "new_gpu=1", "d" },
        { "gpu=2", "gpu=2,port=2", "port=1", "0 1" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct world world;
        open_with_maps(&world, cases[i][1]);
        AUTO(freep) char *all = xstrdup(on_offer(&world, cases[i][2]));
        set_maps(&world, "h0", cases[i][0]);
        struct toy *holder = start_job(&world, request_of("u", NULL, "gpu=1"));
        set_maps(&world, "h0", "NONE");
        ASSERT_TEXT(on_offer(&world, "gpu=1"), "");
        set_maps(&world, "h0", cases[i][1]);
        ASSERT_TEXT(on_offer(&world, cases[i][2]), cases[i][3]);
        world_end(&world, holder);
        ASSERT_TEXT(on_offer(&world, cases[i][2]), all);
        world_close(&world);
    }
}

TEST(a_card_stays_taken_when_its_map_moves_to_the_cluster_and_back)
{
    struct world world;
    open_with_maps(&world, "gpu=3(a b c)");
    start_job(&world, request_of("u", NULL, "gpu=1"));
    set_maps(&world, "h0", "NONE");
    set_maps(&world, "global", "gpu=3(a b c)");
    ASSERT_TEXT(on_offer(&world, "gpu=1"), "b c");
    start_job(&world, request_of("u", NULL, "gpu=1"));
    set_maps(&world, "h0", "gpu=3(a b c)");
    ASSERT_TEXT(on_offer(&world, "gpu=1"), "c");
    world_close(&world);
}

TEST(a_job_waits_for_ids_when_the_complex_counts_otherwise)
{
    struct world world;
    struct request wide = request_of("u", NULL, "gpu=1");
    wide.pe = xstrdup("wide");
    wide.slot_range = xstrdup("2");
    open_with_maps(&world, "gpu=3");
    start_job(&world, wide);
    set_complex(&world, "gpu", "INT", "YES");
    ASSERT_TEXT(on_offer(&world, "gpu=1"), "-");
    set_complex(&world, "gpu", "RSMAP", "JOB");
    ASSERT_TEXT(on_offer(&world, "gpu=1"), "2");
    ASSERT_TEXT(on_offer(&world, "gpu=2"), "");
    world_close(&world);
}

TEST(two_maps_of_one_card_serve_jobs_that_ask_for_both)
{
    struct world world;
    open_with_maps(&world, "gpu=2(a" FILE_0 " a" FILE_0 "),new_gpu=2(b" FILE_0 " b" FILE_0 ")");
    ASSERT_TEXT(on_offer(&world, "gpu=1,new_gpu=1"), "a a");
    world_close(&world);
}

TEST(ids_can_be_held_without_a_run)
{
    struct world world;
    AUTO(vec_free) struct vec grants = { 0 };
    struct map_grant grant = { "gpu", "gpu0", "h0" };
    vec_push(&grants, &grant);
    open_with_maps(&world, "gpu=2(gpu0 gpu1)");
    sched_hold_ids(world.sched, &grants);
    ASSERT_TEXT(on_offer(&world, "gpu=1"), "gpu1");
    set_maps(&world, "h0", "gpu=2");
    ASSERT_TEXT(on_offer(&world, "gpu=1"), "1");
    struct toy *waiting = world_submit(&world, request_of("u", NULL, "gpu=2"), 100);
    CU_ASSERT(!world_start_next(&world));
    sched_release_ids(world.sched, &grants);
    CU_ASSERT(world_start_next(&world) == waiting);
    world_close(&world);
}
