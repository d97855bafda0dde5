/* A scheduler that follows each change to the catalog, beside one that builds all anew, on seeded random histories. */
#include "unit.h"
#include "world.h"

#define HOSTS 5U
#define PICK(...) ((const char *[]){ __VA_ARGS__ }[draw(ARRAY_SIZE(((const char *[]){ __VA_ARGS__ })))])
#define BOTH(world, worlds) for (struct world *world = (worlds); world < (worlds) + 2; world++)

static void set_both(struct world worlds[2], enum kind kind, char *text)
{
    BOTH (world, worlds)
        world_set(world, kind, "%s", text);
    free(text);
}

static void remove_both(struct world worlds[2], enum kind kind, const char *name)
{
    BOTH (world, worlds) {
        if (catalog_check_remove(&world->catalog, kind, name, &(struct error){ 0 }) < 0)
            return;
        catalog_remove(&world->catalog, kind, name);
        world_changed(world, kind, name);
    }
}

static char *complex_text(const char *name, const char *type, const char *rest)
{
    return xasprintf("name %s\nshortcut %s\ntype %s\nrelop %s\n%s", name, name, type,
                     streq(type, "STRING") ? "==" : "<=", rest);
}

static void change_queue(struct world worlds[2])
{
    const char *name = PICK("a", "b", "q");
    const char *line =
        PICK("hostlist @one", "hostlist @all", "hostlist h0 @two", "hostlist h4", "slots 2", "slots 1,[h1=3]",
             "slots 1,[h1=3],[h2=0]", "slots 2,[@one=1],[@two=3]", "slots 2,[@one=1],[@two=3],[h2=4]",
             "seq_no 3,[h0=9],[h3=1]", "seq_no 3,[h0=0],[h3=1]", "user_lists NONE", "user_lists s0 s1 s2 s3 s4",
             "user_lists NONE,[@two=s0 s2 s3 s4 s5]", "xuser_lists NONE,[h1=s1]", "complex_values disk=3,[h2=disk=1]",
             "complex_values NONE", "pe_list wide", "h_rt INFINITY,[h3=50]");
    set_both(worlds, KIND_QUEUE, xasprintf("qname %s\nload_thresholds NONE\n%s", name, line));
}

static void change_host(struct world worlds[2])
{
    uint32_t host = draw(HOSTS);
    set_both(worlds, KIND_HOST,
             xasprintf("hostname h%u\n%s", host,
                       PICK("complex_values NONE", "complex_values disk=2", "complex_values disk=5,slots=2",
                            "complex_values card=2(x y)", "complex_values card=2(y z)",
                            "complex_values card=2(x[model=old] y[model=new])", "user_lists s1", "user_lists NONE")));
}

static void change_quota(struct world worlds[2])
{
    const char *name = PICK("first", "second"), *rules[3];
    uint32_t count = 1 + draw(ARRAY_SIZE(rules));
    for (uint32_t i = 0; i < count; i++)
        rules[i] =
            PICK("users {*} to slots=2", "users @s1 to slots=1", "hosts {@one} to slots=1", "hosts h1,h2 to slots=2",
                 "queues {*} to slots=3", "pes {*} to slots=2", "users ann hosts !h0 to disk=1");
    BOTH (world, worlds) {
        struct quota_set *set = object_new(&quota_set_type);
        text_replace(&set->name, name);
        set->enabled = true;
        for (uint32_t i = 0; i < count; i++)
            strv_push(&set->rules, rules[i]);
        catalog_put(&world->catalog, KIND_QUOTA, set);
        world_changed(world, KIND_QUOTA, name);
    }
}

static void change_other(struct world worlds[2])
{
    uint32_t choice = draw(8), number = draw(6);
    const char *name = PICK("extra", "spare");
    if (choice < 2)
        set_both(worlds, KIND_HOSTGROUP,
                 xasprintf("group_name %s\nhostlist h%u h%u", choice ? "@one" : "@two", number % HOSTS, draw(HOSTS)));
    else if (choice < 4)
        set_both(worlds, KIND_USERSET,
                 xasprintf("name s%u\n%s", number,
                           PICK("entries ann", "entries bob", "entries @staff", "type ACL DEPT", "type ACL")));
    else if (choice == 4)
        set_both(worlds, KIND_COMPLEX,
                 complex_text(name, "INT",
                              PICK("requestable YES\nconsumable NO\ndefault NONE", "requestable FORCED",
                                   "consumable YES\ndefault 1")));
    else if (choice == 5)
        remove_both(worlds, KIND_COMPLEX, name);
    else if (choice == 6)
        set_both(worlds, KIND_PE, xasprintf("pe_name wide\nslots %u", 2 + number));
    else
        remove_both(worlds, number % 2 ? KIND_QUEUE : KIND_QUOTA, number % 2 ? "b" : "first");
}

static void submit_or_end(struct world worlds[2])
{
    const char *user = PICK("ann", "bob"), *queues = PICK("", "", "*@@one");
    const char *resources = PICK("", "", "disk=1", "card=1", "card=1,model=new", "extra=1", "h_rt=100");
    uint32_t wide = draw(5), alive = worlds->alive.count, victim = draw(12);
    BOTH (world, worlds) {
        if (victim < alive) {
            world_end(world, world->alive.items[victim]);
            continue;
        }
        struct request request = request_of(user, NULL, resources);
        request.reserve = victim % 2;
        strv_split(&request.hard_queues, queues, ",");
        request.pe = wide ? NULL : xstrdup("wide");
        request.slot_range = wide ? NULL : xstrdup("2");
        world_submit(world, request, 1000);
    }
}

static void put_quota_use(const struct quota_use *use, void *lines)
{
    strv_push_owned(lines, xasprintf("%s %s %s %s", use->rule_label, text_or(use->holders[FILTER_HOSTS], ""), use->used,
                                     use->limit));
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* All that can be seen of it. */
static char *describe(struct world *world)
{
    AUTO(strv_free) struct strv lines = { 0 };
    sched_describe_quotas(world->sched, put_quota_use, &lines);
    if (lines.count)
        qsort(lines.items, lines.count, sizeof *lines.items, compare_lines);
    EACH (struct node, node, sched_nodes(world->sched))
        strv_push(&lines, node->name);
    EACH (struct instance, instance, sched_instances(world->sched)) {
        strv_push_owned(&lines, xasprintf("%s %u %d", instance->name, instance->state, instance->open));
        sched_describe_offers(world->sched, instance->node, instance, NULL, &lines);
    }
    EACH (struct toy, toy, &world->alive) {
        strv_push(&lines, sched_job_department(world->sched, &toy->in_line));
        if (!toy->allocation) {
            strv_push(&lines, world_why(world, toy, false));
            continue;
        }
        strv_push(&lines, toy->allocation->shares[0].instance->name);
        EACH (struct map_grant, grant, &toy->allocation->map_grants)
            strv_push(&lines, grant->id);
    }
    return xstrdup(joined(&lines, "\n"));
}

static bool instances_have_their_values(struct world *world)
{
    EACH (struct instance, instance, sched_instances(world->sched)) {
        if (instance->state & INSTANCE_ORPHANED)
            continue;
        AUTO(queue_freep) struct queue *expected = catalog_queue_on_host(
            &world->catalog, catalog_find(&world->catalog, KIND_QUEUE, instance->values->name), instance->node->name);
        if (!object_equal(&queue_type, expected, instance->values))
            return false;
    }
    return true;
}

static void open_both(struct world worlds[2], uint32_t reservations)
{
    BOTH (world, worlds) {
        world_open(world);
        world->rebuilds = world != worlds;
        world_add_hosts(world, HOSTS, 2);
        world_set(world, KIND_SCHED_CONFIG, "name scheduler\nmax_reservation %u\ndefault_duration 100", reservations);
        sched_report(world->sched, "h1", &(struct strv){ (char *[]){ "num_proc=1", "spare=4", NULL }, 2 });
    }
    set_both(worlds, KIND_COMPLEX, complex_text("disk", "INT", "requestable YES\nconsumable YES"));
    set_both(worlds, KIND_COMPLEX, complex_text("card", "RSMAP", "requestable YES\nconsumable YES"));
    set_both(worlds, KIND_COMPLEX, complex_text("model", "STRING", "requestable YES"));
    set_both(worlds, KIND_HOSTGROUP, xstrdup("group_name @one\nhostlist h1 h2"));
    set_both(worlds, KIND_HOSTGROUP, xstrdup("group_name @two\nhostlist h2 h3"));
    set_both(worlds, KIND_HOSTGROUP, xstrdup("group_name @all\nhostlist h0 @one @two"));
    for (int i = 0; i < 6; i++)
        set_both(worlds, KIND_USERSET, xasprintf("name s%d", i));
}

static void (*const actions[])(struct world[2]) = { change_queue,  change_queue, change_host,   change_quota,
                                                    change_other,  change_other, submit_or_end, submit_or_end,
                                                    submit_or_end, submit_or_end };

TEST(following_each_change_ends_where_a_rebuild_does)
{
    uint32_t starts = 0;
    for (int history = 0; history < 12; history++) {
        struct world worlds[2];
        open_both(worlds, 0);
        for (int step = 0; step < 200; step++) {
            actions[draw(ARRAY_SIZE(actions))](worlds);
            BOTH (world, worlds)
                while (world_start_next(world))
                    starts++;
            AUTO(freep) char *followed = describe(&worlds[0]), *rebuilt = describe(&worlds[1]);
            ASSERT_TEXT(followed, rebuilt);
            CU_ASSERT_FATAL(streq(followed, rebuilt) && instances_have_their_values(worlds));
        }
        BOTH (world, worlds)
            world_close(world);
    }
    CU_ASSERT(starts > 300);
}

/* Reservations outlast a change that does not concern them, so here the two may differ on the way. */
TEST(changes_under_reservations_leave_nothing_booked)
{
    uint32_t most_reserved = 0;
    for (int history = 0; history < 12; history++) {
        struct world worlds[2];
        open_both(worlds, 4);
        for (int step = 0; step < 200; step++) {
            actions[draw(ARRAY_SIZE(actions))](worlds);
            BOTH (world, worlds)
                while (world_start_next(world))
                    most_reserved = MAX(most_reserved, sched_totals(world->sched).reservations);
        }
        BOTH (world, worlds)
            while (world->alive.count)
                world_end(world, world->alive.items[0]);
        AUTO(freep) char *followed = describe(&worlds[0]), *rebuilt = describe(&worlds[1]);
        ASSERT_TEXT(followed, rebuilt);
        BOTH (world, worlds)
            world_close(world);
    }
    CU_ASSERT(most_reserved > 1);
}

TEST(a_job_follows_a_host_group_that_only_it_names)
{
    struct world world;
    struct request request = request_of("ann", NULL, "");
    world_open(&world);
    world_add_hosts(&world, 2, 1);
    strv_push(&request.hard_queues, "q@@late");
    struct toy *toy = world_submit(&world, request, 10);
    CU_ASSERT(!world_start_next(&world));
    world_set(&world, KIND_HOSTGROUP, "group_name @late\nhostlist h1");
    CU_ASSERT_FATAL(world_start_next(&world) == toy);
    ASSERT_TEXT(toy->allocation->shares[0].instance->name, "q@h1");
    world_close(&world);
}

TEST(a_long_userset_admits_the_same_users_as_a_short_one)
{
    struct world world;
    AUTO(buf_free) struct buf others = { 0 };
    for (int i = 0; i < 100; i++)
        buf_printf(&others, ",user%d", i);
    world_open(&world);
    world_add_hosts(&world, 1, 9);
    world_set(&world, KIND_USERSET, "name long\nentries ann%s", others.data);
    world_set(&world, KIND_QUEUE, "qname q\nuser_lists long");
    struct toy *ann = world_submit(&world, request_of("ann", NULL, ""), 10);
    struct toy *bob = world_submit(&world, request_of("bob", NULL, ""), 10);
    CU_ASSERT(world_start_next(&world) == ann && !world_start_next(&world));
    ASSERT_TEXT(world_why(&world, bob, false), "has no permission for cluster queue \"q\"");
    world_set(&world, KIND_USERSET, "name long\nentries @staff%s", others.data);
    CU_ASSERT(world_start_next(&world) == bob);
    world_close(&world);
}

TEST(of_many_quota_rules_the_first_that_covers_a_job_counts)
{
    struct world world;
    struct quota_set *set = object_new(&quota_set_type);
    world_open(&world);
    world_add_hosts(&world, 2, 9);
    text_replace(&set->name, "many");
    set->enabled = true;
    for (int i = 0; i < 130; i++)
        strv_push_owned(&set->rules,
                        i % 2 ? xasprintf("users user%d to slots=0", i) : xasprintf("hosts other%d to slots=0", i));
    strv_push(&set->rules, "hosts H1 to slots=2");
    strv_push(&set->rules, "hosts {*} to slots=1");
    catalog_put(&world.catalog, KIND_QUOTA, set);
    world_changed(&world, KIND_QUOTA, "many");
    struct toy *last = NULL;
    for (int i = 0; i < 4; i++)
        last = world_submit(&world, request_of("ann", NULL, ""), 10);
    world_advance(&world, 1);
    CU_ASSERT(sched_totals(world.sched).running == 3);
    ASSERT_TEXT(world_why(&world, last, false), "cannot run because it exceeds limit \"////h0/\" in rule \"many/132\"\n"
                                                "cannot run because it exceeds limit \"/////\" in rule \"many/131\"");
    world_close(&world);
}
