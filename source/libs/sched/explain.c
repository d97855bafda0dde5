/* Whether a request fits, and why a job waits. */
#include "sched/category.h"
#include "sched/describe.h"
#include "sched/line.h"
#include "sched/match.h"
#include "sched/memo.h"
#include "sched/outlook.h"
#include "sched/place.h"
#include "sched/reasons.h"
#include "sched/refresh.h"
#include "sched/reserve.h"
#include "sched/standing.h"
#include "sched/why.h"

bool sched_suits_any(struct sched *sched, const struct request *request, const struct map *names)
{
    cluster_refresh(sched);
    struct category *category = category_get(sched, request);
    struct outlook outlook = outlook_at_present(sched, VIEW_EMPTY);
    bool suits = false;
    for (uint32_t i = 0; i < sched->instances.count && !suits; i++) {
        const struct instance *instance = sched->instances.items[i];
        suits = map_get(names, instance->name) && match_is_candidate(sched, category, instance) &&
                !find_obstacle(sched, category, instance, outlook, &(struct obstacle){ 0 });
    }
    category_put(sched, category);
    return suits;
}

void sched_explain_closed(struct sched *sched, struct vec *why)
{
    struct memo_key key = { .topic = MEMO_CLOSED };
    uint32_t first = why->count;
    cluster_refresh(sched);
    if (memo_recall(sched, key, why))
        return;
    EACH (struct instance, instance, &sched->instances)
        if (!instance->open && why->count - first < MOST_REASONS)
            reasons_push(why, reason_of_closing(sched, instance));
    if (sched->open.count == 0)
        reasons_push(why, (struct reason){ WAIT_ALL_CLOSED });
    memo_keep(sched, key, why, first);
}

/* Closed instances count towards the limit even if they are left out. */
static void explain_instances(const struct sched *sched, const struct category *category, const struct outlook *outlook,
                              bool with_closed, struct vec *why)
{
    AUTO(map_free) struct map seen = { 0 };
    uint32_t count = 0;
    EACH (struct instance, instance, outlook->advance ? &outlook->advance->instances : &sched->instances) {
        struct obstacle obstacle;
        if (count == MOST_REASONS)
            break;
        if (outlook->view == VIEW_NOW && !(outlook->advance ? outlook_admits(outlook, instance) : instance->open)) {
            count++;
            if (with_closed)
                reasons_push(why, reason_of_closing(sched, instance));
        } else if (find_obstacle(sched, category, instance, *outlook, &obstacle)) {
            AUTO(buf_free) struct buf key = { 0 };
            struct reason reason =
                reason_of_obstacle(sched, category, &(struct site){ instance->node, instance, outlook }, &obstacle);
            reason_key(&reason, &key);
            if (map_put_bytes(&seen, key.data, key.size, &seen)) {
                reason_clear(&reason);
                continue;
            }
            count++;
            reasons_push(why, reason);
        }
    }
    if (with_closed && outlook->view == VIEW_NOW && sched->open.count == 0)
        reasons_push(why, (struct reason){ WAIT_ALL_CLOSED });
}

/* For a category that does not fit. */
static void explain(struct sched *sched, struct category *category, const struct outlook *outlook, bool with_closed,
                    struct vec *why)
{
    uint32_t obstacle = outlook_obstacle(sched, category, outlook);
    if (obstacle) {
        reasons_push(why, (struct reason){ obstacle });
        return;
    }
    struct memo_key key = { category, with_closed ? MEMO_ALL : MEMO_OPEN, outlook->view };
    uint32_t first = why->count;
    if (memo_recall(sched, key, why))
        return;
    explain_instances(sched, category, outlook, with_closed, why);
    reasons_of_pes(sched, category, *outlook, false, why);
    memo_keep(sched, key, why, first);
}

static struct outlook outlook_of_first(struct sched *sched, struct category *category, enum sched_view view)
{
    return outlook_of(sched, category, category->first, view);
}

bool sched_would_fit(struct sched *sched, const struct request *request, enum sched_view view, struct vec *why)
{
    cluster_refresh(sched);
    struct category *category = category_get(sched, request);
    struct outlook outlook = outlook_of_first(sched, category, view);
    bool found = place_is_possible(sched, category, outlook);
    if (!found && why)
        explain(sched, category, &outlook, true, why);
    category_put(sched, category);
    return found;
}

void sched_explain_open(struct sched *sched, const struct sched_job *job, struct vec *why)
{
    cluster_refresh(sched);
    struct outlook outlook = outlook_of_first(sched, job->category, VIEW_NOW);
    if (!place_is_possible(sched, job->category, outlook))
        explain(sched, job->category, &outlook, false, why);
}

/* Says whether the category fits, and if not, appends what its parallel environments offer. */
static bool try_pes(struct sched *sched, struct category *category, enum sched_view view, struct vec *out)
{
    struct outlook outlook = outlook_of_first(sched, category, view);
    if (place_is_possible(sched, category, outlook))
        return true;
    if (!outlook_obstacle(sched, category, &outlook))
        reasons_of_pes(sched, category, outlook, true, out);
    return false;
}

/* Hosts are avoided only for a while, so they do not make a job impossible. */
static bool is_possible(struct sched *sched, const struct category *category, struct vec *of_pes)
{
    struct request request = category->request;
    request.avoided_hosts = (struct strv){ 0 };
    struct category *lasting = category_get(sched, &request);
    bool possible = try_pes(sched, lasting, VIEW_EMPTY, of_pes);
    category_put(sched, lasting);
    return possible;
}

static void explain_plainly(struct sched *sched, struct category *category, struct outlook outlook, struct vec *out)
{
    AUTO(vec_free) struct vec of_pes = { 0 };
    const struct allocation *claim = claim_of(sched, outlook.job);
    uint32_t obstacle = outlook_obstacle(sched, category, &outlook);
    if (!is_possible(sched, category, &of_pes)) {
        reasons_push(out, (struct reason){ WAIT_WHY_NEVER });
        outlook.view = VIEW_EMPTY;
    } else if (category->request.pe) {
        try_pes(sched, category, VIEW_NOW, &of_pes);
    }
    if (claim)
        reasons_add(out, WAIT_WHY_RESERVATION, "%s%s", date_format(claim->start_usec, DATE_TABLE).text,
                    claim->shares[0].instance->name);
    if (obstacle)
        reasons_push(out, (struct reason){ obstacle });
    EACH (struct reason, reason, &of_pes)
        vec_push(out, reason);
    if (sched->instances.count == 0)
        reasons_push(out, (struct reason){ WAIT_WHY_NO_HOSTS });
    why_of_instances(sched, category, &outlook, out);
}

/* The jobs of a category differ only in their own reservations, and in how many of other jobs stand in their way. */
void sched_explain_job(struct sched *sched, const struct sched_job *job, struct vec *out)
{
    sched_rank(sched);
    struct outlook outlook = outlook_of(sched, job->category, job, VIEW_NOW);
    AUTO(freep) char *priority = xasprintf("%.5f", outlook.priority);
    reasons_add(out, WAIT_WHY_PLACE_IN_LINE, "%u%u%s", standing_of(sched, job, outlook.priority) + 1, sched->waiting,
                priority);
    struct memo_key key = { job->category, MEMO_PLAIN };
    EACH (struct allocation, claim, &sched->claims)
        key.detail += ranks_before(claim->priority, claim->job, outlook.priority, job);
    bool is_typical = !claim_of(sched, job) && !outlook_obstacle(sched, job->category, &outlook);
    uint32_t first = out->count;
    if (is_typical && memo_recall(sched, key, out))
        return;
    explain_plainly(sched, job->category, outlook, out);
    if (is_typical)
        memo_keep(sched, key, out, first);
}
