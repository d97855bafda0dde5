#include "fleet.h"

#include "disk.h"
#include "users.h"

#define MOST_ROUNDS 4

struct fleet_run {
    uint64_t id;
    uint32_t job, task, role;
    uint64_t end_usec; /* 0 before its go */
    struct run_report result;
    bool is_finished;
};

struct fleet fleet;
static struct letters open = STAILQ_HEAD_INITIALIZER(open), calls = STAILQ_HEAD_INITIALIZER(calls);
static struct map started; /* the tasks that have */

static uint32_t place_of(const char *name)
{
    return (uint32_t)strtoul(name + 1, NULL, 10);
}

static struct exec_host *known_as(const struct fleet_host *host)
{
    return core_host(sim.core, host->name);
}

/* ---- What the core says */

static void on_event(const struct core_event *event, UNUSED void *context)
{
    if (event->text && event->kind >= CORE_LOG)
        trace("%s", event->text);
    fleet.alerts += event->kind == CORE_HOST_FAILED;
    if (event->kind == CORE_RUN_ACCOUNTED)
        EXPECT(!event->report->failed, "job %u is lost on %s", event->run->record.job, event->run->host->name);
    if (event->kind == CORE_LOG)
        EXPECT(!strstr(text_or(event->text, ""), "is lost") || fleet.alerts, "%s", event->text);
}

static void on_order(const struct exec_host *host, const struct run_order *order, UNUSED struct blob *script,
                     UNUSED void *context)
{
    letters_post(&open,
                 (struct letter){ ORDER, place_of(host->name), 0, order->id, order->job, order->task, order->role });
}

static void on_wish(const struct exec_host *host, uint64_t id, enum run_wish wish, UNUSED void *context)
{
    letters_post(&open, (struct letter){ WISH, place_of(host->name), .id = id, .wish = wish });
}

static void on_reboot(const struct exec_host *host, const struct reboot_order *order, UNUSED void *context)
{
    letters_post(&open, (struct letter){ REBOOT, place_of(host->name), .id = order->id });
}

static void on_power(UNUSED const char *program, const struct strv *hosts, bool on, UNUSED void *context)
{
    EACH (char, name, hosts)
        letters_post(&open, (struct letter){ POWER, place_of(name), .wish = on });
}

static void on_reply(UNUSED void *client, unsigned status, const struct reason *reason)
{
    EXPECT(status == 0, "a request is refused with %u", reason->code);
}

static void on_accepted(UNUSED void *client, UNUSED uint32_t job)
{
}

static void on_finished(void *client)
{
    *(struct client *)client = (struct client){ 0 };
}

static void load(void)
{
    sim.core = disk_load(fleet.master, (struct core_output){ on_event, on_order, on_wish, on_reply, on_accepted,
                                                             on_finished, .reboot = on_reboot, .power = on_power });
}

/* ---- Hosts */

static void enter(struct fleet_host *host, unsigned stage, uint32_t seconds)
{
    host->stage = stage;
    host->seconds_left = seconds;
}

static void report(const struct fleet_host *host, const struct fleet_run *run)
{
    if (host->is_connected && run->is_finished)
        core_run_result(sim.core, known_as(host), &run->result);
    else if (host->is_connected && !run->end_usec)
        core_run_ready(sim.core, known_as(host), run->id);
}

static void finish(const struct fleet_host *host, struct fleet_run *run)
{
    fleet.completed += run->end_usec != 0;
    run->result.end_usec = run->end_usec;
    run->is_finished = true;
    report(host, run);
}

static void obey(struct fleet_host *host, struct fleet_run *run, uint32_t wish)
{
    uint32_t key[] = { run->job, run->task };
    if (wish == WISH_GO && !run->end_usec && !run->is_finished) {
        EXPECT(!map_put_bytes(&started, key, sizeof key, host), "task %u.%u starts twice", run->job, run->task);
        EXPECT(!host->check_seconds, "%s gets a job before its health check has ended", host->name);
        run->result.start_usec = sim.now_usec;
        run->end_usec = sim.now_usec + strtoul(core_job(sim.core, run->job)->name + 1, NULL, 10) * USEC_PER_SEC;
    } else if (wish == WISH_TERMINATE && !run->is_finished) {
        EXPECT(!run->end_usec, "task %u.%u is killed", run->job, run->task);
        finish(host, run);
    } else if (wish == WISH_FORGET && run->is_finished) {
        vec_remove(&host->runs, run);
        free(run);
    }
}

static void shut_down(struct fleet_host *host, bool reboots)
{
    if (host->stage == RUNS) {
        enter(host, SHUTS_DOWN, 1 + draw(20));
        host->reboots_next = reboots;
    }
}

/* A host that is not yet off takes no notice of being switched on. */
static void receive(const struct letter *letter)
{
    struct fleet_host *host = &fleet.hosts[letter->host];
    struct fleet_run *run = NULL;
    EACH (struct fleet_run, candidate, &host->runs)
        run = candidate->id == letter->id ? candidate : run;
    if (letter->kind == POWER) {
        if (!letter->wish)
            shut_down(host, false);
        else if (host->stage == IS_OFF && !host->is_dead)
            enter(host, BOOTS, 20 + draw(60));
        letters_post(&calls, *letter);
    } else if (letter->kind == REBOOT && host->is_connected && host->last_reboot != letter->id) {
        host->last_reboot = letter->id;
        host->reboots++;
        shut_down(host, true);
    } else if (letter->kind == ORDER && host->is_connected && !run) {
        *(run = xmalloc(sizeof *run)) =
            (struct fleet_run){ letter->id, letter->job, letter->task, letter->role, .result.id = letter->id };
        vec_push(&host->runs, run);
        report(host, run);
    } else if (letter->kind == WISH && host->is_connected && run) {
        obey(host, run, letter->wish);
    }
}

static void call_master(struct fleet_host *host)
{
    AUTO(vec_free) struct vec reports = { 0 };
    AUTO(freep) char *incarnation = xasprintf("%u", host->boots);
    EACH (struct fleet_run, run, &host->runs)
        vec_push(&reports, &run->result);
    host->is_connected = true;
    core_host_registered(sim.core, known_as(host), host,
                         (struct registration){ incarnation, .started_usec = 1 + host->boots, .runs = &reports,
                                                .reboots = true, .last_reboot = host->last_reboot,
                                                .health = host->check_seconds ? HEALTH_UNCHECKED : HEALTH_GOOD });
    core_host_load(sim.core, known_as(host),
                   &(struct strv){ (char *[]){ "arch=lx-amd64", "num_proc=4", "np_load_avg=0", NULL }, 3 });
    EACH (struct fleet_run, run, &host->runs)
        report(host, run);
}

static void halt(struct fleet_host *host)
{
    EACH (struct fleet_run, run, &host->runs) {
        EXPECT(run->is_finished, "%s goes down under job %u", host->name, run->job);
        free(run);
    }
    vec_free(&host->runs);
    if (host->is_connected)
        core_host_disconnected(sim.core, known_as(host));
    host->is_connected = false;
    host->last_reboot = 0;
    enter(host, HALTS, 1 + draw(15));
}

static void end_stage(struct fleet_host *host)
{
    if (host->stage == SHUTS_DOWN) {
        halt(host);
    } else if (host->stage == HALTS && host->reboots_next && !host->is_dead) {
        enter(host, BOOTS, 20 + draw(60));
    } else if (host->stage == HALTS) {
        enter(host, IS_OFF, 0);
    } else {
        enter(host, RUNS, 0);
        host->boots++;
        host->check_seconds = 2 + draw(5);
    }
}

static void live(struct fleet_host *host)
{
    if (host->seconds_left && --host->seconds_left == 0)
        end_stage(host);
    if (host->stage > SHUTS_DOWN)
        return;
    if (host->check_seconds && --host->check_seconds == 0 && host->is_connected)
        core_host_health(sim.core, known_as(host), HEALTH_GOOD, NULL);
    if (host->is_connected)
        core_host_heard(sim.core, known_as(host));
    else if (!host->redial_seconds || --host->redial_seconds == 0)
        call_master(host);
    EACH (struct fleet_run, run, &host->runs)
        if (run->end_usec && run->end_usec <= sim.now_usec && !run->is_finished)
            finish(host, run);
}

/* ---- qmaster */

void fleet_restart_master(void)
{
    trace("qmaster starts again");
    letters_drop(&open);
    letters_drop(&calls);
    core_free(sim.core);
    fleet.crashes++;
    sim.uptime_usec = USEC_PER_SEC;
    load();
    for (struct fleet_host *host = fleet.hosts; host < fleet.hosts + FLEET_HOSTS; host++) {
        host->is_connected = false;
        host->redial_seconds = 1 + draw(4);
    }
}

/* A crash comes before the commit, after it, or when only some of what follows from it has left. */
static void commit(bool crashes)
{
    AUTO(spool_batch_free) struct spool_batch batch = { 0 };
    struct letters sealed = STAILQ_HEAD_INITIALIZER(sealed);
    unsigned starts;
    while (core_work(sim.core) || core_dispatch(sim.core, &starts))
        continue;
    core_take_records(sim.core, &batch);
    STAILQ_CONCAT(&sealed, &open);
    if (!crashes || !one_in(3)) {
        disk_write(&batch);
        for (struct letter *letter; !(crashes && one_in(2)) && (letter = letters_take(&sealed)); free(letter))
            receive(letter);
    }
    letters_drop(&sealed);
    if (crashes)
        fleet_restart_master();
}

void fleet_commit(void)
{
    commit(false);
}

/* Crashes are likelier just when a host is to be told something that matters. */
static bool is_to_crash(void)
{
    const struct letter *letter;
    uint32_t odds = fleet.crash_odds;
    STAILQ_FOREACH(letter, &open, link)
    odds = letter->kind == REBOOT || letter->kind == POWER ? MIN(odds, 5) : odds;
    return odds && one_in(odds);
}

void fleet_pass(uint32_t seconds)
{
    for (; seconds; seconds--, sim.step++) {
        core_set_time(sim.core, sim.now_usec += USEC_PER_SEC, sim.uptime_usec += USEC_PER_SEC);
        for (struct letter *call; (call = letters_take(&calls)); free(call))
            core_power_called(sim.core, &(struct strv){ (char *[]){ fleet.hosts[call->host].name, NULL }, 1 },
                              call->wish, NULL);
        for (struct fleet_host *host = fleet.hosts; host < fleet.hosts + FLEET_HOSTS; host++)
            live(host);
        core_tick(sim.core, true);
        for (int round = 0; round < MOST_ROUNDS && (round == 0 || !STAILQ_EMPTY(&open)); round++)
            commit(is_to_crash());
    }
}

void fleet_submit(struct job_spec spec, uint32_t seconds, uint32_t tasks)
{
    uint64_t key[2] = { sim.step, fleet.submitted };
    uint32_t last = core_totals(sim.core).last_job;
    spec.name = xasprintf("s%u", seconds);
    spec.command = xstrdup("work");
    spec.binary = true;
    spec.tasks = tasks > 1 ? xasprintf("1-%u", tasks) : NULL;
    core_submit(sim.core, (struct caller){ people, sim.clients }, &spec, &(struct buf){ 0 },
                &(struct buf){ (char *)key, sizeof key });
    job_spec_clear(&spec);
    fleet_commit();
    EXPECT(core_totals(sim.core).last_job > last, "a job is refused");
    fleet.submitted += tasks;
}

uint32_t fleet_count(enum closure_kind first, enum closure_kind last)
{
    uint32_t count = 0;
    for (struct fleet_host *host = fleet.hosts; host < fleet.hosts + FLEET_HOSTS; host++) {
        AUTO(closures_free) struct vec closures = { 0 };
        core_list_host_closures(sim.core, host->name, &closures);
        EACH (struct closure, closure, &closures)
            count += closure->kind >= first && closure->kind <= last;
    }
    return count;
}

void fleet_open(uint32_t absent)
{
    AUTO(buf_free) struct buf names = { 0 };
    fleet = (struct fleet){ .master = "master" };
    for (uint32_t i = 0; i < FLEET_HOSTS; i++) {
        snprintf(fleet.hosts[i].name, sizeof fleet.hosts[i].name, "n%02u", i);
        fleet.hosts[i].stage = i < FLEET_HOSTS - absent ? RUNS : IS_OFF;
        buf_printf(&names, "%s ", fleet.hosts[i].name);
    }
    load();
    core_found(sim.core, "root");
    PUT(KIND_SUBMIT_HOST, "master");
    PUT(KIND_PE, "wide", "slots", "999", "allocation_rule", "$round_robin");
    PUT(KIND_PE, "smp", "slots", "999", "allocation_rule", "$pe_slots");
    PUT(KIND_QUEUE, "q", "hostlist", names.data, "slots", "4", "pe_list", "wide smp");
    PUT(KIND_CONFIG, GLOBAL, "execd_params", "HEALTH_CHECK=/check,REBOOT_PROGRAM=/reboot", "max_advance_reservations",
        "2", "finished_jobs_max", "0");
    fleet_pass(1);
}

void fleet_close(void)
{
    fleet.crash_odds = 0;
    for (uint32_t waited = 0; core_totals(sim.core).jobs; waited++) {
        EXPECT(waited < 20000, "%u jobs are stuck", core_totals(sim.core).jobs);
        fleet_pass(1);
    }
    fleet_pass(5);
    EXPECT(fleet.completed == fleet.submitted, "%u of %u tasks have completed", fleet.completed, fleet.submitted);
    letters_drop(&open);
    letters_drop(&calls);
    core_free(sim.core);
    disk_check_and_clear();
    map_free(&started);
    for (struct fleet_host *host = fleet.hosts; host < fleet.hosts + FLEET_HOSTS; host++) {
        EACH (struct fleet_run, run, &host->runs)
            free(run);
        vec_free(&host->runs);
    }
}
