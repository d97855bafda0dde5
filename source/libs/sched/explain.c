/* Whether a request fits, and why a job waits. */
#include "sched/category.h"
#include "sched/describe.h"
#include "sched/line.h"
#include "sched/match.h"
#include "sched/memo.h"
#include "sched/outlook.h"
#include "sched/reasons.h"
#include "sched/refresh.h"
#include "sched/reserve.h"
#include "sched/shortfall.h"
#include "sched/standing.h"
#include "sched/together.h"
#include "sched/why.h"

bool sched_suits_any(struct sched *sched, const struct request *request, const struct map *names)
{
    cluster_refresh(sched);
    struct category *category = category_get(sched, request);
    struct outlook outlook = outlook_at_present(sched, VIEW_EMPTY);
    bool suits = false;
    outlook.lasting = true;
    for (uint32_t i = 0; i < sched->instances.count && !suits; i++) {
        const struct instance *instance = sched->instances.items[i];
        if (!map_get(names, instance->name) || !match_is_candidate(sched, category, instance))
            continue;
        for (int role = 0; role <= category->has_scopes && !suits; role++) {
            outlook.of_master = role;
            suits = !find_obstacle(sched, category, instance, outlook, &(struct obstacle){ 0 });
        }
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

/* Returns whether it has added a reason that had not been seen. */
static bool explain_instance(const struct sched *sched, const struct category *category,
                             const struct instance *instance, const struct outlook *outlook, struct map *seen,
                             struct vec *why)
{
    AUTO(buf_free) struct buf key = { 0 };
    struct obstacle obstacle;
    if (!find_obstacle(sched, category, instance, *outlook, &obstacle))
        return false;
    struct reason reason =
        reason_of_obstacle(sched, category, &(struct site){ instance->node, instance, outlook }, &obstacle);
    reason_key(&reason, &key);
    bool is_new = !map_put_bytes(seen, key.data, key.size, seen);
    if (is_new)
        reasons_push(why, reason);
    else
        reason_clear(&reason);
    return is_new;
}

/* Closed instances count towards the limit even if they are left out. */
static void explain_instances(const struct sched *sched, const struct category *category, const struct outlook *outlook,
                              bool with_closed, struct vec *why)
{
    AUTO(map_free) struct map seen = { 0 };
    uint32_t count = 0;
    EACH (struct instance, instance, outlook->advance ? &outlook->advance->instances : &sched->instances) {
        if (count >= MOST_REASONS)
            break;
        if (outlook->view == VIEW_NOW && !(outlook->advance ? outlook_admits(outlook, instance) : instance->open)) {
            count++;
            if (with_closed)
                reasons_push(why, reason_of_closing(sched, instance));
            continue;
        }
        struct outlook of_role = *outlook;
        of_role.of_master = true;
        count += category->has_scopes && explain_instance(sched, category, instance, &of_role, &seen, why);
        count += explain_instance(sched, category, instance, outlook, &seen, why);
    }
    if (with_closed && outlook->view == VIEW_NOW && sched->open.count == 0)
        reasons_push(why, (struct reason){ WAIT_ALL_CLOSED });
}

static void explain_together(struct sched *sched, struct category *category, struct outlook outlook,
                             enum wait_code code, struct vec *why)
{
    uint32_t all = together_count(sched, category, &outlook);
    uint32_t fitting = all > 1 ? together_place(sched, category, outlook, NULL) : all;
    if (fitting < all)
        reasons_add(why, code, "%u%u", fitting, all);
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
    const char *budget = outlook->view == VIEW_NOW ? find_short_budget(sched, category, outlook, NULL) : NULL;
    if (budget) {
        reasons_add(why, WAIT_BUDGET, "%s", budget);
    } else {
        explain_together(sched, category, *outlook, WAIT_TOO_FEW_TOGETHER, why);
        explain_instances(sched, category, outlook, with_closed, why);
        reasons_of_pes(sched, category, *outlook, false, why);
    }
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
    bool found = together_is_possible(sched, category, outlook);
    if (!found && why)
        explain(sched, category, &outlook, true, why);
    category_put(sched, category);
    return found;
}

void sched_explain_open(struct sched *sched, const struct sched_job *job, struct vec *why)
{
    cluster_refresh(sched);
    struct outlook outlook = outlook_of_first(sched, job->category, VIEW_NOW);
    if (!together_is_possible(sched, job->category, outlook))
        explain(sched, job->category, &outlook, false, why);
}

/* Says whether the category fits, and if not, appends what its parallel environments offer. */
static bool try_pes(struct sched *sched, struct category *category, enum sched_view view, struct vec *out)
{
    struct outlook outlook = outlook_of_first(sched, category, view);
    if (together_is_possible(sched, category, outlook))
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

bool sched_could_ever_start(struct sched *sched, const struct sched_job *job)
{
    AUTO(reasons_free) struct vec of_pes = { 0 };
    cluster_refresh(sched);
    return is_possible(sched, job->category, &of_pes);
}

static struct reason reason_of_whole(uint32_t obstacle, const struct outlook *outlook)
{
    if (obstacle == WAIT_ADVANCE_NOT_BEGUN || obstacle == WAIT_ADVANCE_TOO_SHORT)
        return reason_of_advance(obstacle == WAIT_ADVANCE_NOT_BEGUN ? WAIT_WHY_ADVANCE_NOT_BEGUN
                                                                    : WAIT_WHY_ADVANCE_TOO_SHORT,
                                 outlook->advance->reservation);
    return (struct reason){ obstacle };
}

static void explain_lack_of_claim(struct sched *sched, struct category *category, const struct sched_job *job,
                                  struct vec *out)
{
    uint32_t most = sched->config->max_reservation;
    if (!category->request.reserve || category->request.reservation ||
        together_is_possible(sched, category, outlook_of(sched, category, job, VIEW_NOW)))
        return;
    if (sched->claims.count >= most)
        reasons_add(out, most ? WAIT_WHY_RESERVATIONS_TAKEN : WAIT_WHY_RESERVATIONS_OFF, "%u", most);
    else if (!claim_is_possible(sched, category, job))
        reasons_push(out, (struct reason){ WAIT_WHY_NO_TIME_TO_RESERVE });
}

static void explain_plainly(struct sched *sched, struct category *category, struct outlook outlook, struct vec *out)
{
    AUTO(vec_free) struct vec of_pes = { 0 };
    AUTO(map_free) struct map in_the_way = { 0 };
    const struct allocation *claim = claim_of(sched, outlook.job);
    uint32_t obstacle = outlook_obstacle(sched, category, &outlook);
    if (!is_possible(sched, category, &of_pes)) {
        reasons_push(out, (struct reason){ WAIT_WHY_NEVER });
        outlook.view = VIEW_EMPTY;
    } else if (find_short_budget(sched, category, &outlook, out)) {
        reasons_free(&of_pes);
        return;
    } else if (category->request.pe) {
        try_pes(sched, category, VIEW_NOW, &of_pes);
    }
    if (claim)
        reasons_add(out, WAIT_WHY_RESERVATION, "%s%s", date_format(claim->start_usec, DATE_EPOCH).text,
                    claim->shares[0].instance->name);
    else if (outlook.view == VIEW_NOW)
        explain_lack_of_claim(sched, category, outlook.job, out);
    if (obstacle)
        reasons_push(out, reason_of_whole(obstacle, &outlook));
    EACH (struct reason, reason, &of_pes)
        vec_push(out, reason);
    if (sched->instances.count == 0)
        reasons_push(out, (struct reason){ WAIT_WHY_NO_HOSTS });
    explain_together(sched, category, outlook, WAIT_WHY_TOO_FEW_TOGETHER, out);
    if (category->has_scopes) {
        reasons_push(out, (struct reason){ WAIT_WHY_FOR_MASTER });
        outlook.of_master = true;
        why_of_instances(sched, category, &outlook, &in_the_way, out);
        outlook.of_master = false;
        reasons_push(out, (struct reason){ WAIT_WHY_FOR_SLAVES });
    }
    why_of_instances(sched, category, &outlook, &in_the_way, out);
    if (of_pes.count && category->pes.count)
        why_of_further_slots(sched, category, outlook, out);
    if (outlook.view == VIEW_NOW)
        why_of_reservations(sched, category, &outlook, &in_the_way, out);
}

void sched_explain_never(struct sched *sched, const struct sched_job *job, struct vec *out)
{
    struct memo_key key = { job->category, MEMO_NEVER };
    uint32_t first = out->count;
    cluster_refresh(sched);
    if (memo_recall(sched, key, out))
        return;
    if (!sched_could_ever_start(sched, job))
        explain_plainly(sched, job->category, outlook_of(sched, job->category, job, VIEW_EMPTY), out);
    memo_keep(sched, key, out, first);
}

/* The jobs of a category differ only in their own reservations, and in how many of other jobs stand in their way. */
void sched_explain_job(struct sched *sched, const struct sched_job *job, struct vec *out)
{
    sched_rank(sched);
    struct outlook outlook = outlook_of(sched, job->category, job, VIEW_NOW);
    AUTO(freep) char *priority = xasprintf("%.5f", outlook.priority);
    if (map_count(&sched->categories) > MOST_LINES_TO_COUNT)
        reasons_add(out, WAIT_WHY_IN_LINE, "%u%s", sched->waiting, priority);
    else
        reasons_add(out, WAIT_WHY_PLACE_IN_LINE, "%u%u%s", standing_of(sched, job, outlook.priority) + 1,
                    sched->waiting, priority);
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
