/* Listings go out in slices, so that a million jobs hold up nobody else and take no memory. */
#include "query.h"

#include "advances.h"
#include "base/number.h"
#include "base/pattern.h"
#include "requests.h"

struct listing {
    struct answer answer;
    struct query query;
    struct selection selection;
    uint32_t next_reference; /* of query.jobs */
    uint32_t last_job;
};

static bool advance_rows(struct answer *answer, struct peer *peer)
{
    struct listing *listing = CONTAINER_OF(answer, struct listing, answer);
    const struct query *query = &listing->query;
    const struct request *previous = NULL;
    const struct selection *selection = &listing->selection;
    bool wanted = false, suited = false;
    for (const struct job *job; !peer_is_full(peer);) {
        if (!(job = idmap_next(&peer->master->jobs, &listing->last_job)))
            return false;
        if (job_request(job) != previous) {
            wanted = query->users.count == 0 || pattern_match_any(&query->users, job_owner(job));
            suited = wanted && (!selection->narrows_waiting ||
                                sched_suits_any(peer->master->sched, job_request(job), &selection->instances));
        }
        previous = job_request(job);
        if (wanted)
            query_send_job_rows(peer, query, selection, job, suited);
    }
    return true;
}

static bool advance_details(struct answer *answer, struct peer *peer)
{
    struct listing *listing = CONTAINER_OF(answer, struct listing, answer);
    while (!peer_is_full(peer)) {
        if (listing->next_reference == listing->query.jobs.count)
            return false;
        const char *reference = listing->query.jobs.items[listing->next_reference];
        uint32_t id;
        bool by_number = parse_u32(reference, &id);
        const struct job *job =
            by_number ? job_find(peer->master, id) : idmap_next(&peer->master->jobs, &listing->last_job);
        if (job && (by_number || streq(reference, job->name) || pattern_match(reference, job->name)))
            query_send_job_details(peer, &listing->query, job);
        if (by_number || !job) {
            listing->next_reference++;
            listing->last_job = 0;
        }
    }
    return true;
}

static void listing_free(struct answer *answer)
{
    struct listing *listing = CONTAINER_OF(answer, struct listing, answer);
    query_clear(&listing->query);
    map_free(&listing->selection.instances);
    free(listing);
}

int handle_query(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    struct listing *listing = xcalloc(1, sizeof *listing);
    struct query *query = &listing->query;
    *query = *(struct query *)message;
    *(struct query *)message = (struct query){ 0 };
    listing->answer = (struct answer){ query->parts & QUERY_DETAILS ? advance_details : advance_rows, listing_free };
    if (strv_remove(&query->users, "$user"))
        strv_push(&query->users, peer->who.user);

    if (query->parts & (QUERY_JOBS | QUERY_DETAILS))
        sched_rank(peer->master->sched);
    if (query->parts & QUERY_SHARES)
        query_send_shares(peer);
    if (query->parts & QUERY_QUOTAS)
        query_send_quotas(peer, query);
    if (query->parts & QUERY_RESERVATIONS)
        advances_send(peer, query);
    int rc = query_queues(peer, query, &listing->selection, err);
    if (rc == 0 && (query->parts & QUERY_JOBS) && (query->states & SHOW_FINISHED))
        query_send_finished(peer, query);
    if (rc < 0 || !(query->parts & (QUERY_JOBS | QUERY_DETAILS))) {
        listing_free(&listing->answer);
        return rc;
    }
    peer_stream(peer, &listing->answer);
    return REQUEST_CONTINUES;
}
