#include "execds.h"

#include "leftovers.h"
#include "model/names.h"
#include "objects.h"
#include "parts.h"
#include "queue_state.h"
#include "reporting.h"
#include "requests.h"
#include "run.h"
#include "store.h"
#include "watch.h"

#define USAGE_SAVE_USEC (300 * USEC_PER_SEC)
#define MOST_LOAD_VALUES 4096

/* NULL if the host's own configuration and the global one do not fit together. */
static struct config *config_for(const struct master *master, const char *host)
{
    struct config *config;
    struct error err;
    if (config_build(catalog_find(&master->catalog, KIND_CONFIG, GLOBAL),
                     catalog_find(&master->catalog, KIND_CONFIG, host), &config, &err) == 0)
        return config;
    log_error("the configuration of %s is unusable: %s", host, err.text);
    return NULL;
}

/* For a host that is not connected: its own max_unheard and reschedule_unknown count above all then. */
static void read_own_config(const struct master *master, struct execd *execd)
{
    object_free(&config_type, execd->config);
    execd->config = catalog_find(&master->catalog, KIND_CONFIG, execd->host) ? config_for(master, execd->host) : NULL;
}

struct execd *execd_get(struct master *master, const char *host)
{
    struct execd *execd = map_get(&master->execds, host);
    if (!execd) {
        execd = xcalloc(1, sizeof *execd);
        execd->host = xstrdup(host);
        execd->heard_usec = monotonic_usec();
        read_own_config(master, execd);
        map_put(&master->execds, host, execd);
    }
    return execd;
}

const struct config *execd_config(const struct master *master, const struct execd *execd)
{
    return execd->config ? execd->config : master->catalog.config;
}

/* `load` is NULL for a host that goes down. */
static void take_load(struct master *master, const char *host, const struct strv *load)
{
    const struct node *node = sched_node(master->sched, host);
    bool changes = node && node->up != (load != NULL);
    sched_report(master->sched, host, load);
    if (changes)
        EACH (struct instance, instance, &node->instances)
            report_queue_state(master, instance);
}

/* If the host never reports again, its runs are accounted with this. */
static void save_usage(struct master *master, struct execd *execd)
{
    const struct run *run;
    const struct part *part;
    LIST_FOREACH (run, &execd->runs, of_host)
        if (run->record.usage.cpu > 0)
            run_save(master, run);
    LIST_FOREACH (part, &execd->parts, of_host)
        if (part->record.usage.cpu > 0)
            part_save(master, part);
    execd->usage_saved_usec = monotonic_usec();
}

void execd_disconnected(struct master *master, struct execd *execd)
{
    log_warning("the execd on %s is gone; it was last heard %.0f s ago", execd->host,
                usec_to_seconds(monotonic_usec() - execd->heard_usec));
    execd->absence = ABSENCE_GONE;
    execd->peer = NULL;
    save_usage(master, execd);
    take_load(master, execd->host, NULL);
}

void execd_send_config(struct peer *peer)
{
    AUTO(config_freep) struct config *config = config_for(peer->master, peer->who.host);
    if (!config)
        return;
    peer_send(peer, MSG_CONFIG, config);
    channel_set_patience(peer->channel,
                         seconds_to_usec(MAX(config->max_unheard.value, 2 * MAX(1, config->load_report_time.value))));
    if (peer->execd) {
        object_free(&config_type, peer->execd->config);
        peer->execd->config = TAKE(config);
    }
}

void execd_send_wish(const struct execd *execd, uint64_t run, enum run_wish wish)
{
    if (execd->peer)
        peer_send(execd->peer, MSG_CONTROL, &(struct run_control){ run, wish });
}

void execds_reconfigure(struct master *master, const char *host)
{
    MAP_EACH (struct execd, execd, &master->execds) {
        if (!streq(host, GLOBAL) && !streq(host, execd->host))
            continue;
        if (execd->peer)
            execd_send_config(execd->peer);
        else
            read_own_config(master, execd);
    }
}

static struct run *run_on(const struct peer *peer, uint64_t id)
{
    struct run *run = run_find(peer->master, id);
    return run && run->execd == peer->execd ? run : NULL;
}

static struct part *part_on(const struct peer *peer, uint64_t id)
{
    struct part *part = part_find(peer->master, id);
    return part && part->execd == peer->execd ? part : NULL;
}

int handle_listening(struct peer *peer, void *message, UNUSED const struct frame *frame, UNUSED struct error *err)
{
    const struct run_report *report = message;
    struct run *run = run_on(peer, report->id);
    struct part *part = run ? NULL : part_on(peer, report->id);
    if (part)
        part_report(part, report);
    if (!run)
        return 0;
    run->record.usage = report->usage;
    text_replace(&run->binding, report->binding);
    if (report->port != run->port) {
        run->port = report->port;
        watch_send_address(peer->master, run);
    }
    return 0;
}

int handle_ready(struct peer *peer, void *message, UNUSED const struct frame *frame, UNUSED struct error *err)
{
    const struct run *run = run_on(peer, ((struct run_report *)message)->id);
    if (run && run_wish(run) != WISH_TERMINATE)
        execd_send_wish(peer->execd, run->record.id, WISH_GO);
    return 0;
}

int handle_load(struct peer *peer, void *message, const struct frame *frame, struct error *err)
{
    const struct host_report *report = message;
    if (report->load.count > MOST_LOAD_VALUES)
        return error_set(err, -E2BIG, "%s reports more than %d load values", peer->who.host, MOST_LOAD_VALUES);
    peer->execd->heard_usec = monotonic_usec();
    if (report->load.count)
        take_load(peer->master, peer->who.host, &report->load);
    report_load(peer->master, peer->who.host, &report->load);
    EACH (struct run_report, entry, &report->runs)
        handle_listening(peer, entry, frame, err);
    if (peer->execd->heard_usec >= peer->execd->usage_saved_usec + USAGE_SAVE_USEC)
        save_usage(peer->master, peer->execd);
    master_wake(peer->master);
    return 0;
}

/* A host keeps a run until we let it forget it. So if the same incarnation does not know one, it never got the
 * order, and sending that again cannot start anything twice. */
static void reconcile(struct peer *peer, const struct host_report *report)
{
    struct execd *execd = peer->execd;
    AUTO(map_free) struct map known = { 0 };
    EACH (struct run_report, entry, &report->runs) {
        map_put_bytes(&known, &entry->id, sizeof entry->id, entry);
        if (!run_on(peer, entry->id) && !part_on(peer, entry->id)) {
            log_warning("%s has a run of job %s that is over or unknown here; if it still goes on, it is killed",
                        execd->host, text_or(entry->name, "?"));
            leftover_add(peer->master, execd, entry->id, &entry->map_grants);
            execd_send_wish(execd, entry->id, WISH_TERMINATE);
        }
    }
    AUTO(buf_free) struct buf missed = { 0 }; /* by id, since the end of one part can take others with it */
    struct part *part;
    LIST_FOREACH (part, &execd->parts, of_host) {
        if (map_get_bytes(&known, &part->record.id, sizeof part->record.id))
            execd_send_wish(execd, part->record.id, run_wish(part->run));
        else
            buf_append(&missed, &part->record.id, sizeof part->record.id);
    }
    for (size_t i = 0; i < missed.size / sizeof(uint64_t); i++)
        if ((part = part_find(peer->master, ((uint64_t *)missed.data)[i])))
            part_missed(peer->master, part);
    for (struct run *run = LIST_FIRST(&execd->runs), *next; run; run = next) {
        next = LIST_NEXT(run, of_host);
        if (run->record.simulated || run_is_winding_up(run))
            continue;
        if (map_get_bytes(&known, &run->record.id, sizeof run->record.id))
            run_send_wish(peer->master, run);
        else if (streq(run->record.incarnation, execd->incarnation))
            run_send_again(peer->master, run);
        else
            run_abandon(peer->master, run, FAILED_UNKNOWN_TO_HOST,
                        "its host was restarted, or lost its spool directory");
    }
    leftovers_keep_only(peer->master, execd, &known);
}

int handle_register(struct peer *peer, void *message, const struct frame *frame, struct error *err)
{
    struct master *master = peer->master;
    const struct host_report *report = message;
    struct execd *execd = execd_get(master, peer->who.host);
    if (execd->peer)
        peer_close(execd->peer);
    if (execd->absence)
        log_milestone("the execd on %s is back", execd->host);
    else
        log_info("the execd on %s has registered", execd->host);
    execd->absence = ABSENCE_NONE;
    peer->execd = execd;
    execd->peer = peer;
    text_replace(&execd->incarnation, report->incarnation);
    text_replace(&execd->address, report->address);
    text_replace(&execd->full_name, host_full_name(report->full_name, execd->host));
    execd->started_usec = report->started_usec;
    objects_note_host(master, execd->host);
    if (report->is_first)
        queue_states_start_over(master, execd->host);
    execd_send_config(peer); /* it may have changed since the greeting */
    store_confirm(master);   /* orders that are sent again change nothing, so no commit would check the epoch */
    reconcile(peer, report);
    peer_send(peer, MSG_DONE, NULL);
    return handle_load(peer, message, frame, err);
}

int handle_result(struct peer *peer, void *message, UNUSED const struct frame *frame, UNUSED struct error *err)
{
    const struct run_report *report = message;
    struct run *run = run_on(peer, report->id);
    struct part *part = run ? NULL : part_on(peer, report->id);
    if (run && !LIST_EMPTY(&run->parts)) { /* the host keeps the result until they have ended too */
        AUTO(freep) struct run_report *copy = object_copy(&run_report_type, report);
        run_report_clear(&run->record.result);
        run->record.result = *copy;
        run_changed(peer->master, run);
        return 0;
    }
    if (run)
        run_end(peer->master, run, report);
    else if (part)
        part_end(peer->master, part, report);
    else
        leftover_end(peer->master, peer->execd, report->id);
    execd_send_wish(peer->execd, report->id, WISH_FORGET);
    return 0;
}

static void shut_down_execd(struct peer *peer, const struct execd *execd, const struct shutdown_request *request)
{
    if (!execd->peer && execd->started_usec) {
        peer_note(peer, 1, "failed sending shutdown notification to unknown execd host %s", execd->host);
        return;
    }
    if (!execd->peer) {
        peer_note(peer, 1, "no execd known on host %s - cannot send shutdown notification", execd->host);
        return;
    }
    take_load(peer->master, execd->host, NULL);
    peer_send(execd->peer, MSG_SHUTDOWN, &(struct shutdown_request){ .kill_jobs = request->kill_jobs });
    peer_note(peer, 0, "sent %s notification to  execd host %s", request->kill_jobs ? "kill" : "shutdown", execd->host);
}

int handle_shutdown(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    struct master *master = peer->master;
    const struct shutdown_request *request = message;
    if (!peer_is_manager(peer))
        return error_set(err, -EPERM, "denied: \"%s\" must be manager for this operation", peer->who.user);
    EACH (char, host, &request->hosts) {
        if (streq(host, "all")) {
            MAP_EACH (struct execd, execd, &master->execds)
                if (execd->peer)
                    shut_down_execd(peer, execd, request);
        } else if (catalog_find(&master->catalog, KIND_HOST, host)) {
            shut_down_execd(peer, execd_get(master, host), request);
        } else {
            peer_note(peer, 1, "%s is not an execution host", host);
        }
    }
    if (request->master) {
        peer_note(peer, 0, "%s@%s kills qmaster", peer->who.user, peer->who.host);
        event_base_loopbreak(master->loop);
    }
    return 0;
}
