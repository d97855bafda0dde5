/* sge_qmaster: holds the jobs and the configuration, and decides what runs where. */
#include "accounting.h"
#include "advances.h"
#include "base/file.h"
#include "base/version.h"
#include "daemon/tls.h"
#include "daemon/whois.h"
#include "depend.h"
#include "finished.h"
#include "groups.h"
#include "guests.h"
#include "objects.h"
#include "office.h"
#include "peer.h"
#include "queue_state.h"
#include "receipt.h"
#include "reporting.h"
#include "restore.h"
#include "run.h"
#include "sessions.h"
#include "upkeep.h"
#include "verdicts.h"
#include "watch.h"

#include <pwd.h>

#define HOUSEKEEPING_TICKS 60
#define WATCH_TICKS 5

struct clock {
    struct master *master;
    struct event *timer;
    unsigned ticks;
    uint64_t last_sched_usec;
};

void master_wake(struct master *master)
{
    if (!evtimer_pending(master->settle, NULL))
        timer_start(master->settle, 0);
}

/* A timer, and not an active event: the loop looks at its sockets between two slices of scheduling. */
static void on_settle(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct master *master = context;
    if (master->stopping) /* the spool is closed, so nothing more may be acknowledged */
        return;
    depend_end_doomed(master);
    runs_dispatch(master);
    if (store_is_busy(master))
        return;
    jobs_flush(master);
    store_flush(master);
}

/* At each whole second, since that is when start times fall due. */
static void on_tick(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct clock *clock = context;
    struct master *master = clock->master;
    double interval = catalog_sched_config(&master->catalog)->interval.value;
    if (monotonic_usec() >= clock->last_sched_usec + seconds_to_usec(MAX(0, MIN(60, interval - 0.5)))) {
        clock->last_sched_usec = monotonic_usec();
        sched_tick(master->sched, now_usec());
    }
    sched_clock(master->sched, now_usec());
    jobs_tick(master);
    advances_tick(master);
    lost_hosts_tick(master);
    reporting_tick(master);
    contents_tick(master);
    receipts_expire(master);
    sessions_expire(master);
    finished_expire(master);
    store_tick(master);
    office_tick(master);
    groups_tick(master);
    if (++clock->ticks % WATCH_TICKS == 0)
        watches_expire(master);
    if (clock->ticks % HOUSEKEEPING_TICKS == 0)
        objects_expire_users(master);
    timer_start(clock->timer, USEC_PER_SEC - now_usec() % USEC_PER_SEC + 5000);
}

static void init_tables(struct master *master)
{
    TAILQ_INIT(&master->unsent_runs);
    TAILQ_INIT(&master->receipts);
    TAILQ_INIT(&master->finished);
    catalog_init(&master->catalog);
    struct sched_hooks hooks = queue_state_hooks(master);
    runs_set_hooks(&hooks);
    master->sched = sched_new(&master->catalog, &master->accounts, hooks);
    master->started_usec = now_usec();
}

static void init_state(struct master *master)
{
    master->loop = service_loop_new();
    master->settle = timer_new(master->loop, on_settle, master);
    init_tables(master);
}

static int become_admin(const struct master *master, struct account *ret, struct error *err)
{
    if (service_admin_account(&master->cell, ret, err) < 0)
        return -ENOENT;
    return service_become(*ret) < 0 ? error_errno(err, "cannot become the admin user") : 0;
}

/* For the installer. A spool that holds a cluster already is left as it is. */
static int create_spool(struct master *master, struct error *err)
{
    struct account admin;
    if (cell_load(&master->cell, err) < 0 || become_admin(master, &admin, err) < 0)
        return -EIO;
    init_state(master);
    if (directory_make(master->cell.database_dir, 0700) < 0)
        return error_errno(err, "cannot make %s", master->cell.database_dir);
    if (store_open(master, &(struct epoch_claim){ .host = master->cell.host }, true, err) < 0 ||
        objects_load(master, err) < 0)
        return -EIO;
    const struct passwd *entry = getpwuid(admin.uid);
    if (!entry)
        return error_set(err, -ENOENT, "user id %u has no name", admin.uid);
    if (map_count(&master->catalog.objects[KIND_ADMIN_HOST]) == 0)
        objects_create(master, entry->pw_name);
    return store_close(master, err);
}

static int load(struct master *master, struct error *err)
{
    static int (*const loaders[])(struct master * master, struct error * err) = {
        objects_load, queue_states_load, usage_load, verdicts_load, advances_load, contents_load,
        jobs_load,    runs_load,         parts_load, watches_load,  receipts_load, sessions_load,
    };
    for (size_t i = 0; i < ARRAY_SIZE(loaders); i++)
        if (loaders[i](master, err) < 0)
            return -EIO;
    contents_sweep(master);
    return restore_catch_up(master, err);
}

/* Whatever else can fail comes before the spool, since a takeover cannot be undone. */
static int start(struct master *master, bool takeover, const char *epoch, struct error *err)
{
    struct cell *cell = &master->cell;
    struct account admin;
    if (cell_load(cell, err) < 0 || service_start(err) < 0 || service_lock_host(cell, "qmaster", err) < 0)
        return -EIO;
    AUTO(freep) char *log_path = xasprintf("%s/messages", cell->qmaster_dir);
    struct epoch_claim claim = { cell->host, takeover, epoch ? strtoull(epoch, NULL, 10) : 0 };
    int local = service_listen_local(cell, "qmaster", err),
        remote = local < 0 ? local : service_listen_for_hosts(cell, err);
    if (remote < 0 || become_admin(master, &admin, err) < 0)
        return -EIO;
    log_open(log_path, cell->host);
    init_state(master);
    office_prepare(master);
    if (tls_open(cell, &master->tls, err) < 0 || (cell->security != SECURITY_KEY && guests_open(master, err) < 0) ||
        (takeover && !epoch && epoch_latest(cell->database_dir, &claim.observed, err) < 0) ||
        store_open(master, &claim, false, err) < 0 || load(master, err) < 0 || office_take(master, err) < 0)
        return -EIO;
    master->whois = whois_new(master->loop, cell);
    master->mailbox = mailbox_new(master->loop, admin);
    office_report_takeover(master, takeover);
    service_accept(master->loop, local, peer_accept_local, master);
    service_accept(master->loop, remote, master->guests ? guest_accept : peer_accept_remote, master);
    return 0;
}

static int stop(struct master *master, struct error *err)
{
    master->stopping = true;
    jobs_flush(master);
    int rc = store_close(master, err);
    if (rc == 0) {
        upkeep_finish(master);
        rc = office_leave(master, err);
    }
    peers_say_goodbye(master);
    mailbox_finish(master->mailbox);
    log_milestone("controlled shutdown");
    return rc;
}

int main(int argc, char **argv)
{
    static struct master master;
    struct error err;
    if (argc == 2 && streq(argv[1], "-init"))
        return create_spool(&master, &err) < 0 ? service_fail(&err) : 0;
    bool takeover = (argc == 2 || (argc == 3 && text_is_number(argv[2]))) && streq(argv[1], "-takeover");
    if (argc > 1 && !takeover) {
        printf("%s\nusage: sge_qmaster [-help] [-init] [-takeover [EPOCH]]\n"
               "   -init       create the spool of a new cell, and exit\n"
               "   -takeover   replace the acting master, even if it still runs\n",
               PRODUCT_BANNER);
        return !streq(argv[1], "-help");
    }
    if (start(&master, takeover, takeover ? argv[2] : NULL, &err) < 0)
        return service_fail(&err);

    struct clock clock = { .master = &master };
    clock.timer = timer_new(master.loop, on_tick, &clock);
    on_tick(-1, 0, &clock);
    log_milestone("starting up %s, with %u jobs, in epoch %" PRIu64, PRODUCT_BANNER, master.jobs.count,
                  store_epoch(&master));
    service_ready();
    event_base_dispatch(master.loop);
    return stop(&master, &err) < 0 ? service_fail(&err) : 0;
}
