/* Each accounting record gets into the files once, whatever happens to them and to their writer. */
#include "unit.h"

#include "acct/ledger.h"
#include "base/file.h"

#include <zlib.h>

static struct error err;

static const char *text_of(const char *path)
{
    AUTO(buf_free) struct buf text = { 0 };
    file_read(AT_FDCWD, path, MIB, &text);
    return kept(xstrdup(buf_text(&text)));
}

static void append(struct ledger *ledger, const char *text)
{
    ledger_queue(ledger, text, strlen(text));
    CU_ASSERT(ledger_aim(ledger, &err) == 0 && ledger_write(ledger, &err) == 0);
}

static struct ledger_doubt doubt_of(const char *text)
{
    return (struct ledger_doubt){ .text = { .data = (char *)text, .size = strlen(text) } };
}

/* What the file holds once a successor has synced it. */
static const char *recovered(struct ledger_doubt doubt)
{
    AUTO(ledger_free) struct ledger ledger;
    ledger_init(&ledger, "accounting", "# head\n");
    CU_ASSERT(ledger_recover(&ledger, &doubt, &err) == 0 && ledger_aim(&ledger, &err) == 0 &&
              ledger_sync(&ledger, &err) == 0);
    return text_of("accounting");
}

TEST(records_are_written_once_wherever_a_crash_cut_them)
{
    for (int written = 0; written <= 12; written++) {
        given_file("accounting", kept(xasprintf("old:0\n%.*s", written, "one:1\ntwo:2\n")));
        ASSERT_TEXT(recovered(doubt_of("one:1\ntwo:2\n")), "old:0\none:1\ntwo:2\n");
    }
}

TEST(a_ledger_follows_a_rotation)
{
    AUTO(ledger_free) struct ledger ledger;
    ledger_init(&ledger, "accounting", "# head\n");
    append(&ledger, "a\n");
    CU_ASSERT(rename("accounting", "accounting.0") == 0);
    append(&ledger, "b\n");
    ASSERT_TEXT(text_of("accounting.0"), "# head\na\n");
    ASSERT_TEXT(text_of("accounting"), "# head\nb\n");
}

TEST(a_file_that_was_begun_in_the_middle_of_the_text_is_continued)
{
    given_file("accounting", "# head\nsecond\nthi");
    ASSERT_TEXT(recovered(doubt_of("first\nsecond\nthird\nfourth\n")), "# head\nsecond\nthird\nfourth\n");
}

TEST(what_a_rotated_file_has_is_not_written_again)
{
    given_file("accounting.1", "old\nfirst\nsec");
    ASSERT_TEXT(recovered(doubt_of("first\nsecond\n")), "# head\nsecond\n");
    CU_ASSERT(unlink("accounting.1") == 0 && unlink("accounting") == 0);
    gzFile packed = gzopen("accounting-20300101.gz", "w");
    for (int i = 0; i < 200000; i++)
        gzputs(packed, "old\n");
    CU_ASSERT(gzputs(packed, "first\n") > 0 && gzclose(packed) == Z_OK);
    ASSERT_TEXT(recovered(doubt_of("first\nsecond\n")), "# head\nsecond\n");
}

TEST(the_mark_speaks_for_a_file_that_is_gone_and_not_for_one_that_lost_its_end)
{
    enum { MOVED, TRUNCATED, LOST_END };
    for (int fault = MOVED; fault <= LOST_END; fault++) {
        AUTO(ledger_free) struct ledger ledger;
        struct ledger_doubt doubt = doubt_of("first\nsecond\n");
        ledger_init(&ledger, given_file("accounting", "old\n"), NULL);
        append(&ledger, "first\n");
        doubt.mark = ledger.mark;
        doubt.marked_size = strlen("first\n");
        CU_ASSERT((fault == MOVED ? rename("accounting", "elsewhere")
                                  : truncate("accounting", fault == LOST_END ? 4 : 0)) == 0);
        ASSERT_TEXT(recovered(doubt), fault == LOST_END ? "old\nfirst\nsecond\n" : "# head\nsecond\n");
    }
}

TEST(a_writer_that_wakes_after_its_successor_changes_nothing)
{
    AUTO(ledger_free) struct ledger frozen, successor;
    ledger_init(&frozen, "accounting", "# head\n");
    ledger_queue(&frozen, "first\n", 6);
    CU_ASSERT(ledger_aim(&frozen, &err) == 0);
    recovered(doubt_of("first\n"));
    ledger_init(&successor, "accounting", "# head\n");
    append(&successor, "second\n");
    CU_ASSERT(ledger_write(&frozen, &err) == 0);
    ASSERT_TEXT(text_of("accounting"), "# head\nfirst\nsecond\n");
}

TEST(the_text_of_a_dump_is_looked_for_in_the_whole_file)
{
    struct ledger_doubt doubt = doubt_of("first\nsecond\nthird\n");
    doubt.outdated = true;
    given_file("accounting.1", "first\nlater\n");
    given_file("accounting", "third\nlatest\n");
    ASSERT_TEXT(recovered(doubt), "third\nlatest\nsecond\n");
}
