#include "handlers/execds.h"

#include "handlers/attach.h"
#include "model/host.h"
#include "observers/reporting.h"
#include "store/store.h"

#define MOST_LOAD_VALUES 4096

static void on_sent(UNUSED const void *data, UNUSED size_t size, void *blob)
{
    blob_release(blob);
}

void execd_send_order(const struct exec_host *host, const struct run_order *order, struct blob *script,
                      UNUSED void *context)
{
    struct evbuffer *out = peer_send_with_tail(host->link, MSG_START, order, script ? script->size : 0);
    if (!script)
        return;
    script->references++;
    if (evbuffer_add_reference(out, script->data, script->size, on_sent, script) < 0)
        abort(); /* out of memory */
}

/* A go depends only on the order, which was synced before the host got it. */
void execd_send_wish(const struct exec_host *host, uint64_t id, enum run_wish wish, UNUSED void *context)
{
    struct peer *peer = host->link;
    if (wish == WISH_GO)
        channel_send(peer->channel, MSG_CONTROL, &(struct run_control){ id, wish });
    else
        peer_send(peer, MSG_CONTROL, &(struct run_control){ id, wish });
}

void execd_send_amendment(const struct exec_host *host, const struct run_amendment *amendment, UNUSED void *context)
{
    peer_send(host->link, MSG_AMEND, amendment);
}

void execd_send_reboot(const struct exec_host *host, const struct reboot_order *order, UNUSED void *context)
{
    peer_send(host->link, MSG_REBOOT, order);
}

static void send_config(struct peer *peer, const struct exec_host *host)
{
    const struct config *config = core_host_config(peer->master->core, host);
    if (host->misconfigured)
        return;
    peer_send(peer, MSG_CONFIG, config);
    channel_set_patience(peer->channel,
                         seconds_to_usec(MAX(config->max_unheard.value, 2 * MAX(1, config->load_report_time.value))));
}

/* An execd answers its configuration with a report. */
void execd_ask_for_report(const struct exec_host *host, UNUSED void *context)
{
    send_config(host->link, host);
}

void execds_reconfigure(struct master *master, const char *name)
{
    EACH (struct exec_host, host, core_hosts(master->core))
        if (host->link && (streq(name, GLOBAL) || streq(name, host->name)))
            send_config(host->link, host);
}

/* It calls again and again, and so its host is not taken for lost. It gives up at our first frame, and logs why. */
static void note_outdated(struct master *master, struct exec_host *host, const struct frame *frame)
{
    struct error mismatch;
    frame_explain_version(frame->version, &mismatch);
    core_host_outdated(master->core, host);
    if (!map_put(&master->outdated_hosts, host->name, host))
        log_error("the execd on %s gets no jobs, and those that it has go on: %s", host->name, mismatch.text);
}

int handle_hello_execd(struct peer *peer, void *message, const struct frame *frame, struct error *err)
{
    struct master *master = peer->master;
    if (peer_introduce_execd(peer, ((struct host_report *)message)->host, err) < 0)
        return -EINVAL;
    struct exec_host *host = core_host(master->core, peer->who.host);
    peer_send(peer, MSG_EPOCH, &(struct epoch_notice){ store_epoch(master) });
    if (frame->version != WIRE_VERSION) {
        note_outdated(master, host, frame);
    } else {
        map_remove(&master->outdated_hosts, host->name);
        send_config(peer, host);
    }
    return REQUEST_CONTINUES;
}

int handle_load(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    const struct host_report *report = message;
    struct core *core = peer->master->core;
    if (report->load.count > MOST_LOAD_VALUES)
        return error_set(err, -E2BIG, "%s reports more than %d load values", peer->who.host, MOST_LOAD_VALUES);
    EACH (struct run_report, entry, &report->runs)
        core_run_progress(core, peer->host, entry);
    core_host_fixed_limits(peer->host, &((struct host_report *)message)->fixed_limits);
    core_host_has_shadow(peer->host, report->has_shadow);
    core_host_health(core, peer->host, report->health, report->sickness);
    core_host_load(core, peer->host, &report->load);
    report_load(peer->master, peer->who.host, &report->load);
    return 0;
}

int handle_register(struct peer *peer, void *message, const struct frame *frame, struct error *err)
{
    struct master *master = peer->master;
    const struct host_report *report = message;
    struct exec_host *host = core_host(master->core, peer->who.host);
    if (host->link)
        peer_close(host->link);
    peer->host = host;
    if (!report->attaches)
        attach_spare_host(peer);
    send_config(peer, host); /* it may have changed since the greeting */
    store_confirm(master);   /* what is sent again changes nothing, so no commit would check the epoch */
    core_host_registered(master->core, host, peer,
                         (struct registration){ report->incarnation, report->address, report->full_name,
                                                report->started_usec, report->is_first, &report->runs, report->amends,
                                                report->reboots, report->last_reboot, report->health, report->sickness,
                                                report->is_rebooting });
    peer_send(peer, MSG_DONE, NULL);
    return handle_load(peer, message, frame, err);
}

int handle_ready(struct peer *peer, void *message, UNUSED const struct frame *frame, UNUSED struct error *err)
{
    uint64_t id = ((struct run_report *)message)->id;
    attach_before_start(peer, id);
    core_run_ready(peer->master->core, peer->host, id);
    return 0;
}

int handle_listening(struct peer *peer, void *message, UNUSED const struct frame *frame, UNUSED struct error *err)
{
    core_run_progress(peer->master->core, peer->host, message);
    return 0;
}

int handle_result(struct peer *peer, void *message, UNUSED const struct frame *frame, UNUSED struct error *err)
{
    core_run_result(peer->master->core, peer->host, message);
    return 0;
}

int handle_reboot_failed(struct peer *peer, void *message, UNUSED const struct frame *frame, UNUSED struct error *err)
{
    core_reboot_ended(peer->master->core, peer->host, message);
    return 0;
}

static void shut_down_execd(struct peer *peer, struct exec_host *host, const struct shutdown_request *request)
{
    if (!host->link && host->started_usec) {
        peer_reply(peer, 1, REPLY_EXECD_GONE, "%s", host->name);
    } else if (!host->link) {
        peer_reply(peer, 1, REPLY_EXECD_UNKNOWN, "%s", host->name);
    } else {
        core_host_load(peer->master->core, host, NULL);
        core_note_action(peer->master->core, &peer->who, "host", host->name, "shut down the execd of",
                         request->kill_jobs ? "with its jobs" : NULL);
        peer_send(host->link, MSG_SHUTDOWN, &(struct shutdown_request){ .kill_jobs = request->kill_jobs });
        peer_reply(peer, 0, request->kill_jobs ? REPLY_EXECD_KILLED : REPLY_EXECD_SHUT_DOWN, "%s", host->name);
    }
}

int handle_shutdown(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    struct core *core = peer->master->core;
    const struct shutdown_request *request = message;
    if (!core_is_manager(core, &peer->who))
        return error_refuse(err, REPLY_NEEDS_ROLE, "%s%s", peer->who.user, "manager");
    EACH (char, name, &request->hosts) {
        if (streq(name, "all")) {
            EACH (struct exec_host, host, core_hosts(core))
                if (host->link)
                    shut_down_execd(peer, host, request);
        } else if (catalog_find(core_catalog(core), KIND_HOST, name) && !streq(name, GLOBAL)) {
            shut_down_execd(peer, core_host(core, name), request);
        } else {
            peer_reply(peer, 1, REPLY_NO_EXECUTION_HOST, "%s", name);
        }
    }
    if (request->master) {
        core_note_action(core, &peer->who, "host", peer->master->cell.host, "shut down the qmaster on", NULL);
        peer_reply(peer, 0, REPLY_MASTER_KILLED, "%s%s", peer->who.user, peer->who.host);
        event_base_loopbreak(peer->master->loop);
    }
    return 0;
}
