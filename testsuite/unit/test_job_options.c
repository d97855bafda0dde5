/* Each row of the table of options, through all that it drives. */
#include "unit.h"

#include "client/details.h"
#include "client/jsv_params.h"
#include "client/options.h"
#include "model/catalog.h"
#include "model/job_edit.h"

static struct error err;

/* Arguments that set a member, by its form. */
static const char *const samples[OPTION_FORM_COUNT] = {
    [AS_TEXT] = "word",
    [AS_CHECKED] = "",
    [AS_NUMBER] = "7",
    [AS_DATE] = "203001021314.15",
    [AS_FLAG] = "",
    [AS_YES] = "y",
    [AS_NO] = "n",
    [AS_CHOICE] = "n",
    [AS_NAMES] = "a,b",
    [AS_ADDRESSES] = "a@b,c",
    [AS_CONTEXT] = "a=1,b,c=\"x,y\"",
    [AS_JOBS] = "3,x*",
    [AS_PATHS] = "node1:/a,/b",
    [AS_QUEUES] = "a.q,b.q@node1",
    [AS_RESOURCES] = "h_rt=5,gpu,tag=\"a b,c\"",
    [AS_SHELLS] = "/bin/sh",
    [AS_VARIABLES] = "A=1,B=2",
    [AS_BINDING] = "env striding:2:3:0,1",
    [AS_CONCURRENCY] = "3",
    [AS_DIRECTORY] = "/work",
    [AS_HOLD] = "",
    [AS_INTERVAL] = "90",
    [AS_MAIL] = "be",
    [AS_NAME] = "name",
    [AS_OCCASIONS] = "sx",
    [AS_PE] = "smp 2-4",
    [AS_PRIORITY] = "-5",
    [AS_LABEL] = "ocean",
    [AS_SHARE] = "9",
    [AS_SLOTS] = "smp 2-4",
    [AS_TASKS] = "2-8:2",
    [AS_VALIDATION] = "w",
};

static void apply(struct submission *submission, const char *line)
{
    AUTO(words_free) struct words words = { 0 };
    words_split(line, true, &words);
    ASSERT_TEXT(options_apply_line(&words, submission, &err) == 0 ? line : err.text, line);
}

static const char *sample_of(const struct job_option *option)
{
    static const char *const checked[][2] = { { "-par", "4" },          { "-bunit", "ET" },     { "-btype", "host" },
                                              { "-bfilter", "ScCSCC" }, { "-binstance", "pe" }, { "-mbind", "nlocal" },
                                              { "-umask", "0027" } };
    for (size_t i = 0; i < ARRAY_SIZE(checked); i++)
        if (streq(checked[i][0], option->flag))
            return checked[i][1];
    return samples[option->form];
}

/* Sets the row's member, through its flag if it has one. */
static void give(struct submission *submission, const struct job_option *option)
{
    static const char *const scopes[] = { "global", "global", "master", "slave" };
    CU_ASSERT_FATAL(samples[option->form] != NULL);
    if (option->flag) {
        AUTO(freep) char *line = xasprintf("%s -scope %s %s %s", option->under == UNDER_SOFT ? "-soft" : "-hard",
                                           scopes[option->scope], option->flag, sample_of(option));
        apply(submission, line);
    } else {
        strv_split(field_at(&option->field, &submission->spec), samples[option->form], ",");
    }
    ASSERT_TEXT(job_option_is_set(option, &submission->spec) ? option->key : "not set", option->key);
}

static enum submit_command command_for(const struct job_option *option)
{
    return option->commands == FOR_QALTER ? COMMAND_QALTER : COMMAND_QSUB;
}

static void assert_same(const struct job_option *option, const struct job_spec *a, const struct job_spec *b)
{
    ASSERT_TEXT(object_equal(&job_spec_type, a, b) ? option->key : "differs", option->key);
}

TEST(keys_are_distinct_and_tags_have_no_gap)
{
    for (const struct job_option *option = job_options; option < job_options + job_option_count; option++)
        CU_ASSERT(job_option_find(option->key) == option);
    for (uint32_t i = 0; i < job_spec_type.count; i++)
        CU_ASSERT(job_spec_type.fields[i].tag == i + 1);
    for (uint32_t i = 0; i < request_type.count; i++)
        CU_ASSERT(request_type.fields[i].tag == i + 1);
}

TEST(each_option_is_stored_and_shown)
{
    for (const struct job_option *option = job_options; option < job_options + job_option_count; option++) {
        AUTO(submission_free) struct submission given = { .command = command_for(option) };
        AUTO(buf_free) struct buf before = { 0 }, after = { 0 };
        details_format(&(struct job_details){ 0 }, NULL, &before);
        give(&given, option);
        AUTO(job_spec_freep) struct job_spec *stored = object_copy(&job_spec_type, &given.spec);
        CU_ASSERT(job_option_is_set(option, stored));
        assert_same(option, stored, &given.spec);
        details_format(&(struct job_details){ .spec = *stored }, NULL, &after);
        if (option->label) {
            ASSERT_CONTAINS(after.data, option->label);
            CU_ASSERT(!streq(before.data, after.data));
        }
    }
}

TEST(each_option_comes_back_from_a_jsv)
{
    for (const struct job_option *option = job_options; option < job_options + job_option_count; option++) {
        AUTO(submission_free) struct submission given = { 0 };
        AUTO(job_spec_clear) struct job_spec spec = { 0 };
        AUTO(strv_free) struct strv without = { 0 }, with = { 0 };
        if (!(option->commands & FOR_NEW) || option->form == AS_VARIABLES) /* those have commands of their own */
            continue;
        apply(&given, "-M me@here"); /* a job without one is described with its owner's */
        strv_push(&spec.mail_list, "me@here");
        give(&given, option);
        jsv_params_describe(&spec, false, &without);
        jsv_params_describe(&given.spec, false, &with);
        CU_ASSERT(jsv_params_apply(&spec, &without, &with, &err) == 0);
        assert_same(option, &spec, &given.spec);
        CU_ASSERT(jsv_params_apply(&spec, &with, &without, &err) == 0);
        CU_ASSERT(option->form == AS_ADDRESSES || !job_option_is_set(option, &spec));
    }
}

TEST(qalter_changes_each_option_that_it_may_and_no_other)
{
    for (const struct job_option *option = job_options; option < job_options + job_option_count; option++) {
        bool may = job_option_is_alterable(option) || option->follows;
        AUTO(submission_free) struct submission given = { .command = may ? COMMAND_QALTER : COMMAND_QSUB };
        AUTO(job_spec_clear) struct job_spec spec = { 0 };
        give(&given, option);
        if (!option->flag || !may)
            strv_push(&given.changes, (option - option->follows)->key);
        CU_ASSERT(job_options_apply(NULL, &given.changes, &given.edits, &given.spec, &spec, &err) == 0);
        assert_same(option, &spec, may ? &given.spec : &(struct job_spec){ 0 });
    }
}

TEST(the_table_has_the_order_of_qalters_messages)
{
    AUTO(submission_free) struct submission given = { .command = COMMAND_QALTER };
    AUTO(strv_free) struct strv keys = { 0 };
    apply(&given, "-w n -h u -cwd -V -dc a");
    strv_push(&given.changes, "CMDARGS");
    for (size_t i = job_option_count; i-- > 0;)
        if (job_options[i].commands & FOR_QALTER)
            give(&given, &job_options[i]);
    for (const struct job_option *option = job_options; option < job_options + job_option_count; option++)
        if (strv_contains(&given.changes, option->key))
            strv_push(&keys, option->key);
    ASSERT_TEXT(
        joined(&keys, " "),
        "p js ot ar dl a A cwd ckpt c e i R j l_hard l_soft m M N hold_jid hold_jid_ad "
        "hold_jid_ok hold_jid_fail hold_jid_ad_ok notify o P pe_name pe_min q_hard q_soft masterq r S v CMDARGS ac "
        "binding tc jc dept masterl slave_l_hard slave_q_hard par master_par slave_par bamount bunit btype "
        "bfilter binstance mbind umask tcon");
}

static int alter(const char *line, struct job_spec *spec)
{
    AUTO(catalog_free) struct catalog catalog = { 0 };
    AUTO(submission_free) struct submission given = { .command = COMMAND_QALTER };
    catalog_init(&catalog);
    apply(&given, line);
    return job_options_apply(&catalog, &given.changes, &given.edits, &given.spec, spec, &err);
}

TEST(edits_keep_the_rest_of_a_list)
{
    AUTO(submission_free) struct submission job = { 0 };
    apply(&job, "-l arch=x,h_rt=5,s_rt=4 -ac a=1,b=2 -v A=1");
    CU_ASSERT(alter("-clears l_hard a -mods l_hard h_rt 6 -dc a -ac c=3 -adds v B 2", &job.spec) == 0);
    ASSERT_TEXT(joined(&job.spec.request.hard, ","), "h_rt=6,s_rt=4");
    ASSERT_TEXT(joined(&job.spec.context, ","), "b=2,c=3");
    ASSERT_TEXT(joined(&job.spec.variables, ","), "A=1,B=2");
    CU_ASSERT(alter("-sc d=4", &job.spec) == 0);
    ASSERT_TEXT(joined(&job.spec.context, ","), "d=4");
    CU_ASSERT(alter("-adds M a@b '' -adds M c@d '' -mods M a@b e@f -adds o node1 /x -adds CMDARG -n '' -clearp v",
                    &job.spec) == 0);
    ASSERT_TEXT(joined(&job.spec.mail_list, ","), "e@f,c@d");
    ASSERT_TEXT(joined(&job.spec.stdout_paths, ","), "node1=/x");
    ASSERT_TEXT(joined(&job.spec.arguments, ","), "-n");
    CU_ASSERT(job.spec.variables.count == 0);
    CU_ASSERT(alter("-l arch=y -adds l_hard mfree 1G", &job.spec) == 0);
    ASSERT_TEXT(joined(&job.spec.request.hard, ","), "arch=y,m_mem_free=1G");
}

TEST(a_binding_is_stored_with_one_blank)
{
    AUTO(submission_free) struct submission job = { 0 };
    apply(&job, "-binding 'env  linear:2'");
    ASSERT_TEXT(job.spec.binding, "env linear:2");
}

TEST(a_key_of_a_group_has_its_options_letter)
{
    static const char *const cases[][2] = { { "pe_name", "pe" }, { "pe_min", "pe" }, { "l_hard", "l" },
                                            { "q_soft", "q" },   { "cwd", "cwd" },   { "masterq", "masterq" },
                                            { "h", "h" } };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        ASSERT_TEXT(job_option_letter(cases[i][0]), cases[i][1]);
}

TEST(a_view_gets_the_rows_that_it_names_and_then_the_rest)
{
    struct option_walk walk = { 0 };
    const char *keys = "hold_jid_ok hold *";
    size_t count = 2;
    ASSERT_TEXT(job_options_next(&walk, &keys)->key, "hold_jid_ok");
    ASSERT_TEXT(job_options_next(&walk, &keys)->key, "hold");
    while (job_options_next(&walk, &keys))
        count++;
    CU_ASSERT(count == job_option_count);
}
