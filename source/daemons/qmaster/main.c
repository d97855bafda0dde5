/* sge_qmaster: holds the jobs and the configuration, and decides what runs where. */
#include "base/file.h"
#include "base/version.h"
#include "daemon/mail.h"
#include "daemon/tls.h"
#include "daemon/whois.h"
#include "net/guests.h"
#include "net/peer.h"
#include "observers/monitor.h"
#include "observers/upkeep.h"
#include "store/office.h"
#include "store/restore.h"
#include "store/store.h"
#include "turn.h"

#include <pwd.h>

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
    turns_open(master);
    if (directory_make(master->cell.database_dir, 0700) < 0)
        return error_errno(err, "cannot make %s", master->cell.database_dir);
    if (store_open(master, &(struct epoch_claim){ .host = master->cell.host }, true, err) < 0 ||
        store_load(master, err) < 0)
        return -EIO;
    const struct passwd *entry = getpwuid(admin.uid);
    if (!entry)
        return error_set(err, -ENOENT, "user id %u has no name", admin.uid);
    core_found(master->core, entry->pw_name);
    return store_close(master, err);
}

static int load(struct master *master, struct error *err)
{
    if (store_load(master, err) < 0)
        return -EIO;
    log_set_level(master_config(master)->loglevel);
    core_rename_listed_hosts(master_enter(master));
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
        remote = local < 0 ? local : service_listen_at(cell->listen_address, cell->qmaster_port, err);
    if (remote < 0 || become_admin(master, &admin, err) < 0)
        return -EIO;
    log_open(log_path, cell->host);
    turns_open(master);
    office_prepare(master);
    if (tls_open(cell, &master->net->tls, err) < 0 ||
        (cell->security != SECURITY_KEY && guests_open(master, err) < 0) ||
        (takeover && !epoch && epoch_latest(cell->database_dir, &claim.observed, err) < 0) ||
        store_open(master, &claim, false, err) < 0 || load(master, err) < 0 || office_take(master, err) < 0)
        return -EIO;
    master->net->whois = whois_new(master->loop, cell);
    master->mailbox = mailbox_new(master->loop, admin);
    office_report_takeover(master, takeover);
    service_accept(master->loop, local, peer_accept_local, master);
    service_accept(master->loop, remote, master->guests ? guest_accept : peer_accept_remote, master);
    return 0;
}

static int stop(struct master *master, struct error *err)
{
    turns_finish(master);
    int rc = store_close(master, err);
    if (rc == 0) {
        monitor_finish(master);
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
               cell_version_line());
        return !streq(argv[1], "-help");
    }
    if (start(&master, takeover, takeover ? argv[2] : NULL, &err) < 0)
        return service_fail(&err);

    turns_start_clock(&master);
    log_milestone("starting up %s, with %u jobs, in epoch %" PRIu64, PRODUCT_BANNER, core_totals(master.core).jobs,
                  store_epoch(&master));
    service_ready();
    event_base_dispatch(master.loop);
    return stop(&master, &err) < 0 ? service_fail(&err) : 0;
}
