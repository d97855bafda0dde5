/* The scheduler beside a plain, slow one that recounts everything for each decision, on seeded random histories. */
#include "base/clock.h"
#include "unit.h"
#include "world.h"

#define MOST_HOSTS 5
#define USERS 3

/* What the plain scheduler knows of the cluster. */
struct rules {
    uint32_t hosts, slots;
    uint32_t memory[MOST_HOSTS]; /* a consumable of each host, taken by the slot */
    bool disabled[MOST_HOSTS];
    uint32_t cores;                   /* of each host */
    uint32_t licences;                /* a global one, taken by the job */
    uint32_t user_slots, user_memory; /* quotas: of each user, and of each user on each host */
};

struct need {
    uint32_t user, slots, memory, licences;
    int host;       /* -1 for any */
    uint32_t cores; /* that each slot is bound to */
    /* With scopes, `memory` and `host` are for the slaves. */
    bool has_scopes;
    uint32_t master_memory;
    int master_host;
    uint32_t slaves_a_host; /* if it is set, the master has a host to itself */

    uint32_t on[MOST_HOSTS], master;
};

static struct need needs[1000];

static struct need *need_of(const struct toy *toy)
{
    return &needs[toy->in_line.id];
}

/* What is left for the user on the host; negative if something is oversubscribed. */
struct room {
    int slots, memory, licences, user_slots, user_memory, cores;
};

static uint32_t memory_on(const struct need *need, uint32_t host)
{
    bool has_master = need->has_scopes && need->master == host;
    return (need->on[host] - has_master) * need->memory + has_master * need->master_memory;
}

static struct room room_for(const struct world *world, const struct rules *rules, uint32_t user, uint32_t host)
{
    struct room room = { (int)rules->slots,      (int)rules->memory[host], (int)rules->licences,
                         (int)rules->user_slots, (int)rules->user_memory,  (int)rules->cores };
    EACH (struct toy, toy, &world->alive) {
        const struct need *need = need_of(toy);
        if (!toy->allocation)
            continue;
        room.slots -= (int)need->on[host];
        room.memory -= (int)memory_on(need, host);
        room.cores -= (int)(need->on[host] * need->cores);
        room.licences -= (int)need->licences;
        room.user_slots -= need->user == user ? (int)need->slots : 0;
        room.user_memory -= need->user == user ? (int)memory_on(need, host) : 0;
    }
    return room;
}

static int slots_in(struct room room, const struct need *need, uint32_t memory)
{
    int most = memory ? MIN(room.slots, MIN(room.memory, room.user_memory) / (int)memory) : room.slots;
    return need->cores ? MIN(most, room.cores / (int)need->cores) : most;
}

/* `master` is the host for the master of a job with scopes, and else -1. */
static bool plain_fill(const struct world *world, const struct rules *rules, const struct need *need, int master,
                       uint32_t *on)
{
    int left = (int)need->slots - (master >= 0), each = (int)need->slaves_a_host;
    for (uint32_t host = 0; host < rules->hosts; host++) {
        struct room room = room_for(world, rules, need->user, host);
        bool has_master = master == (int)host;
        if (room.licences < (int)need->licences || room.user_slots < (int)need->slots ||
            (has_master && (rules->disabled[host] || slots_in(room, need, need->master_memory) < 1)))
            return false;
        room.slots -= has_master;
        room.cores -= has_master * (int)need->cores;
        room.memory -= has_master * (int)need->master_memory;
        room.user_memory -= has_master * (int)need->master_memory;
        int slots = rules->disabled[host] || (need->host >= 0 && need->host != (int)host)
                        ? 0
                        : MAX(0, MIN(left, slots_in(room, need, need->memory)));
        slots = !each ? slots : slots >= each && !has_master ? each : 0;
        on[host] = slots + has_master;
        left -= slots;
    }
    return left == 0;
}

static bool may_have_master(const struct need *need, int host)
{
    return need->master_host < 0 || need->master_host == host;
}

static bool plain_place(const struct world *world, const struct rules *rules, const struct need *need, uint32_t *on)
{
    for (int master = 0; need->has_scopes && master < (int)rules->hosts; master++)
        if (may_have_master(need, master) && plain_fill(world, rules, need, master, on))
            return true;
    return !need->has_scopes && plain_fill(world, rules, need, -1, on);
}

/* The plain scheduler tries every master, and so knows only that some other place will do. */
static bool keeps_its_scopes(const struct need *need)
{
    bool kept = may_have_master(need, (int)need->master);
    uint32_t slots = 0;
    for (uint32_t host = 0; host < MOST_HOSTS; host++) {
        uint32_t slaves = need->on[host] - (need->master == host);
        slots += need->on[host];
        kept &= slaves == 0 || ((need->host < 0 || need->host == (int)host) &&
                                (!need->slaves_a_host || (slaves == need->slaves_a_host && need->master != host)));
    }
    return kept && slots == need->slots;
}

static double urgency_of(const struct need *need)
{
    return need->slots * (1000.0 + 300.0 * need->licences);
}

/* The formula of sge_priority(5), with the default weights and no tickets. */
static double plain_priority(const struct world *world, const struct toy *toy)
{
    double least = 1e18, most = 0;
    EACH (struct toy, other, &world->alive) {
        least = MIN(least, urgency_of(need_of(other)));
        most = MAX(most, urgency_of(need_of(other)));
    }
    return (toy->request.priority + 1024) / 2048.0 +
           0.1 * (most > least ? (urgency_of(need_of(toy)) - least) / (most - least) : 0.5);
}

static const struct toy *plain_next(const struct world *world, const struct rules *rules, uint32_t *ret_on)
{
    const struct toy *best = NULL;
    uint32_t on[MOST_HOSTS] = { 0 };
    EACH (struct toy, toy, &world->alive) {
        if (!toy->allocation && plain_place(world, rules, need_of(toy), on) &&
            (!best || plain_priority(world, toy) > plain_priority(world, best) + 1e-12)) {
            best = toy;
            memcpy(ret_on, on, sizeof on);
        }
    }
    return best;
}

static void configure(struct world *world, const struct rules *rules)
{
    struct quota_set *by_user = object_new(&quota_set_type), *by_host = object_new(&quota_set_type);
    world_set(world, KIND_HOST, "hostname global\ncomplex_values licence=%u", rules->licences);
    for (uint32_t i = 0; i < rules->hosts; i++)
        world_set(world, KIND_HOST, "hostname h%u\ncomplex_values memory=%u,m_topology=S%.*s", i, rules->memory[i],
                  (int)rules->cores, "CCCCCC");
    text_replace(&by_user->name, "by_user");
    text_replace(&by_host->name, "by_host");
    by_user->enabled = by_host->enabled = true;
    strv_push_owned(&by_user->rules, xasprintf("users {*} to slots=%u", rules->user_slots));
    strv_push_owned(&by_host->rules, xasprintf("users {*} hosts {*} to memory=%u", rules->user_memory));
    catalog_put(&world->catalog, KIND_QUOTA, by_user);
    catalog_put(&world->catalog, KIND_QUOTA, by_host);
    sched_invalidate(world->sched);
}

static void add_scopes(const struct rules *rules, struct need *need, struct request *request)
{
    need->has_scopes = true;
    need->master_memory = draw(6);
    need->master_host = draw(3) ? -1 : (int)draw(rules->hosts);
    strv_push_owned(&request->master_hard, xasprintf("memory=%u", need->master_memory));
    if (need->master_host >= 0)
        strv_push_owned(&request->master_hard, xasprintf("hostname=h%d", need->master_host));
    if (need->host >= 0 && pairs_remove(&request->hard, "hostname"))
        strv_push_owned(&request->slave_queues, xasprintf("q@h%d", need->host));
    if (draw(2) && pairs_remove(&request->hard, "memory"))
        strv_push_owned(&request->slave_hard, xasprintf("memory=%u", need->memory));
    if (need->slots % 2 && draw(2)) {
        need->slaves_a_host = 2;
        request->master_rule = xstrdup("1");
        request->slave_rule = xstrdup("2");
    }
}

static void submit_at_random(struct world *world, const struct rules *rules, bool may_reserve)
{
    struct need need = { draw(USERS), draw(3) ? 1 : 2 + draw(5), draw(4), draw(4) ? 0 : 1 + draw(2),
                         draw(5) ? -1 : (int)draw(rules->hosts) };
    uint32_t seconds = 10 + draw(200);
    struct request request = request_of(kept(xasprintf("user%u", need.user)), NULL, "");
    strv_push_owned(&request.hard, xasprintf("h_rt=%u", seconds < 100 ? 100 : 300));
    if (need.memory)
        strv_push_owned(&request.hard, xasprintf("memory=%u", need.memory));
    if (need.licences)
        strv_push_owned(&request.hard, xasprintf("licence=%u", need.licences));
    if (need.host >= 0)
        strv_push_owned(&request.hard, xasprintf("hostname=h%d", need.host));
    if (need.slots > 1) {
        request.pe = xstrdup("wide");
        request.slot_range = xasprintf("%u", need.slots);
    }
    if (need.slots > 1 && draw(2))
        add_scopes(rules, &need, &request);
    request.bind_amount = need.cores = draw(3) ? 0 : 1 + draw(2);
    request.priority = draw(3) ? 0 : -(int)draw(3) * 77;
    request.reserve = may_reserve && draw(3) == 0;
    *need_of(world_submit(world, request, seconds)) = need;
}

static void act_at_random(struct world *world, struct rules *rules, bool may_reserve)
{
    uint32_t action = draw(20), host = draw(rules->hosts);
    if (action < 10) {
        submit_at_random(world, rules, may_reserve);
    } else if (action < 18 && world->alive.count) {
        world_end(world, world->alive.items[draw(world->alive.count)]);
    } else if (action == 18) {
        rules->disabled[host] = !rules->disabled[host] && draw(2);
        sched_set_state(world->sched, sched_instances(world->sched)->items[host],
                        rules->disabled[host] ? INSTANCE_DISABLED : 0);
    } else {
        rules->licences += draw(2);
        rules->memory[host] += draw(2);
        configure(world, rules);
    }
    world->now += draw(10);
    sched_tick(world->sched, world->now * 1000000);
}

static bool nothing_is_oversubscribed(const struct world *world, const struct rules *rules)
{
    for (uint32_t i = 0; i < USERS * rules->hosts; i++) {
        struct room room = room_for(world, rules, i % USERS, i / USERS);
        if (MIN(MIN(room.slots, MIN(room.cores, room.memory)),
                MIN(room.licences, MIN(room.user_slots, room.user_memory))) < 0)
            return false;
    }
    return true;
}

static bool shares_a_thread(const struct allocation *one, const struct allocation *other)
{
    for (const struct share *own = one->shares; own < one->shares + one->count; own++)
        for (const struct share *its = other->shares; its < other->shares + other->count; its++)
            for (uint32_t i = 0; i < own->threads.count; i++)
                if (own->instance == its->instance && ids_contain(&its->threads, own->threads.items[i]))
                    return true;
    return false;
}

/* Returns whether it has what it asked for. */
static bool note_start(const struct world *world, const struct toy *toy)
{
    const struct allocation *allocation = toy->allocation;
    struct need *need = need_of(toy);
    bool is_right = true;
    for (uint32_t i = allocation->count; i-- > 0;) {
        need->master = allocation->shares[i].instance->node->name[1] - '0';
        need->on[need->master] += allocation->shares[i].slots;
        is_right &= allocation->shares[i].threads.count == allocation->shares[i].slots * need->cores;
    }
    EACH (struct toy, other, &world->alive)
        is_right &= other == toy || !other->allocation || !shares_a_thread(allocation, other->allocation);
    return is_right && (!need->has_scopes || keeps_its_scopes(need));
}

/* With reservations the plain scheduler knows only what must not happen. Returns the number of starts, or -1. */
static int play(bool with_reservations)
{
    struct world world;
    struct rules rules = {
        2 + draw(MOST_HOSTS - 1), 1 + draw(4), .cores = 2 + draw(5), 1 + draw(4), 3 + draw(8), 3 + draw(6)
    };
    int starts = 0;
    world_open(&world);
    world_set(
        &world, KIND_COMPLEX,
        "name memory\nshortcut memory\ntype INT\nrelop <=\nrequestable YES\nconsumable YES\ndefault 0\nurgency 0");
    world_set(
        &world, KIND_COMPLEX,
        "name licence\nshortcut licence\ntype INT\nrelop <=\nrequestable YES\nconsumable JOB\ndefault 0\nurgency 300");
    world_set(&world, KIND_SCHED_CONFIG, "name scheduler\nmax_reservation %d", with_reservations ? 4 : 0);
    world_add_hosts(&world, rules.hosts, rules.slots);
    for (uint32_t i = 0; i < rules.hosts; i++)
        rules.memory[i] = 2 + draw(10);
    configure(&world, &rules);
    for (int step = 0; step < 300 && starts >= 0; step++) {
        act_at_random(&world, &rules, with_reservations);
        for (const struct toy *started = (void *)&world; started && starts >= 0;) {
            uint32_t on[MOST_HOSTS] = { 0 };
            const struct toy *expected = plain_next(&world, &rules, on);
            started = world_start_next(&world);
            if (started && !note_start(&world, started))
                starts = -1;
            bool same = started == expected &&
                        (!started || need_of(started)->has_scopes || memcmp(on, need_of(started)->on, sizeof on) == 0);
            starts = starts >= 0 && (same || with_reservations) && nothing_is_oversubscribed(&world, &rules)
                         ? starts + (started != NULL)
                         : -1;
        }
    }
    world_close(&world);
    return starts;
}

static void play_many(bool with_reservations)
{
    int starts = 0;
    for (int history = 0; history < 150; history++) {
        int more = play(with_reservations);
        if (more < 0)
            ASSERT_TEXT(kept(xasprintf("history %d goes wrong", history)), "");
        starts += more;
    }
    CU_ASSERT(starts > 5000);
}

TEST(it_starts_the_same_jobs_in_the_same_places_as_a_plain_scheduler)
{
    play_many(false);
}

TEST(reservations_oversubscribe_no_consumable_and_no_quota)
{
    play_many(true);
}

TEST(a_change_before_every_call_counts_and_starves_no_job)
{
    struct world world;
    world_open(&world);
    world.rebuilds = true;
    world_add_hosts(&world, 1, 4);
    world_set(&world, KIND_HOST, "hostname h0\ncomplex_values slots=1");
    struct toy *first = world_submit(&world, request_of("ann", NULL, ""), 10);
    struct toy *second = world_submit(&world, request_of("ann", NULL, ""), 10);
    CU_ASSERT(world_start_next(&world) == first);

    world_set(&world, KIND_HOST, "hostname h0\ncomplex_values slots=3");
    CU_ASSERT(sched_next(world.sched, world.now * USEC_PER_SEC).kind == DECISION_PENDING);
    world_set(&world, KIND_HOST, "hostname h0\ncomplex_values slots=1");
    CU_ASSERT(!world_start_next(&world));

    for (int call = 0; call < 2 && !second->allocation; call++) {
        world_set(&world, KIND_HOST, "hostname h0\ncomplex_values slots=2");
        struct decision decision = sched_next(world.sched, world.now * USEC_PER_SEC);
        second->allocation = decision.allocation;
        CU_ASSERT(!decision.allocation || decision.job == &second->in_line);
    }
    CU_ASSERT_PTR_NOT_NULL(second->allocation);
    sched_job_set_ready(world.sched, &second->in_line, false);
    world_close(&world);
}
