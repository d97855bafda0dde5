/* The request that qacct -eff suggests. */
#include "unit.h"

#include "acct/fitting.h"
#include "base/number.h"

#define MB ((double)MIB)

static struct sized_run run_of(const char *category, uint32_t slots, enum end_state state, const char *reason)
{
    AUTO(acct_line_free) struct acct_line line = { 0 };
    AUTO(freep) char *text = xasprintf("{\"job_number\":1,\"end_time\":1,\"slots\":%u,\"category\":\"%s\"}%*s", slots,
                                       category, ACCT_LINE_PADDING, "");
    struct sized_run run = { 0 };
    CU_ASSERT(acct_line_parse(&line, text, strlen(text) - ACCT_LINE_PADDING));
    sized_run_read(&run, &line, &(struct acct_ending){ state, (char *)reason });
    return run;
}

static struct sized_run having_used(struct sized_run run, double seconds, double resident, double virtual)
{
    run.used[MEASURE_TIME] = seconds;
    run.used[MEASURE_CORES] = run.slots;
    run.used[MEASURE_CPU] = seconds * run.slots;
    run.used[MEASURE_RESIDENT] = resident;
    run.used[MEASURE_VIRTUAL] = virtual;
    return run;
}

static const char *suggested(struct sized_run run)
{
    AUTO(fitting_free) struct fitting fitting = fitting_find(&(struct vec){ (void *[]){ &run, NULL }, 1 }, 0);
    return joined(&fitting.resources, ",");
}

TEST(a_suggestion_has_headroom_for_each_slot)
{
    ASSERT_TEXT(suggested(having_used(run_of("-l h_rss=8G,h_rt=86400", 4, END_COMPLETED, NULL), 480, 1600 * MB, 9e9)),
                "h_rss=500M,h_rt=0:10:00");
    ASSERT_TEXT(suggested(having_used(run_of("NONE", 1, END_COMPLETED, NULL), 100000, 8000 * MB, 9e9)),
                "m_mem_free=10G,h_rt=34:45:00");
    ASSERT_TEXT(suggested(having_used(run_of("-l h_rt=7200,s_rt=6900,h_rss=50M", 1, END_COMPLETED, NULL), 480, MB, MB)),
                "h_rss=50M,h_rt=0:15:00,s_rt=0:10:00");
}

TEST(usage_that_proves_nothing_lowers_no_request)
{
    const char *asked = "-l h_vmem=4G,h_rt=3600";
    ASSERT_TEXT(suggested(having_used(run_of(asked, 1, END_COMPLETED, NULL), 1, 100 * MB, 0)),
                "h_vmem=4G,h_rt=0:01:00");
    ASSERT_TEXT(suggested(having_used(run_of(asked, 1, END_FAILED, NULL), 1, MB, 9 * MB)), "h_vmem=4G,h_rt=0:01:00");
    ASSERT_TEXT(suggested(having_used(run_of(asked, 1, END_DELETED, NULL), 1, 80 * MB, 800 * MB)),
                "h_vmem=1000M,h_rt=1:00:00");
    ASSERT_TEXT(suggested(having_used(run_of(asked, 1, END_MEMORY, "the host ran out of memory"), 1, MB, MB)),
                "h_vmem=4G,h_rt=1:00:00");
    ASSERT_TEXT(suggested(having_used(run_of("-l h_rss=1G -masterl h_rss=9G", 2, END_COMPLETED, NULL), 1, MB, MB)),
                "h_rt=0:01:00");
}

TEST(a_limit_that_killed_is_doubled_also_if_it_was_the_queues)
{
    ASSERT_TEXT(
        suggested(having_used(run_of("-l mem_free=1G", 2, END_MEMORY, "exceeded its limit h_vmem=1G"), 9, MB, MB)),
        "h_vmem=2G,mem_free=2G");
    ASSERT_TEXT(
        suggested(having_used(run_of("-l h_rss=1G", 1, END_TIMEOUT, "exceeded its limit h_rt=1:00:00"), 3600, MB, MB)),
        "h_rss=64M,h_rt=2:00:00");
}

TEST(every_run_fits_the_suggestion)
{
    for (int round = 0; round < 200; round++) {
        struct sized_run runs[5];
        AUTO(vec_free) struct vec list = { 0 };
        for (size_t i = 0; i < ARRAY_SIZE(runs); i++) {
            double resident = (1 + draw(1U << draw(18))) * MB;
            runs[i] = having_used(run_of("-l h_vmem=1G,h_rt=600", 1 + draw(8), draw(END_STATE_COUNT), NULL),
                                  draw(1U << draw(20)), resident, resident * draw(3));
            vec_push(&list, &runs[i]);
        }
        AUTO(fitting_free) struct fitting fitting = fitting_find(&list, 0);
        double bytes = 0, seconds = 0;
        CU_ASSERT(parse_size(pairs_get(&fitting.resources, "h_vmem"), &bytes));
        CU_ASSERT(parse_duration(pairs_get(&fitting.resources, "h_rt"), &seconds));
        EACH (struct sized_run, run, &list) {
            CU_ASSERT(bytes * run->slots > MAX(run->used[MEASURE_RESIDENT], run->used[MEASURE_VIRTUAL]));
            CU_ASSERT(seconds > run->used[MEASURE_TIME]);
        }
    }
}
