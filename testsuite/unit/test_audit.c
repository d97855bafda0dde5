/* The history of changes: its bounds, and what large commands leave in it. */
#include "base/map.h"
#include "client/dialect/dialect.h"
#include "core/audit.h"
#include "model/difference.h"
#include "unit.h"

static const struct identity root = { 0, 0, "root", "root", "master" },
                             people[] = { { 1001, 1001, "ann", "staff", "master" },
                                          { 1002, 1001, "bob", "staff", "master" } };
static struct core *core;
static struct map disk; /* the sizes of the history's records */

static void ignore_event(UNUSED const struct core_event *event, UNUSED void *context)
{
}

static void on_reply(UNUSED void *client, unsigned status, const struct reason *reason)
{
    if (status)
        ASSERT_TEXT(kept(dialect_words(reason)), "no refusal");
}

static void on_accepted(UNUSED void *client, UNUSED uint32_t job)
{
}

static int scan_nothing(UNUSED enum table table, UNUSED spool_reader *reader, UNUSED struct core *own,
                        UNUSED void *context, UNUSED struct error *err)
{
    return 0;
}

static int store(const struct spool_key *key, const void *data, size_t size, UNUSED void *context,
                 UNUSED struct error *err)
{
    AUTO(freep) char *name = xasprintf("%" PRIu64, spool_key_number(key, 1));
    if (key->bytes[0] == TABLE_AUDIT)
        counter_add(&disk, name, (data ? (int64_t)size : 0) - counter_get(&disk, name));
    return 0;
}

static void commit(void)
{
    struct spool_batch batch;
    core_take_records(core, &batch);
    spool_batch_each(&batch, store, NULL, &(struct error){ 0 });
    spool_batch_free(&batch);
}

static void settle(void)
{
    while (core_work(core))
        continue;
    commit();
}

static void put(enum kind kind, enum put_mode mode, void *object)
{
    struct error err = { 0 };
    CU_ASSERT(core_put_object(core, (struct caller){ &root }, kind, mode, object, &err) == 0);
}

static void set_global(const char *key, const char *value)
{
    struct config_text *text = object_copy(&config_text_type, catalog_find(core_catalog(core), KIND_CONFIG, GLOBAL));
    pairs_set(&text->entries, key, value);
    put(KIND_CONFIG, PUT_MODIFY, text);
}

static void begin(void)
{
    core = core_new("master", (struct core_output){ ignore_event, .reply = on_reply, .accepted = on_accepted }, 1);
    core_set_time(core, 1700000000 * USEC_PER_SEC, USEC_PER_SEC);
    core_load(core, scan_nothing, NULL, &(struct error){ 0 });
    core_found(core, "root");
    put(KIND_SUBMIT_HOST, PUT_ADD, object_copy(&member_type, &(struct member){ "master" }));
}

static void end(void)
{
    core_free(core);
    map_free(&disk);
}

/* Of the entries about that object, or of all. */
static uint32_t count(const char *object)
{
    struct audit_request request = { .objects = { (char *[]){ (char *)object, NULL }, object != NULL } };
    uint32_t found = 0;
    if (!object)
        request.objects.items = NULL;
    for (uint64_t serial = 0;;) {
        AUTO(audit_entry_clear) struct audit_entry entry = { 0 };
        if (!core_next_audit(core, &serial, &entry))
            return found;
        found += audit_is_wanted(core_catalog(core), &request, &entry);
    }
}

TEST(a_flood_leaves_the_changes_of_the_configuration)
{
    begin();
    set_global("qmaster_params", "HISTORY_ENTRIES=100");
    audit_note(core, &root, "queue", "all.q@node1", "disabled", "fan");
    for (int i = 0; i < 1000; i++)
        audit_note(core, NULL, "host", "node2", "lost", NULL);
    CU_ASSERT_EQUAL(count("node1"), 1);
    for (int i = 0; i < 1000; i++)
        audit_note(core, &root, "job", "7.2", "deleted", NULL);
    commit();
    CU_ASSERT_EQUAL(count(GLOBAL), 1);
    CU_ASSERT_EQUAL(count("7"), 98);
    CU_ASSERT_EQUAL(count(NULL), 100);
    CU_ASSERT_EQUAL(map_count(&disk), 100);
    end();
}

TEST(a_lower_bound_is_reached_in_steps)
{
    begin();
    for (int i = 0; i < 5000; i++)
        audit_note(core, &root, "host", "node2", "closed", NULL);
    set_global("qmaster_params", "HISTORY_ENTRIES=0");
    CU_ASSERT(audit_work(core) && count(NULL) > 4000);
    settle();
    CU_ASSERT_EQUAL(count(NULL) + map_count(&disk), 0);
    set_global("qmaster_params", "HISTORY_ENTRIES=5");
    settle();
    CU_ASSERT_EQUAL(count(GLOBAL), 1);
    end();
}

TEST(long_texts_are_bounded_in_bytes)
{
    AUTO(freep) char *reason = xasprintf("%100000s", "");
    begin();
    set_global("qmaster_params", "HISTORY_ENTRIES=1000");
    for (int i = 0; i < 500; i++)
        audit_note(core, &root, "host", "node2", "closed", reason);
    settle();
    CU_ASSERT_EQUAL(count("node2"), 63); /* of 16 KiB, in 1 MiB */
    CU_ASSERT_EQUAL(count(GLOBAL), 1);
    end();
}

static struct queue *queue_named(const char *name)
{
    struct queue *queue = object_new(&queue_type);
    text_replace(&queue->name, name);
    strv_push(&queue->hosts, "node1");
    return queue;
}

static void submit(const struct identity *who, uint64_t number)
{
    AUTO(job_spec_freep) struct job_spec *spec = object_new(&job_spec_type);
    spec->name = xasprintf("job%" PRIu64, number);
    spec->command = xstrdup("true");
    spec->binary = spec->hold = true;
    uint64_t key[2] = { number };
    core_submit(core, (struct caller){ who, core }, spec, &(struct buf){ 0 }, &(struct buf){ (char *)key, sizeof key });
}

TEST(a_command_for_many_jobs_leaves_few_entries_that_name_each)
{
    enum { JOBS = 3000 };
    AUTO(action_clear) struct action rename = { VERB_ALTER }, deletion = { VERB_DELETE };
    bool is_anns[JOBS + 1];
    begin();
    put(KIND_QUEUE, PUT_ADD, queue_named("q"));
    for (uint32_t id = 1; id <= JOBS; id++)
        submit(&people[!(is_anns[id] = draw(2))], id);
    settle();
    CU_ASSERT_EQUAL_FATAL(core_totals(core).jobs, JOBS);
    strv_push(&deletion.users, "ann");
    core_act(core, (struct caller){ &root }, &deletion);
    for (bool more = true; more; commit()) { /* each commit has the deletions so far */
        uint32_t id = 1 + draw(JOBS);
        more = core_work(core);
        CU_ASSERT_EQUAL(count(kept(xasprintf("%u", id))), !core_job(core, id));
        CU_ASSERT(core_job(core, id) ? more || !is_anns[id] : is_anns[id]);
    }
    uint32_t entries = count("job");
    CU_ASSERT(entries > 10 && entries < 20);
    CU_ASSERT_EQUAL(map_count(&disk), count(NULL));

    strv_push(&rename.users, "bob");
    strv_push(&rename.changes, "N");
    rename.spec.name = xstrdup("same");
    core_act(core, (struct caller){ &root }, &rename);
    settle();
    CU_ASSERT(count("job") - entries > 200 && count("job") - entries < 210);
    end();
}

TEST(long_lists_show_what_differs)
{
    AUTO(differences_free) struct vec differences = { 0 };
    AUTO(hostgroup_freep) struct hostgroup *old = object_new(&hostgroup_type), *new = object_new(&hostgroup_type);
    for (int i = 0; i < 400; i++) {
        strv_push_owned(&old->members, xasprintf("node%d", i));
        strv_push_owned(&new->members, xasprintf("node%d", i + 2));
    }
    object_differences(KIND_HOSTGROUP, old, new, &differences);
    CU_ASSERT_EQUAL_FATAL(differences.count, 1);
    struct difference *difference = differences.items[0];
    difference_abridge(difference);
    ASSERT_TEXT(difference->old, "node0,node1,...");
    ASSERT_TEXT(difference->new, "node400,node401,...");
}
