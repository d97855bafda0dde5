#include "handlers/query_starts.h"

#include "base/number.h"
#include "base/pattern.h"
#include "handlers/query_jobs.h"

/* A forecast gets this much of qmaster's time. Its slices are short, since a step may itself take milliseconds. */
#define MOST_FORECAST_USEC (2 * USEC_PER_SEC)
#define FORECAST_SLICE_USEC 4000

static bool is_asked(const struct job *job, void *context)
{
    const struct starts *starts = context;
    char number[16];
    snprintf(number, sizeof number, "%u", job_id(job));
    bool named = starts->query->jobs.count == 0 || map_get(&starts->references, number) ||
                 map_get(&starts->references, job->name);
    EACH (char, pattern, &starts->patterns)
        named = named || wildcard_match(pattern, job->name);
    return named && query_takes_owner(starts->query, job_owner(job));
}

static void begin(struct master *master, const struct query *query, struct starts *starts)
{
    starts->master = master;
    starts->query = query;
    EACH (char, reference, &query->jobs) {
        uint32_t id;
        AUTO(freep) char *plain = parse_u32(reference, &id) ? xasprintf("%u", id) : xstrdup(reference);
        if (wildcard_is_literal(plain))
            map_put(&starts->references, plain, starts);
        else
            strv_push(&starts->patterns, plain);
    }
}

/* Returns whether there is more to do. */
static bool work_a_slice(struct forecast *forecast, uint64_t *spent_usec)
{
    uint64_t start = monotonic_usec(), spent = 0;
    bool more = true;
    while (spent < FORECAST_SLICE_USEC && (more = forecast_work(forecast)))
        spent = monotonic_usec() - start;
    *spent_usec += spent;
    return more;
}

/* Returns whether it is complete. There is one at a time, so others wait for their turns. */
static bool work_out(struct core *core, struct starts *starts)
{
    if (!starts->forecast && !(starts->forecast = core_forecast(core, is_asked, starts)))
        return false;
    if (starts->spent_usec > MOST_FORECAST_USEC)
        forecast_cut_short(starts->forecast);
    return !work_a_slice(starts->forecast, &starts->spent_usec);
}

/* Each job once, however often it is named. */
static void send_start(struct peer *peer, const struct selection *selection, struct starts *starts,
                       const struct job *job)
{
    uint32_t id = job_id(job);
    if (!query_takes_owner(starts->query, job_owner(job)) ||
        (starts->query->jobs.count > 1 && map_put_bytes(&starts->sent, &id, sizeof id, starts)) ||
        (selection->narrows_waiting &&
         !sched_suits_any(core_sched(peer->master->core), job_request(job), &selection->instances)))
        return;
    struct estimate estimate = forecast_estimate(starts->forecast, job);
    query_send_start_row(peer, starts->query, job, &estimate);
    reason_clear(&estimate.reason);
}

bool query_send_starts(struct peer *peer, const struct query *query, const struct selection *selection,
                       struct starts *starts)
{
    static const struct strv everybody = { 0 };
    struct core *core = peer->master->core;
    if (!starts->query)
        begin(peer->master, query, starts);
    if (!work_out(core, starts))
        return true;
    while (starts->next_reference < MAX(query->jobs.count, 1)) {
        const char *reference = query->jobs.count ? query->jobs.items[starts->next_reference] : "*";
        uint32_t id;
        bool by_number = parse_u32(reference, &id);
        if (peer_is_full(peer) || peer_slice_is_over(peer))
            return true;
        starts->selector.users = query->jobs.count ? &everybody : &query->users;
        starts->selector.name = reference;
        const struct job *job = by_number ? core_job(core, id) : selector_next(core, &starts->selector);
        if (job)
            send_start(peer, selection, starts, job);
        starts->has_match |= job != NULL;
        if (!by_number && !starts->selector.done)
            continue;
        if (query->jobs.count && !starts->has_match)
            peer_reply(peer, 1, WAIT_START_NO_JOB, "%s", reference);
        starts->next_reference++;
        starts->has_match = false;
        selector_clear(&starts->selector);
    }
    return false;
}

/* A forecast whose client has gone is taken apart in slices too. */
struct disposal {
    struct forecast *forecast;
    struct event *timer;
};

static void on_disposal(UNUSED evutil_socket_t fd, UNUSED short what, void *context)
{
    struct disposal *disposal = context;
    if (work_a_slice(disposal->forecast, &(uint64_t){ 0 })) {
        timer_start(disposal->timer, 0);
        return;
    }
    forecast_free(disposal->forecast);
    event_free(disposal->timer);
    free(disposal);
}

void starts_clear(struct starts *starts)
{
    if (starts->forecast) {
        struct disposal *disposal = xmalloc(sizeof *disposal);
        *disposal = (struct disposal){ starts->forecast, timer_new(starts->master->loop, on_disposal, disposal) };
        forecast_cut_short(starts->forecast);
        timer_start(disposal->timer, 0);
    }
    map_free(&starts->references);
    map_free(&starts->sent);
    strv_free(&starts->patterns);
    selector_clear(&starts->selector);
}
