#include "hosts.h"

#include "runs.h"

void hosts_open(void)
{
    for (int i = 0; i < HOSTS; i++) {
        snprintf(sim.hosts[i].name, sizeof sim.hosts[i].name, "h%d", i);
        sim.hosts[i].started_usec = sim.now_usec;
        STAILQ_INIT(&sim.hosts[i].inbox);
        STAILQ_INIT(&sim.hosts[i].outbox);
    }
}

static void say(struct sim_host *host, struct letter letter)
{
    if (host->connection && host->connection == host->known_connection)
        letters_post(&host->outbox, letter);
}

static void say_state(struct sim_host *host, const struct host_run *run)
{
    if (run->state == FINISHED)
        say(host, (struct letter){ RESULT, .report = run->result });
    else if (run->role == ROLE_LEADER || run->state == WAITING)
        say(host, (struct letter){ READY, .id = run->id });
    else
        say(host, (struct letter){ PROGRESS, .report = { run->id, .port = 4000, .usage.cpu = 1,
                                                         .has_stopped = run->suspended, .changes = UINT32_MAX } });
}

static void finish(struct sim_host *host, struct host_run *run, uint32_t failed, uint32_t blame, uint32_t status)
{
    trace("  %s ends %lu with %u, status %u", host->name, run->id, failed, status);
    run->result =
        (struct run_report){ run->id, run->result.start_usec, run->result.start_usec ? sim.now_usec : 0, failed, blame,
                             status };
    run->result.outran_wish = !failed && !status;
    run->state = FINISHED;
    say_state(host, run);
}

/* Says whether the host could prepare the run. */
static bool prepare(struct sim_host *host, struct host_run *run)
{
    if (host->breakage == SPOOL_FULL)
        finish(host, run, FAILED_BEFORE_JOB, BLAME_HOST, 0);
    else if (host->breakage == USER_UNKNOWN)
        finish(host, run, FAILED_TO_START, BLAME_JOB_ON_HOST, 0);
    return run->state != FINISHED;
}

static void take_order(struct sim_host *host, const struct letter *order)
{
    struct host_run *run = xmalloc(sizeof *run);
    *run = (struct host_run){ order->id, order->job, order->task, order->role,
                              order->role == ROLE_MASTER ? WAITING : RUNNING };
    vec_push(&host->runs, run);
    if (order->role == ROLE_MASTER)
        say_state(host, run);
    if (prepare(host, run) && order->role != ROLE_MASTER)
        say_state(host, run);
}

static void go(struct sim_host *host, struct host_run *run)
{
    EXPECT(run->role == ROLE_MASTER, "a part gets a go");
    if (run->state != WAITING || !prepare(host, run))
        return;
    if (host->breakage == PROLOG_REFUSES) {
        finish(host, run, FAILED_RESCHEDULED, BLAME_JOB_ON_HOST, 0);
    } else if (job_facts[run->job].is_faulty && !sim.draining) {
        finish(host, run, FAILED_NO_DIRECTORY, BLAME_JOB, 0);
    } else {
        trace("  task %u.%u really starts", run->job, run->task);
        runs_really_start(run);
        run->state = RUNNING;
        run->result.start_usec = sim.now_usec;
        if (run->suspended)
            say_state(host, run);
    }
}

static void forget_runs(struct sim_host *host, bool all);

void host_go_down(struct sim_host *host)
{
    EACH (struct host_run, run, &host->runs) {
        const struct job *job = core_job(sim.core, run->job);
        const struct run *known = job ? core_run_of(sim.core, job, MAX(run->task, 1)) : NULL;
        EXPECT(run->state != RUNNING || run->role != ROLE_MASTER || !known || known->record.id != run->id,
               "%s is taken down under task %u.%u", host->name, run->job, run->task);
    }
    forget_runs(host, true);
}

static void reboot(struct sim_host *host, uint64_t id)
{
    EXPECT(host->last_reboot != id, "%s reboots twice for one request", host->name);
    host->last_reboot = id;
    host_go_down(host);
}

bool host_receive(struct sim_host *host)
{
    AUTO(freep) struct letter *letter = letters_take(&host->inbox);
    struct host_run *run = NULL;
    if (!letter)
        return false;
    if (letter->kind == REBOOT) {
        trace("%s reboots", host->name);
        reboot(host, letter->id);
        return true;
    }
    trace("%s gets %s %u for %lu", host->name, letter->kind == ORDER ? "an order of role" : "wish",
          letter->role + letter->wish, letter->id);
    EACH (struct host_run, candidate, &host->runs)
        run = candidate->id == letter->id ? candidate : run;
    if (letter->kind == ORDER && !run)
        take_order(host, letter);
    if (letter->kind == ORDER || !run)
        return true;
    if (letter->wish == WISH_GO) {
        go(host, run);
    } else if (letter->wish == WISH_TERMINATE && run->state != FINISHED) {
        finish(host, run, FAILED_AFTER_JOB, BLAME_BY_STAGE, run->result.start_usec ? 137 : 0);
    } else if (letter->wish == WISH_FORGET && run->state == FINISHED) {
        vec_remove(&host->runs, run);
        free(run);
    } else if (letter->wish <= WISH_SUSPEND) {
        run->suspended = letter->wish == WISH_SUSPEND;
        if (run->state == RUNNING && run->role == ROLE_MASTER)
            say_state(host, run);
    }
    return true;
}

static void report_load(struct sim_host *host)
{
    core_host_health(sim.core, core_host(sim.core, host->name), host->told_health = host->health, "it is unwell");
    core_host_load(sim.core, core_host(sim.core, host->name),
                   &(struct strv){ (char *[]){ "num_proc=4", "np_load_avg=0", NULL }, 2 });
}

bool host_deliver(struct sim_host *host)
{
    AUTO(freep) struct letter *letter = letters_take(&host->outbox);
    if (!letter)
        return false;
    struct exec_host *own = core_host(sim.core, host->name);
    trace("%s says %d of %lu", host->name, letter->kind, letter->id + letter->report.id);
    core_host_heard(sim.core, own);
    if (letter->kind == READY)
        core_run_ready(sim.core, own, letter->id);
    else if (letter->kind == PROGRESS)
        core_run_progress(sim.core, own, &letter->report);
    else if (letter->kind == RESULT)
        core_run_result(sim.core, own, &letter->report);
    else
        report_load(host);
    return true;
}

bool host_finish_a_run(struct sim_host *host)
{
    uint32_t count = host->runs.count, first = count ? draw(count) : 0;
    for (uint32_t i = 0; i < count; i++) {
        struct host_run *run = host->runs.items[(first + i) % count];
        if (run->state != RUNNING || run->role == ROLE_LEADER || run->suspended)
            continue;
        trace("a process ends");
        if (run->role == ROLE_MASTER && one_in(12) && runs_ask_again(run))
            finish(host, run, FAILED_RESCHEDULED, BLAME_BY_STAGE, 99);
        else
            finish(host, run, FAILED_NOT, BLAME_BY_STAGE, one_in(12));
        return true;
    }
    return false;
}

/* What the host has sent may still arrive, and so may what qmaster sent before it crashed. */
static void lose_connection(struct sim_host *host, bool qmaster_notices)
{
    host->connection = 0;
    letters_drop(&host->inbox);
    if (qmaster_notices || one_in(2))
        letters_drop(&host->outbox);
    if (qmaster_notices && host->known_connection) {
        host->known_connection = 0;
        core_host_disconnected(sim.core, core_host(sim.core, host->name));
    }
}

static void connect_anew(struct sim_host *host)
{
    AUTO(vec_free) struct vec reports = { 0 };
    AUTO(freep) char *incarnation = xasprintf("%u", host->incarnation);
    trace("%s registers", host->name);
    lose_connection(host, true);
    host->connection = host->known_connection = ++sim.last_connection;
    EACH (struct host_run, run, &host->runs) {
        run->result.id = run->id;
        vec_push(&reports, &run->result);
    }
    core_host_registered(sim.core, core_host(sim.core, host->name), host,
                         (struct registration){ incarnation, .started_usec = host->started_usec, .runs = &reports,
                                                .amends = true, .reboots = true, .health = host->health,
                                                .sickness = "it is unwell" });
    report_load(host);
    EACH (struct host_run, run, &host->runs)
        say_state(host, run);
}

void host_call(struct sim_host *host)
{
    if (host->is_off) { /* qmaster gives up its connection in the end */
        lose_connection(host, true);
        return;
    }
    if (host->health == HEALTH_UNCHECKED && one_in(2))
        host->health = HEALTH_GOOD;
    if (!host->connection || host->connection != host->known_connection)
        connect_anew(host);
    else
        say(host, (struct letter){ LOAD });
}

/* A reboot ends every run. With a spool, those are lost whose shepherds have gone. */
static void forget_runs(struct sim_host *host, bool all)
{
    for (uint32_t i = host->runs.count; i-- > 0;) {
        struct host_run *run = host->runs.items[i];
        if (all || run->state == FINISHED) {
            vec_remove_at(&host->runs, i);
            free(run);
        }
    }
    host->incarnation++;
    host->started_usec++;
    host->health = HEALTH_UNCHECKED;
    lose_connection(host, one_in(2));
}

void host_suffer(struct sim_host *host)
{
    uint32_t fault = draw(10);
    trace("%s suffers fault %u", host->name, fault);
    if (fault < 2) {
        forget_runs(host, fault);
    } else if (fault < 5) {
        lose_connection(host, one_in(2));
    } else if (fault < 7) {
        EACH (struct host_run, run, &host->runs)
            say_state(host, run);
    } else {
        host->breakage = one_in(2) ? SOUND : draw(BREAKAGES);
        host->was_full |= host->breakage == SPOOL_FULL;
    }
}
