/* The spool, across crashes. */
#include "unit.h"

#include "spool/compression.h"
#include "spool/spool.h"

#include <sys/wait.h>

static struct error err;

static int put_numbered(struct spool *spool, uint64_t number, const char *text)
{
    AUTO(spool_batch_free) struct spool_batch batch = { 0 };
    struct spool_key key;
    spool_key_init(&key, 'J');
    spool_key_add_number(&key, number);
    spool_batch_put(&batch, &key, text, strlen(text));
    return spool_commit(spool, &batch, &err);
}

static int collect(UNUSED const struct spool_key *key, const void *data, size_t size, void *list, struct error *why)
{
    if (*(const char *)data == '!')
        return error_set(why, -EBADMSG, "damaged on purpose");
    strv_push_owned(list, xstrndup(data, size));
    return 0;
}

static const char *contents(struct spool *spool)
{
    AUTO(strv_free) struct strv found = { 0 };
    CU_ASSERT(spool_scan(spool, 'J', collect, &found, &err) == 0);
    return joined(&found, " ");
}

TEST(a_commit_survives_a_kill)
{
    struct spool *spool = NULL;
    pid_t child = fork();
    if (child == 0) {
        if (spool_open(".", true, &spool, &err) == 0 && put_numbered(spool, 256, "second") == 0)
            put_numbered(spool, 2, "first");
        raise(SIGKILL);
    }
    CU_ASSERT_FATAL(waitpid(child, NULL, 0) == child && spool_open(".", false, &spool, &err) == 0);
    ASSERT_TEXT(contents(spool), "first second");
    CU_ASSERT(spool_close(spool, &err) == 0);
}

TEST(a_missing_spool_is_no_fresh_start)
{
    struct spool *spool;
    CU_ASSERT(spool_open(".", false, &spool, &err) < 0);
}

TEST(a_damaged_record_is_set_aside)
{
    struct spool *spool;
    CU_ASSERT_FATAL(spool_open(".", true, &spool, &err) == 0);
    CU_ASSERT(put_numbered(spool, 1, "a") == 0 && put_numbered(spool, 2, "!") == 0 && put_numbered(spool, 3, "c") == 0);
    ASSERT_TEXT(contents(spool), "a c");
    CU_ASSERT(spool_close(spool, &err) == 0);
}

TEST(a_compressed_record_comes_back_whole_or_is_refused)
{
    for (int round = 0; round < 100; round++) {
        AUTO(buf_free) struct buf plain = { 0 }, compressed = { 0 }, back = { 0 };
        uint32_t size = round < 50 ? 4096 * draw(4) + draw(3) : draw(50000), alphabet = 1 << draw(9);
        while (plain.size < size)
            buf_putc(&plain, (char)draw(alphabet));
        record_compress(&plain, &compressed);
        CU_ASSERT(alphabet > 2 || size < 4096 || compressed.size < size / 2);
        CU_ASSERT_FATAL(record_uncompress(&compressed, &back, &err) == 0 && back.size == size);
        CU_ASSERT(memcmp(buf_text(&back), buf_text(&plain), size) == 0);
        buf_resize(&compressed, draw((uint32_t)compressed.size));
        CU_ASSERT(record_uncompress(&compressed, &back, &err) == -EBADMSG);
    }
}
