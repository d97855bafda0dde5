#include "users.h"

#include "jobs.h"
#include "model/complex.h"
#include "model/host.h"
#include "model/queue.h"
#include "model/quota.h"
#include "preemption.h"
#include "runs.h"

#define ROOT (&people[USERS])
/* Requests in progress may each add one more, and a qresub only ever names one. */
#define ROOM_FOR_JOBS (MOST_JOBS - MOST_CLIENTS)
#define NEVER_USEC (1000 * (86400 * USEC_PER_SEC))

static struct {
    uint64_t random, usec; /* the same numbers make the same job */
    uint32_t last_job;
} submissions[MOST_KEYS];
static uint32_t submission_count, last_job;

void admin_put(enum kind kind, const char *const *pairs)
{
    const struct object_type *type = kinds[kind].type;
    const void *old = catalog_find(core_catalog(sim.core), kind, pairs[1]);
    void *object = old ? object_copy(type, old) : object_new(type);
    struct error err = { 0 };
    text_replace(object, pairs[1]);
    for (pairs += 2; *pairs; pairs += 2) {
        trace("%s gets %s %s", object_name(object), pairs[0], pairs[1]);
        if (kind == KIND_CONFIG)
            pairs_set(&((struct config_text *)object)->entries, pairs[0], pairs[1]);
        else if (kind == KIND_QUOTA && streq(pairs[0], "limit"))
            strv_push(&((struct quota_set *)object)->rules, pairs[1]);
        else
            EXPECT((kind == KIND_QUEUE ? queue_set(object, pairs[0], pairs[1], &err)
                                       : object_set(type, object, pairs[0], pairs[1], &err)) == 0,
                   "%s", err.text);
    }
    int rc = core_put_object(sim.core, (struct caller){ ROOT }, kind, old ? PUT_MODIFY : PUT_ADD, object, &err);
    EXPECT(rc == 0 || err.code == REPLY_SLOTS_RESERVED, "the configuration is refused: %u %s", err.code, err.text);
}

static bool only_arrays; /* of one range, or a name in -hold_jid_ad would seldom stand for many */

#define CHOOSE(...) \
    choose((const char *const[]){ __VA_ARGS__ }, sizeof((const char *const[]){ __VA_ARGS__ }) / sizeof(char *))

static const char *choose(const char *const *choices, uint32_t count)
{
    return choices[draw(count)];
}

void users_set_up(void)
{
    struct centry *gpu =
        object_copy(kinds[KIND_COMPLEX].type, catalog_find(core_catalog(sim.core), KIND_COMPLEX, "slots"));
    submission_count = 0;
    only_arrays = one_in(6);
    text_replace(&gpu->name, "gpu");
    text_replace(&gpu->shortcut, "gpu");
    text_replace(&gpu->default_request, "0");
    gpu->type = TYPE_RSMAP;
    EXPECT(core_put_object(sim.core, (struct caller){ ROOT }, KIND_COMPLEX, PUT_ADD, gpu, &(struct error){ 0 }) == 0,
           "no gpu");
    PUT(KIND_SUBMIT_HOST, "master");
    for (int i = 0; i < HOSTS; i++)
        PUT(KIND_HOST, sim.hosts[i].name, "complex_values", "gpu=1(card0)");
    PUT(KIND_PE, "tight", "slots", "99", "allocation_rule", "$round_robin", "control_slaves", "TRUE",
        "job_is_first_task", "FALSE");
    PUT(KIND_PE, "loose", "slots", "99", "allocation_rule", "$round_robin");
    PUT(KIND_QUEUE, "q", "hostlist", "h0 h1 h2", "slots", "2", "pe_list", "tight loose", "load_thresholds", "NONE");
    PUT(KIND_CONFIG, GLOBAL, "max_unheard", "00:00:20", "max_advance_reservations", "2");
}

static struct client *client_open(void)
{
    for (struct client *client = sim.clients; client < sim.clients + MOST_CLIENTS; client++) {
        if (!client->busy) {
            *client = (struct client){ true, .since_step = sim.step };
            return client;
        }
    }
    return NULL;
}

static void client_wait(struct client *client, struct operation *operation)
{
    client->operation = operation;
    client->busy = operation != NULL;
}

static char *some_job(void)
{
    uint32_t back = draw(one_in(2) ? 6 : 40);
    return xasprintf("%u", 1 + last_job - MIN(last_job, back));
}

/* A long list makes the request take several steps. */
static void add_references(struct strv *list, bool may_be_unknown)
{
    for (uint32_t count = 1 + draw(2); count; count--) {
        strv_push_owned(list, one_in(3) ? some_job() : xstrdup(CHOOSE("align", "align", "again", "merge", "a*", "*")));
        for (uint32_t padding = may_be_unknown && one_in(12) ? 1100 : 0; padding; padding--)
            strv_push(list, "99999");
    }
}

static void shape_job(struct job_spec *spec)
{
    uint32_t kind = only_arrays ? 0 : draw(20);
    if (kind < 6) {
        spec->tasks = xstrdup(one_in(only_arrays ? 30 : 5) ? "2-4" : CHOOSE("1-7", "1-7", "1-7:2", "1-7:3"));
        spec->task_concurrency = draw(3);
        if (one_in(only_arrays ? 2 : 3))
            add_references(&spec->after_tasks, true);
        if (one_in(4))
            strv_push_owned(&spec->after_task_success, some_job());
    } else if (kind < 10) {
        spec->request.pe = xstrdup(CHOOSE("tight", "tight", "loose"));
        spec->request.slot_range = xstrdup(CHOOSE("2", "3", "2-4"));
        if (one_in(3))
            strv_push(one_in(2) ? &spec->request.master_hard : &spec->request.slave_hard, "h_vmem=1G");
    } else if (kind == 10) {
        spec->interaction = INTERACTION_COMMAND;
        buf_append(&spec->stream_key, (char[STREAM_KEY_BYTES]){ 0 }, STREAM_KEY_BYTES);
        spec->request.immediate = one_in(2);
    } else if (kind == 11) {
        spec->tasks = xstrdup("1-700"); /* to be cut into pages */
    }
    if (kind == 11 || one_in(12))
        spec->start_after_usec = sim.now_usec + (kind == 11 ? NEVER_USEC : draw(30) * USEC_PER_SEC);
}

static void compose_job(struct job_spec *spec)
{
    spec->name = xstrdup(job_names[one_in(2) ? 0 : draw(NAMES)]);
    spec->command = xstrdup("work");
    spec->binary = one_in(2);
    spec->hold = one_in(5);
    spec->sync = one_in(6);
    spec->session = one_in(6) ? xstrdup("session") : NULL;
    spec->rerun = one_in(3) ? CHOICE_YES : draw(2) * CHOICE_NO;
    spec->request.immediate = one_in(30);
    spec->request.reserve = one_in(10);
    spec->request.reservation = one_in(15) ? 1 + draw(2) : 0;
    spec->account = xstrdup(one_in(12) ? "faulty" : "sound");
    shape_job(spec);
    if (one_in(3))
        strv_push(&spec->request.hard, CHOOSE("h_vmem=2G", "h_vmem=1G", "gpu=1", "hostname=h1", "h_rt=20"));
    if (spec->request.pe && spec->request.hard.count && *spec->request.hard.items[0] != 'h')
        text_replace(&spec->request.slot_range, "2");
    /* Three tasks fit the cluster at once. */
    spec->together = spec->tasks && streq(spec->tasks, "1-7:3") && !spec->task_concurrency &&
                     !spec->request.hard.count && !spec->request.reservation;
    preemption_shape_job(spec);
    if (one_in(3))
        add_references(&spec->after_jobs, true);
    if (one_in(4))
        add_references(&spec->after_success, false);
    for (uint32_t count = one_in(8) ? 1 + draw(2) : 0; count; count--)
        strv_push_owned(&spec->after_failure, some_job());
}

void user_submit(void)
{
    uint32_t key = submission_count ? submission_count - 1 - draw(MIN(submission_count, 4)) : 0;
    bool retries = submission_count && !sim.acknowledged[key] && one_in(3) &&
                   sim.now_usec < submissions[key].usec + SUBMIT_RETRY_USEC;
    struct client *client = known.count < ROOM_FOR_JOBS && submission_count < MOST_KEYS ? client_open() : NULL;
    if (!client)
        return;
    if (!retries) {
        key = submission_count++;
        submissions[key].random = (uint64_t)draw(UINT32_MAX) << 32;
        submissions[key].usec = sim.now_usec;
        submissions[key].last_job = core_totals(sim.core).last_job;
    }
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    uint64_t random = sim.random, words[2] = { key, sim.seed };
    sim.random = submissions[key].random;
    last_job = submissions[key].last_job;
    compose_job(&spec);
    const struct identity *who = &people[one_in(4)];
    char *script = one_in(2) ? "true" : "false";
    sim.random = random;
    client->key = key;
    trace("%s submits %u: %s, tasks %s, after %s, success %s", who->user, key, spec.name, text_or(spec.tasks, "-"),
          spec.after_jobs.count ? spec.after_jobs.items[0] : "-",
          spec.after_success.count ? spec.after_success.items[0] : "-");
    client_wait(client,
                core_submit(sim.core, (struct caller){ who, client }, &spec, &(struct buf){ script, strlen(script) },
                            &(struct buf){ (char *)words, sizeof words }));
}

void user_do(const struct identity *who, struct action action)
{
    struct client *client = client_open();
    trace("%s does %u to %s, holds %x, force %d, changes %s", who->user, action.verb,
          action.targets.count ? action.targets.items[0] : "all", action.holds, action.force,
          action.changes.count ? action.changes.items[0] : "-");
    if (client) {
        client->key = MOST_KEYS;
        client_wait(client, core_act(sim.core, (struct caller){ who, client }, &action));
    }
    action_clear(&action);
}

static void allow_repeats(const char *target)
{
    uint32_t id = (uint32_t)strtoul(target, NULL, 10);
    for (uint32_t job = 0; job < MOST_JOB_ID; job++)
        job_facts[job].may_repeat |= !id || job == id;
}

void user_act(void)
{
    static const uint32_t verbs[] = { VERB_DELETE,    VERB_DELETE,         VERB_HOLD,       VERB_RELEASE,
                                      VERB_RELEASE,   VERB_SUSPEND_JOB,    VERB_RESUME_JOB, VERB_RESUME_JOB,
                                      VERB_CLEAR_JOB, VERB_RESCHEDULE_JOB, VERB_RESUBMIT,   VERB_RESUBMIT_FAILED };
    struct action action = { verbs[draw(ARRAY_SIZE(verbs))], .holds = TASK_HOLD_USER, .force = one_in(4) };
    bool by_number = action.verb >= VERB_RESCHEDULE_JOB || !one_in(action.verb == VERB_DELETE ? 20 : 4);
    last_job = core_totals(sim.core).last_job;
    AUTO(freep) char *job = by_number ? some_job() : xstrdup(CHOOSE("align", "a*", "plot", "*"));
    if (action.verb >= VERB_RESUBMIT && known.count >= ROOM_FOR_JOBS)
        return;
    if (action.verb == VERB_RESCHEDULE_JOB && action.force)
        allow_repeats(job);
    if (action.verb == VERB_RESUBMIT_FAILED)
        job_facts[strtoul(job, NULL, 10) % MOST_JOB_ID].may_be_forgiven = true;
    strv_push_owned(&action.targets,
                    xasprintf("%s%s", job, CHOOSE("", "", "", "", "/1", "/2-700:2", "/1-700:3", "/3,5")));
    user_do(&people[one_in(2) ? USERS : one_in(4)], action);
}

void user_alter(void)
{
    struct action action = { VERB_ALTER };
    struct job_spec *spec = &action.spec;
    const char *key = CHOOSE("N", "l_hard", "l_hard", "hold_jid", "hold_jid_ok", "hold_jid_ad", "p");
    last_job = core_totals(sim.core).last_job;
    strv_push_owned(&action.targets, one_in(5) ? xstrdup(job_names[draw(NAMES)]) : some_job());
    strv_push(&action.changes, key);
    spec->name = xstrdup(job_names[draw(NAMES)]);
    spec->request.priority = -(int32_t)draw(3);
    strv_push(&spec->request.hard, CHOOSE("h_vmem=1K", "h_vmem=3G"));
    if (!one_in(4))
        add_references(streq(key, "hold_jid")      ? &spec->after_jobs
                       : streq(key, "hold_jid_ok") ? &spec->after_success
                                                   : &spec->after_tasks,
                       !streq(key, "hold_jid_ok"));
    user_do(&people[one_in(3) ? USERS : 0], action);
}

static void start_task(const struct job *job)
{
    const struct part *part;
    char key[STREAM_KEY_BYTES] = { (char)draw(4) };
    struct job_spec command = { .command = "task", .stream_key = { key, sizeof key } };
    trace("a task of job %u is asked for", job_id(job));
    core_start_task(sim.core, &job_request(job)->owner,
                    (struct task_wish){ job_id(job), 1, sim.hosts[draw(HOSTS)].name, &command }, &part,
                    &(struct error){ 0 });
}

void user_attend(void)
{
    uint32_t id = draw(MIN(core_totals(sim.core).last_job + 1, MOST_JOB_ID));
    const struct job *job = core_next_job(sim.core, &(uint32_t){ id });
    const struct ended *unreaped = core_first_unreaped(sim.core, "alice", "session");
    struct client *client = &sim.clients[draw(4)];
    if (job && job_request(job)->pe) {
        start_task(job);
    } else if (client->busy && client->key < MOST_KEYS) {
        trace("the client of submission %u hangs up", client->key);
        core_abandon(client->operation);
        *client = (struct client){ 0 };
    } else if (unreaped && one_in(3)) {
        core_reap(sim.core, "alice", "session", unreaped->job,
                  (uint32_t)strtoul(text_or(unreaped->tasks, "0"), NULL, 10));
    } else if (sim.watching[id]) {
        sim.watching[id]--;
        core_unwatch(sim.core, id);
    } else {
        sim.watching[id] += id && core_watch(sim.core, id);
    }
}

static void act_on_all(uint32_t verb, const char *target)
{
    struct action action = { verb, .holds = TASK_HOLD_USER };
    strv_push(&action.targets, target);
    user_do(ROOT, action);
}

static void change_advances(void)
{
    struct reservation wish = { .length_usec = (100 + draw(100)) * USEC_PER_SEC,
                                .users = { (char *[]){ "alice", "bob", NULL }, 2 } };
    struct action removal = { .targets = { (char *[]){ one_in(2) ? "1" : "2", NULL }, 1 }, .force = one_in(2) };
    trace("an advance reservation comes or goes");
    if (one_in(3))
        core_delete_advances(sim.core, (struct caller){ ROOT }, &removal, &(struct error){ 0 });
    else
        core_reserve(sim.core, (struct caller){ ROOT }, &wish, &(struct error){ 0 });
}

void admin_configure(void)
{
    static const uint32_t verbs[] = { VERB_DISABLE_QUEUE, VERB_ENABLE_QUEUE,    VERB_ENABLE_QUEUE, VERB_SUSPEND_QUEUE,
                                      VERB_RESUME_QUEUE,  VERB_RESUME_QUEUE,    VERB_CLEAR_QUEUE,  VERB_CLEAR_QUEUE,
                                      VERB_CLEAN_QUEUE,   VERB_RESCHEDULE_QUEUE };
    uint32_t choice = draw(12);
    if (choice < 3) {
        act_on_all(verbs[draw(ARRAY_SIZE(verbs))], CHOOSE("q@h0", "q@h1", "q@h2"));
    } else if (choice == 3) {
        PUT(KIND_QUEUE, "q", "slots", CHOOSE("1", "2", "3"), "h_vmem", CHOOSE("INFINITY", "4G", "8G"));
    } else if (choice == 4) {
        PUT(KIND_QUEUE, "q", "hostlist", CHOOSE("h0 h1 h2", "h0 h1 h2", "h0 h1", "h1 h2"));
    } else if (choice == 5 && one_in(8)) {
        queue_has_rerun = true;
        PUT(KIND_QUEUE, "q", "rerun", CHOOSE("TRUE", "FALSE"));
    } else if (choice == 6) {
        PUT(KIND_HOST, sim.hosts[draw(HOSTS)].name, "usage_scaling", CHOOSE("NONE", "cpu=2"));
    } else if (choice == 7) {
        PUT(KIND_CONFIG, GLOBAL, "jsv_url", CHOOSE("none", "/jsv"), "jsv_allowed_mod", "all");
    } else if (choice == 8) {
        PUT(KIND_CONFIG, GLOBAL, "max_aj_instances", CHOOSE("1", "2000"), "finished_jobs", CHOOSE("0", "3", "100"),
            "reschedule_unknown", CHOOSE("00:00:00", "00:00:05"), "finished_jobs_max",
            CHOOSE("0", "4", "1000", "1000"));
    } else if (choice == 9) {
        PUT(KIND_SCHED_CONFIG, SCHED_CONFIG_NAME, "max_reservation", CHOOSE("0", "4"), "weight_tickets_functional",
            CHOOSE("0", "1000"));
    } else if (choice == 10) {
        change_advances();
    }
}

void admin_clear_the_way(void)
{
    const struct job *job;
    PUT(KIND_QUEUE, "q", "hostlist", "h0 h1 h2", "slots", "3");
    PUT(KIND_CONFIG, GLOBAL, "max_aj_instances", "2000");
    for (uint32_t verb = VERB_ENABLE_QUEUE; verb <= VERB_CLEAR_QUEUE; verb++)
        if (verb != VERB_SUSPEND_QUEUE)
            act_on_all(verb, "*");
    act_on_all(VERB_RELEASE, "*");
    act_on_all(VERB_RESUME_JOB, "*");
    act_on_all(VERB_CLEAR_JOB, "*");
    for (uint32_t id = 0; (job = core_next_job(sim.core, &id));) {
        AUTO(freep) char *number = xasprintf("%u", id);
        if (job->array.last > MOST_TASK_ID || (job_request(job)->pe && pairs_get(&job_request(job)->hard, "hostname")))
            act_on_all(VERB_DELETE, number);
    }
}

void admin_forget_ended_jobs(void)
{
    PUT(KIND_CONFIG, GLOBAL, "finished_jobs_max", "0");
}

void users_check(void)
{
    for (uint32_t key = 0; key < submission_count; key++)
        EXPECT(!sim.acknowledged[key] || known.job_of_key[key], "submission %u was acknowledged, and is lost", key);
}
