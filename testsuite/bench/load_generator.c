/* load_generator HOSTS: stands in for the execds of sim1 to simHOSTS, each on a TLS connection of its own.
 *
 * They register, report their load and their runs, and call again after an outage, all as sge_execd does. No process is
 * started: a job ends well after as many seconds as its first argument says. It needs the cell's cluster key. */
#include "base/map.h"
#include "base/number.h"
#include "base/text.h"
#include "daemon/channel.h"
#include "daemon/follow.h"
#include "daemon/service.h"
#include "daemon/tls.h"
#include "topology/load.h"

#define FIRST_REDIAL_USEC 20000
#define LAST_REDIAL_USEC (2 * USEC_PER_SEC)
#define LOAD_USEC USEC_PER_SEC

struct fake_host {
    char *name, *master;
    struct channel *channel;
    struct event *redial, *report_due;
    uint64_t redial_usec, report_usec;
    bool registered, was_confirmed;
    struct map runs;
};

struct fake_run {
    struct fake_host *host;
    struct run_report report;
    uint64_t length_usec;
    bool is_master;
    struct event *end;
};

static struct {
    struct cell cell;
    struct event_base *loop;
    struct worker *resolver;
    struct tls *tls;
    struct topology topology;
    struct sensor sensor;
    struct strv load; /* this machine's */
    uint64_t load_usec, started_usec;
    char *incarnation;
    struct vec hosts;
} all;

static uint64_t chance_below(uint64_t limit)
{
    uint64_t chance;
    random_fill(&chance, sizeof chance);
    return chance % limit;
}

static void tell_master(const struct fake_host *host, enum message type, const void *message)
{
    if (host->registered)
        channel_send(host->channel, type, message);
}

/* Each job keeps one processor busy. */
static void measure(struct fake_run *run)
{
    struct run_report *report = &run->report;
    double seconds = report->start_usec && !report->end_usec ? usec_to_seconds(now_usec() - report->start_usec) : 0;
    if (seconds > 0)
        report->usage = (struct usage){ .cpu = seconds,
                                        .mem = seconds / 4,
                                        .io = seconds / 1000,
                                        .vmem = 256 * MIB,
                                        .maxvmem = 300 * MIB,
                                        .rss = 200 * MIB,
                                        .maxrss = 250 * MIB,
                                        .utime = seconds };
}

static void send_report(struct fake_host *host, enum message type)
{
    AUTO(host_report_clear) struct host_report report = { .incarnation = xstrdup(all.incarnation),
                                                          .started_usec = all.started_usec,
                                                          .is_first = !host->was_confirmed,
                                                          .amends = true,
                                                          .reboots = true };
    if (monotonic_usec() > all.load_usec + LOAD_USEC) {
        strv_free(&all.load);
        sensor_read(&all.sensor, &all.topology, &all.load);
        all.load_usec = monotonic_usec();
    }
    strv_extend(&report.load, &all.load);
    report.address = type == MSG_REGISTER ? channel_own_address(host->channel) : NULL;
    MAP_EACH (struct fake_run, run, &host->runs) {
        measure(run);
        vec_push(&report.runs,
                 object_copy(&run_report_type, &(struct run_report){ run->report.id, .usage = run->report.usage }));
    }
    tell_master(host, type, &report);
    /* Real hosts were not all started in one second. */
    timer_start(host->report_due, type == MSG_REGISTER ? chance_below(host->report_usec) : host->report_usec);
}

static void on_report_due(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct fake_host *host = context;
    if (host->registered)
        send_report(host, MSG_LOAD);
}

static void send_state(const struct fake_run *run)
{
    if (run->report.end_usec)
        tell_master(run->host, MSG_RESULT, &run->report);
    else if (!run->report.start_usec)
        tell_master(run->host, MSG_READY, &(struct run_report){ run->report.id });
}

static void on_end(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct fake_run *run = context;
    measure(run);
    run->report.end_usec = now_usec();
    send_state(run);
}

static void take_order(struct fake_host *host, const struct run_order *order)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    if (map_get_bytes(&host->runs, &order->id, sizeof order->id) ||
        object_unpack(&job_spec_type, &spec, order->spec.data, order->spec.size, &(struct error){ 0 }) < 0)
        return;
    struct fake_run *run = xmalloc(sizeof *run);
    *run = (struct fake_run){ host,
                              { order->id },
                              spec.arguments.count ? seconds_to_usec(strtod(spec.arguments.items[0], NULL)) : 0,
                              order->role == ROLE_MASTER,
                              timer_new(all.loop, on_end, run) };
    map_put_bytes(&host->runs, &order->id, sizeof order->id, run);
    send_state(run);
}

static void obey(struct fake_host *host, const struct run_control *control)
{
    struct fake_run *run = map_get_bytes(&host->runs, &control->id, sizeof control->id);
    if (!run)
        return;
    if (control->wish == WISH_FORGET && run->report.end_usec) {
        event_free(run->end);
        free(map_remove_bytes(&host->runs, &control->id, sizeof control->id));
    } else if (control->wish == WISH_GO && !run->report.start_usec && !run->report.end_usec) {
        run->report.start_usec = now_usec();
        timer_start(run->end, run->length_usec);
    } else if (control->wish == WISH_TERMINATE && !run->report.end_usec) {
        run->report.failed = run->is_master ? FAILED_AFTER_JOB : FAILED_NOT;
        timer_start(run->end, 0);
    }
}

static void configure(struct fake_host *host, const struct config *config)
{
    bool registering = !host->registered;
    host->registered = true;
    host->report_usec = seconds_to_usec(MAX(1, config->load_report_time.value));
    send_report(host, registering ? MSG_REGISTER : MSG_LOAD);
    if (registering)
        MAP_EACH (struct fake_run, run, &host->runs)
            send_state(run);
}

static void on_received(void *context, const struct frame *frame, void *message)
{
    struct fake_host *host = context;
    if (frame->type == MSG_CONFIG) {
        configure(host, message);
    } else if (frame->type == MSG_DONE) {
        host->was_confirmed = true;
        host->redial_usec = 0;
    } else if (frame->type == MSG_START) {
        take_order(host, message);
    } else if (frame->type == MSG_CONTROL) {
        obey(host, message);
    }
}

static void on_closed(void *context, UNUSED const char *reason)
{
    struct fake_host *host = context;
    host->registered = false;
    channel_free(TAKE(host->channel));
    host->redial_usec = MIN(LAST_REDIAL_USEC, MAX(FIRST_REDIAL_USEC, host->redial_usec * 3 / 2));
    timer_start(host->redial, host->redial_usec / 2 + chance_below(host->redial_usec / 2));
}

static void on_dialled(struct bufferevent *stream, const char *master, const char *failure, void *context)
{
    static const struct channel_handlers handlers = { .received = on_received, .closed = on_closed };
    struct fake_host *host = context;
    if (!stream) {
        on_closed(host, failure);
        return;
    }
    text_replace(&host->master, master);
    host->channel = channel_new(stream, &handlers, host);
    channel_send(host->channel, MSG_HELLO_EXECD, &(struct host_report){ .host = host->name });
}

static void on_redial(UNUSED evutil_socket_t fd, UNUSED short what, void *host)
{
    tls_dial_master(all.tls, all.loop, all.resolver, on_dialled, host);
}

static void on_master_named(const char *master, UNUSED void *context)
{
    EACH (struct fake_host, host, &all.hosts)
        if (host->channel && !streq(master, host->master))
            on_closed(host, NULL);
}

int main(int argc, char **argv)
{
    struct error err;
    uint32_t count;
    if (argc != 2 || !parse_u32(argv[1], &count)) {
        fputs("usage: load_generator HOSTS\n", stderr);
        return 2;
    }
    if (cell_load(&all.cell, &err) < 0 || service_start(&err) < 0 || tls_open(&all.cell, &all.tls, &err) < 0 ||
        topology_load(&all.topology, &err) < 0)
        return service_fail(&err);
    all.loop = service_loop_new();
    all.resolver = worker_new(all.loop);
    all.started_usec = now_usec();
    all.incarnation = xasprintf("%" PRIu64, all.started_usec);
    for (uint32_t i = 1; i <= count; i++) {
        struct fake_host *host = xmalloc(sizeof *host);
        *host = (struct fake_host){ .name = xasprintf("sim%u", i),
                                    .redial = timer_new(all.loop, on_redial, host),
                                    .report_due = timer_new(all.loop, on_report_due, host) };
        vec_push(&all.hosts, host);
        timer_start(host->redial, chance_below(LAST_REDIAL_USEC));
    }
    master_follow(&all.cell, all.loop, all.resolver, on_master_named, NULL);
    service_ready();
    return event_base_dispatch(all.loop) < 0;
}
