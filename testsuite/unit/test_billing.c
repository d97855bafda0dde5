/* Rates, budgets and money, with the real core on a virtual clock. */
#include "cluster.h"
#include "unit.h"

#include "base/clock.h"
#include "model/budget.h"

static struct error err;

static int parse(const char *text, const struct catalog *catalog, struct rates *ret)
{
    AUTO(buf_free) struct buf file = { 0 };
    buf_puts(&file, text);
    return rates_parse("rates", &file, catalog, ret, &err);
}

/* Of one unit of the first resource for an hour. */
static int64_t cents_by(const char *text, const char *queue, const char *host, uint32_t time)
{
    AUTO(catalog_free) struct catalog catalog = { 0 };
    AUTO(rates_free) struct rates rates = { 0 };
    catalog_init(&catalog);
    AUTO(price_lists_clear) struct price_lists lists = { &rates, &catalog };
    return parse(text, &catalog, &rates) < 0
               ? -1
               : money_cents(price_cost(prices_in(&lists, queue, host), 1, time, time + 3600));
}

TEST(rates_are_read_as_people_and_spreadsheets_write_them)
{
    static const char *const same[] = {
        "slots 2.5 queues=a.q,b.q",
        "  slots\t2,50  queue b.q  # dear\r\n",
        "\xef\xbb\xbfResource,Price,Queues,From\r\nSlots,$2.50,\"a.q, b.q\",2020-01-01\r\n,,,\r\n",
        "sep=;\nqueues;resource;price per hour;comment\nb.q;s;2,5\xc2\xa0\xe2\x82\xac;of 2020",
        "\"slots\",\"2.5\",\"b.q\",\"2020/01/01\"",
        "slots\t2.5\t\tb.q\n",
        "comment,resource,price,queues\n# alone\n# saved,,,\n#1 the cores,slots,2.5,b.q\n",
        "resource;remarks;price;queues\n# alone\nslots;ticket #7;2,5;b.q # dear\n",
    };
    for (size_t i = 0; i < ARRAY_SIZE(same); i++)
        CU_ASSERT(cents_by(same[i], "b.q", "n1", TEN_O_CLOCK) == 250 &&
                  cents_by(same[i], "c.q", "n1", TEN_O_CLOCK) == 0);
    static const char *const bad[][2] = {
        { "# none\n", "no price" },
        { "\nslots,0,05", "line 2: \"05\"" },
        { "slots;1.250", "thousands" },
        { "slots nan", "not a number" },
        { "slots 1 from=2024-02-30", "date" },
        { "slots 1\nslots 2", "line 2: line 1 has another price" },
        { "slots 1 queues=", "no value" },
        { "slots \"1", "not closed" },
        { "slots 0.0000000001", "nine" },
        { "resource,price,colour", "colour" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
        CU_ASSERT(cents_by(bad[i][0], "q", "n1", 0) == -1);
        ASSERT_CONTAINS(err.text, bad[i][1]);
    }
}

TEST(the_closest_line_counts_and_then_the_latest)
{
    const char *text =
        "slots 5 queues=a.q hosts=n1\nslots 4 hosts=n[1-2]\nslots 3 queues=a.q\nslots 2 from=2023-01-01\nslots 1\n"
        "slots 6 queues=a.q@n3 from=2023-01-01";
    CU_ASSERT(cents_by(text, "a.q", "n1", TEN_O_CLOCK) == 500 && cents_by(text, "a.q", "N2", TEN_O_CLOCK) == 400);
    CU_ASSERT(cents_by(text, "a.q", "n3", TEN_O_CLOCK) == 600 && cents_by(text, "a.q", "n3", 1) == 300);
    CU_ASSERT(cents_by(text, "b.q", "n3", TEN_O_CLOCK) == 200 && cents_by(text, "b.q", "n3", 1) == 100);
    const char *names = "slots 4 hosts=n1\nslots 3 hosts=n*\nslots 2 queues=a.q\nslots 1 queues=*.q";
    CU_ASSERT(cents_by(names, "a.q", "n1", 1) == 400 && cents_by(names, "a.q", "n2", 1) == 300);
    CU_ASSERT(cents_by(names, "a.q", "m1", 1) == 200 && cents_by(names, "b.q", "m1", 1) == 100);
    uint64_t usec;
    date_parse_sortable("2023-01-01", &usec);
    CU_ASSERT(cents_by(text, "b.q", "n3", (uint32_t)(usec / USEC_PER_SEC) - 900) == 175);
}

TEST(shares_of_cents_add_up)
{
    for (int round = 0; round < 2000; round++) {
        money parts[8];
        struct apportioning sharing = { 0 };
        for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
            sharing.whole += parts[i] = (money)draw(3) * draw(1000000) * draw(1000000) << draw(30);
        int64_t left = sharing.cents = money_cents(sharing.whole);
        for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
            int64_t cents = cents_share(&sharing, parts[i]);
            CU_ASSERT(llabs(cents - money_cents(parts[i])) <= (parts[i] ? 2 : 0));
            left -= cents;
        }
        CU_ASSERT(left == 0);
    }
    ASSERT_TEXT(cents_format(-5).text, "-0.05");
}

/* ---- Budgets. A slot costs 1 a second. */

static int64_t spent_by_records;
static uint32_t eligible[MOST_NOTED];
static struct buf letters;

static void observe(const struct core_event *event)
{
    if (event->kind == CORE_BUDGET_SPENT)
        buf_printf(&letters, "%s %u;", event->budget->name, event->percent);
    if (event->kind == CORE_RUN_ORDERED && event->run->record.task < MOST_NOTED)
        eligible[event->run->record.task] = event->run->record.eligible;
    if (event->kind == CORE_RUN_ACCOUNTED)
        spent_by_records += 100L * event->run->allocation->slots *
                            (int64_t)((event->report->end_usec - event->report->start_usec) / USEC_PER_SEC);
}

static void open_with_budget(uint32_t amount, const char *more)
{
    struct rates rates = { 0 };
    cluster_open("n1 n2 n3", 4);
    cluster.observe = observe;
    spent_by_records = 0;
    buf_free(&letters);
    put(KIND_BUDGET, "name cap\namount %u\n%s", amount, more);
    CU_ASSERT_FATAL(parse("slots 3600\nslots 0 queues=free.q", core_catalog(cluster.core), &rates) == 0);
    core_set_spending(cluster.core, &rates, &(struct vec){ 0 }, 0);
}

static struct budget_row standing(void)
{
    AUTO(vec_free) struct vec rows = { 0 };
    core_list_budgets(cluster.core, &rows);
    struct budget_row *first = rows.items[0], figures = { .spent = first->spent, .claimed = first->claimed };
    EACH (struct budget_row, row, &rows)
        object_free(&budget_row_type, row);
    return figures;
}

TEST(jobs_with_limits_never_overdraw_a_budget)
{
    static const char *const shapes[] = {
        "", "-t 1-4", "-t 1-3 -tcon y", "-pe wide 5", "-pe wide 1-9", "-pe smp 3 -R y"
    };
    for (episode = 0; episode < 12; episode++) {
        uint32_t amount = 200 + draw(1500);
        open_with_budget(amount, "period none");
        put(KIND_SCHED_CONFIG, "name %s\nmax_reservation 4", SCHED_CONFIG_NAME);
        for (int step = 0; step < 120; step++) {
            uint32_t seconds = 4 + draw(30);
            AUTO(freep) char *options =
                xasprintf("%s -l h_rt=%u", shapes[draw(ARRAY_SIZE(shapes))], seconds + draw(20));
            if (step < 50)
                CU_ASSERT(qsub(&people[draw(3)], seconds, options) > 0);
            pass(1 + draw(4));
            CU_ASSERT(standing().spent + standing().claimed <= 100 * (uint64_t)amount);
        }
        pass(core_totals(cluster.core).runs ? 600 : 0);
        CU_ASSERT(standing().claimed == 0 && (int64_t)standing().spent == spent_by_records &&
                  spent_by_records > 50L * amount);
        put(KIND_BUDGET, "name cap\namount 1000000");
        pass(1500);
        CU_ASSERT(core_totals(cluster.core).jobs == 0);
        cluster_close();
    }
}

TEST(a_budget_covers_a_job_to_the_cent_and_by_the_limit_of_its_queue)
{
    open_with_budget(100, "users ann");
    put(KIND_QUEUE, "qname q\nh_rt 60");
    uint32_t first = qsub(people, 50, ""), dear = qsub(people, 9, "-l h_rt=41"), exact = qsub(people, 9, "-l h_rt=40"),
             other = qsub(&people[1], 9, "-t 1-9");
    CU_ASSERT(cluster.first[first] && !cluster.first[dear] && cluster.first[exact] && cluster.first[other]);
    pass(70);
    CU_ASSERT(cluster.first[dear] == cluster.first[first] + 50);
    cluster_close();
}

TEST(a_budget_tells_of_each_mark_once_in_a_period_and_lets_free_jobs_run)
{
    open_with_budget(100, "period month");
    qsub(people, 150, "");
    pass(110);
    uint32_t waiting = qsub(people, 20, "-q q");
    put(KIND_QUEUE, "qname free.q\nhostlist n1\nload_thresholds NONE");
    CU_ASSERT(cluster.first[qsub(people, 20, "")] && !cluster.first[waiting]);
    pass(60);
    ASSERT_TEXT(letters.data, "cap 80;cap 100;");
    put(KIND_BUDGET, "name cap\namount 160");
    pass(30);
    ASSERT_TEXT(letters.data, "cap 80;cap 100;cap 100;");
    waiting = qsub(people, 150, "-q q");
    cluster.now = period_around(PERIOD_OF_MONTH, (uint32_t)cluster.now).until - 3;
    pass(2);
    CU_ASSERT(!cluster.first[waiting]);
    pass(160);
    ASSERT_TEXT(letters.data, "cap 80;cap 100;cap 100;cap 80;");
    CU_ASSERT(standing().spent == 14700);
    buf_free(&letters);
    cluster_close();
}

TEST(an_advance_reservation_is_the_limit_of_its_jobs)
{
    open_with_budget(250, "period none");
    qrsub(5, 200, 4);
    pass(10);
    uint32_t first = qsub(people, 20, "-ar 1"), second = qsub(people, 20, "-ar 1");
    CU_ASSERT(cluster.first[first] && !cluster.first[second] && standing().claimed > 12500);
    pass(30);
    CU_ASSERT(cluster.first[second] == cluster.first[first] + 20);
    cluster_close();
}

TEST(a_new_month_counts_before_the_next_tick)
{
    open_with_budget(100, "period month");
    uint32_t april = period_around(PERIOD_OF_MONTH, (uint32_t)cluster.now).until;
    cluster.now = april - 2;
    pass(1);
    qsub(people, 90, "-l h_rt=91");
    cluster.now = april + 100;
    core_set_time(cluster.core, cluster.now * USEC_PER_SEC, cluster.now * USEC_PER_SEC);
    settle();
    CU_ASSERT(!cluster.first[qsub(people, 20, "-l h_rt=20")] && cluster.first[qsub(people, 9, "-l h_rt=10")]);
    cluster_close();
}

TEST(each_task_of_an_array_is_eligible_from_its_own_release)
{
    cluster_open("n1", 4);
    cluster.observe = observe;
    put(KIND_QUEUE, "qname later\nhostlist n2\nslots 4\nload_thresholds NONE\nseq_no 9");
    uint64_t begin = cluster.now;
    qsub(people, 10, "-q q -t 1-4 -tc 1");
    qsub(people, 500, "-q later -t 11-14");
    qsub(people, 4, "-q later -t 1-4 -hold_jid_ad 1");
    pass(600);
    for (uint32_t task = 1; task <= 4; task++)
        CU_ASSERT(eligible[task] == begin + 10UL * task);
    cluster_close();
}
