#include "master.h"

#include "base/number.h"
#include "counts.h"
#include "disk.h"
#include "jobs.h"
#include "portrait.h"
#include "preemption.h"
#include "runs.h"
#include "upkeep.h"

static struct {
    bool under_way;
    struct spool_batch batch;
    struct letters letters;
    struct knowledge known;
} sealed;
static struct knowledge committed;

static double bytes_asked(const struct run *run)
{
    double bytes = 0;
    parse_size(text_or(pairs_get(&allocation_request(run->allocation)->hard, "h_vmem"), "0"), &bytes);
    return bytes;
}

/* A host's faults cost no job anything, and a job's close no queue. */
static void check_blame(const struct core_event *event)
{
    if (event->job && event->kind == CORE_RUN_ENDED && event->fate == FATE_ERROR)
        EXPECT(job_facts[job_id(event->job)].is_faulty, "job %u is in error through no fault of its own",
               job_id(event->job));
    if (event->kind == CORE_QUEUE_CHANGED && (instance_state(event->instance) & INSTANCE_ERROR))
        EXPECT(sim.hosts[node_name(instance_node(event->instance))[1] - '0'].was_full,
               "%s is closed, although it was never broken", instance_name(event->instance));
}

/* The number may have been another job's, whose commit was lost. */
static void note_facts(const struct job *job)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    struct job_facts *facts = &job_facts[job_id(job) % MOST_JOB_ID];
    spec_unpack(job->spec, NULL, &spec);
    facts->is_faulty = streq(spec.account, "faulty");
    facts->may_repeat |= spec.rerun == CHOICE_YES;
}

static void on_event(const struct core_event *event, UNUSED void *context)
{
    const struct run *run = event->part ? NULL : event->run;
    trace("  event %d of job %u.%u, run %lu, fate %d, failed %u %s", event->kind, event->job ? event->job->sched.id : 0,
          event->tasks.first, event->run ? event->run->record.id : 0, event->fate,
          event->report ? event->report->failed : 0, text_or(event->text, ""));
    if (event->job && event->kind == CORE_JOB_ADDED)
        note_facts(event->job);
    known_event(event);
    check_blame(event);
    upkeep_check_event(event);
    preemption_check_event(event);
    if (run && (event->kind == CORE_RUN_ORDERED || event->kind == CORE_RUN_ACCOUNTED || event->kind == CORE_RUN_ENDED))
        letters_post(&sim.open, (struct letter){ event->kind == CORE_RUN_ORDERED ? ORDERED
                                                 : event->kind == CORE_RUN_ENDED ? CONCLUDED
                                                                                 : ACCOUNTED,
                                                 .id = run->record.id, .job = run->record.job, .task = run->record.task,
                                                 .bytes = run->terms->bytes_a_slot, .asked_bytes = bytes_asked(run),
                                                 .report.start_usec = event->report ? event->report->start_usec : 0 });
}

static struct letter letter_to(const struct exec_host *host)
{
    const struct sim_host *own = host->link;
    return (struct letter){ .host = (uint32_t)(own - sim.hosts), .connection = own->known_connection };
}

static void release(const struct letter *letter)
{
    struct sim_host *host = &sim.hosts[letter->host];
    if (letter->kind == ACCEPTED)
        sim.acknowledged[letter->key] = true;
    else if (letter->kind == POWER)
        upkeep_run_call(letter);
    else if (letter->kind <= REBOOT && letter->connection == host->connection)
        letters_post(&host->inbox, *letter);
}

static void on_order(const struct exec_host *host, const struct run_order *order, UNUSED struct blob *script,
                     UNUSED void *context)
{
    struct letter letter = letter_to(host);
    letter.kind = ORDER;
    letter.id = order->id;
    letter.job = order->job;
    letter.task = order->task;
    letter.role = order->role;
    letters_post(&sim.open, letter);
}

static void on_wish(const struct exec_host *host, uint64_t id, enum run_wish wish, UNUSED void *context)
{
    struct letter letter = letter_to(host);
    letter.kind = WISH;
    letter.id = id;
    letter.wish = wish;
    trace("  wish %d for %lu on %s", wish, id, host->name);
    if (wish == WISH_GO) {
        runs_note_go(id);
        release(&letter);
    } else {
        letters_post(&sim.open, letter);
    }
}

static void on_amend(const struct exec_host *host, const struct run_amendment *amendment, UNUSED void *context)
{
    trace("  new limits for %lu on %s", amendment->id, host->name);
}

static void on_reboot(const struct exec_host *host, const struct reboot_order *order, UNUSED void *context)
{
    struct letter letter = letter_to(host);
    letter.kind = REBOOT;
    letter.id = order->id;
    letters_post(&sim.open, letter);
}

static void on_reply(UNUSED void *client, UNUSED unsigned status, const struct reason *reason)
{
    trace("  reply %u: %s", reason->code,
          reason->arguments.count ? reason->arguments.items[reason->arguments.count - 1] : "");
    known_reply(reason);
}

static void on_accepted(void *client, uint32_t job)
{
    uint32_t key = ((struct client *)client)->key;
    known_accepted(key, job);
    letters_post(&sim.open, (struct letter){ ACCEPTED, .key = key });
}

static void on_finished(void *client)
{
    *(struct client *)client = (struct client){ 0 };
}

static void on_read_script(const struct spool_key *key, UNUSED void *context)
{
    vec_push(&sim.script_reads, memcpy(xmalloc(sizeof *key), key, sizeof *key));
}

static void on_verify(struct operation *operation, struct job_spec *spec, UNUSED uint32_t job, UNUSED void *context)
{
    struct verification *verification = xmalloc(sizeof *verification);
    *verification = (struct verification){ operation, spec };
    vec_push(&sim.verifications, verification);
}

static void ignore_event(UNUSED const struct core_event *event, UNUSED void *context)
{
}

static struct core *load(void (*event)(const struct core_event *, void *))
{
    return disk_load("master", (struct core_output){ event, on_order, on_wish, on_reply, on_accepted, on_finished,
                                                     on_read_script, on_verify, .amend = on_amend, .reboot = on_reboot,
                                                     .power = upkeep_post_call });
}

void master_found(void)
{
    STAILQ_INIT(&sim.open);
    STAILQ_INIT(&sealed.letters);
    known = committed = (struct knowledge){ 0 };
    sim.core = load(on_event);
    core_found(sim.core, "root");
}

void master_seal(void)
{
    if (sealed.under_way)
        return;
    trace("seal");
    core_take_records(sim.core, &sealed.batch);
    STAILQ_CONCAT(&sealed.letters, &sim.open);
    sealed.known = known;
    sealed.under_way = true;
}

static void finish_commit(bool reaches_disk, bool releases)
{
    const struct letter *letter;
    if (sealed.under_way && reaches_disk) {
        disk_write(&sealed.batch);
        committed = sealed.known;
        STAILQ_FOREACH(letter, &sealed.letters, link)
        {
            if (letter->kind >= ORDERED)
                runs_committed(letter);
            else if (releases)
                release(letter);
        }
    }
    letters_drop(&sealed.letters);
    spool_batch_free(&sealed.batch);
    sealed.batch = (struct spool_batch){ 0 };
    sealed.under_way = false;
}

void master_commit(void)
{
    trace("commit");
    finish_commit(true, true);
}

static void free_all(struct vec *vec)
{
    EACH (void, item, vec)
        free(item);
    vec_free(vec);
}

static void stop(void)
{
    letters_drop(&sim.open);
    upkeep_forget_calls();
    free_all(&sim.verifications);
    free_all(&sim.script_reads);
    memset(sim.clients, 0, sizeof sim.clients);
    memset(sim.watching, 0, sizeof sim.watching);
    core_free(sim.core);
    for (struct sim_host *host = sim.hosts; host < sim.hosts + HOSTS; host++) {
        host->known_connection = 0;
        letters_drop(&host->outbox);
    }
}

void master_crash(void)
{
    bool reaches_disk = one_in(2);
    trace("crash, %s the commit", reaches_disk ? "after" : "before");
    finish_commit(reaches_disk, one_in(2));
    stop();
    known = committed;
    runs_doubt_all();
    sim.uptime_usec = USEC_PER_SEC;
    sim.core = load(on_event);
    core_tick(sim.core, true);
}

void master_close(void)
{
    finish_commit(true, false);
    stop();
    disk_check_and_clear();
}

void master_tick(uint32_t seconds)
{
    trace("%u s pass", seconds);
    while (seconds--) {
        core_set_time(sim.core, sim.now_usec += USEC_PER_SEC, sim.uptime_usec += USEC_PER_SEC);
        if (!sim.draining || seconds == 0)
            core_tick(sim.core, true);
    }
}

void master_dispatch(void)
{
    unsigned starts;
    trace("dispatch");
    core_dispatch(sim.core, &starts);
}

/* qmaster reads a script after the next commit. */
void master_serve(void)
{
    if (sim.verifications.count) {
        AUTO(freep) struct verification *verification = sim.verifications.items[0];
        vec_remove_at(&sim.verifications, 0);
        trace("the JSV answers");
        text_replace(&verification->spec->directory, "/verified");
        core_verified(sim.core, verification->operation, one_in(8) ? &(struct error){ 1, "not today" } : NULL);
    }
    if (sim.script_reads.count) {
        AUTO(freep) struct spool_key *key = sim.script_reads.items[0];
        vec_remove_at(&sim.script_reads, 0);
        master_commit();
        master_seal();
        master_commit();
        struct buf script;
        core_script_read(sim.core, key, disk_read(key, &script) ? &script : NULL);
    }
}

void master_compare_with_reload(void)
{
    AUTO(buf_free) struct buf live = { 0 }, loaded = { 0 };
    trace("all pending work is done, for a comparison");
    while (core_work(sim.core) || sim.verifications.count)
        master_serve();
    master_commit();
    master_seal();
    master_commit();
    struct core *other = load(ignore_event);
    sched_clock(core_sched(other), sim.now_usec);
    while (core_work(other))
        continue;
    portray(sim.core, &live);
    portray(other, &loaded);
    counts_check(sim.core);
    counts_check(other);
    core_free(other);
    for (const char *was = live.data, *is = loaded.data; *was; was = strchr(was, '\n') + 1, is = strchr(is, '\n') + 1) {
        int length = (int)strcspn(was, "\n");
        EXPECT(strncmp(was, is, (size_t)length + 1) == 0, "a restart would turn\n%.*s\ninto\n%.*s", length, was,
               (int)strcspn(is, "\n"), is);
    }
}
