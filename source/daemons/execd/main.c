/* sge_execd: starts a shepherd for each run, and reports load and results to qmaster. */
#include "base/file.h"
#include "containment.h"
#include "daemon/tls.h"
#include "daemon/tracking.h"
#include "health.h"
#include "link.h"
#include "sensors.h"
#include "tasks.h"

#include <signal.h>
#include <sys/resource.h>

static void on_quit(UNUSED evutil_socket_t number, UNUSED short what, void *context)
{
    struct execd *execd = context;
    tasks_terminate_all(execd);
    event_base_loopbreak(execd->loop);
}

/* Jobs inherit it, and MPI over InfiniBand locks all of its buffers. Only root can raise the hard limit. */
static void allow_locked_memory(void)
{
    struct rlimit present;
    if (setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY }) < 0 &&
        getrlimit(RLIMIT_MEMLOCK, &present) == 0)
        setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ present.rlim_max, present.rlim_max });
}

static int start(struct execd *execd, struct error *err)
{
    if (cell_load(&execd->cell, err) < 0 || service_start(err) < 0 ||
        service_admin_account(&execd->cell, &execd->admin, err) < 0 ||
        service_lock_host(&execd->cell, "execd", err) < 0 || (execd->tracking = tracking_open(&execd->cell, err)) < 0)
        return -EIO;
    allow_locked_memory();
    /* It stays root for its shepherds' sake, but touches files as the admin user: root may have no say on a file
     * server. */
    files_act_as(execd->admin.uid, execd->admin.gid);
    if (tls_open(&execd->cell, &execd->tls, err) < 0 || topology_load(&execd->topology, err) < 0 ||
        containment_discover(execd, err) < 0)
        return -EIO;
    execd->loop = service_loop_new();
    execd->resolver = worker_new(execd->loop);
    execd->mailbox = mailbox_new(execd->loop, execd->admin);
    execd->quit = evsignal_new(execd->loop, SIGQUIT, on_quit, execd);
    if (!execd->quit || event_add(execd->quit, NULL) < 0)
        return error_set(err, -ENOMEM, "cannot catch SIGQUIT");
    link_start(execd);
    return 0;
}

int main(int argc, char **argv)
{
    static struct execd execd = { .active_jobs = -1, .marks = -1 };
    execd.started_usec = now_usec();
    struct error err;
    if (argc > 1) {
        printf("%s\nusage: sge_execd [-help]\n", cell_version_line());
        return !streq(argv[1], "-help");
    }
    if (start(&execd, &err) < 0)
        return service_fail(&err);
    event_base_dispatch(execd.loop);
    sensors_stop(&execd);
    health_stop(&execd);
    tasks_await_terminated(&execd);
    mailbox_finish(execd.mailbox);
    if (log_is_open())
        log_milestone("controlled shutdown");
    return execd.exit_status;
}
