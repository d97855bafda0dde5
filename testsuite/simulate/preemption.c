#include "preemption.h"

#include "model/job_edit.h"
#include "runs.h"
#include "users.h"

#define LICENCES 2
#define HOST_SLOTS 3

static bool is_on;
static bool was_named[MOST_JOB_ID]; /* as a victim of qmod -p, so any job may take what it has lent */
static bool is_by_hand;             /* while such a request is served */

void preemption_set_up(void)
{
    memset(was_named, 0, sizeof was_named);
    if (!(is_on = one_in(3)))
        return;
    PUT(KIND_COMPLEX, "lic", "shortcut", "lic", "type", "INT", "relop", "<=", "requestable", "YES", "consumable", "JOB",
        "default", "0", "aapre", one_in(3) ? "NO" : "YES");
    PUT(KIND_COMPLEX, "gpu", "aapre", one_in(2) ? "NO" : "YES");
    PUT(KIND_HOST, GLOBAL, "complex_values", "lic=2");
    for (int i = 0; i < HOSTS; i++)
        PUT(KIND_HOST, sim.hosts[i].name, "complex_values", "gpu=1(card0),slots=3");
    PUT(KIND_QUEUE, "top", "hostlist", "h0 h1 h2", "slots", "2", "pe_list", "tight loose", "load_thresholds", "NONE",
        "seq_no", "1", "subordinate_list", "q=9");
    PUT(KIND_SCHED_CONFIG, SCHED_CONFIG_NAME, "params", "PREEMPT=true");
}

void preemption_shape_job(struct job_spec *spec)
{
    if (!is_on || spec->request.reservation)
        return;
    if (!one_in(4))
        strv_push(&spec->request.hard_queues, one_in(3) ? "top" : "q");
    if (!spec->together && one_in(2))
        strv_push(&spec->request.hard, one_in(4) ? "lic=2" : "lic=1");
}

static const struct job *some_job(bool runs)
{
    const struct job *job;
    for (uint32_t id = draw(core_totals(sim.core).last_job + 1); (job = core_next_job(sim.core, &id));)
        if (runs ? job->run_count : job->sched.ready)
            break;
    return job;
}

void preemption_act(void)
{
    static const char *const edits[] = { "lic=0", "lic=1", "lic=2", "h_rt=10", "h_rt=50" };
    const struct job *waiting = some_job(false), *running = some_job(true);
    struct action action = { VERB_PREEMPT, .displacement = draw(DISPLACEMENTS), .force = one_in(4) };
    if (!is_on || !running)
        return;
    if (waiting && one_in(2)) {
        was_named[job_id(running)] = true;
        job_facts[job_id(running)].may_repeat |= action.force;
        strv_push_owned(&action.targets, xasprintf("%u", job_id(waiting)));
    } else if (!job_request(running)->reservation && !job_request(running)->together) {
        action = (struct action){ VERB_ALTER, .at_once = true };
        strv_push(&action.changes, "l_hard");
        strv_push_owned(&action.edits, xasprintf("l_hard %c%s", EDIT_PUT, edits[draw(ARRAY_SIZE(edits))]));
    }
    strv_push_owned(&action.targets, xasprintf("%u%s", job_id(running), one_in(3) ? "/1" : ""));
    is_by_hand = true;
    user_do(&people[one_in(4) ? 0 : USERS], action);
    is_by_hand = false;
}

static double licences_of(const struct run *run)
{
    return strtod(text_or(pairs_get(&allocation_request(run->allocation)->hard, "lic"), "0"), NULL);
}

static uint32_t slots_in(const struct run *run, const char *queue, const char *host)
{
    uint32_t slots = 0;
    EACH (struct grant, grant, &run->record.grants)
        slots += (!queue || streq(grant->queue, queue)) && (!host || streq(grant->host, host)) ? grant->slots : 0;
    return slots;
}

static bool competes(const struct run *run, const struct run *victim)
{
    bool shares = (licences_of(run) > 0 && licences_of(victim) > 0) ||
                  (run->record.pe && streq(run->record.pe, victim->record.pe));
    EACH (struct grant, grant, &run->record.grants)
        shares |= slots_in(victim, NULL, grant->host) > 0;
    return shares;
}

/* Pre-emption only ever goes from top to q, so it cannot go round. */
static void check_victims(const struct run *run)
{
    EXPECT(is_by_hand || slots_in(run, "top", NULL) == run->allocation->slots, "job %u pre-empts from below",
           run->record.job);
    EACH (char, name, &run->record.preempted) {
        char *dot;
        const struct job *job = core_job(sim.core, (uint32_t)strtoul(name, &dot, 10));
        const struct run *victim =
            job ? core_run_of(sim.core, job, *dot ? (uint32_t)strtoul(dot + 1, NULL, 10) : 1) : NULL;
        if (!victim)
            continue;
        EXPECT(competes(run, victim), "job %s is pre-empted for nothing that job %u needs", name, run->record.job);
        EXPECT(is_by_hand || was_named[victim->record.job] || !slots_in(victim, "top", NULL),
               "job %s is pre-empted by its equal", name);
    }
}

/* A job for which others had to end goes back in line only for a cause of its own. */
static void check_withdrawal(const struct run *run)
{
    bool has_cause =
        run->record.deleted_by || run->record.requeued_by || run->record.abort_failure || run->record.displacement;
    for (size_t i = 0; i < HOSTS; i++)
        has_cause |= !core_host(sim.core, sim.hosts[i].name)->link;
    EXPECT(has_cause || sim.uptime_usec >= run->waits_since_usec + 900 * USEC_PER_SEC, "job %u has pre-empted in vain",
           run->record.job);
}

void preemption_check_event(const struct core_event *event)
{
    if (event->kind == CORE_RUN_ORDERED && event->run->record.preempted.count)
        check_victims(event->run);
    if (event->kind == CORE_RUN_ENDED && event->run->record.awaited.size)
        check_withdrawal(event->run);
}

static bool has_given_up(const struct run *run, const char *resource)
{
    return run->allocation->lent >= DISPLACE_CONSUMABLES &&
           centry_is_freed_by_preemption(catalog_find(core_catalog(sim.core), KIND_COMPLEX, resource));
}

void preemption_check(void)
{
    uint32_t slots[HOSTS] = { 0 }, cards[HOSTS] = { 0 };
    double licences = 0;
    const struct job *job;
    const struct run *run;
    for (uint32_t id = 0; is_on && (job = core_next_job(sim.core, &id));) {
        LIST_FOREACH (run, &job->runs, of_job) {
            if (run->record.awaited.size || run->allocation->advance) /* the second may outlast its reservation */
                continue;
            licences += has_given_up(run, "lic") ? 0 : licences_of(run);
            for (size_t i = 0; i < HOSTS && !run->allocation->lent; i++)
                slots[i] += slots_in(run, NULL, sim.hosts[i].name);
            EACH (struct map_grant, grant, &run->record.map_grants)
                cards[grant->host[1] - '0'] += !has_given_up(run, "gpu");
        }
    }
    EXPECT(licences <= LICENCES, "%g licences are in use", licences);
    for (size_t i = 0; i < HOSTS; i++)
        EXPECT(slots[i] <= HOST_SLOTS && cards[i] <= 1, "h%zu has %u slots and %u cards in use", i, slots[i], cards[i]);
}
