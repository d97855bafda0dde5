/* What the core keeps for sge_webd: pages of jobs, counts, the journal, the chart of use, and tokens. */
#include "cluster.h"
#include "unit.h"

#include "base/idmap.h"
#include "wire/metrics.h"
#include "wire/web.h"

#define JOBS 60

TEST(an_idmap_is_walked_downwards_too)
{
    static const uint32_t ids[] = { 1, 2, 4095, 4096, 4097, 20000, 9999999 };
    AUTO(idmap_free) struct idmap map = { 0 };
    uint32_t id = 0;
    CU_ASSERT(idmap_previous(&map, &id) == NULL);
    for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
        idmap_set(&map, ids[i], &map);
    for (size_t i = ARRAY_SIZE(ids); i-- > 0;)
        CU_ASSERT(idmap_previous(&map, &id) && id == ids[i]);
    CU_ASSERT(idmap_previous(&map, &id) == NULL);
}

static struct known {
    const char *owner;
    uint32_t id;
    char name[8];
    enum phase phase;
} known[JOBS];

static int compare_known(const void *a, const void *b, void *context)
{
    const struct known *x = a, *y = b;
    const struct job_search *wish = context;
    int first = streq(y->owner, wish->first_user) - streq(x->owner, wish->first_user);
    int order = wish->order == ORDER_BY_NAME    ? strverscmp(x->name, y->name)
                : wish->order == ORDER_BY_OWNER ? strcmp(x->owner, y->owner)
                : wish->order == ORDER_BY_STATE ? (int)x->phase - (int)y->phase
                                                : 0;
    return first ? first : (order ? order : (int)x->id - (int)y->id) * (wish->descending ? -1 : 1);
}

/* Ten end, four run, and the others wait or are held. */
static void submit_known_jobs(void)
{
    for (uint32_t i = 0; i < JOBS; i++) {
        const struct identity *who = &people[draw(3)];
        bool is_held = i >= 14 && draw(2);
        known[i] = (struct known){ .owner = who->user,
                                   .phase = i < 10    ? PHASE_COMPLETED
                                            : i < 14  ? PHASE_RUNNING
                                            : is_held ? PHASE_HELD
                                                      : PHASE_PENDING };
        snprintf(known[i].name, sizeof known[i].name, "n%u", draw(20));
        known[i].id = qsub(who, i < 10 ? TRANSFER_SECONDS : 1000,
                           kept(xasprintf("-N %s%s", known[i].name, is_held ? " -h" : "")));
        pass(i < 10 ? 2 * TRANSFER_SECONDS : 1);
    }
}

TEST(a_page_is_that_part_of_all_jobs_filtered_and_sorted)
{
    cluster_open("a b", 2);
    submit_known_jobs();
    for (int round = 0; round < 500; round++) {
        AUTO(job_search_clear) struct job_search wish = { .phases = 1 + draw(127),
                                                          .order = draw(ORDER_BY_PRIORITY),
                                                          .descending = draw(2),
                                                          .offset = draw(3) * draw(10),
                                                          .limit = 1 + draw(12) };
        AUTO(ids_free) struct ids page = { 0 };
        for (uint32_t count = draw(3); count; count--)
            strv_add(&wish.users, people[draw(3)].user);
        wish.text = draw(3) ? NULL : xstrdup("N1");
        wish.first_user = draw(3) ? NULL : xstrdup(people[draw(3)].user);
        wish.after = wish.order == ORDER_BY_JOB && !wish.first_user ? draw(2) * draw(JOBS) : 0;
        struct search *search = core_search(cluster.core, &wish);
        while (search_work(search))
            continue;
        uint32_t total = search_result(search, &page), matches = 0, place = 0, listed = 0;
        search_free(search);

        qsort_r(known, JOBS, sizeof *known, compare_known, &wish);
        for (const struct known *job = known; job < known + JOBS; job++) {
            if (!(wish.phases >> job->phase & 1) || (wish.users.count && !strv_contains(&wish.users, job->owner)) ||
                (wish.text && !text_after(job->name, "n1")))
                continue;
            matches++;
            if ((wish.after && (wish.descending ? job->id >= wish.after : job->id <= wish.after)) ||
                place++ < wish.offset || listed > wish.limit)
                continue;
            CU_ASSERT_FATAL(listed < page.count && page.items[listed++] == job->id);
        }
        CU_ASSERT_FATAL(total == matches && listed == page.count);
    }
    cluster_close();
}

TEST(users_beyond_the_bound_share_a_count_and_none_vanishes)
{
    cluster_open("a", 1);
    for (uint32_t i = 0; i < 2010; i++) {
        AUTO(freep) char *name = xasprintf("user%u", i);
        qsub(&(struct identity){ 5000 + i, 5000, name, "staff", "master" }, 1, "-h");
    }
    const struct map *users = core_tallies(cluster.core, TALLY_USER);
    CU_ASSERT(map_count(users) == 2001 && ((struct job_tally *)map_get(users, "(other)"))->tasks[PHASE_HELD] == 10);
    AUTO(action_clear) struct action deletion = { VERB_DELETE };
    strv_push(&deletion.users, "*");
    core_act(cluster.core, (struct caller){ &root }, &deletion);
    settle();
    CU_ASSERT(map_count(core_tallies(cluster.core, TALLY_USER)) == 2001);
    MAP_EACH (struct job_tally, tally, users)
        CU_ASSERT(tally->tasks[PHASE_HELD] == 0);
    cluster_close();
}

TEST(an_array_in_many_pieces_is_counted_when_somebody_reads)
{
    cluster_open("a", 1);
    qsub(&people[0], 1000, "-t 1-2000");
    AUTO(action_clear) struct action hold = { VERB_HOLD, .holds = TASK_HOLD_USER };
    strv_push(&hold.targets, "1/2-2000:2");
    core_act(cluster.core, (struct caller){ &people[0] }, &hold);
    pass(1);
    const int64_t *tasks = core_tally(cluster.core)->tasks;
    CU_ASSERT(core_job(cluster.core, 1)->tasks.page_count > 1);
    CU_ASSERT(tasks[PHASE_RUNNING] == 1 && tasks[PHASE_PENDING] == 999 && tasks[PHASE_HELD] == 1000);
    cluster_close();
}

TEST(the_journal_keeps_the_latest_events_without_gaps)
{
    cluster_open("a", 1);
    qsub(&people[0], 1, "-h");
    for (int i = 0; i < 70000; i++) {
        AUTO(action_clear) struct action action = { i == 69999 ? VERB_DELETE : VERB_HOLD, .holds = TASK_HOLD_USER };
        strv_push(&action.targets, "1");
        core_act(cluster.core, (struct caller){ &people[0] }, &action);
        while (core_work(cluster.core))
            continue;
    }
    struct journal_span span = core_journal_span(cluster.core);
    CU_ASSERT(span.last > 70000 && span.last - span.before == JOURNAL_ENTRIES);
    CU_ASSERT(!core_journal_entry(cluster.core, span.before) && !core_journal_entry(cluster.core, span.last + 1));
    for (uint64_t number = span.before + 1; number <= span.last; number += 257)
        CU_ASSERT(core_journal_entry(cluster.core, number)->number == number);
    CU_ASSERT(core_journal_entry(cluster.core, span.last)->kind == JOURNAL_JOB_ENDED);
    cluster_close();
}

TEST(the_chart_of_use_has_the_minutes_that_differ_for_a_day)
{
    AUTO(buf_free) struct buf list = { 0 };
    cluster_open("a b", 2);
    pass(119);
    qsub(&people[0], 600, "-t 1-4");
    pass(1200);
    core_list_use(cluster.core, &list);
    const struct use_sample *samples = (struct use_sample *)list.data;
    size_t count = list.size / sizeof *samples;
    double slot_seconds = 0;
    for (size_t i = 0; i + 1 < count; i++)
        slot_seconds += samples[i].used * (samples[i + 1].time - samples[i].time);
    CU_ASSERT(count <= 6 && samples[0].total == 4 && samples[count - 1].time == cluster.now);
    CU_ASSERT(slot_seconds >= 2396 && slot_seconds <= 2404);
    cluster.now += 86400;
    pass(120);
    list.size = 0;
    core_list_use(cluster.core, &list);
    CU_ASSERT(list.size == 2 * sizeof *samples);
    cluster_close();
}

static int add_token(const char *user, enum token_kind kind, uint32_t number, uint64_t seconds)
{
    uint32_t digest[TOKEN_DIGEST_BYTES / 4] = { number };
    struct token token = { "id",
                           (char *)user,
                           .kind = kind,
                           .created_usec = number,
                           .expires_usec = (cluster.now + seconds) * USEC_PER_SEC,
                           .digest = { (char *)digest, sizeof digest } };
    return core_add_token(cluster.core, &token, &(struct error){ 0 });
}

static bool has_token(uint32_t number)
{
    uint32_t digest[TOKEN_DIGEST_BYTES / 4] = { number };
    return core_find_token(cluster.core, &(struct buf){ (char *)digest, sizeof digest });
}

TEST(tokens_expire_and_are_bounded_and_a_restore_revokes_them)
{
    cluster_open("a", 1);
    for (uint32_t i = 0; i < TOKEN_MOST_EACH_USER; i++)
        CU_ASSERT(add_token("ann", TOKEN_BEARER, 1 + i, i ? 1000 : 10) == 0 &&
                  add_token("ann", TOKEN_SESSION, 201 + i, 1000) == 0);
    CU_ASSERT(add_token("ann", TOKEN_BEARER, 500, 1000) < 0 && add_token("ben", TOKEN_BEARER, 501, 1000) == 0);
    CU_ASSERT(add_token("ann", TOKEN_SESSION, 502, 1000) == 0 && !has_token(201) && has_token(202) && has_token(1));
    pass(10);
    CU_ASSERT(!has_token(1) && add_token("ann", TOKEN_BEARER, 500, 1000) == 0);
    core_restore_finish(cluster.core, 0);
    CU_ASSERT(!has_token(500) && !has_token(501));
    cluster_close();
}

TEST(a_web_address_is_a_scheme_and_a_host_alone)
{
    CU_ASSERT(web_url_is_valid("https://grid.example.org") && web_url_is_valid("http://[::1]:9464"));
    CU_ASSERT(!web_url_is_valid("https://a/b") && !web_url_is_valid("https://a\"><b") &&
              !web_url_is_valid("https://") && !web_url_is_valid("javascript:x") &&
              !web_url_is_valid("http://127.0.0.1@elsewhere") && !web_url_is_valid(NULL));
    CU_ASSERT(web_url_is_loopback("http://127.0.0.2:1") && web_url_is_loopback("http://[::1]:1") &&
              web_url_is_loopback("http://localhost"));
    CU_ASSERT(!web_url_is_loopback("http://127.0.0.1.example.org") && !web_url_is_loopback("http://[::]:1"));
}

TEST(a_bound_of_a_histogram_belongs_to_its_own_bucket)
{
    struct histogram histogram = { 0 };
    histogram_add(&histogram, wait_bounds, 1);
    histogram_add(&histogram, wait_bounds, 1.5);
    histogram_add(&histogram, wait_bounds, 1e6);
    CU_ASSERT(histogram.counts[0] == 1 && histogram.counts[1] == 1 && histogram.counts[HISTOGRAM_BOUNDS] == 1);
    CU_ASSERT(histogram.sum == 1e6 + 2.5);
}
