#include "unit.h"

#include "client/dialect/dialect.h"

static const char *words(struct reason reason)
{
    const char *text = kept(dialect_words(&reason));
    reason_clear(&reason);
    return text;
}

TEST(each_reply_has_words_whose_braces_close)
{
    for (uint32_t code = REPLY_TEXT; code < REPLY_CODE_END; code++) {
        CU_ASSERT_FATAL(reply_wordings[code] != NULL);
        CU_ASSERT(!strpbrk(words((struct reason){ code }), "{}"));
    }
}

TEST(a_reply_names_a_job_or_its_tasks)
{
    ASSERT_TEXT(words(reason_make(REPLY_NOT_IN_ERROR, "%s", "7")), "Job 7 is not in error state");
    ASSERT_TEXT(words(reason_make(REPLY_TASK_DELETED, "%s%s", "bob", "7.2")), "bob has deleted job-array task 7.2");
    ASSERT_TEXT(words(reason_make(REPLY_HOLD_OF_TASKS_MODIFIED, "%s%s%u%s", "bob", "here", 7U, "1-4:3")),
                "modified hold of job-array task 7.1\nmodified hold of job-array task 7.4");
}

TEST(an_argument_stays_text)
{
    ASSERT_TEXT(words(reason_make(REPLY_NO_SUCH_JOB, "%s", "{1}%s{+1}")), "denied: job \"{1}%s{+1}\" does not exist");
}

TEST(an_error_keeps_its_arguments_when_it_is_wrapped)
{
    char name[3000] = { 0 };
    struct error err;
    error_encode(&err, 1, REPLY_RESOURCE_UNKNOWN, "%s", "gpus");
    error_wrap(&err, 2, REPLY_BAD_QUERY, "");
    ASSERT_TEXT(words(reason_of_error(&err)), "error: unknown resource \"gpus\"");
    CU_ASSERT(err.exit_status == 2);
    error_encode(&err, 1, REPLY_MAY_NOT_DELETE, "%s%u", (char *)memset(name, 'x', sizeof name - 1), 7U);
    ASSERT_CONTAINS(words(reason_of_error(&err)),
                    "x - you do not have the necessary privileges to delete the job \"7\"");
}

TEST(a_code_of_a_later_release_shows_its_arguments)
{
    ASSERT_CONTAINS(words(reason_make(999, "%s%u", "alice", 7U)), "alice 7");
}
