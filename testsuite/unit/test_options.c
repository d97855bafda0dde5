/* Submit options, directives and request files. */
#include "unit.h"

#include "base/text.h"
#include "client/submission.h"
#include "model/names.h"

static struct error err;

static int apply(struct submission *submission, const char *script)
{
    return directives_apply(submission, "job.sh", &(struct buf){ .data = (char *)script, .size = strlen(script) }, "#$",
                            &err);
}

TEST(quotes_group_words_and_protect_commas)
{
    AUTO(submission_free) struct submission job = { 0 };
    CU_ASSERT(apply(&job, "#$ -o \"a b\" -e 'c#d' # a comment\ncode\n#$ -v A=\"1,2\",B=3,C='/a':/b,D=x='y'\n") == 0);
    ASSERT_TEXT(path_for_host(&job.spec.stdout_paths, "any"), "a b");
    ASSERT_TEXT(path_for_host(&job.spec.stderr_paths, "any"), "c#d");
    ASSERT_TEXT(joined(&job.spec.variables, " "), "A=1,2 B=3 C=/a:/b D=x=y");
}

TEST(a_line_is_split_as_people_type_it)
{
    static const char *const cases[][2] = {
        { "-j y#why", "-j|y" },
        { "-o 'a b  # why", "-o|a b" },
        { "-o 'a b\"", "-o|a b" },
        { "\u00a0-N a\u00a0 -cwd", "-N|a|-cwd" },
        { "-o it's", "-o|its" },
        { "-l h=!('a*'|b) -N 'x#y'", "-l|h=!(a*|b)|-N|x#y" },
        { "-l a=1, b=2, -cwd", "-l|a=1,b=2,|-cwd" },
        { "-P \"\" -o '", "-P||-o|" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        AUTO(words_free) struct words words = { 0 };
        words_split(cases[i][0], true, &words);
        ASSERT_TEXT(joined(&words.plain, "|"), cases[i][1]);
    }
}

TEST(a_blank_separates_resources_outside_quotes_and_expressions)
{
    static const char *const lists[][2] = {
        { "h_rt=60 fast", "h_rt=60;fast" },
        { "fast\texcl  h=node1", "fast;excl;h=node1" },
        { "h=( a | b ) & ! c fast", "h=( a | b ) & ! c;fast" },
        { "fast tag=\"a b=c\" excl", "fast;tag=a b=c;excl" },
        { "tag= h_rt=60 , fast", "tag=;h_rt=60;fast" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
        AUTO(strv_free) struct strv items = { 0 };
        words_split_assignments(lists[i][0], LIST_SEPARATORS, &items);
        ASSERT_TEXT(joined(&items, ";"), lists[i][1]);
    }
}

TEST(a_client_jsv_gets_the_classic_units)
{
    AUTO(submission_free) struct submission job = { 0 };
    CU_ASSERT(apply(&job, "#$ -l h_rt=2d,s_rt=1:0:0,mf=4gb,model=16GB,mode=2d\n") == 0);
    ASSERT_TEXT(joined(&job.spec.request.hard, ","), "h_rt=172800,s_rt=1:0:0,mf=4G,model=16GB,mode=2d");
}

TEST(soft_ends_with_its_line)
{
    AUTO(submission_free) struct submission job = { 0 };
    CU_ASSERT(apply(&job, "#$ -soft -l a=x\n#$ -l h_rt=9\n") == 0);
    ASSERT_TEXT(joined(&job.spec.request.hard, ","), "h_rt=9");
}

TEST(probable_mistakes_get_a_warning_with_their_place)
{
    static const char *const cases[][2] = {
        { "#$ -o $(pwd)/log\n", "job.sh:1: -o $(pwd)/log" },
        { "\n#$ -N \u201cx\u201d\n", "job.sh:2: the typographic quotes" },
        { "#$ -l a=1,h_rt=30m\n", "write h_rt=30min" },
        { "#!/bin/sh\n#SBATCH -J x\n", "job.sh: its #SBATCH lines" },
        { "#PBS -N x\n#$ -N x -o $HOME/$JOB_ID -l h_rt=1h30m,mf=30m\n", NULL },
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        AUTO(submission_free) struct submission job = { 0 };
        CU_ASSERT(apply(&job, cases[i][0]) == 0);
        CU_ASSERT(job.mistakes.warnings.count == (cases[i][1] != NULL) && job.mistakes.advice.count == 0);
        ASSERT_CONTAINS(joined(&job.mistakes.warnings, ""), text_or(cases[i][1], ""));
    }
}

TEST(the_mailer_gets_no_option_header_file_or_command)
{
    static const char *const refused[] = { "-oQ/tmp",  "<-x>", "Bcc:a@b", "a\nb", "|cat",
                                           "/tmp/box", "+box", "$(id)@b", "<>",   "" };
    AUTO(freep) char *bare = mail_recipient("<a.b@c>"), *variable = mail_recipient("${USER}@c");
    ASSERT_TEXT(bare, "a.b@c");
    ASSERT_TEXT(variable, "${USER}@c");
    for (size_t i = 0; i < ARRAY_SIZE(refused); i++) {
        AUTO(freep) char *recipient = mail_recipient(refused[i]);
        CU_ASSERT_PTR_NULL(recipient);
    }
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
        { "#$ -j oe\n", "\"-j oe\"\nusage: -j y|n" },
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
