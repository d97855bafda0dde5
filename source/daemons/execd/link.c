#include "link.h"

#include "adopt.h"
#include "amend.h"
#include "attach.h"
#include "base/version.h"
#include "binding.h"
#include "clients.h"
#include "containment.h"
#include "daemon/follow.h"
#include "daemon/tls.h"
#include "health.h"
#include "orders.h"
#include "reboot.h"
#include "sensors.h"
#include "spool.h"
#include "tasks.h"

#define FIRST_REDIAL_USEC 20000
#define LAST_REDIAL_USEC (2 * USEC_PER_SEC)

static struct {
    char *host;
    uint64_t epoch;      /* the latest that any master has told us */
    bool refusal_logged; /* of a master with an older one: it has been replaced, and may not know it yet */
} master;

static void send_report(struct execd *execd, enum message type)
{
    AUTO(host_report_clear) struct host_report report = { .incarnation = xstrdup(execd->incarnation),
                                                          .started_usec = execd->started_usec,
                                                          .health = execd->health.verdict,
                                                          .sickness = xstrdup(execd->health.sickness) };
    if (type == MSG_REGISTER) {
        report.address = channel_own_address(execd->channel);
        report.is_first = !execd->was_confirmed;
        report.attaches = report.amends = report.reboots = true;
        report.last_reboot = reboot_last_obeyed(execd);
        report.is_rebooting = reboot_is_under_way(execd);
        report.full_name = xstrdup(execd->cell.full_host);
    }
    amendment_list_fixed_limits(execd, &report.fixed_limits);
    report.has_shadow = service_find(&execd->cell, "shadowd") > 0;
    sensor_read(&execd->sensor, &execd->topology, &report.load);
    binding_report(execd, &report.load);
    containment_report(execd, &report.load);
    sensors_add_values(execd, &report.load);
    tasks_report(execd, type == MSG_REGISTER, &report.runs);
    execd_send(execd, type, &report);
    timer_start(execd->report_due, seconds_to_usec(MAX(1, execd->config->load_report_time.value)));
}

static void on_report_due(UNUSED evutil_socket_t fd, UNUSED short what, void *execd)
{
    orders_mend_spool(execd, &(struct error){ 0 }); /* the next start reports a failure */
    send_report(execd, MSG_LOAD);
}

static void on_held_due(UNUSED evutil_socket_t fd, UNUSED short what, void *execd)
{
    orders_review(execd);
}

static void on_sensors_due(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct execd *execd = context;
    sensors_ask(execd);
    timer_start(execd->sensors_due, seconds_to_usec(MAX(1, execd->config->load_report_time.value)));
}

static void configure(struct execd *execd, const struct config *config)
{
    struct error err;
    bool first = !execd->config;
    object_free(&config_type, execd->config);
    execd->config = object_copy(&config_type, config);
    log_set_level(config->loglevel);
    log_use_syslog(config->execd.use_syslog);
    if (first && (spool_open(execd, &err) < 0 || adopt_all(execd, &err) < 0)) {
        execd->exit_status = service_fail(&err);
        channel_free(TAKE(execd->channel));
        event_base_loopbreak(execd->loop);
        return;
    }
    if (first)
        log_milestone("starting up %s, with %u runs", PRODUCT_BANNER, map_count(&execd->tasks));
    timer_start(execd->sensors_due, 0);
    health_configure(execd);
    bool registering = !execd->registered;
    execd->registered = true;
    send_report(execd, registering ? MSG_REGISTER : MSG_LOAD);
    if (registering)
        tasks_repeat(execd);
}

static void on_closed(void *context, const char *reason);

static void check_epoch(struct execd *execd, uint64_t epoch)
{
    bool stale = epoch < master.epoch;
    if (stale && !master.refusal_logged)
        log_error("the qmaster on %s is of epoch %" PRIu64 ", and we know of %" PRIu64 "; its orders are refused",
                  master.host, epoch, master.epoch);
    master.refusal_logged = stale;
    master.epoch = MAX(master.epoch, epoch);
    if (stale)
        on_closed(execd, "that qmaster has been replaced");
}

static void on_received(void *context, const struct frame *frame, void *message)
{
    struct execd *execd = context;
    if (frame->type == MSG_EPOCH) {
        check_epoch(execd, ((struct epoch_notice *)message)->epoch);
    } else if (frame->type == MSG_CONFIG) {
        configure(execd, message);
    } else if (!execd->registered) {
        log_error("qmaster sent message %u before the configuration", frame->type);
    } else if (frame->type == MSG_DONE) {
        execd->was_confirmed = true;
        execd->redial_usec = 0;
        execd->outage_logged = false;
        service_ready();
    } else if (frame->type == MSG_START) {
        orders_take(execd, message, frame->tail, frame->tail_size);
    } else if (frame->type == MSG_CONTROL) {
        task_control(execd, message);
    } else if (frame->type == MSG_AMEND) {
        amendment_take(execd, message);
    } else if (frame->type == MSG_REBOOT) {
        reboot_take(execd, message);
    } else if (frame->type == MSG_ATTACH) {
        attach_take(execd, message);
    } else if (frame->type == MSG_SHUTDOWN) {
        if (((struct shutdown_request *)message)->kill_jobs)
            tasks_terminate_all(execd);
        else
            tasks_migrate(execd);
        channel_pause(execd->channel, true);
        event_base_loopbreak(execd->loop);
    }
}

/* The starter is let go after the first failure: a host must be able to boot while qmaster is down. */
static void on_closed(void *context, const char *reason)
{
    struct execd *execd = context;
    uint32_t chance;
    if (!execd->outage_logged)
        log_warning("%s; trying again until qmaster answers", text_or(reason, "qmaster closed the connection"));
    execd->outage_logged = true;
    execd->registered = false;
    clients_follow_link(execd);
    channel_free(TAKE(execd->channel));
    service_ready();
    random_fill(&chance, sizeof chance); /* so that a cluster's hosts do not all call at once */
    execd->redial_usec = MIN(LAST_REDIAL_USEC, MAX(FIRST_REDIAL_USEC, execd->redial_usec * 3 / 2));
    timer_start(execd->redial, execd->redial_usec / 2 + chance % (execd->redial_usec / 2));
}

static void on_dialled(struct bufferevent *stream, const char *host, const char *failure, void *context)
{
    static const struct channel_handlers handlers = { .received = on_received, .closed = on_closed };
    struct execd *execd = context;
    if (!stream) {
        on_closed(execd, failure);
        return;
    }
    text_replace(&master.host, host);
    execd->channel = channel_new(stream, &handlers, execd);
    channel_send(execd->channel, MSG_HELLO_EXECD, &(struct host_report){ .host = execd->cell.host });
}

static void on_redial(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct execd *execd = context;
    tls_dial_master(execd->tls, execd->loop, execd->resolver, on_dialled, execd);
}

static void on_master_named(const char *host, void *context)
{
    struct execd *execd = context;
    if (execd->channel && !streq(host, master.host))
        on_closed(execd, "act_qmaster names another host");
}

void link_start(struct execd *execd)
{
    master_follow(&execd->cell, execd->loop, execd->resolver, on_master_named, execd);
    execd->redial = timer_new(execd->loop, on_redial, execd);
    execd->report_due = timer_new(execd->loop, on_report_due, execd);
    execd->held_due = timer_new(execd->loop, on_held_due, execd);
    execd->sensors_due = timer_new(execd->loop, on_sensors_due, execd);
    on_redial(-1, 0, execd);
}
