/* sge_shadowd: starts a qmaster on this host when the acting one's heartbeat stops. */
#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/number.h"
#include "base/text.h"
#include "base/version.h"
#include "daemon/service.h"
#include "model/keyfile.h"
#include "model/names.h"
#include "spool/epoch.h"
#include "wire/standby.h"

#include <spawn.h>
#include <sys/wait.h>

#define STOP_SECONDS 80
#define SPARE_SECONDS 30 /* for commands to wait beyond the time when a takeover is due */
#define START_POLL_USEC 100000

struct shadow {
    struct cell cell;
    struct event *timer;
    bool supervising; /* it is the service's main process, and answers for this host's qmaster */
    uint32_t check_seconds, active_seconds, delay_seconds;

    /* Time is counted in ticks, so a shadow that was itself held up does not take the master for dead. */
    uint32_t due_seconds, silent_seconds;
    uint64_t epoch;
    char *heartbeat;
    bool complained, pausing;
    bool standing_by, unheard; /* commands are told so; and that fails */
};

static int check_listed(const struct cell *cell, struct error *err)
{
    AUTO(freep) char *path = cell_path(cell, CELL_SHADOWS);
    AUTO(keylines_free) struct vec lines = { 0 };
    if (keylines_read(path, &lines, err) < 0)
        return -ENOENT;
    EACH (struct keyline, line, &lines) {
        AUTO(strv_free) struct strv names = { 0 };
        strv_split(&names, line->key, ",;");
        strv_split(&names, line->value, ";" LIST_SEPARATORS);
        for (uint32_t i = 0; i < names.count && *names.items[i] != '#'; i++) {
            AUTO(freep) char *label = host_label(names.items[i]);
            if (streq(label, cell->host))
                return 0;
        }
    }
    return error_set(err, -EPERM, "host \"%s\" is not in %s", cell->host, path);
}

/* Tells commands how long to wait for a new master; 0 for not at all. */
static void stand_by(struct shadow *shadow, uint32_t seconds)
{
    struct error err;
    bool unheard = seconds && standby_announce(&shadow->cell, seconds, &err) < 0;
    if (unheard && !shadow->unheard)
        log_error("%s; commands will not wait for a takeover", err.text);
    if (!seconds && shadow->standing_by)
        standby_withdraw(&shadow->cell);
    shadow->standing_by = seconds > 0;
    shadow->unheard = unheard;
}

/* One that cannot take over just falls silent, since another may be doing so. */
static void tell_commands(struct shadow *shadow)
{
    if (cell_was_stopped_on_purpose(&shadow->cell))
        stand_by(shadow, 0);
    else if (!shadow->complained && !shadow->pausing)
        stand_by(shadow, shadow->active_seconds + 2 * shadow->check_seconds + SPARE_SECONDS);
}

/* qmaster goes into the background once it serves. */
static int start_qmaster(struct shadow *shadow, const char *option, const char *value, struct error *err)
{
    const struct cell *cell = &shadow->cell;
    AUTO(freep) char *program = xasprintf("%s/bin/" PRODUCT_ARCH "/sge_qmaster", cell->root);
    AUTO(strv_free) struct strv variables = { 0 };
    pid_t child;
    int status;
    for (char **entry = environ; *entry; entry++)
        if (!text_after(*entry, "SGE_ND=") && !text_after(*entry, "NOTIFY_SOCKET="))
            strv_push(&variables, *entry);
    if ((errno = posix_spawn(&child, program, NULL, NULL, (char *[]){ program, (char *)option, (char *)value, NULL },
                             variables.items)))
        return error_errno(err, "cannot start %s", program);
    for (pid_t ended; (ended = waitpid(child, &status, WNOHANG)) != child; usleep(START_POLL_USEC)) {
        if (ended < 0)
            return error_errno(err, "cannot wait for %s", program);
        stand_by(shadow, STANDBY_MOST_SECONDS); /* a large spool takes long to copy */
    }
    return status ? error_set(err, -EIO, "sge_qmaster did not start; see %s/messages", cell->qmaster_dir) : 0;
}

static bool qmaster_runs_here(const struct cell *cell)
{
    return service_find(cell, "qmaster") > 0;
}

/* A new epoch counts as a sign of life: somebody is taking over. */
static int listen_for_life(struct shadow *shadow, struct error *err)
{
    AUTO(freep) char *path = xasprintf("%s/" CELL_HEARTBEAT, shadow->cell.qmaster_dir);
    AUTO(buf_free) struct buf beat = { 0 };
    uint64_t epoch;
    if (file_read(AT_FDCWD, path, KIB, &beat) < 0 && errno != ENOENT)
        return error_errno(err, "cannot read %s", path);
    if (epoch_latest(shadow->cell.database_dir, &epoch, err) < 0 || check_listed(&shadow->cell, err) < 0)
        return -EIO;
    bool silent = streq(shadow->heartbeat, buf_text(&beat)) && epoch == shadow->epoch &&
                  !cell_was_stopped_on_purpose(&shadow->cell);
    shadow->silent_seconds = silent ? shadow->silent_seconds + shadow->check_seconds : 0;
    text_replace(&shadow->heartbeat, buf_text(&beat));
    shadow->epoch = epoch;
    return 0;
}

static void take_over(struct shadow *shadow)
{
    AUTO(freep) char *epoch = xasprintf("%" PRIu64, shadow->epoch);
    struct error err;
    log_warning("the heartbeat has stood still for %u seconds; starting a qmaster here", shadow->silent_seconds);
    shadow->silent_seconds = 0;
    if (start_qmaster(shadow, "-takeover", epoch, &err) == 0)
        return;
    log_error("%s; pausing for %u seconds", err.text, shadow->delay_seconds);
    shadow->due_seconds = shadow->delay_seconds;
    shadow->pausing = true;
}

static void check(struct shadow *shadow)
{
    struct error err;
    int rc = listen_for_life(shadow, &err);
    shadow->due_seconds = shadow->check_seconds;
    shadow->pausing = false;
    if (rc < 0 && !shadow->complained)
        log_error("%s", err.text);
    shadow->complained = rc < 0;
    if (rc < 0)
        shadow->silent_seconds = 0;
    else if (shadow->silent_seconds >= shadow->active_seconds && !qmaster_runs_here(&shadow->cell))
        take_over(shadow);
}

static bool is_qmaster_missing(const struct shadow *shadow)
{
    return shadow->supervising && !qmaster_runs_here(&shadow->cell) && cell_is_master_host(&shadow->cell);
}

static void on_tick(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct shadow *shadow = context;
    struct error err;
    if (is_qmaster_missing(shadow) && !cell_was_stopped_on_purpose(&shadow->cell) &&
        start_qmaster(shadow, NULL, NULL, &err) < 0)
        log_error("%s", err.text);
    if (shadow->due_seconds-- <= 1)
        check(shadow);
    tell_commands(shadow);
    timer_start(shadow->timer, USEC_PER_SEC);
}

static int read_seconds(const char *variable, uint32_t usual, uint32_t *ret, struct error *err)
{
    const char *text = getenv(variable);
    *ret = usual;
    if (text && *text && (!parse_u32(text, ret) || *ret == 0 || *ret > 86400))
        return error_set(err, -EINVAL, "%s is \"%s\", and not a number of seconds from 1 to 86400", variable, text);
    return 0;
}

static int start(struct shadow *shadow, struct error *err)
{
    struct cell *cell = &shadow->cell;
    struct account admin;
    /* By default a takeover is done well within the time for which qsub asks again. */
    if (read_seconds("SGE_CHECK_INTERVAL", 10, &shadow->check_seconds, err) < 0 ||
        read_seconds("SGE_GET_ACTIVE_INTERVAL", 60, &shadow->active_seconds, err) < 0 ||
        read_seconds("SGE_DELAY_TIME", 600, &shadow->delay_seconds, err) < 0 || cell_load(cell, err) < 0 ||
        check_listed(cell, err) < 0 || service_start(err) < 0 || service_admin_account(cell, &admin, err) < 0 ||
        service_lock_host(cell, "shadowd", err) < 0)
        return -EIO;
    files_act_as(admin.uid, admin.gid); /* it stays root only because qmaster must start as root */
    AUTO(freep) char *log_path = xasprintf("%s/messages_shadowd.%s", cell->qmaster_dir, cell->host);
    log_open(log_path, cell->host);
    if (epoch_latest(cell->database_dir, &shadow->epoch, err) < 0)
        return -ENOENT;
    if (is_qmaster_missing(shadow) && start_qmaster(shadow, NULL, NULL, err) < 0)
        log_error("%s", err->text);
    tell_commands(shadow);
    return 0;
}

int main(int argc, char **argv)
{
    static struct shadow shadow;
    struct error err;
    if (argc == 2 && streq(argv[1], "-listed"))
        return cell_load(&shadow.cell, &err) < 0 || check_listed(&shadow.cell, &err) < 0 ? service_fail(&err) : 0;
    shadow.supervising = argc == 2 && streq(argv[1], "-supervise");
    if (argc > 1 && !shadow.supervising) {
        printf("%s\nusage: sge_shadowd [-help] [-listed] [-supervise]\n", cell_version_line());
        return !streq(argv[1], "-help");
    }
    if (start(&shadow, &err) < 0)
        return service_fail(&err);
    struct event_base *loop = service_loop_new();
    shadow.timer = timer_new(loop, on_tick, &shadow);
    timer_start(shadow.timer, 0);
    log_milestone("starting up %s", PRODUCT_BANNER);
    service_ready();
    event_base_dispatch(loop);
    stand_by(&shadow, 0);
    pid_t qmaster = shadow.supervising ? service_find(&shadow.cell, "qmaster") : 0;
    if (qmaster > 0 && service_stop(qmaster, STOP_SECONDS, &err) < 0)
        return service_fail(&err);
    log_milestone("controlled shutdown");
    return 0;
}
