/* What the policies deliver over time, on a virtual clock. */
#include "unit.h"
#include "world.h"

#include <math.h>

#define HOUR 3600

static const struct {
    const char *project, *user;
    uint32_t project_shares, shares;
} people[] = { { "p1", "u1", 4000, 500 }, { "p1", "u2", 4000, 300 }, { "p1", "u3", 4000, 200 },
               { "p2", "u4", 3500, 600 }, { "p2", "u5", 3500, 400 }, { "p3", "u6", 2500, 700 },
               { "p3", "u7", 2500, 300 } };

static void plant_tree(struct world *world)
{
    struct share_tree *tree = object_new(&share_tree_type);
    text_replace(&tree->name, SHARE_TREE_NAME);
    share_tree_add(tree, 0, "Root");
    for (size_t i = 0; i < ARRAY_SIZE(people); i++) {
        world_set(world, KIND_PROJECT, "name %s", people[i].project);
        world_set(world, KIND_USER, "name %s", people[i].user);
        int found = share_tree_find(tree, people[i].project);
        uint32_t project = found < 0 ? share_tree_add(tree, 0, people[i].project) : (uint32_t)found;
        share_tree_at(tree, project)->shares = people[i].project_shares;
        share_tree_at(tree, share_tree_add(tree, project, people[i].user))->shares = people[i].shares;
    }
    catalog_put(&world->catalog, KIND_SHARE_TREE, tree);
    world_set(world, KIND_SCHED_CONFIG, "name scheduler\nweight_tickets_share 1000000\nhalftime 24");
}

/* Sets each person's part of the slot-hours of a week in which all but `absent` always have jobs waiting. */
static void play_week(size_t absent, double *ret_percent)
{
    struct world world;
    double total = 0;
    world_open(&world);
    world_add_hosts(&world, 10, 10);
    plant_tree(&world);
    for (uint64_t end = world.now + (uint64_t)7 * 24 * HOUR; world.now < end;) {
        uint32_t waiting[ARRAY_SIZE(people)] = { 0 };
        EACH (struct toy, toy, &world.alive) {
            size_t who = (size_t)(toy->request.owner.user[1] - '1');
            waiting[who] += !toy->allocation;
            ret_percent[who] += toy->allocation != NULL;
            total += toy->allocation != NULL;
        }
        for (size_t i = 0; i < ARRAY_SIZE(people); i++)
            for (; i != absent && waiting[i] < 20; waiting[i]++) /* those with small shares have the longest jobs */
                world_submit(&world, request_of(people[i].user, people[i].project, ""),
                             HOUR / 2 + draw((uint32_t)(i + 1) * HOUR));
        world_advance(&world, 300);
    }
    for (size_t i = 0; i < ARRAY_SIZE(people); i++)
        ret_percent[i] *= 100 / total;
    world_close(&world);
}

static void check_near(const char *who, double actual, double target)
{
    if (fabs(actual - target) > 2)
        ASSERT_TEXT(kept(xasprintf("%s got %.1f%%, not %.1f%%", who, actual, target)), "");
    CU_ASSERT(actual > 0);
}

TEST(a_saturated_cluster_delivers_the_shares_of_the_tree_over_a_week)
{
    double got[ARRAY_SIZE(people)] = { 0 };
    play_week(SIZE_MAX, got);
    check_near("p1", got[0] + got[1] + got[2], 40);
    check_near("p2", got[3] + got[4], 35);
    check_near("p3", got[5] + got[6], 25);
    for (size_t i = 0; i < ARRAY_SIZE(people); i++)
        check_near(people[i].user, got[i], people[i].project_shares * people[i].shares / 1e5);
}

TEST(unused_shares_go_to_the_others_of_the_project)
{
    double got[ARRAY_SIZE(people)] = { 0 };
    play_week(3, got);
    check_near("u5", got[4], 35);
}

static double lifetime_cpu(struct world *world)
{
    AUTO(vec_free) struct vec rows = { 0 };
    CU_ASSERT_FATAL(sched_describe_shares(world->sched, world->now * USEC_PER_SEC, &rows));
    double cpu = ((struct share_row *)rows.items[0])->lifetime.of[USAGE_CPU];
    EACH (struct share_row, row, &rows)
        object_free(&share_row_type, row);
    return cpu;
}

TEST(the_usage_of_thousands_of_runs_lags_by_seconds_and_counts_once)
{
    enum { RUNS = 12000, SECONDS = 100, MOST_LAG = 3 };
    struct world world;
    struct share_tree *tree = object_new(&share_tree_type);
    text_replace(&tree->name, SHARE_TREE_NAME);
    share_tree_add(tree, 0, "Root");
    share_tree_add(tree, 0, "default");
    world_open(&world);
    world_add_hosts(&world, 30, RUNS / 30);
    catalog_put(&world.catalog, KIND_SHARE_TREE, tree);
    world_changed(&world, KIND_SHARE_TREE, SHARE_TREE_NAME);
    for (uint32_t i = 0; i < RUNS; i++)
        world_submit(&world, request_of(i % 3 ? "alice" : "bob", NULL, ""), i % 2 ? SECONDS : 10 * SECONDS);
    world_advance(&world, 0);
    for (uint32_t second = 1; second < SECONDS; second++) {
        world_advance(&world, 1);
        CU_ASSERT(lifetime_cpu(&world) <= RUNS * second && lifetime_cpu(&world) + RUNS * MOST_LAG >= RUNS * second);
    }
    world_advance(&world, 1); /* half of them end */
    CU_ASSERT(lifetime_cpu(&world) <= RUNS * SECONDS && lifetime_cpu(&world) >= RUNS * (SECONDS - MOST_LAG));
    sched_invalidate_charges(world.sched);
    CU_ASSERT(lifetime_cpu(&world) == RUNS * SECONDS);
    world_close(&world);
}

/* Users and projects with functional shares, and eight slots. */
static void open_functional(struct world *world)
{
    world_open(world);
    world_add_hosts(world, 2, 4);
    world_set(world, KIND_USER, "name alice\nfshare 100");
    world_set(world, KIND_USER, "name bob\nfshare 300");
    world_set(world, KIND_USER, "name carol\nfshare 10");
    world_set(world, KIND_PROJECT, "name ocean\nfshare 70");
    world_set(world, KIND_PROJECT, "name ice\nfshare 20");
    world_set(world, KIND_SCHED_CONFIG,
              "name scheduler\nweight_tickets_functional 10000\nmax_functional_jobs_to_schedule 6\n"
              "max_pending_tasks_per_job 4");
}

static int compare_ids(const void *a, const void *b)
{
    return (int)(*(struct allocation *const *)a)->job->id - (int)(*(struct allocation *const *)b)->job->id;
}

/* The jobs that get the free slots, by number. A toy's seconds stand for its tasks. */
static const char *fill(struct world *world, bool disturbed)
{
    AUTO(vec_free) struct vec started = { 0 };
    struct buf text = { 0 };
    for (struct decision next; (next = sched_next(world->sched, world->now * USEC_PER_SEC)).kind != DECISION_NONE;) {
        if (next.kind != DECISION_START)
            continue;
        vec_push(&started, next.allocation);
        sched_job_set_ready(world->sched, next.job, --CONTAINER_OF(next.job, struct toy, in_line)->seconds > 0);
        if (disturbed) { /* by the clock and by qstat */
            sched_rank(world->sched);
            if (started.count == 3)
                sched_tick(world->sched, world->now * USEC_PER_SEC);
        }
    }
    vec_sort(&started, compare_ids);
    EACH (struct allocation, allocation, &started) {
        buf_printf(&text, "%s%u", text.size ? " " : "", allocation->job->id);
        sched_release(world->sched, allocation);
    }
    return kept(buf_take(&text));
}

static uint32_t tasks_of(const struct sched_job *job, UNUSED void *context)
{
    return (uint32_t)CONTAINER_OF(job, struct toy, in_line)->seconds;
}

/* The figures are those of conformance/policy/who-starts-first. */
TEST(an_array_counts_as_its_first_tasks)
{
    struct world world;
    open_functional(&world);
    world.sched->hooks.ready_tasks = tasks_of;
    world_submit(&world, request_of("alice", "ocean", ""), 9)->in_line.is_array = true;
    world_submit(&world, request_of("bob", "ice", ""), 9)->in_line.is_array = true;
    world_submit(&world, request_of("carol", "ocean", ""), 2)->in_line.is_array = true;
    world_submit(&world, request_of("bob", "ocean", ""), 1);
    ASSERT_TEXT(fill(&world, false), "1 1 1 1 1 2 2 4");
    world_close(&world);
}

TEST(override_tickets_lead_in_the_functional_line_for_a_whole_round)
{
    for (int disturbed = 0; disturbed < 2; disturbed++) {
        struct world world;
        open_functional(&world);
        world_set(&world, KIND_USER, "name carol\noticket 900");
        for (int i = 0; i < 4; i++) {
            world_submit(&world, request_of("alice", "ocean", ""), 1);
            world_submit(&world, request_of("bob", "ice", ""), 1);
            world_submit(&world, request_of("carol", "ice", ""), 1);
        }
        ASSERT_TEXT(fill(&world, disturbed), "1 2 3 4 5 7 8 10");
        world_close(&world);
    }
}

/* Returns when the wide job started, or 0; and counts the small ones that passed it. */
static uint64_t flood(bool reserve, uint32_t *ret_passed)
{
    struct world world;
    world_open(&world);
    world_add_hosts(&world, 4, 4);
    world_set(&world, KIND_SCHED_CONFIG, "name scheduler\nmax_reservation 8\nparams DURATION_OFFSET=10");
    uint64_t zero = world.now;
    for (uint32_t i = 1; i <= 16; i++)
        world_submit(&world, request_of("early", NULL, kept(xasprintf("h_rt=%u", i * 100))), (uint64_t)i * 100);
    world_advance(&world, 0);
    struct request request = request_of("wide", NULL, "h_rt=600");
    request.pe = xstrdup("wide");
    request.slot_range = xstrdup("16");
    request.reserve = reserve;
    const struct toy *wide = world_submit(&world, request, 600);
    while (!wide->started && world.now < zero + 5000) {
        for (uint32_t seconds; world.alive.count < 60;) {
            seconds = 50 + 10 * draw(20);
            world_submit(&world, request_of("small", NULL, kept(xasprintf("h_rt=%u", seconds))), seconds);
        }
        world_advance(&world, 10);
    }
    EACH (struct toy, toy, &world.toys)
        *ret_passed += toy->started && streq(toy->request.owner.user, "small");
    uint64_t started = wide->started ? wide->started - zero : 0;
    world_close(&world);
    return started;
}

TEST(a_wide_job_with_a_reservation_starts_on_time_while_small_ones_backfill)
{
    uint32_t backfilled = 0, passed = 0;
    CU_ASSERT_EQUAL(flood(true, &backfilled), 1600); /* when the last of the early ones ends */
    CU_ASSERT(backfilled > 60);                      /* of about 80 that the idle slots could hold */
    CU_ASSERT_EQUAL(flood(false, &passed), 0);
}

/* More requests than one step compiles. The first job is tried before its turn comes, and the second ranks anew. */
TEST(a_large_backlog_follows_a_change_of_the_catalog)
{
    enum { JOBS = 5000 };
    struct world world;
    world_open(&world);
    world_set(&world, KIND_COMPLEX, "name lic\nshortcut lic\ntype INT\nrelop <=\nrequestable YES\nconsumable YES\n");
    world_add_hosts(&world, 1, 1);
    for (uint32_t job = 0; job < JOBS; job++)
        world_submit(&world, request_of("ann", NULL, kept(xasprintf("lic=%u", job == 9 ? 2 * JOBS : JOBS + job))), 10);
    CU_ASSERT_PTR_NULL(world_start_next(&world));

    world_set(&world, KIND_HOST, "hostname global\ncomplex_values lic=%u\n", 2 * JOBS);
    CU_ASSERT_PTR_EQUAL(world_start_next(&world), world.toys.items[0]);
    world_set(&world, KIND_COMPLEX, "name lic\nurgency 1\n");
    CU_ASSERT_PTR_NULL(world_start_next(&world));
    world_end(&world, world.toys.items[0]);
    CU_ASSERT_PTR_EQUAL(world_start_next(&world), world.toys.items[9]);
    world_close(&world);
}
