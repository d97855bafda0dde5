/* Epochs, dumps and the size of the spool. */
#include "unit.h"

#include "base/file.h"
#include "spool/dump.h"
#include "spool/epoch.h"

static struct error err;

static struct spool *spool_in(const struct epoch *epoch, bool create)
{
    struct spool *spool = NULL;
    CU_ASSERT_FATAL(spool_open(epoch->directory, create, &spool, &err) == 0);
    return spool;
}

static void put(struct spool *spool, const char *name, const void *data, size_t size)
{
    AUTO(spool_batch_free) struct spool_batch batch = { 0 };
    struct spool_key key;
    spool_key_init(&key, 'O');
    spool_key_add(&key, name, strlen(name));
    spool_batch_put(&batch, &key, data, size);
    CU_ASSERT(spool_commit(spool, &batch, &err) == 0);
}

/* Closes the spool. */
static const char *text_of(struct spool *spool)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    CU_ASSERT(spool_dump(spool, out, &err) == 0 && fclose(out) == 0 && spool_close(spool, &err) == 0);
    return kept(text);
}

static struct epoch entered(struct epoch_claim claim)
{
    struct epoch epoch = { .holder = -1 };
    CU_ASSERT_FATAL(epoch_enter(".", &claim, &epoch, &err) == 0);
    return epoch;
}

TEST(a_takeover_fences_the_holder_and_keeps_what_it_acknowledged)
{
    AUTO(epoch_leave) struct epoch old = entered((struct epoch_claim){ .host = "a" });
    struct spool *spool = spool_in(&old, true);
    put(spool, "before", "1", 1);
    CU_ASSERT(epoch_check(&old, &err) == 0);
    AUTO(epoch_leave) struct epoch new = entered((struct epoch_claim){ .host = "b", .depose = true });
    put(spool, "after", "2", 1);
    CU_ASSERT(epoch_check(&old, &err) == -ESTALE && epoch_check(&new, &err) == 0 && new.number == 1);
    spool_close(spool, &err);
    ASSERT_TEXT(text_of(spool_in(&new, false)), "sge-spool format 1\nO:before 1\nend\n");
}

TEST(of_two_shadows_one_takes_over)
{
    AUTO(epoch_leave) struct epoch old = entered((struct epoch_claim){ .host = "a" });
    CU_ASSERT(spool_close(spool_in(&old, true), &err) == 0);
    AUTO(epoch_leave) struct epoch winner = entered((struct epoch_claim){ .host = "b", .depose = true });
    CU_ASSERT(epoch_enter(".", &(struct epoch_claim){ .host = "c", .depose = true }, &old, &err) == -EBUSY);
    CU_ASSERT(epoch_check(&winner, &err) == 0);
}

TEST(only_a_change_of_host_starts_an_epoch)
{
    static const char *const hosts[] = { "a", "a", "b", "b", "a" };
    static const uint64_t numbers[] = { 0, 0, 1, 1, 2 };
    for (size_t i = 0; i < ARRAY_SIZE(hosts); i++) {
        AUTO(epoch_leave) struct epoch epoch = entered((struct epoch_claim){ .host = hosts[i] });
        CU_ASSERT(epoch.number == numbers[i] && spool_close(spool_in(&epoch, i == 0), &err) == 0);
    }
}

TEST(a_takeover_that_broke_off_loses_nothing)
{
    struct epoch first = entered((struct epoch_claim){ .host = "a" });
    struct spool *spool = spool_in(&first, true);
    put(spool, "kept", "1", 1);
    CU_ASSERT(spool_close(spool, &err) == 0 && mkdir("epoch.1", 0700) == 0);
    epoch_leave(&first);
    given_file("epoch.1/sge.db.part", "half");
    AUTO(epoch_leave) struct epoch next = entered((struct epoch_claim){ .host = "a" });
    CU_ASSERT(next.number == 2 && access("epoch.1", F_OK) < 0);
    ASSERT_CONTAINS(text_of(spool_in(&next, false)), "O:kept 1\n");
}

TEST(the_logs_stay_bounded)
{
    AUTO(freep) char *record = xcalloc(1, MIB);
    AUTO(strv_free) struct strv files = { 0 };
    struct spool *spool = spool_in(&(struct epoch){ .directory = "." }, true);
    for (int round = 0; round < 50; round++) /* a dozen log files' worth */
        put(spool, "same", memset(record, round, MIB), MIB);
    CU_ASSERT(directory_list(AT_FDCWD, ".", &files) == 0 && files.count <= 2 + 3);
    CU_ASSERT(spool_close(spool, &err) == 0);
}

static int commit(const struct spool_batch *batch, void *spool, struct error *why)
{
    return spool_commit(spool, batch, why);
}

static int load(struct spool *spool, const char *text)
{
    AUTO(fclosep) FILE *in = fmemopen((char *)text, strlen(text), "r");
    return dump_read(in, commit, spool, &err);
}

TEST(a_dump_loads_to_the_same_dump)
{
    static const char text[] = "sge-spool format 1\n@:\nJ:#7 %00%20%23%25a%FF\nO:%01all.q x\nW:#7#2 y\nend\n";
    struct spool *spool = spool_in(&(struct epoch){ .directory = "." }, true);
    CU_ASSERT(load(spool, text) == 0);
    ASSERT_TEXT(text_of(spool), text);
}

TEST(a_bad_dump_is_refused_with_its_line)
{
    static const char *const cases[][2] = {
        { "J:#1 a\nend\n", "line 1: this is no dump" },
        { "sge-spool format 2\nend\n", "has format 2" },
        { "sge-spool format 1\nJ:#1 a b\nend\n", "line 2: the byte 0x20" },
        { "sge-spool format 1\n\nJ:#99999999999999999999\nend\n", "line 3: a number is too large" },
        { "sge-spool format 1\nJ\nend\n", "line 2: a record starts with" },
        { "sge-spool format 1\nend\nJ:#1\n", "line 3: nothing may follow" },
        { "sge-spool format 1\nJ:#1 a", "cut short" },
    };
    struct spool *spool = spool_in(&(struct epoch){ .directory = "." }, true);
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        CU_ASSERT(load(spool, cases[i][0]) < 0);
        ASSERT_CONTAINS(err.text, cases[i][1]);
    }
    ASSERT_TEXT(text_of(spool), "sge-spool format 1\nend\n");
}
