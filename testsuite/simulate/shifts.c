#include "shifts.h"

#include "fleet.h"
#include "model/complex.h"
#include "users.h"

#define OFF_TIME "POWER_OFF_TIME=66" /* an execd here takes up to 20 s to stop */
#define POWER_SAVING "POWER_OFF_PROGRAM=/off,POWER_ON_PROGRAM=/on,POWER_IDLE_TIME=60,POWER_TIMEOUT=150," OFF_TIME
#define CRASH_ODDS 600
#define AT_A_TIME 3

static struct job_spec parallel(const char *pe, uint32_t slots)
{
    return (struct job_spec){ .request = { .pe = xstrdup(pe), .slot_range = xasprintf("%u", slots) } };
}

static struct job_spec asking(const char *resource)
{
    struct job_spec spec = { 0 };
    strv_push(&spec.request.hard, resource);
    return spec;
}

static void submit_any(void)
{
    uint32_t kind = draw(8);
    fleet_submit(kind == 0   ? parallel("wide", 2 + draw(10))
                 : kind == 1 ? parallel("smp", 2 + draw(3))
                             : (struct job_spec){ 0 },
                 5 + draw(200), kind == 2 ? 2 + draw(8) : 1);
}

static void ask(struct action action, const char *target)
{
    strv_push(&action.targets, target);
    user_do(&people[USERS], action);
    fleet_commit();
}

static uint32_t count_rebooting(void)
{
    return fleet_count(CLOSURE_REBOOT_PLANNED, CLOSURE_REBOOT_FAILED);
}

static uint32_t count_awake(void)
{
    return FLEET_HOSTS - fleet_count(CLOSURE_POWERING_OFF, CLOSURE_OFF) -
           fleet_count(CLOSURE_POWER_FAILED, CLOSURE_POWER_FAILED);
}

static void reboot_a_busy_cluster(bool rolling)
{
    fleet_open(0);
    fleet.crash_odds = CRASH_ODDS;
    for (uint32_t second = 0; second < 100 || count_rebooting(); second++) {
        uint32_t down = 0;
        while (core_totals(sim.core).jobs < FLEET_HOSTS * FLEET_SLOTS)
            submit_any();
        if (second == 50)
            ask((struct action){ VERB_REBOOT, .most = AT_A_TIME, .rolling = rolling }, "*");
        fleet_pass(1);
        for (const struct fleet_host *host = fleet.hosts; host < fleet.hosts + FLEET_HOSTS; host++)
            down += host->stage != RUNS;
        EXPECT(down <= AT_A_TIME, "%u hosts reboot at once", down);
        EXPECT(!rolling || fleet_count(CLOSURE_REBOOT_PENDING, CLOSURE_REBOOT_FAILED) <= AT_A_TIME,
               "a rolling reboot closes too many hosts");
        EXPECT(second < 10000, "the reboot is stuck");
    }
    for (const struct fleet_host *host = fleet.hosts; host < fleet.hosts + FLEET_HOSTS; host++)
        EXPECT(host->reboots == 1 && host->boots == 1, "%s has rebooted %u times", host->name, host->reboots);
    EXPECT(fleet.alerts == 0, "the administrator is called");
    printf("a %sreboot of %u hosts: %u tasks, %u crashes of qmaster\n", rolling ? "rolling " : "", FLEET_HOSTS,
           fleet.submitted, fleet.crashes);
    fleet_close();
}

static void reserve(uint32_t after_seconds, uint32_t seconds, const char *host)
{
    AUTO(freep) char *resource = xasprintf("hostname=%s", host);
    struct reservation wish = { .request.hard = { (char *[]){ resource, NULL }, 1 },
                                .start_usec = sim.now_usec + after_seconds * USEC_PER_SEC,
                                .length_usec = seconds * USEC_PER_SEC };
    core_presume_hosts_up(sim.core, true);
    EXPECT(core_reserve(sim.core, (struct caller){ &people[USERS] }, &wish, &(struct error){ 0 }) == 0,
           "%s cannot be reserved", host);
    core_presume_hosts_up(sim.core, false);
}

static void reboot_with_obstacles(void)
{
    fleet_open(0);
    reserve(10, 300, "n00");
    ask((struct action){ VERB_REBOOT }, "n00");
    fleet_pass(300);
    EXPECT(!fleet.hosts[0].reboots && fleet_count(CLOSURE_REBOOT_PLANNED, CLOSURE_REBOOT_PLANNED) == 1,
           "a reserved host is closed or rebooted");
    fleet_pass(200);
    EXPECT(fleet.hosts[0].boots == 1 && !count_rebooting(), "a host is not rebooted after its reservation");

    fleet.hosts[10].is_dead = true;
    ask((struct action){ VERB_REBOOT, .most = 1 }, "n10|n11");
    fleet_pass(1000);
    fleet_restart_master();
    fleet_pass(1000);
    EXPECT(fleet.alerts == 1 && !fleet.hosts[11].reboots, "a host that stays away does not hold up the next");
    ask((struct action){ VERB_CANCEL_REBOOT }, "n10");
    fleet_pass(200);
    EXPECT(fleet.hosts[11].boots == 1 && !count_rebooting(), "the reboot does not go on");

    fleet.master = "n02";
    fleet_restart_master();
    ask((struct action){ VERB_REBOOT }, "n02|n03|n04");
    for (uint32_t second = 0; second < 300; second++) {
        fleet_pass(1);
        EXPECT(!fleet.hosts[2].reboots || count_rebooting() <= 1, "the master's host does not go last");
    }
    EXPECT(fleet.hosts[2].boots == 1, "the master's host is not rebooted");
    fleet_close();
}

/* Bursts of jobs, and lulls in which hosts go off. */
static void save_power_for_a_night(void)
{
    uint32_t boots = 0;
    fleet_open(0);
    PUT(KIND_CONFIG, GLOBAL, "qmaster_params", (POWER_SAVING ",POWER_EXEMPT=n00"));
    fleet.master = "n01";
    fleet_commit();
    fleet_restart_master();
    fleet.crash_odds = CRASH_ODDS;
    for (uint32_t burst = 0; burst < 30; burst++) {
        for (uint32_t count = draw(one_in(4) ? 100 : 10); count; count--)
            submit_any();
        fleet_pass(draw(500));
    }
    fleet.crash_odds = 0;
    fleet_pass(2000);
    for (const struct fleet_host *host = fleet.hosts; host < fleet.hosts + FLEET_HOSTS; host++) {
        EXPECT(host->stage == (host < fleet.hosts + 2 ? RUNS : IS_OFF), "%s is in stage %u", host->name, host->stage);
        boots += host->boots;
    }
    EXPECT(fleet.alerts == 0, "the administrator is called");
    PUT(KIND_CONFIG, GLOBAL, "qmaster_params", "NONE");
    fleet_pass(120);
    EXPECT(fleet_count(CLOSURE_UNKNOWN, CLOSURE_KINDS) == 0, "hosts are stranded without the settings");
    printf("a night of power saving: %u tasks, %u boots, %u crashes of qmaster\n", fleet.submitted, boots,
           fleet.crashes);
    fleet_close();
}

static uint32_t count_boots(void)
{
    uint32_t boots = 0;
    for (const struct fleet_host *host = fleet.hosts; host < fleet.hosts + FLEET_HOSTS; host++)
        boots += host->boots;
    return boots;
}

/* For the jobs that were just submitted. All hosts are off before, and afterwards. */
static void expect_boots(uint32_t count, const char *what)
{
    uint32_t before = count_boots();
    fleet_pass(5);
    fleet_restart_master();
    fleet_pass(800);
    EXPECT(count_boots() - before == count, "%u hosts are switched on for %s, not %u", count_boots() - before, what,
           count);
    EXPECT(count_awake() == 0, "hosts stay on after %s", what);
}

static void add_licences(void)
{
    struct centry *licence =
        object_copy(kinds[KIND_COMPLEX].type, catalog_find(core_catalog(sim.core), KIND_COMPLEX, "slots"));
    text_replace(&licence->name, "licence");
    text_replace(&licence->shortcut, "licence");
    text_replace(&licence->default_request, "0");
    core_put_object(sim.core, (struct caller){ &people[USERS] }, KIND_COMPLEX, PUT_ADD, licence, &(struct error){ 0 });
    PUT(KIND_HOST, GLOBAL, "complex_values", "licence=5");
}

static void wake_only_what_is_needed(void)
{
    fleet_open(2);
    add_licences();
    PUT(KIND_HOST, "n23", "complex_values", "arch=lx-arm64");
    PUT(KIND_CONFIG, GLOBAL, "qmaster_params", (POWER_SAVING ",POWER_OFF_RATE=10"));
    fleet_pass(100);
    EXPECT(count_awake() == FLEET_HOSTS - 2 - 10, "the rate is not kept");
    expect_boots(0, "nothing");
    fleet_submit(asking("arch=lx-amd64"), 100, 9);
    expect_boots(3, "nine tasks");
    fleet_submit((struct job_spec){ .task_concurrency = 4 }, 20, 40);
    expect_boots(1, "an array with -tc 4");
    fleet_submit(asking("licence=1"), 40, 20);
    expect_boots(2, "five licences");
    fleet_submit(parallel("wide", 18), 100, 1);
    expect_boots(5, "a parallel job");
    fleet_submit(parallel("smp", 3), 100, 3);
    expect_boots(3, "three tasks of three slots");
    fleet_submit(asking("arch=lx-arm64"), 100, 4);
    expect_boots(1, "a host that has never run");
    fleet_submit(asking("hostname=n05"), 100, 1);
    expect_boots(1, "a job that names its host");
    EXPECT(fleet.hosts[5].boots == 1, "another host than the job's is switched on");
    fleet_submit((struct job_spec){ .hold = true }, 100, 1);
    expect_boots(0, "a held job");
    fleet.hosts[0].is_dead = true;
    ask((struct action){ VERB_RELEASE, .holds = TASK_HOLD_USER }, "*");
    expect_boots(1, "a job whose first host fails");
    EXPECT(fleet.alerts == 1, "the failure is told %u times", fleet.alerts);
    reserve(400, 200, "n07");
    fleet_pass(400);
    EXPECT(fleet.hosts[7].stage == RUNS && count_awake() == 1, "a reservation does not wake its host");
    expect_boots(0, "the rest of a reservation");
    PUT(KIND_QUOTA, "few", "enabled", "TRUE", "limit", "users alice to slots=6");
    fleet_submit((struct job_spec){ 0 }, 40, 24);
    expect_boots(2, "a quota of six slots");
    fleet_close();
}

void shifts_work(void)
{
    reboot_a_busy_cluster(true);
    reboot_a_busy_cluster(false);
    reboot_with_obstacles();
    save_power_for_a_night();
    wake_only_what_is_needed();
}
