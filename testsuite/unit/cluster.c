#include "cluster.h"

#include "client/dialect/dialect.h"
#include "client/submission.h"
#include "model/keyfile.h"
#include "model/quota.h"
#include "sched/state.h"
#include "unit.h"

#include <stdarg.h>

#define MOST_TURNS 1000

const struct identity root = { 0, 0, "root", "root", "master" },
                      people[] = { { 1001, 1001, "ann", "staff", "master" },
                                   { 1002, 1001, "bob", "staff", "master" },
                                   { 1003, 1001, "eve", "staff", "master" } };
struct cluster cluster;
uint64_t episode;

static void on_event(const struct core_event *event, UNUSED void *context)
{
    if (cluster.observe)
        cluster.observe(event);
    uint32_t id = event->kind == CORE_RUN_ORDERED ? event->run->record.job : MOST_NOTED;
    if (id >= MOST_NOTED)
        return;
    cluster.first[id] = cluster.first[id] ? cluster.first[id] : cluster.now;
    cluster.last[id] = cluster.now;
    buf_printf(&cluster.starts, "%" PRIu64 ": %u.%u %s\n", cluster.now - TEN_O_CLOCK, id, event->run->record.task,
               instance_name(run_instance(event->run)));
}

static void on_reply(UNUSED void *client, UNUSED unsigned status, const struct reason *reason)
{
    buf_printf(&cluster.story, "%s\n", kept(dialect_words(reason)));
}

static void on_accepted(UNUSED void *client, UNUSED uint32_t job)
{
}

static void on_finished(UNUSED void *client)
{
}

static int scan_nothing(UNUSED enum table table, UNUSED spool_reader *reader, UNUSED struct core *core,
                        UNUSED void *context, UNUSED struct error *err)
{
    return 0;
}

void put_object(enum kind kind, void *object)
{
    struct error err = { 0 };
    bool exists = catalog_find(core_catalog(cluster.core), kind, object_name(object));
    if (core_put_object(cluster.core, (struct caller){ &root }, kind, exists ? PUT_MODIFY : PUT_ADD, object, &err) <
            0 &&
        err.code != REPLY_SLOTS_RESERVED)
        ASSERT_TEXT(err.text, "no error");
}

void put(enum kind kind, const char *format, ...)
{
    AUTO(keylines_free) struct vec lines = { 0 };
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    buf_printf(&cluster.story, "%s\n", text);
    keylines_parse(text, &lines);
    const char *name = ((struct keyline *)lines.items[0])->value;
    const void *old = catalog_find(core_catalog(cluster.core), kind, name);
    void *object = old ? object_copy(kinds[kind].type, old) : object_new(kinds[kind].type);
    text_replace(object, name);
    EACH (struct keyline, line, &lines) {
        struct error err = { 0 };
        if (line == lines.items[0])
            continue;
        if (kind == KIND_CONFIG)
            pairs_set(&((struct config_text *)object)->entries, line->key, line->value);
        else if (kind == KIND_QUOTA && streq(line->key, "limit"))
            strv_push(&((struct quota_set *)object)->rules, line->value);
        else if (kind == KIND_QUEUE ? queue_set(object, line->key, line->value, &err) < 0
                                    : object_set(kinds[kind].type, object, line->key, line->value, &err) < 0)
            ASSERT_TEXT(err.text, "no error");
    }
    put_object(kind, object);
}

/* As qmaster's turns do. Another follows each start, and the moment in between pays for ranking and planning. */
void settle(void)
{
    struct sched *sched = core_sched(cluster.core);
    struct spool_batch batch;
    for (uint32_t turns = 0, again = true; again; turns++) {
        unsigned starts;
        if (turns == MOST_TURNS) {
            printf("%sepisode %" PRIu64 " does not settle\n", cluster.story.data, episode);
            CU_FAIL_FATAL("the scheduler goes round in circles");
        }
        while (core_work(cluster.core))
            continue;
        again = core_dispatch(cluster.core, &starts) || core_work(cluster.core);
        if (starts && !again)
            sched->ranking.last_usec = sched->replanning.last_usec = 0;
        again |= starts > 0;
    }
    core_take_records(cluster.core, &batch);
    spool_batch_free(&batch);
}

void pass(uint64_t seconds)
{
    for (; seconds; seconds--) {
        cluster.now++;
        core_set_time(cluster.core, cluster.now * USEC_PER_SEC, cluster.now * USEC_PER_SEC);
        core_tick(cluster.core, true);
        settle();
    }
}

void cluster_open(const char *hosts, uint32_t slots)
{
    struct core_output output = { on_event, .reply = on_reply, .accepted = on_accepted, .finished = on_finished };
    cluster = (struct cluster){ core_new("master", output, 1), TEN_O_CLOCK };
    core_set_time(cluster.core, cluster.now * USEC_PER_SEC, cluster.now * USEC_PER_SEC);
    core_load(cluster.core, scan_nothing, NULL, &(struct error){ 0 });
    core_found(cluster.core, "root");
    put(KIND_CONFIG, "name global\nqmaster_params SIMULATE_EXECDS=true\nmax_advance_reservations 9");
    put(KIND_SUBMIT_HOST, "name master");
    put(KIND_PE, "pe_name wide\nslots 99\nallocation_rule $fill_up");
    put(KIND_PE, "pe_name smp\nslots 99\nallocation_rule $pe_slots");
    put(KIND_QUEUE, "qname q\nhostlist %s\nslots %u\npe_list wide smp\nload_thresholds NONE", hosts, slots);
    pass(1);
}

void cluster_close(void)
{
    core_free(cluster.core);
    buf_free(&cluster.story);
    buf_free(&cluster.starts);
}

uint32_t qsub(const struct identity *who, uint32_t seconds, const char *options)
{
    static uint64_t key[2];
    AUTO(submission_free) struct submission job = { 0 };
    AUTO(buf_free) struct buf script = { 0 };
    struct error err = { 0 };
    uint32_t before = core_totals(cluster.core).last_job;
    buf_printf(&script, "#$ -b y -N job%u %s\n", before + 1, options);
    buf_printf(&cluster.story, "%" PRIu64 ": %s %s", cluster.now - TEN_O_CLOCK, who->user, script.data);
    if (directives_apply(&job, "job", &script, "#$", &err) < 0)
        ASSERT_TEXT(err.text, "no error");
    job.spec.command = xstrdup("sleep");
    strv_push_owned(&job.spec.arguments, xasprintf("%u", seconds - TRANSFER_SECONDS));
    key[0]++;
    core_submit(cluster.core, (struct caller){ who, &cluster }, &job.spec, &(struct buf){ 0 },
                &(struct buf){ (char *)key, sizeof key });
    settle();
    return core_totals(cluster.core).last_job > before ? before + 1 : 0;
}

void qrsub(uint32_t after, uint32_t seconds, uint32_t slots)
{
    AUTO(freep) char *range = xasprintf("%u", slots);
    struct reservation wish = { .request = { .pe = "wide", .slot_range = range },
                                .start_usec = (cluster.now + after) * USEC_PER_SEC,
                                .length_usec = seconds * USEC_PER_SEC,
                                .users = { (char *[]){ "ann", "bob", "eve", NULL }, 3 } };
    buf_printf(&cluster.story, "qrsub in %u for %u, %u slots\n", after, seconds, slots);
    core_reserve(cluster.core, (struct caller){ &root }, &wish, &(struct error){ 0 });
}
