#include "turn.h"

#include "client/classes.h"
#include "handlers/execds.h"
#include "handlers/groups.h"
#include "handlers/jobs.h"
#include "handlers/power.h"
#include "handlers/requests.h"
#include "handlers/verifier.h"
#include "observers/capacity.h"
#include "observers/observe.h"
#include "observers/reporting.h"
#include "observers/upkeep.h"
#include "sched/describe.h"
#include "store/office.h"
#include "store/spending.h"
#include "store/store.h"

/* For the core's pending work, in one turn and for one commit. */
#define WORK_USEC 15000
#define MOST_ADDRESSEES 1000 /* all that a commit has held back is written in one turn */

static void log_profile(const struct master *master, unsigned starts, uint64_t usec)
{
    struct sched_totals totals = sched_totals(core_sched(master->core));
    log_milestone("PROF: scheduled in %.3f s: %u started, %u H, %u Q, %u QA, %u J(qw), %u J(r), %u C, %u res",
                  usec_to_seconds(usec), starts, totals.hosts, totals.instances, totals.open_instances, totals.waiting,
                  totals.running, totals.categories, totals.reservations);
}

/* Returns whether there may be more. Since a commit pays for it, the work cannot run ahead of the disk. */
static bool work(struct master *master)
{
    uint64_t start = monotonic_usec(), spent = 0;
    bool more = true;
    while (master->worked_usec + spent < WORK_USEC && master->net->addressees < MOST_ADDRESSEES &&
           (more = core_work(master->core)))
        spent = monotonic_usec() - start;
    master->worked_usec += spent;
    return more;
}

static bool dispatch(struct master *master)
{
    uint64_t start = monotonic_usec();
    unsigned starts;
    bool more = core_dispatch(master->core, &starts);
    if (starts && core_sched_params(master->core)->profile)
        log_profile(master, starts, monotonic_usec() - start);
    return more;
}

/* A timer, and not an active event: the loop looks at its sockets between two slices. */
static void on_settle(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct master *master = context;
    if (master->stopping) /* the spool is closed, so nothing more may be acknowledged */
        return;
    uint64_t start = monotonic_usec();
    bool hosts_wait = !store_is_behind(master) && peers_hear_hosts(master);
    core_set_time(master->core, now_usec(), monotonic_usec());
    bool has_work = work(master), again = dispatch(master) || hosts_wait;
    if (!has_work) /* dispatch ends jobs too */
        again |= (has_work = core_work(master->core));
    if (!store_is_busy(master)) {
        power_seal(master);
        spending_turn(master);
        store_flush(master);
        master->worked_usec = 0;
        again |= has_work;
    }
    histogram_add(&master->statistics.turns, latency_bounds, usec_to_seconds(monotonic_usec() - start));
    if (again)
        master_wake(master);
}

void turns_make_core(struct master *master)
{
    struct core_output output = { observe,         execd_send_order,  execd_send_wish,      client_reply,
                                  client_accepted, client_finished,   store_read_script,    verifier_post,
                                  master,          class_read_values, execd_send_amendment, execd_send_reboot,
                                  power_post,      power_can_run,     execd_ask_for_report };
    uint64_t seed;
    random_fill(&seed, sizeof seed);
    master->core = core_new(master->cell.host, output, seed);
}

void turns_open(struct master *master)
{
    master->loop = service_loop_new();
    master->settle = timer_new(master->loop, on_settle, master);
    turns_make_core(master);
    master->net = xmalloc(sizeof *master->net);
    *master->net = (struct net){ &requests_door };
    TAILQ_INIT(&master->net->waiting_hosts);
    master->started_usec = now_usec();
}

/* At each whole second, since that is when start times fall due. */
static void on_tick(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct master *master = context;
    if (master->stopping)
        return;
    uint64_t now = monotonic_usec();
    if (master->tick_due_usec)
        histogram_add(&master->statistics.lag, latency_bounds, usec_to_seconds(now - MIN(now, master->tick_due_usec)));
    core_tick(master_enter(master), !store_failure(master));
    reporting_tick(master);
    upkeep_tick(master);
    capacity_tick(master);
    spending_tick(master);
    store_tick(master);
    office_tick(master);
    groups_tick(master);
    uint64_t pause = USEC_PER_SEC - now_usec() % USEC_PER_SEC + 5000;
    master->tick_due_usec = monotonic_usec() + pause;
    timer_start(master->clock, pause);
}

void turns_start_clock(struct master *master)
{
    master->clock = timer_new(master->loop, on_tick, master);
    on_tick(-1, 0, master);
}

void turns_finish(struct master *master)
{
    master->stopping = true;
    for (struct core *core = master_enter(master); core_work(core);)
        continue;
}
