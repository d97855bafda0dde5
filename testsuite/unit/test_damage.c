/* Bytes are changed and cut at seeded places in every file of a busy spool. It then opens whole, or not at all. */
#include "unit.h"

#include "base/file.h"
#include "base/log.h"
#include "spool/progress.h"
#include "spool/salvage.h"

#include <sys/wait.h>

enum { KEYS = 300, COMMITS = 400 };

static struct error err;
static struct buf model[KEYS]; /* empty for a key that is absent */

/* Changes the model, and the spool if there is one. */
static void work(struct spool *spool, int commits)
{
    for (int i = 0; i < commits; i++) {
        AUTO(spool_batch_free) struct spool_batch batch = { 0 };
        for (uint32_t changes = 1 + draw(4); changes > 0; changes--) {
            uint32_t number = draw(KEYS), size = draw(4) == 0 ? 0 : 1 + draw(draw(10) ? 200 : 12000);
            struct spool_key key = number_key(TABLE_JOB, number);
            buf_resize(&model[number], 0);
            while (model[number].size < size)
                buf_printf(&model[number], "%u ", draw(1000000));
            if (size)
                spool_batch_put(&batch, &key, model[number].data, model[number].size);
            else
                spool_batch_remove(&batch, &key);
        }
        if (spool && spool_commit(spool, &batch, &err) < 0)
            abort();
    }
}

/* The last of its commits are only in the log if it has crashed. */
static void make_busy_spool(bool crashed)
{
    struct spool *spool = NULL;
    log_open("/dev/null", "");
    for (int i = 0; i < KEYS; i++)
        buf_free(&model[i]);
    CU_ASSERT_FATAL(spool_open("original", true, &spool, &err) == 0);
    work(spool, COMMITS);
    CU_ASSERT_FATAL(spool_close(spool, &err) == 0);
    pid_t child = crashed ? fork() : -1;
    if (child == 0 && spool_open("original", false, &spool, &err) == 0)
        work(spool, COMMITS / 4);
    if (child == 0)
        raise(SIGKILL);
    if (crashed && waitpid(child, NULL, 0) == child)
        work(NULL, COMMITS / 4);
}

static struct buf bytes_of(const char *directory, const char *name)
{
    struct buf bytes = { 0 };
    CU_ASSERT(file_read(AT_FDCWD, kept(xasprintf("%s/%s", directory, name)), SIZE_MAX, &bytes) == 0);
    return bytes;
}

struct file {
    const char *name;
    struct buf bytes;
    size_t used; /* a log ends in zeroes */
};

static void read_files(struct file files[3])
{
    const char *names[] = { SPOOL_FILE, "log.0000000001", PROGRESS_FILE };
    for (int i = 0; i < 3; i++) {
        files[i] = (struct file){ names[i], bytes_of("original", names[i]) };
        for (files[i].used = files[i].bytes.size; i == 1 && files[i].bytes.data[files[i].used - 1] == 0;)
            files[i].used--;
    }
}

static void write_copy(const struct file files[3])
{
    CU_ASSERT(tree_remove(AT_FDCWD, "copy") == 0 && mkdir("copy", 0700) == 0);
    for (int i = 0; i < 3; i++) {
        const char *path = kept(xasprintf("copy/%s", files[i].name));
        CU_ASSERT(file_write(AT_FDCWD, path, 0600, files[i].bytes.data, files[i].used) == 0 &&
                  truncate(path, (off_t)files[i].bytes.size) == 0);
    }
}

/* The heads of pages and of files, where Berkeley DB keeps its own facts, get more than their share. */
static void damage(const struct file *file, char said[100])
{
    static const char zeroes[SPOOL_PAGE_BYTES];
    AUTO(closep) int fd = open(kept(xasprintf("copy/%s", file->name)), O_RDWR);
    uint32_t size = (uint32_t)file->used, at = draw(size), where = draw(4), kind = draw(8);
    if (where < 2)
        at = (where ? 0 : at - at % SPOOL_PAGE_BYTES) + draw(128);
    at = MIN(at, size - 1);
    char changed = (char)(file->bytes.data[at] ^ (char)(1 + draw(255)));
    snprintf(said, 100, "damage %u at byte %u of %s", kind, at, file->name);
    if (kind < 2)
        CU_ASSERT(ftruncate(fd, kind ? at : at - at % SPOOL_PAGE_BYTES) == 0)
    else if (kind == 2)
        CU_ASSERT(pwrite(fd, zeroes, sizeof zeroes, at - at % SPOOL_PAGE_BYTES) > 0)
    else
        CU_ASSERT(pwrite(fd, &changed, 1, at) == 1)
}

static bool is_in_model(const struct spool_key *key, const void *data, size_t size)
{
    const struct buf *right = &model[spool_key_number(key, 1) % KEYS];
    return size && size == right->size && memcmp(data, right->data, size) == 0;
}

static int count_right(const struct spool_key *key, const void *data, size_t size, void *count, struct error *why)
{
    ++*(uint32_t *)count;
    return is_in_model(key, data, size) ? 0 : error_set(why, -EINVAL, "a record is wrong");
}

static uint32_t model_count(void)
{
    uint32_t count = 0;
    for (int i = 0; i < KEYS; i++)
        count += model[i].size > 0;
    return count;
}

enum outcome { COMPLETE = 10, REFUSED, WRONG };

static enum outcome try_copy(void)
{
    struct spool *spool;
    uint32_t count = 0;
    int rc = spool_open("copy", false, &spool, &err);
    if (rc < 0) /* a second try must not be content with what the first has left */
        return rc == -EBADMSG && strstr(err.text, "spooltool salvage") && spool_open("copy", false, &spool, &err) < 0
                   ? REFUSED
                   : WRONG;
    if (spool_visit(spool, count_right, &count, &err) < 0 || count != model_count())
        return WRONG;
    work(spool, 5);
    return spool_close(spool, &err) == 0 && spool_open("copy", false, &spool, &err) == 0 ? COMPLETE : WRONG;
}

static unsigned trial_count(void)
{
    const char *asked = getenv("DAMAGE_TRIALS");
    return asked ? (unsigned)strtoul(asked, NULL, 10) : 90;
}

static void try_damages(bool crashed)
{
    struct file files[3];
    unsigned refusals = 0, trials = trial_count();
    make_busy_spool(crashed);
    read_files(files);
    for (unsigned trial = 0; trial < trials; trial++) {
        char said[100];
        int status = 0;
        write_copy(files);
        damage(&files[trial % 9 == 0 ? 2 : trial % 2], said);
        pid_t child = fork();
        if (child == 0) {
            alarm(60);
            _exit((int)try_copy());
        }
        CU_ASSERT(waitpid(child, &status, 0) == child);
        refusals += status == REFUSED << 8;
        if (status != REFUSED << 8 && status != COMPLETE << 8)
            ASSERT_TEXT(kept(xasprintf("status %#x after %s", status, said)), "complete, or a refusal");
    }
    CU_ASSERT(refusals > trials / 2);
}

TEST(a_stopped_spool_is_complete_or_refused)
{
    try_damages(false);
}

TEST(a_crashed_spool_is_complete_or_refused)
{
    try_damages(true);
}

static int count_any(UNUSED const struct spool_key *key, UNUSED const void *data, UNUSED size_t size, void *count,
                     UNUSED struct error *why)
{
    return ++*(int *)count;
}

/* The file grows and shrinks, past the size of the cache. It tells each commit on `acknowledged`, until it is killed.
 */
static void churn(int acknowledged)
{
    static char filler[400 * KIB];
    struct spool *spool;
    if (spool_open(".", true, &spool, &err) < 0)
        _exit(1);
    for (;;) {
        AUTO(spool_batch_free) struct spool_batch batch = { .unsynced = draw(5) == 0 };
        bool removing = draw(2);
        for (uint32_t changes = 1 + draw(8); changes > 0; changes--) {
            struct spool_key key = number_key(TABLE_JOB, draw(24));
            if (removing)
                spool_batch_remove(&batch, &key);
            else
                spool_batch_put(&batch, &key, filler, draw(draw(2) ? 3000 : sizeof filler));
        }
        if (spool_commit(spool, &batch, &err) < 0 || write(acknowledged, "", 1) != 1)
            _exit(1);
    }
}

TEST(a_kill_is_never_taken_for_damage)
{
    unsigned trials = trial_count() / 3;
    for (unsigned trial = 0; trial < trials; trial++) {
        struct spool *spool;
        int ends[2], status, count = 0;
        char byte;
        CU_ASSERT_FATAL(pipe(ends) == 0);
        pid_t child = fork();
        if (child == 0)
            churn(ends[1]);
        close(ends[1]);
        for (uint32_t commits = 1 + draw(25); commits > 0 && read(ends[0], &byte, 1) == 1;)
            commits--;
        usleep(draw(3000));
        CU_ASSERT(kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child && status == SIGKILL);
        close(ends[0]);
        if (spool_open(".", false, &spool, &err) < 0) {
            ASSERT_TEXT(err.text, "no refusal");
            return;
        }
        CU_ASSERT(spool_visit(spool, count_any, &count, &err) == 0 && count <= 24 && spool_close(spool, &err) == 0);
    }
}

TEST(a_refusal_leaves_a_damaged_log_as_it_was)
{
    struct file files[3];
    struct spool *spool;
    make_busy_spool(true);
    read_files(files);
    files[1].bytes.data[files[1].used - 5000] ^= 1;
    write_copy(files);
    CU_ASSERT(spool_open("copy", false, &spool, &err) == -EBADMSG);
    ASSERT_CONTAINS(err.text, "log.0000000001 is sound up to byte");
    struct buf after = bytes_of("copy", files[1].name);
    CU_ASSERT(after.size == files[1].bytes.size && memcmp(after.data, files[1].bytes.data, after.size) == 0);
}

TEST(an_older_database_is_no_substitute)
{
    struct spool *spool;
    make_busy_spool(false);
    struct buf older = bytes_of("original", SPOOL_FILE);
    CU_ASSERT_FATAL(spool_open("original", false, &spool, &err) == 0);
    work(spool, 3);
    CU_ASSERT(spool_close(spool, &err) == 0 && spool_open("original", false, &spool, &err) == 0 &&
              spool_close(spool, &err) == 0);
    CU_ASSERT(file_write(AT_FDCWD, "original/" SPOOL_FILE, 0600, older.data, older.size) == 0);
    uint32_t count = 0;
    int rc = spool_open("original", false, &spool, &err);
    CU_ASSERT(rc == -EBADMSG || (spool_visit(spool, count_right, &count, &err) == 0 && count == model_count()));
}

TEST(a_salvage_needs_no_log_and_gives_only_what_is_right)
{
    struct file files[3];
    make_busy_spool(false);
    read_files(files);
    for (int trial = 0; trial < 200; trial++) {
        AUTO(salvage_free) struct salvage salvage = { 0 };
        char said[100];
        uint32_t count = 0;
        CU_ASSERT(directory_make("copy", 0700) == 0 &&
                  file_write(AT_FDCWD, "copy/" SPOOL_FILE, 0600, files[0].bytes.data, files[0].used) == 0);
        if (trial)
            damage(&files[0], said);
        CU_ASSERT(salvage_read("copy", &salvage, &err) == 0);
        MAP_EACH (const struct salvaged, record, &salvage.records) {
            struct spool_key key = salvaged_key(record);
            if (record->sound)
                CU_ASSERT(count_right(&key, record->bytes + key.size, record->data_size, &count, &err) == 0);
        }
        CU_ASSERT(salvage_adds_up(&salvage) ? count == model_count() : trial > 0);
    }
}
