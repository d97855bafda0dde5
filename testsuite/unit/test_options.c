/* Submit options, directives and request files. */
#include "unit.h"

#include "client/submission.h"

static struct error err;

static int apply(struct submission *submission, const char *script)
{
    return directives_apply(submission, "job.sh", &(struct buf){ .data = (char *)script, .size = strlen(script) }, "#$",
                            &err);
}

TEST(quotes_group_words_and_protect_commas)
{
    AUTO(submission_free) struct submission job = { 0 };
    CU_ASSERT(apply(&job, "#$ -o \"a b\" -e 'c#d' # a comment\ncode\n#$ -v A=\"1,2\",B=3\n") == 0);
    ASSERT_TEXT(path_for_host(&job.spec.stdout_paths, "any"), "a b");
    ASSERT_TEXT(path_for_host(&job.spec.stderr_paths, "any"), "c#d");
    ASSERT_TEXT(joined(&job.spec.variables, " "), "A=1,2 B=3");
}

TEST(soft_and_hard_requests_stay_apart)
{
    AUTO(submission_free) struct submission job = { 0 };
    CU_ASSERT(apply(&job, "#$ -l h_rt=5,a=x -soft -l h=n1 -q b.q -hard -l h_rt=9\n") == 0);
    ASSERT_TEXT(joined(&job.spec.request.hard, ","), "a=x,h_rt=9");
    ASSERT_TEXT(joined(&job.spec.request.soft, ","), "h=n1");
    ASSERT_TEXT(joined(&job.spec.request.soft_queues, ","), "b.q");
}

TEST(a_bad_directive_names_file_line_and_word)
{
    static const char *const cases[][2] = {
        { "\n#$ -bogus\n", "job.sh:2: Unknown option \"-bogus\"" },
        { "#$HOME is\n", "job.sh:1: Unknown option \"HOME\"" },
        { "#$ \xe2\x80\x93N x\n", "typographic dash" },
        { "#$ -N -cwd\n", "job.sh:1: -N option must have argument" },
        { "#$ -pe smp\n", "-pe option must have 2 arguments" },
        { "#$ -v =1\n", "a variable has no name" },
        { "#$ -o 'a\n", "is not closed" },
        { "#$ -@ missing\n", "error opening missing" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        AUTO(submission_free) struct submission job = { 0 };
        CU_ASSERT(apply(&job, cases[i][0]) < 0);
        ASSERT_CONTAINS(err.text, cases[i][1]);
    }
}

TEST(clear_keeps_verify)
{
    AUTO(submission_free) struct submission job = { 0 };
    CU_ASSERT(apply(&job, "#$ -verify -N a -clear\n") == 0);
    CU_ASSERT(job.verify && !job.spec.name);
}

TEST(option_files_cannot_nest_for_ever)
{
    AUTO(submission_free) struct submission job = { 0 };
    given_file("loop", "-@ loop\n");
    CU_ASSERT(apply(&job, "#$ -@ loop\n") < 0);
    ASSERT_CONTAINS(err.text, "nest deeper");
}

TEST(the_limits_on_size_are_named)
{
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    CU_ASSERT(job_spec_check_sizes(&spec, 64 * MIB, &err) == 0);
    CU_ASSERT(job_spec_check_sizes(&spec, 64 * MIB + 1, &err) < 0);
    ASSERT_CONTAINS(err.text, "64 MiB");
    for (int i = 0; i < 42; i++)
        strv_push_owned(&spec.arguments, xasprintf("%100000d", i));
    CU_ASSERT(job_spec_check_sizes(&spec, 1, &err) < 0);
    ASSERT_CONTAINS(err.text, "4 MiB");
}
