#include "handlers/search.h"

#include "handlers/query_ended.h"
#include "handlers/query_jobs.h"

/* Pages ask unbidden, so they keep a qsub waiting less than a listing does. */
#define SLICE_USEC 1000

struct page {
    struct answer answer;
    struct job_search wish;
    struct search *search; /* until it is complete */
    struct ids jobs;
    uint32_t sent, total;
};

static char *format_range(struct range range)
{
    struct buf text = { 0 };
    if (range.step)
        ranges_format_tasks(&(struct ranges){ &range, 1 }, &text);
    return text.data;
}

static void describe_ended(const struct finished_job *job, struct job_found *found)
{
    AUTO(job_summary_clear) struct job_summary summary = { 0 };
    struct range all = { RANGE_MAX };
    finished_unpack(job, &summary);
    EACH (struct end_group, group, &summary.groups) {
        AUTO(ranges_free) struct ranges tasks = { 0 };
        end_group_add_tasks(group, &tasks);
        if (tasks.count)
            all = (struct range){ MIN(all.first, tasks.items[0].first),
                                  MAX(all.last, tasks.items[tasks.count - 1].last), summary.step };
        found->tasks.items[group->state == END_COMPLETED ? PHASE_COMPLETED : PHASE_FAILED] += MAX(group->count, 1);
    }
    found->array = format_range(all);
    found->submitted_usec = summary.submitted_seconds * USEC_PER_SEC;
}

static uint32_t filters_of(uint32_t phases)
{
    static const uint32_t filters[PHASES] = { SHOW_QW,        SHOW_HQW,   SHOW_EQW,  SHOW_RUNNING,
                                              SHOW_SUSPENDED, SHOW_ENDED, SHOW_ENDED };
    uint32_t all = 0;
    for (enum phase phase = 0; phase < PHASES; phase++)
        all |= phases >> phase & 1 ? filters[phase] : 0;
    return all;
}

static void send_job(struct peer *peer, const struct job_search *wish, uint32_t id)
{
    const struct core *core = peer->master->core;
    const struct job *job = core_job(core, id);
    const struct finished_job *finished = job ? NULL : core_finished(core, id);
    struct query query = { QUERY_JOBS | QUERY_AS_GRANTED, filters_of(wish->has_all_rows ? UINT32_MAX : wish->phases),
                           .most_runs = wish->most_runs };
    struct job_found found = { id, .tasks = { (uint32_t[PHASES]){ 0 }, PHASES } };
    if (job) {
        core_count_tasks(core, job, found.tasks.items);
        found.array = format_range(job->array);
        found.submitted_usec = job->submitted_usec;
    } else if (finished) {
        describe_ended(finished, &found);
    } else {
        return;
    }
    peer_send(peer, MSG_JOB_FOUND, &found);
    free(found.array);
    if (job)
        query_send_job_rows(peer, &query, &(struct selection){ 0 }, job, true);
    if (query.states & SHOW_ENDED)
        query_send_ends_of(peer, &query, id, &(struct ended_walk){ 0 });
}

static bool advance(struct answer *answer, struct peer *peer)
{
    struct page *page = CONTAINER_OF(answer, struct page, answer);
    uint64_t end = monotonic_usec() + SLICE_USEC;
    while (page->search && search_work(page->search))
        if (monotonic_usec() > end)
            return true;
    if (page->search) {
        page->total = search_result(page->search, &page->jobs);
        search_free(TAKE(page->search));
    }
    while (page->sent < MIN(page->jobs.count, page->wish.limit)) {
        send_job(peer, &page->wish, page->jobs.items[page->sent++]);
        if (peer_is_full(peer) || monotonic_usec() > end)
            return true;
    }
    peer_send(peer, MSG_JOB_FOUND,
              &(struct job_found){ .total = page->total,
                                   .last = page->jobs.count > page->sent ? page->jobs.items[page->sent - 1] : 0 });
    return false;
}

static void page_free(struct answer *answer)
{
    struct page *page = CONTAINER_OF(answer, struct page, answer);
    if (page->search)
        search_free(page->search);
    job_search_clear(&page->wish);
    ids_free(&page->jobs);
    free(page);
}

int handle_search(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    struct job_search *wish = message;
    if (wish->limit == 0 || wish->limit > SEARCH_MOST_JOBS || wish->offset > SEARCH_MOST_OFFSET ||
        wish->users.count > SEARCH_MOST_USERS)
        return error_refuse(err, REPLY_TEXT, "%s", "the page is beyond the limits");
    struct page *page = xmalloc(sizeof *page);
    *page = (struct page){ { advance, page_free }, *wish };
    *wish = (struct job_search){ 0 };
    if (!page->wish.has_all_rows || page->wish.order == ORDER_BY_PRIORITY) /* a page can do with the last ranking */
        sched_rank(core_sched(peer->master->core));
    page->search = core_search(peer->master->core, &page->wish);
    peer_stream(peer, &page->answer);
    return REQUEST_CONTINUES;
}
