/* Drives the job core through random episodes, with no root, daemons or real time.
 *
 *   simulate STEPS SECONDS SEED [trace]
 *
 * It runs episodes from that seed on, until it has taken that many steps or that much time; with `trace` only one. An
 * episode is a new cluster, some thousand steps of all that may happen, and then a calm in which every job must end.
 * Now and then it is instead a day in the life of a larger cluster; see shifts.h. */
#include "hosts.h"
#include "jobs.h"
#include "master.h"
#include "preemption.h"
#include "runs.h"
#include "shifts.h"
#include "upkeep.h"
#include "users.h"

#if __has_include(<sanitizer/common_interface_defs.h>)
#include <sanitizer/common_interface_defs.h>
#pragma weak __sanitizer_set_death_callback
#endif

#define MOST_CALM_ROUNDS 2000
#define EPISODES_A_SHIFT 500

enum happening {
    RECEIVE,
    DELIVER,
    FINISH,
    CALL,
    SUFFER,
    WORK,
    DISPATCH,
    SEAL,
    COMMIT,
    SERVE,
    TICK,
    SUBMIT,
    ACT,
    ALTER,
    ATTEND,
    CONFIGURE,
    MAINTAIN,
    ANSWER,
    PREEMPT,
    CRASH,
    COMPARE,
    HAPPENINGS
};

static const uint32_t usual_weights[HAPPENINGS] = {
    [RECEIVE] = 400, [DELIVER] = 400,  [FINISH] = 100, [CALL] = 60,   [SUFFER] = 12,  [WORK] = 300,  [DISPATCH] = 150,
    [SEAL] = 200,    [COMMIT] = 200,   [SERVE] = 40,   [TICK] = 60,   [SUBMIT] = 50,  [ACT] = 30,    [ALTER] = 16,
    [ATTEND] = 30,   [CONFIGURE] = 10, [CRASH] = 4,    [COMPARE] = 3, [MAINTAIN] = 6, [ANSWER] = 30, [PREEMPT] = 20,
};

static void happen(enum happening happening)
{
    static void (*const plain[HAPPENINGS])(void) = {
        [DISPATCH] = master_dispatch,  [SEAL] = master_seal,
        [COMMIT] = master_commit,      [SERVE] = master_serve,
        [SUBMIT] = user_submit,        [ACT] = user_act,
        [ALTER] = user_alter,          [ATTEND] = user_attend,
        [CONFIGURE] = admin_configure, [MAINTAIN] = upkeep_act,
        [ANSWER] = upkeep_answer_call, [PREEMPT] = preemption_act,
        [CRASH] = master_crash,        [COMPARE] = master_compare_with_reload,
    };
    struct sim_host *host = &sim.hosts[draw(HOSTS)];
    if (plain[happening])
        plain[happening]();
    else if (happening == RECEIVE)
        host_receive(host);
    else if (happening == DELIVER)
        host_deliver(host);
    else if (happening == FINISH)
        host_finish_a_run(host);
    else if (happening == CALL)
        host_call(host);
    else if (happening == SUFFER)
        host_suffer(host);
    else if (happening == WORK)
        core_work(sim.core);
    else
        master_tick(one_in(40) ? 35 : 1);
}

static void end_step(void)
{
    known_check();
    preemption_check();
    sim.step++;
}

/* Each episode has weights of its own, so that some are slow to commit, some have no faults, and so on.
 * A comparison finishes all pending work, which would hide races, so only some episodes make one after each step. */
static void storm(void)
{
    uint32_t weights[HAPPENINGS], total = 0;
    bool always_compares = one_in(100);
    for (int i = 0; i < HAPPENINGS; i++)
        total += weights[i] = usual_weights[i] * (1U << draw(4)) / 4;
    for (uint32_t steps = 500 + draw(4000); steps; steps--) {
        enum happening happening = 0;
        for (uint32_t drawn = draw(total); drawn >= weights[happening];)
            drawn -= weights[happening++];
        happen(happening);
        if (always_compares)
            master_compare_with_reload();
        end_step();
    }
}

/* Says whether anything happened on the hosts. */
static bool calm_round(void)
{
    bool busy = false;
    while (core_work(sim.core) || sim.verifications.count || sim.script_reads.count)
        master_serve();
    upkeep_answer_call();
    master_dispatch();
    master_commit();
    master_seal();
    master_commit();
    for (struct sim_host *host = sim.hosts; host < sim.hosts + HOSTS; host++)
        while (host_receive(host) || host_deliver(host) || host_finish_a_run(host))
            busy = true;
    end_step();
    return busy;
}

static bool hosts_have_runs(void)
{
    bool any = false;
    for (struct sim_host *host = sim.hosts; host < sim.hosts + HOSTS; host++)
        any |= host->runs.count > 0;
    return any;
}

/* Nothing is stuck, and nothing that qmaster has ended runs on. */
static void calm(void)
{
    sim.draining = true;
    for (struct sim_host *host = sim.hosts; host < sim.hosts + HOSTS; host++)
        host->breakage = SOUND;
    for (uint32_t round = 0; round < 3 || core_totals(sim.core).jobs || hosts_have_runs() || upkeep_has_closed_hosts();
         round++) {
        uint32_t id = 0;
        core_next_job(sim.core, &id);
        EXPECT(round < MOST_CALM_ROUNDS, "job %u, a run on a host, or a closed host is stuck", id);
        if (round % 100 < 2) {
            admin_clear_the_way();
            upkeep_clear_the_way();
        }
        if (calm_round() && round)
            continue;
        master_tick(10);
        for (struct sim_host *host = sim.hosts; host < sim.hosts + HOSTS; host++)
            host_call(host);
    }
    admin_forget_ended_jobs();
    while (calm_round())
        continue;
    master_compare_with_reload();
}

static void run_episode(uint64_t seed, bool traces)
{
    sim = (struct sim){ seed, seed * 0x2545f4914f6cdd1d, .traces = traces, .now_usec = 1800000000 * USEC_PER_SEC,
                        .uptime_usec = USEC_PER_SEC };
    if (seed % EPISODES_A_SHIFT == 1) {
        shifts_work();
        return;
    }
    hosts_open();
    master_found();
    users_set_up();
    preemption_set_up();
    master_seal();
    master_commit();
    master_tick(1);
    storm();
    calm();
    users_check();
    master_close();
    runs_check_and_forget();
    for (struct sim_host *host = sim.hosts; host < sim.hosts + HOSTS; host++) {
        letters_drop(&host->inbox);
        vec_free(&host->runs);
    }
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fprintf(stderr, "usage: simulate STEPS SECONDS SEED [trace]\n");
        return 2;
    }
    uint64_t wanted = strtoull(argv[1], NULL, 10), first = strtoull(argv[3], NULL, 10), seed = first, steps = 0,
             jobs = 0;
    uint64_t end_usec = monotonic_usec() + strtoull(argv[2], NULL, 10) * USEC_PER_SEC;
#if __has_include(<sanitizer/common_interface_defs.h>)
    if (__sanitizer_set_death_callback)
        __sanitizer_set_death_callback(print_replay);
#endif
    do {
        run_episode(seed++, argc > 4);
        steps += sim.step;
        jobs += known.count;
    } while (argc == 4 && steps < wanted && monotonic_usec() < end_usec);
    printf("%lu steps with %lu jobs, in the episodes %lu to %lu\n1 passed, 0 failed\n", steps, jobs, first, seed - 1);
    return 0;
}
