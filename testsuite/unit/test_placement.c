/* Where the scheduler puts jobs with scopes, bindings, masks, m_mem_free, d_rt and -tcon. */
#include "base/clock.h"
#include "unit.h"
#include "world.h"

#include "model/card.h"
#include "model/rsmap.h"

#define TWO_SOCKETS "SNXYCTTYCTTNXYCTTYCTTSNXYCTTCTTNXYETET"

static void report(struct world *world, const char *host, const char *values)
{
    AUTO(strv_free) struct strv load = { 0 };
    strv_split(&load, values, " ");
    sched_report(world->sched, host, &load);
}

static void set_config(struct world *world, const char *key, const char *value)
{
    struct config_text *text = object_copy(&config_text_type, catalog_find(&world->catalog, KIND_CONFIG, GLOBAL));
    pairs_set(&text->entries, key, value);
    catalog_put(&world->catalog, KIND_CONFIG, text);
    world_changed(world, KIND_CONFIG, GLOBAL);
}

static void add_consumable(struct world *world, const char *name, const char *type, const char *consumable)
{
    world_set(world, KIND_COMPLEX, "name %s\nshortcut %s\ntype %s\nrelop <=\nrequestable YES\nconsumable %s\ndefault 0",
              name, name, type, consumable);
}

static struct request parallel(const char *slots, const char *resources, const char *master, const char *slaves)
{
    struct request request = request_of("ann", NULL, resources);
    request.pe = xstrdup("wide");
    request.slot_range = xstrdup(slots);
    strv_split(&request.master_hard, master, ",");
    strv_split(&request.slave_hard, slaves, ",");
    return request;
}

static struct request bound(uint32_t amount, const char *unit, const char *resources)
{
    struct request request = request_of("ann", NULL, resources);
    request.bind_amount = amount;
    request.bind_unit = xstrdup(unit);
    return request;
}

/* host=slots[:threads] for each share, or "waits". */
static const char *places(const struct toy *toy)
{
    struct buf text = { 0 };
    buf_puts(&text, toy->allocation ? "" : "waits");
    for (uint32_t i = 0; toy->allocation && i < toy->allocation->count; i++) {
        const struct share *share = &toy->allocation->shares[i];
        buf_printf(&text, "%s%s=%u", i ? " " : "", share->instance->node->name, share->slots);
        for (uint32_t k = 0; k < share->threads.count; k++)
            buf_printf(&text, "%c%u", k ? ',' : ':', share->threads.items[k]);
    }
    return kept(buf_take(&text));
}

static struct toy *start(struct world *world, struct request request)
{
    struct toy *toy = world_submit(world, request, 100);
    world_advance(world, 0);
    return toy;
}

/* Where it runs if it is alone. */
static const char *try(struct world *world, struct request request)
{
    struct toy *toy = start(world, request);
    const char *text = places(toy);
    world_end(world, toy);
    return text;
}

static struct request with_rules(struct request request, const char *rule, const char *master, const char *slaves)
{
    request.rule = xstrdup(rule);
    request.master_rule = xstrdup(master);
    request.slave_rule = xstrdup(slaves);
    return request;
}

TEST(par_replaces_the_allocation_rule_for_all_or_for_a_scope)
{
    static const char *const cases[][5] = {
        { "4", "2", NULL, NULL, "h0=2 h1=2" },
        { "4", "$round_robin", NULL, NULL, "h0=2 h1=1 h2=1" },
        { "5", "$pe_slots", NULL, NULL, "waits" },
        { "5", NULL, "1", "4", "h0=1 h1=4" },
        { "6", NULL, "1", "4", "waits" },
        { "2-12", NULL, "1", "3", "h0=1 h1=3 h2=3" },
        { "6", NULL, "1", NULL, "h0=1 h1=4 h2=1" },
        { "7", NULL, NULL, "2", "h0=3 h1=2 h2=2" },
        { "5", NULL, "2", "$pe_slots", "h0=2 h1=3" },
        { "5", "$round_robin", "1", NULL, "h0=1 h1=2 h2=2" },
        { "1", NULL, "1", "4", "h0=1" },
    };
    struct world world;
    world_open(&world);
    world_add_hosts(&world, 3, 4);
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        ASSERT_TEXT(try(&world, with_rules(parallel(cases[i][0], "", "", ""), cases[i][1], cases[i][2], cases[i][3])),
                    cases[i][4]);
    world_close(&world);
}

TEST(the_master_makes_way_for_the_slaves_and_each_has_its_own_requests)
{
    struct world world;
    world_open(&world);
    add_consumable(&world, "gpu", "RSMAP", "YES");
    add_consumable(&world, "disk", "INT", "HOST");
    world_add_hosts(&world, 3, 4);
    world_set(&world, KIND_HOST, "hostname h0\ncomplex_values gpu=4,disk=1");
    world_set(&world, KIND_HOST, "hostname h1\ncomplex_values disk=1");
    ASSERT_TEXT(try(&world, with_rules(parallel("5", "", "", "gpu=1"), NULL, "1", "4")), "h1=1 h0=4");
    ASSERT_TEXT(try(&world, parallel("3", "", "hostname=h2", "gpu=2")), "h2=1 h0=2");
    ASSERT_TEXT(try(&world, parallel("4", "gpu=1", "gpu=2", "")), "waits");
    ASSERT_TEXT(try(&world, parallel("4", "gpu=1", "gpu=0", "")), "h0=4");

    struct toy *first = start(&world, parallel("6", "", "", "disk=1"));
    ASSERT_TEXT(places(first), "h0=4 h1=2");
    struct toy *second = start(&world, parallel("2", "", "", "disk=1"));
    ASSERT_CONTAINS(world_why(&world, second, true), "For its master:\n");
    ASSERT_CONTAINS(world_why(&world, second, true), "q@h1: disk: asks 1, and the host has 0 free");
    world_end(&world, first);
    world_advance(&world, 0);
    ASSERT_TEXT(places(second), "h0=2");
    world_close(&world);
}

TEST(a_run_keeps_what_ign_sreq_on_mhost_spared_it)
{
    struct world world;
    world_open(&world);
    add_consumable(&world, "memory", "INT", "YES");
    world_add_hosts(&world, 2, 4);
    world_set(&world, KIND_HOST, "hostname h0\ncomplex_values memory=3");
    world_set(&world, KIND_HOST, "hostname h1\ncomplex_values memory=4");
    ASSERT_TEXT(try(&world, parallel("6", "", "memory=3", "memory=2")), "waits");
    world_set(&world, KIND_PE, "pe_name wide\nign_sreq_on_mhost TRUE");
    struct toy *job = start(&world, parallel("6", "", "memory=2", "memory=2"));
    ASSERT_TEXT(places(job), "h0=4 h1=2");
    world_set(&world, KIND_PE, "pe_name wide\nign_sreq_on_mhost FALSE");
    world_set(&world, KIND_QUEUE, "qname q\nslots 5");
    sched_invalidate(world.sched);
    ASSERT_TEXT(try(&world, request_of("bob", NULL, "memory=1")), "h0=1");
    ASSERT_TEXT(try(&world, request_of("bob", NULL, "memory=2")), "waits");
    world_close(&world);
}

TEST(a_layout_has_units_and_takes_masks)
{
    static const char *const bad[] = { "", "C", "ST", "SCQ", "S", "SCYT", "NONE" };
    AUTO(layout_free) struct layout host = { 0 }, mask = { 0 };
    bool open[4] = { false };
    for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
        CU_ASSERT_FALSE(layout_parse(bad[i], &host));
    CU_ASSERT(layout_parse("SCTTSCTT", &host) && host.count == 4);
    CU_ASSERT(layout_parse("SCSc", &mask) && layout_has_shape(&host, &mask));
    CU_ASSERT(layout_parse("SCC", &mask) && !layout_has_shape(&host, &mask));
    CU_ASSERT(layout_parse("SCSCC", &mask) && !layout_has_shape(&host, &mask));
    CU_ASSERT(layout_parse("[SCtT][sCTT]", &mask) && layout_has_shape(&host, &mask));
    layout_open(&host, &mask, open);
    CU_ASSERT(!open[0] && open[1] && !open[2] && !open[3]);
}

TEST(each_unit_is_found_and_efficiency_cores_are_never_exchanged)
{
    static const char *const cases[][2] = {
        { "T", "h0=1:0" },       { "C", "h0=1:0,1" },     { "Y", "h0=1:0,1" },
        { "X", "h0=1:0,1,2,3" }, { "N", "h0=1:0,1,2,3" }, { "S", "h0=1:0,1,2,3,4,5,6,7" },
        { "E", "h0=1:12" },      { "ES", "h0=1:12,13" },  { "EY", "h0=1:12,13" },
    };
    struct world world;
    world_open(&world);
    world_add_hosts(&world, 2, 8);
    report(&world, "h0", "m_layout=" TWO_SOCKETS);
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        ASSERT_TEXT(try(&world, bound(1, cases[i][0], "")), cases[i][1]);
    ASSERT_TEXT(try(&world, bound(7, "C", "")), "waits");
    ASSERT_TEXT(try(&world, bound(3, "E", "")), "waits");
    ASSERT_TEXT(try(&world, bound(1, "C", "hostname=h1")), "waits");
    world_close(&world);
}

TEST(a_job_waits_for_whole_units_and_a_restart_keeps_them)
{
    struct world world;
    world_open(&world);
    world_add_hosts(&world, 1, 8);
    report(&world, "h0", "m_layout=SCTTCTTScTTCTT");
    struct toy *thread = start(&world, bound(1, "T", "")), *socket = start(&world, bound(1, "S", ""));
    ASSERT_CONTAINS(world_why(&world, socket, true), "binding: asks 1 sockets, and the host has 0 free");
    ASSERT_TEXT(try(&world, bound(2, "C", "")), "h0=1:2,3,6,7");

    AUTO(vec_free) struct vec grants = { 0 };
    allocation_list_grants(thread->allocation, &grants);
    sched_release(world.sched, thread->allocation);
    thread->allocation = sched_restore(world.sched, &thread->in_line, &thread->request, NULL, &grants,
                                       &(struct vec){ 0 }, world.now * USEC_PER_SEC);
    thread->allocation->owner = thread;
    object_free(&grant_type, grants.items[0]);
    sched_invalidate(world.sched);
    ASSERT_TEXT(try(&world, bound(1, "T", "")), "h0=1:1");
    world_end(&world, thread);
    world_advance(&world, 0);
    ASSERT_TEXT(places(socket), "h0=1:0,1,2,3");
    world_close(&world);
}

TEST(binding_params_and_filters_choose_among_the_cores)
{
    struct world world;
    world_open(&world);
    world_add_hosts(&world, 1, 8);
    report(&world, "h0", "m_layout=SCCSCC");
    struct request filtered = bound(2, "C", ""), other_shape = bound(1, "C", ""), shared = parallel("3", "", "", "");
    filtered.bind_filter = xstrdup("ScCScC");
    other_shape.bind_filter = xstrdup("ScCCC");
    shared.bind_amount = 2;
    shared.bind_type = xstrdup("host");
    ASSERT_TEXT(try(&world, filtered), "h0=1:1,3");
    ASSERT_TEXT(try(&world, other_shape), "waits");
    ASSERT_TEXT(try(&world, shared), "h0=3:0,1");

    set_config(&world, "binding_params", "implicit=true,filter=first_core");
    struct request classic = request_of("ann", NULL, "");
    classic.binding_cores = 2;
    ASSERT_TEXT(try(&world, classic), "h0=1:1,2");
    ASSERT_TEXT(places(start(&world, parallel("2-8", "", "", ""))), "h0=3:1,2,3");
    struct toy *last = start(&world, request_of("ann", NULL, ""));
    ASSERT_TEXT(places(last), "waits");
    set_config(&world, "binding_params", "enabled=false,implicit=true");
    world_advance(&world, 0);
    ASSERT_TEXT(places(last), "h0=1");
    world_close(&world);
}

TEST(a_reservation_keeps_small_jobs_off_its_cores)
{
    struct world world;
    world_open(&world);
    world_set(&world, KIND_SCHED_CONFIG, "name scheduler\nmax_reservation 4");
    world_add_hosts(&world, 1, 8);
    report(&world, "h0", "m_layout=SCCCC");
    start(&world, bound(1, "C", "h_rt=100"));
    struct request whole = bound(1, "S", "h_rt=100");
    whole.reserve = true;
    start(&world, whole);
    ASSERT_TEXT(try(&world, bound(1, "C", "h_rt=1000")), "waits");
    ASSERT_TEXT(try(&world, bound(1, "C", "h_rt=1000,d_rt=20")), "h0=1:1");
    ASSERT_TEXT(try(&world, bound(0, "C", "h_rt=1000")), "h0=1");
    world_set(&world, KIND_QUEUE, "qname q\nd_rt 30");
    ASSERT_TEXT(try(&world, bound(1, "C", "h_rt=1000")), "h0=1:1");
    ASSERT_TEXT(try(&world, bound(0, "C", "d_rt=31")), "waits");
    world_close(&world);
}

/* Two slots for ten minutes, from so many seconds on. */
static bool can_reserve(struct world *world, uint64_t after, struct reservation *ret)
{
    uint64_t now_usec = world->now * USEC_PER_SEC, start_usec = now_usec + after * USEC_PER_SEC;
    reservation_clear(ret);
    *ret = (struct reservation){ .id = 1, .start_usec = start_usec, .end_usec = start_usec + 600 * USEC_PER_SEC };
    ret->request = parallel("2", "", "", "");
    return sched_plan_advance(world->sched, ret, now_usec);
}

TEST(an_advance_reservation_does_not_trust_d_rt)
{
    AUTO(reservation_clear) struct reservation first = { 0 }, second = { 0 };
    struct world world;
    world_open(&world);
    world_add_hosts(&world, 1, 3);
    world_set(&world, KIND_PE, "pe_name wide\nslots 99\nallocation_rule $pe_slots");
    world_set(&world, KIND_QUEUE, "qname q\npe_list wide");
    struct toy *hopeful = start(&world, parallel("2", "h_rt=5000,d_rt=5", "", ""));
    CU_ASSERT(!can_reserve(&world, 1000, &first));
    CU_ASSERT(can_reserve(&world, 6000, &first));
    world_end(&world, hopeful);
    CU_ASSERT_FATAL(can_reserve(&world, 1000, &first));
    sched_add_advance(world.sched, &first);
    ASSERT_TEXT(try(&world, parallel("2", "h_rt=500", "", "")), "h0=2");
    ASSERT_TEXT(try(&world, parallel("2", "h_rt=5000,d_rt=5", "", "")), "waits");
    ASSERT_TEXT(try(&world, parallel("2", "d_rt=5", "", "")), "waits");
    ASSERT_TEXT(places(start(&world, parallel("1", "h_rt=5000,d_rt=5", "", ""))), "h0=1");
    ASSERT_TEXT(try(&world, parallel("1", "h_rt=5000", "", "")), "waits");
    ASSERT_TEXT(try(&world, parallel("2", "h_rt=500", "", "")), "h0=2");
    world_set(&world, KIND_QUEUE, "qname q\nd_rt 5");
    ASSERT_TEXT(try(&world, parallel("1", "h_rt=5000", "", "")), "waits");
    CU_ASSERT(can_reserve(&world, 2000, &second));
    sched_remove_advance(world.sched, 1);
    world_close(&world);
}

TEST(why_names_what_a_further_slot_lacks)
{
    struct world world;
    world_open(&world);
    add_consumable(&world, "lic", "INT", "YES");
    world_add_hosts(&world, 3, 2);
    world_set(&world, KIND_PE, "pe_name wide\nslots 99\nallocation_rule $fill_up");
    world_set(&world, KIND_QUEUE, "qname q\npe_list wide");
    world_set(&world, KIND_HOST, "hostname global\ncomplex_values lic=4");
    ASSERT_CONTAINS(world_why(&world, start(&world, parallel("5", "lic=1", "", "")), true),
                    "q@h1, q@h2: lic: asks 1, and the cluster has 0 free");
    ASSERT_CONTAINS(world_why(&world, start(&world, parallel("2", "", "lic=3", "lic=2")), true),
                    "lic: asks 2, and the cluster has 1 free");
    CU_ASSERT(!strstr(world_why(&world, start(&world, parallel("7", "", "", "")), true), "further slot"));
    world_close(&world);
}

TEST(a_host_stays_a_choice_after_a_trial_has_used_up_the_licences)
{
    struct world world;
    world_open(&world);
    add_consumable(&world, "lic", "INT", "YES");
    world_add_hosts(&world, 3, 2);
    world_set(&world, KIND_PE, "pe_name wide\nslots 99\nallocation_rule $fill_up");
    world_set(&world, KIND_QUEUE, "qname q\npe_list wide");
    world_set(&world, KIND_HOST, "hostname global\ncomplex_values lic=2");
    struct toy *first = start(&world, parallel("2-6", "lic=1", "", ""));
    struct toy *second = start(&world, parallel("2-6", "lic=1", "", ""));
    ASSERT_TEXT(places(first), "h0=2");
    struct request urgent = parallel("2", "hostname=h0", "", "");
    urgent.priority = 1000;
    start(&world, urgent);
    world_end(&world, first);
    world_advance(&world, 0);
    ASSERT_TEXT(places(second), "h1=2");
    world_close(&world);
}

TEST(univas_properties_name_a_card)
{
    AUTO(rsmap_free) struct vec ids = { 0 }, bad = { 0 };
    struct error err;
    CU_ASSERT_FATAL(rsmap_parse("gpu", "2(a[cuda_id=0,device=/dev/nvidia0] b[cuda_id=3])", &ids, &err) == 0);
    const struct rsmap_id *a = ids.items[0], *b = ids.items[1];
    ASSERT_TEXT(pairs_get(&a->properties, RSMAP_DEVICES), "/dev/nvidia0:rw");
    AUTO(card_clear) struct card card = card_of("gpu", false, b->name, &b->properties);
    CU_ASSERT(card.has_number && card.number == 3);
    CU_ASSERT(rsmap_parse("gpu", "1(a[cuda_id=first])", &bad, &err) < 0);
}

TEST(a_mask_is_no_part_of_an_id_and_its_cores_decide_among_ids)
{
    AUTO(rsmap_free) struct vec ids = { 0 };
    struct error err;
    CU_ASSERT_FATAL(rsmap_parse("gpu", "3(a:SCc b:ScC[uuid=x] 0000:3b)", &ids, &err) == 0);
    ASSERT_TEXT(((struct rsmap_id *)ids.items[0])->name, "a");
    ASSERT_TEXT(joined(&((struct rsmap_id *)ids.items[1])->properties, " "), "uuid=x topology_mask=ScC");
    ASSERT_TEXT(((struct rsmap_id *)ids.items[2])->name, "0000:3b");

    struct world world;
    world_open(&world);
    add_consumable(&world, "gpu", "RSMAP", "YES");
    world_add_hosts(&world, 1, 8);
    report(&world, "h0", "m_layout=SCCSCC");
    world_set(&world, KIND_HOST, "hostname h0\ncomplex_values gpu=2(a:SCCScc b:SccSCC)");
    ASSERT_TEXT(try(&world, bound(3, "C", "gpu=1")), "waits");
    ASSERT_TEXT(try(&world, bound(3, "C", "gpu=2")), "h0=1:0,1,2");
    start(&world, bound(1, "C", ""));
    struct toy *job = start(&world, bound(2, "C", "gpu=1"));
    ASSERT_TEXT(places(job), "h0=1:2,3");
    ASSERT_TEXT(((struct map_grant *)job->allocation->map_grants.items[0])->id, "b");
    world_close(&world);
}

TEST(m_mem_free_needs_no_set_up_and_gives_way_to_the_sites_names)
{
    struct world world;
    world_open(&world);
    world_add_hosts(&world, 1, 8);
    report(&world, "h0", "mem_total=8G mem_free=7G");
    ASSERT_TEXT(try(&world, request_of("ann", NULL, "m_mem_free=7.5G")), "waits");
    ASSERT_TEXT(places(start(&world, parallel("2", "m_mem_free=3G", "", ""))), "h0=2");
    ASSERT_TEXT(try(&world, request_of("ann", NULL, "m_mem_free=2G,m_mem_total=8G")), "h0=1");
    struct toy *third = start(&world, request_of("ann", NULL, "m_mem_free=3G"));
    ASSERT_CONTAINS(world_why(&world, third, true), "m_mem_free: asks 3G, and the host has 2.000G free");
    world_set(&world, KIND_HOST, "hostname h0\ncomplex_values m_mem_free=9G");
    world_advance(&world, 0);
    ASSERT_TEXT(places(third), "h0=1");

    world_set(&world, KIND_COMPLEX, "name mem_free\nshortcut mfree");
    ASSERT_TEXT(catalog_find_complex(&world.catalog, "mfree")->name, "mem_free");
    ASSERT_TEXT(try(&world, request_of("ann", NULL, "m_mem_free=1G")), "waits");
    world_set(&world, KIND_COMPLEX, "name mem_free\nshortcut mf");
    ASSERT_TEXT(catalog_find_complex(&world.catalog, "mfree")->name, "m_mem_free");
    world_close(&world);
}

TEST(tasks_that_start_together_wait_until_all_fit)
{
    struct world world;
    world_open(&world);
    world_add_hosts(&world, 2, 2);
    struct toy *other = start(&world, request_of("bob", NULL, ""));
    struct request four = request_of("ann", NULL, ""), five = request_of("ann", NULL, "");
    four.together = 4;
    five.together = 5;
    struct toy *hopeless = start(&world, five), *array = start(&world, four);
    ASSERT_TEXT(places(array), "waits");
    ASSERT_CONTAINS(world_why(&world, array, true), "Its 4 tasks start together (-tcon), and there is room for 3.");
    ASSERT_CONTAINS(world_why(&world, hopeless, true), "It can never start");
    world_end(&world, other);

    struct decision decisions[4];
    for (int i = 0; i < 4; i++) {
        while ((decisions[i] = sched_next(world.sched, world.now * USEC_PER_SEC)).kind == DECISION_PENDING)
            continue;
        CU_ASSERT_FATAL(decisions[i].job == &array->in_line && decisions[i].is_followed == (i < 3));
        decisions[i].allocation->owner = array;
        array->allocation = decisions[i].allocation;
    }
    for (int i = 0; i < 3; i++)
        sched_release(world.sched, decisions[i].allocation);
    world_close(&world);
}

TEST(a_queue_takes_the_classes_of_its_list_and_a_quota_counts_each)
{
    struct world world;
    world_open(&world);
    world_add_hosts(&world, 1, 8);
    world_set(&world, KIND_QUEUE, "qname q\njc_list short,long.big");
    struct quota_set *set = object_new(&quota_set_type);
    text_replace(&set->name, "each");
    set->enabled = true;
    strv_push(&set->rules, "jcs {*} to slots=1");
    catalog_put(&world.catalog, KIND_QUOTA, set);
    world_changed(&world, KIND_QUOTA, "each");
    static const char *const cases[][2] = {
        { NULL, "waits" }, { "long", "waits" }, { "long.big", "h0=1" }, { "short.x", "h0=1" }, { "short", "waits" }
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct request request = request_of("ann", NULL, "");
        request.job_class = xstrdup(cases[i][0]);
        ASSERT_TEXT(places(start(&world, request)), cases[i][1]);
    }
    world_close(&world);
}
