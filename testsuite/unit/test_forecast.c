/* qstat -start: forecasts, against what the real core and scheduler then do with simulated hosts. */
#include "client/dialect/dialect.h"
#include "cluster.h"
#include "model/sharetree.h"
#include "sched/state.h"
#include "unit.h"

static bool is_any(UNUSED const struct job *job, UNUSED void *context)
{
    return true;
}

static struct forecast *foresee(void)
{
    struct forecast *forecast = core_forecast(cluster.core, is_any, NULL);
    while (forecast_work(forecast))
        continue;
    return forecast;
}

/* Seconds from now, and then the reason. The result is kept(). */
static const char *told(const struct forecast *forecast, uint32_t id)
{
    struct estimate estimate = forecast_estimate(forecast, core_job(cluster.core, id));
    struct buf text = { 0 };
    if (estimate.next_usec)
        buf_printf(&text, "+%" PRIu64, estimate.next_usec / USEC_PER_SEC - cluster.now);
    if (estimate.last_usec > estimate.next_usec)
        buf_printf(&text, " to +%" PRIu64, estimate.last_usec / USEC_PER_SEC - cluster.now);
    if (estimate.reason.code) {
        buf_separate(&text, ", ");
        buf_puts(&text, kept(dialect_words(&estimate.reason)));
    }
    reason_clear(&estimate.reason);
    return kept(buf_take(&text));
}

/* ---- Clusters and jobs at random. Each episode has its own numbers, so that it can be played twice. */

static uint64_t dice;
static bool has_advances;

static uint32_t roll(uint32_t bound)
{
    dice = dice * 2862933555777941757U + 3037000493U;
    return (uint32_t)(dice >> 33) % bound;
}

static void configure_at_random(void)
{
    static const char *const backfilling[] = { "ON", "ON", "OFF" };
    uint32_t closes = 20 + roll(100), opens = closes + 65 + roll(100), numbers[8];
    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
        numbers[i] = roll(60);
    put(KIND_COMPLEX, "name lic\nshortcut lic\ntype INT\nrelop <=\nrequestable YES\nconsumable JOB\ndefault 0");
    put(KIND_COMPLEX, "name disk\nshortcut disk\ntype INT\nrelop <=\nrequestable YES\nconsumable YES\ndefault 0");
    put(KIND_HOST, "hostname global\ncomplex_values lic=%u", 1 + numbers[0] % 3);
    for (uint32_t i = 0; i < 3; i++)
        put(KIND_HOST, "hostname h%u\ncomplex_values disk=%u", i, 2 + roll(8));
    put(KIND_SCHED_CONFIG,
        "name scheduler\nmax_reservation %u\nbackfilling %s\nparams DURATION_OFFSET=%u\nmaxujobs %u\n"
        "weight_tickets_functional %u\nweight_ticket 1\nschedule_interval %u",
        numbers[1] % 3 * 3, backfilling[numbers[2] % 3], numbers[3] % 2 * 60, numbers[4] % 5 ? 0 : 2,
        numbers[5] % 3 ? 0 : 1000, numbers[6] % 2 ? 1 : 15);
    for (size_t i = 0; i < ARRAY_SIZE(people); i++)
        put(KIND_USER, "name %s\nfshare %u", people[i].user, 1 + roll(9));
    if (roll(3) == 0)
        put(KIND_QUOTA, "name quota\nenabled TRUE\nlimit users {*} to slots=%u", 2 + numbers[7] % 4);
    if (roll(3) == 0) {
        put(KIND_CALENDAR, "calendar_name pause\nweek 10:%u:%u-10:%u:%u=off", closes / 60, closes % 60, opens / 60,
            opens % 60);
        put(KIND_QUEUE, "qname q\ncalendar NONE,[h0=pause],[h1=pause]");
    }
    has_advances = roll(3);
    for (uint32_t count = has_advances ? 1 + roll(2) : 0; count; count--) {
        uint32_t after = 10 + roll(200), seconds = 70 + roll(100);
        qrsub(after, seconds, 1 + roll(4));
    }
}

static void submit_at_random(void)
{
    AUTO(buf_free) struct buf options = { 0 };
    uint32_t seconds = TRANSFER_SECONDS + 1 + roll(40), last = core_totals(cluster.core).last_job;
    buf_printf(&options, "-l h_rt=%u", seconds);
    if (roll(3) == 0)
        buf_printf(&options, roll(2) ? " -pe wide %u" : " -pe smp 1-%u", 1 + roll(6));
    if (roll(4) == 0)
        buf_printf(&options, " -t 1-6 -tc %u", 1 + roll(6));
    else if (roll(20) == 0)
        buf_puts(&options, " -t 1-6:2 -tcon y");
    if (strstr(options.data, " -t ") && last && roll(2))
        buf_puts(&options, " -hold_jid_ad array");
    if (strstr(options.data, " -tc "))
        buf_puts(&options, " -N array");
    if (last && roll(6) == 0)
        buf_printf(&options, " -hold_jid %u", 1 + roll(last));
    if (last && roll(12) == 0 && !has_advances) /* whose end makes jobs fail */
        buf_puts(&options, " -hold_jid_fail 1");
    if (roll(4) == 0)
        buf_printf(&options, " -l disk=%u", 1 + roll(4));
    if (roll(12) == 0)
        buf_printf(&options, " -a 2023111410%02u.30", roll(4));
    if (roll(5) == 0)
        buf_printf(&options, " -p -%u", roll(300));
    if (roll(10) == 0)
        buf_printf(&options, " -ar %u", 1 + roll(2));
    buf_puts(&options, roll(5) ? "" : " -l lic=1");
    buf_puts(&options, roll(3) ? "" : " -R y");
    buf_puts(&options, roll(30) ? "" : " -h");
    qsub(&people[roll(ARRAY_SIZE(people))], seconds, options.data);
}

static void begin_episode(uint64_t seed)
{
    dice = episode = seed;
    cluster_open("h0 h1 h2", 1 + roll(3));
    configure_at_random();
    for (uint32_t count = 5 + roll(25); count; count--) {
        submit_at_random();
        pass(roll(3));
    }
    pass(1 + roll(30));
}

static void finish_episode(void)
{
    while (core_totals(cluster.core).runs || cluster.now < TEN_O_CLOCK + 420)
        pass(5);
}

TEST(with_exact_run_times_and_no_new_jobs_the_estimates_come_true)
{
    uint32_t known = 0, unknown = 0,
             episodes = (uint32_t)strtoul(text_or(getenv("FORECAST_EPISODES"), "300"), NULL, 10);
    for (uint32_t seed = 1; seed <= episodes; seed++) {
        struct estimate estimates[MOST_NOTED] = { 0 };
        const struct job *job;
        begin_episode(seed);
        struct forecast *forecast = foresee();
        for (uint32_t id = 0; (job = core_next_job(cluster.core, &id));) {
            estimates[id] = forecast_estimate(forecast, job);
            strv_free(&estimates[id].reason.arguments);
        }
        forecast_free(forecast);
        memset(cluster.first, 0, sizeof cluster.first);
        buf_printf(&cluster.story, "forecast at %" PRIu64 "\n", cluster.now - TEN_O_CLOCK);
        finish_episode();
        for (uint32_t id = 1; id < MOST_NOTED; id++) {
            uint64_t next = estimates[id].next_usec / USEC_PER_SEC, last = estimates[id].last_usec / USEC_PER_SEC;
            bool is_tomorrow = MAX(next, last) > cluster.now; /* when a calendar has come round */
            known += next != 0;
            unknown += estimates[id].reason.code != 0;
            if (is_tomorrow ||
                (next == cluster.first[id] && (last ? last == cluster.last[id] : !next || estimates[id].reason.code)))
                continue;
            printf("%s%sseed %u: job %u was expected at %" PRIu64 " to %" PRIu64 " (%u)\n", cluster.story.data,
                   cluster.starts.data, seed, id, next - TEN_O_CLOCK, last - TEN_O_CLOCK, estimates[id].reason.code);
            CU_FAIL("an estimate did not come true");
            break;
        }
        cluster_close();
    }
    CU_ASSERT(known > 5 * episodes && unknown > episodes / 2);
}

/* In this episode one claim displaces another each time that they are all made anew. */
TEST(making_the_claims_anew_comes_to_an_end)
{
    begin_episode(8768);
    finish_episode();
    CU_ASSERT(cluster.starts.size > 0);
    cluster_close();
}

TEST(forecasts_change_nothing_that_the_scheduler_does)
{
    for (uint32_t seed = 1; seed <= 40; seed++) {
        begin_episode(seed);
        pass(200);
        AUTO(freep) char *undisturbed = buf_take(&cluster.starts);
        cluster_close();

        begin_episode(seed);
        struct forecast *forecast = NULL;
        for (int second = 0; second < 200; second++, pass(1)) {
            forecast = forecast ? forecast : core_forecast(cluster.core, is_any, NULL);
            bool more = true;
            for (uint32_t steps = draw(100); steps && more; steps--)
                more = forecast_work(forecast);
            if (!more)
                forecast_free(TAKE(forecast));
        }
        forecast_free(forecast);
        ASSERT_TEXT(buf_text(&cluster.starts), undisturbed);
        cluster_close();
    }
}

static void change_at_random(void)
{
    static const struct {
        enum kind kind;
        const char *name;
    } removable[] = { { KIND_QUEUE, "other" }, { KIND_HOST, "h3" }, { KIND_QUOTA, "quota" },
                      { KIND_COMPLEX, "lic" }, { KIND_PE, "smp" },  { KIND_CALENDAR, "pause" } };
    uint32_t choice = roll(12), number = 1 + roll(6);
    AUTO(action_clear) struct action action = { roll(2) ? VERB_DELETE : VERB_HOLD, .holds = TASK_HOLD_USER };
    strv_push_owned(&action.targets, xasprintf("%u", choice ? 1 + roll(40) : number));
    if (choice == 0) {
        core_delete_advances(cluster.core, (struct caller){ &root }, &action, &(struct error){ 0 });
    } else if (choice == 1) {
        put(KIND_QUEUE, "qname %s\nhostlist h0 h%u\nslots %u\npe_list wide\ncalendar NONE", number % 2 ? "q" : "other",
            1 + number % 3, 3 + number);
    } else if (choice == 2) {
        put(KIND_SCHED_CONFIG, "name scheduler\nmax_reservation %u", number % 2 * 4);
    } else if (choice == 3) {
        put(KIND_HOST, "hostname %s\ncomplex_values disk=%u", number % 2 ? "h1" : "global", 2 * number);
    } else if (choice < 7) {
        core_remove_object(cluster.core, (struct caller){ &root }, removable[number - 1].kind,
                           removable[number - 1].name, &(struct error){ 0 });
    } else if (choice < 10) {
        core_act(cluster.core, (struct caller){ &root }, &action);
    } else {
        submit_at_random();
    }
}

TEST(a_forecast_outlasts_any_change_between_its_steps)
{
    for (uint32_t seed = 1; seed <= 150; seed++) {
        const struct job *job;
        begin_episode(seed);
        struct forecast *forecast = core_forecast(cluster.core, is_any, NULL);
        CU_ASSERT_PTR_NULL(core_forecast(cluster.core, is_any, NULL));
        while (forecast_work(forecast)) {
            if (roll(8) == 0)
                change_at_random();
            pass(roll(4) == 0);
        }
        for (uint32_t id = 0; (job = core_next_job(cluster.core, &id));)
            CU_ASSERT(*told(forecast, id) || !taskset_first(&job->tasks, ALL_TASKS, 0, TASK_RUNNING));
        forecast_free(forecast);
        cluster_close();
    }
}

/* ---- Single cases */

TEST(a_start_that_cannot_be_known_has_its_cause)
{
    static const char *const cases[][2] = {
        { "-q q@h0", "job 1 (job1) is in its way, and has no run time limit" },
        { "-h", "held" },
        { "-hold_jid 3", "waits for job 3 (job3), whose end is not known" },
        { "-hold_jid 1", "waits for job 1 (job1), whose end is not known" },
        { "-pe wide 50", "can never start as the cluster is configured" },
        { "-q q@h1 -t 1-3 -l h_rt=100", "+0 to +200" },
        { "-q q@h1 -t 1-3 -tc 1", "+300, its earlier tasks have no run time limit" },
        { "-q q@h2", "its queues are disabled, down or overloaded" },
        { "-hold_jid_fail 7", "starts only if a predecessor fails" },
    };
    cluster_open("h0 h1 h2", 1);
    AUTO(action_clear) struct action disable = { VERB_DISABLE_QUEUE };
    strv_push(&disable.targets, "q@h2");
    core_act(cluster.core, (struct caller){ &root }, &disable);
    put(KIND_CALENDAR, "calendar_name unused\nweek 1-2=off");
    qsub(people, 1000, "-q q@h0");
    core_pause_scheduler(cluster.core, true);
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        qsub(people, 100, cases[i][0]);
    struct forecast *forecast = foresee();
    ASSERT_TEXT(told(forecast, 2), "the scheduler is stopped");
    forecast_free(forecast);
    core_pause_scheduler(cluster.core, false);
    forecast = foresee();
    for (uint32_t i = 0; i < ARRAY_SIZE(cases); i++)
        ASSERT_TEXT(told(forecast, i + 2), cases[i][1]);
    forecast_free(forecast);
    cluster_close();
}

TEST(a_long_backlog_hides_no_other_request)
{
    cluster_open("h0 h1", 1);
    qsub(people, 1000, "-pe wide 2 -l h_rt=1000");
    for (int i = 0; i < 25010; i++)
        qsub(people, 10, "-q q@h0 -l h_rt=10 -N many");
    uint32_t other = qsub(people + 1, 10, "-q q@h1 -l h_rt=10");
    struct forecast *forecast = foresee();
    ASSERT_TEXT(told(forecast, 25001), "+250990");
    ASSERT_TEXT(told(forecast, 25002), "too far down the line");
    ASSERT_TEXT(told(forecast, other), "+1000");
    forecast_free(forecast);
    cluster_close();
}

TEST(what_a_job_will_use_counts_in_the_share_tree)
{
    cluster_open("h0", 1);
    struct share_tree *tree = object_new(&share_tree_type);
    text_replace(&tree->name, SHARE_TREE_NAME);
    share_tree_add(tree, 0, "Root");
    uint32_t leaf = share_tree_add(tree, 0, "default");
    share_tree_at(tree, leaf)->shares = 1;
    put_object(KIND_SHARE_TREE, tree);
    put(KIND_SCHED_CONFIG, "name scheduler\nweight_tickets_share 10000");
    for (uint32_t i = 0; i < 7; i++) /* ann's three of 100 seconds, and bob's four of 40 */
        qsub(&people[i > 2], i > 2 ? 40 : 100, i > 2 ? "-l h_rt=40" : "-l h_rt=100");
    pass(20);
    uint64_t expected[8];
    struct forecast *forecast = foresee();
    for (uint32_t id = 2; id <= 7; id++)
        expected[id] = forecast_estimate(forecast, core_job(cluster.core, id)).next_usec / USEC_PER_SEC;
    forecast_free(forecast);
    finish_episode();
    CU_ASSERT(cluster.first[6] < cluster.first[2] && cluster.first[2] < cluster.first[7]);
    for (uint32_t id = 2; id <= 7; id++)
        CU_ASSERT(expected[id] == cluster.first[id]);
    cluster_close();
}

static void report(const char *load)
{
    AUTO(strv_free) struct strv values = { 0 };
    strv_split(&values, load, " ");
    sched_report(core_sched(cluster.core), "h0", &values);
}

TEST(the_load_of_recent_jobs_fades_and_their_memory_comes_free)
{
    cluster_open("h0", 4);
    put(KIND_QUEUE, "qname q\nload_thresholds np_load_avg=0.9");
    put(KIND_SCHED_CONFIG, "name scheduler\nschedule_interval 1\nload_adjustment_decay_time 100");
    report("num_proc=1 np_load_avg=0 mem_total=8G mem_free=8G");
    qsub(people, 500, "-l h_rt=500,m_mem_free=6G");
    qsub(people, 500, "-l h_rt=500");
    report("num_proc=1 np_load_avg=0 mem_total=8G mem_free=2G");
    qsub(people, 500, "-l h_rt=500");
    qsub(people, 500, "-l h_rt=500,m_mem_free=6G");
    qsub(people, 500, "-l h_rt=500,mem_free=7G -hold_jid 4");
    struct forecast *forecast = foresee();
    ASSERT_TEXT(told(forecast, 3), "+11");
    ASSERT_TEXT(told(forecast, 4), "+500");
    ASSERT_TEXT(told(forecast, 5), "no job's end makes room for it; see qstat -why");
    forecast_free(forecast);
    pass(20);
    CU_ASSERT(cluster.first[3] == cluster.first[1] + 11);
    cluster_close();
}
