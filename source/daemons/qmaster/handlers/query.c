/* Listings go out in slices, so that a million jobs hold up nobody else and take no memory. */
#include "handlers/query.h"

#include "base/number.h"
#include "base/pattern.h"
#include "handlers/query_ended.h"
#include "handlers/query_jobs.h"
#include "handlers/query_policies.h"
#include "handlers/query_starts.h"
#include "observers/accounting.h"
#include "sched/describe.h"

/* Rows of jobs are quick to make, so the clock is read only after so many. */
#define ROWS_A_LOOK 32

struct listing {
    struct answer answer;
    struct query query;
    size_t stage;
    struct walk walk;
    struct selection selection;
    uint64_t last_finished_usec;
    struct selector selector;
    uint32_t next_reference; /* of query.jobs */
    uint32_t last_job;
    struct starts starts;
    struct ended_walk ended;
};

static bool must_pause(const struct peer *peer)
{
    return peer_is_full(peer) || peer_slice_is_over(peer);
}

/* Each of these returns whether it has more to say. */
static bool list_hosts(struct listing *listing, struct peer *peer)
{
    return query_send_hosts(peer, &listing->query, &listing->walk);
}

static bool list_queues(struct listing *listing, struct peer *peer)
{
    return query_send_queues(peer, &listing->query, &listing->walk, &listing->selection);
}

static bool list_finished(struct listing *listing, struct peer *peer)
{
    if (!(listing->query.states & SHOW_FINISHED))
        return false;
    const struct ended *entry = core_listed_after(peer->master->core, listing->last_finished_usec);
    for (; entry && !must_pause(peer); entry = TAILQ_NEXT(entry, of_listed)) {
        query_send_finished(peer, &listing->query, entry);
        listing->last_finished_usec = entry->noted_usec;
    }
    return entry;
}

/* Of those that query.jobs names, or else of all. NULL after a bounded search, and once none is left. */
static const struct job *next_named(struct listing *listing, const struct core *core, const struct strv *users)
{
    const struct strv *references = &listing->query.jobs;
    const char *reference = references->count ? references->items[listing->next_reference] : "*";
    uint32_t id = 0;
    bool by_number = !listing->selector.begun && parse_u32(reference, &id);
    listing->selector.users = users;
    listing->selector.name = reference;
    const struct job *job = by_number ? core_job(core, id) : selector_next(core, &listing->selector);
    if (by_number || listing->selector.done) {
        listing->next_reference++;
        selector_clear(&listing->selector);
    }
    return job && by_number && users->count && !pattern_match_any(users, job_owner(job)) ? NULL : job;
}

static bool list_rows(struct listing *listing, struct peer *peer)
{
    const struct selection *selection = &listing->selection;
    const struct core *core = peer->master->core;
    const struct request *previous = NULL;
    bool suited = true, is_quick = !selection->narrows_waiting && !(listing->query.parts & QUERY_ROW_DETAILS);
    if (!(listing->query.states & ~(uint32_t)(SHOW_FINISHED | SHOW_ENDED)))
        return false;
    for (unsigned count = 1; listing->next_reference < MAX(listing->query.jobs.count, 1); count++) {
        const struct job *job = next_named(listing, core, &listing->query.users);
        if (job && selection->narrows_waiting && job_request(job) != previous)
            suited = sched_suits_any(core_sched(core), previous = job_request(job), &selection->instances);
        if (job)
            query_send_job_rows(peer, &listing->query, selection, job, suited);
        if (peer_is_full(peer) ||
            ((!is_quick || !job || job_is_array(job) || count % ROWS_A_LOOK == 0) && peer_slice_is_over(peer)))
            return true;
    }
    return false;
}

static bool list_details(struct listing *listing, struct peer *peer)
{
    static const struct strv everybody = { 0 };
    const struct core *core = peer->master->core;
    while (listing->next_reference < listing->query.jobs.count) {
        const struct job *job = next_named(listing, core, &everybody);
        if (job)
            query_send_job_details(peer, &listing->query, job);
        if (must_pause(peer))
            break;
    }
    return listing->next_reference < listing->query.jobs.count;
}

static bool list_starts(struct listing *listing, struct peer *peer)
{
    return query_send_starts(peer, &listing->query, &listing->selection, &listing->starts);
}

static bool list_ended(struct listing *listing, struct peer *peer)
{
    bool has_more = (listing->query.states & SHOW_ENDED) && query_send_ended(peer, &listing->query, &listing->ended);
    listing->answer.awaits_disk = listing->ended.awaits_disk;
    return has_more;
}

static bool list_progress(struct listing *listing, struct peer *peer)
{
    return query_send_progress(peer, &listing->query, &listing->ended);
}

/* An array's runs go together, since they may come and go between two slices. */
static bool list_runs_so_far(struct listing *listing, struct peer *peer)
{
    AUTO(run_so_far_clear) struct run_so_far row = { 0 };
    const struct job *job;
    const struct run *run;
    for (unsigned count = 1; (job = core_next_job(peer->master->core, &listing->last_job)); count++) {
        LIST_FOREACH (run, &job->runs, of_job) {
            row.line.size = 0;
            if (accounting_format_so_far(peer->master, run, &row.line))
                peer_send(peer, MSG_RUN_SO_FAR, &row);
        }
        if ((job->run_count || count % ROWS_A_LOOK == 0) && must_pause(peer))
            break;
    }
    return job;
}

static bool advance(struct answer *answer, struct peer *peer)
{
    static const struct {
        uint32_t parts, unless; /* of the query */
        bool (*list)(struct listing *listing, struct peer *peer);
    } stages[] = {
        { QUERY_HOSTS, 0, list_hosts },
        { QUERY_QUEUES | QUERY_JOBS, 0, list_queues },
        { QUERY_JOBS, QUERY_STARTS, list_finished },
        { QUERY_JOBS, QUERY_DETAILS | QUERY_STARTS, list_rows },
        { QUERY_DETAILS, 0, list_details },
        { QUERY_STARTS, 0, list_starts },
        { QUERY_JOBS, QUERY_STARTS, list_ended },
        { QUERY_PROGRESS, QUERY_JOBS, list_progress },
        { QUERY_RUNS_SO_FAR, 0, list_runs_so_far },
    };
    struct listing *listing = CONTAINER_OF(answer, struct listing, answer);
    for (uint32_t parts = listing->query.parts; listing->stage < ARRAY_SIZE(stages); listing->stage++) {
        if ((parts & stages[listing->stage].parts) && !(parts & stages[listing->stage].unless) &&
            stages[listing->stage].list(listing, peer))
            return true;
        free(listing->walk.last);
        listing->walk = (struct walk){ 0 };
    }
    return false;
}

static void listing_free(struct answer *answer)
{
    struct listing *listing = CONTAINER_OF(answer, struct listing, answer);
    starts_clear(&listing->starts);
    roundup_clear(&listing->ended.roundup);
    query_clear(&listing->query);
    free(listing->walk.last);
    map_free(&listing->selection.instances);
    selector_clear(&listing->selector);
    free(listing);
}

int handle_query(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    struct query *query = message;
    const struct core *core = peer->master->core;
    if (strv_remove(&query->users, "$user"))
        strv_push(&query->users,
                  query->parts & QUERY_BUDGETS && core_is_operator(core, &peer->who) ? "*" : peer->who.user);
    if (query->parts & (QUERY_JOBS | QUERY_DETAILS))
        sched_rank(core_sched(core));
    if (query->parts & QUERY_SHARES)
        query_send_shares(peer);
    if (query->parts & QUERY_QUOTAS)
        query_send_quotas(peer, query);
    if (query->parts & QUERY_BUDGETS)
        query_send_budgets(peer, query);
    if (query->parts & QUERY_RESERVATIONS)
        query_send_advances(peer, query);
    if (query_check(core_catalog(core), query, err) < 0)
        return -EINVAL;
    struct listing *listing = xmalloc(sizeof *listing);
    *listing = (struct listing){ { advance, listing_free }, *query };
    *query = (struct query){ 0 };
    peer_stream(peer, &listing->answer);
    return REQUEST_CONTINUES;
}
