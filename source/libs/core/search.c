/* One page of the jobs. It looks at each candidate once, and keeps only the best so far. */
#include "base/number.h"
#include "core/names.h"
#include "core/tally.h"

#define JOBS_A_STEP 512
#define FETCHED_AHEAD 16

struct candidate {
    uint32_t job;
    bool comes_first;
    double number; /* one of these two is what it is sorted by */
    char *text;
};

struct search {
    struct core *core;
    const struct job_search *wish;
    uint32_t number; /* that the text is, or 0 */
    enum { AMONG_PRESENT, AMONG_ENDED, SEARCH_DONE } stage;
    bool has_list, reads_each;
    struct ids list;       /* of the present jobs that can match, where an index has them */
    struct ids first_jobs; /* the present ones of wish->first_user */
    uint32_t first_passed;
    uint32_t place; /* in that, or else the last job */
    struct candidate *best;
    uint32_t count, wanted, total;
    bool has_bar; /* best[wanted - 1] is the worst that can still get in */
};

static int compare(const void *a, const void *b, void *context)
{
    const struct candidate *x = a, *y = b;
    int order = x->text ? strverscmp(x->text, y->text) : (x->number > y->number) - (x->number < y->number);
    if (x->comes_first != y->comes_first)
        return x->comes_first ? -1 : 1;
    order = order ? order : (x->job > y->job) - (x->job < y->job);
    return ((const struct job_search *)context)->descending ? -order : order;
}

static void keep_best(struct search *search)
{
    qsort_r(search->best, search->count, sizeof *search->best, compare, (void *)search->wish);
    while (search->count > search->wanted)
        free(search->best[--search->count].text);
    search->has_bar = search->count == search->wanted;
}

/* The text is borrowed. */
static void enter(struct search *search, struct candidate candidate)
{
    const struct job_search *wish = search->wish;
    uint32_t job = candidate.job;
    search->total++;
    if (wish->after && (wish->descending ? job >= wish->after : job <= wish->after))
        return;
    if (search->has_bar && compare(&candidate, &search->best[search->wanted - 1], (void *)wish) > 0)
        return;
    candidate.text = xstrdup(candidate.text);
    search->best[search->count++] = candidate;
    if (search->count == 2 * search->wanted)
        keep_best(search);
}

static bool has_names(const struct search *search, uint32_t job, const char *owner, const char *name)
{
    const struct job_search *wish = search->wish;
    return (wish->users.count == 0 || strv_contains(&wish->users, owner)) &&
           (!wish->text || job == search->number || strcasestr(name, wish->text) || strcaseeq(owner, wish->text));
}

static char *text_to_sort_by(const struct job_search *wish, const char *owner, const char *name)
{
    return (char *)(wish->order == ORDER_BY_NAME ? name : wish->order == ORDER_BY_OWNER ? owner : NULL);
}

static bool runs_in(const struct core *core, const struct job *job, const char *queue)
{
    const struct run *run;
    LIST_FOREACH (run, &job->runs, of_job)
        for (uint32_t i = 0; i < run->allocation->count; i++)
            if (instance_matches(run->allocation->shares[i].instance, &core->catalog, queue))
                return true;
    return false;
}

static double priority_of(const struct core *core, const struct job *job)
{
    if (job->run_count)
        return sched_job_rank(core->sched, &job->sched, LIST_FIRST(&job->runs)->allocation).priority;
    return job->sched.ready && catalog_sched_config(&core->catalog)->report_pjob_tickets
               ? sched_job_rank(core->sched, &job->sched, NULL).priority
               : 0;
}

/* Says whether a task is in one of the phases, and gives the most telling. */
static bool is_in_phases(const struct search *search, const struct job *job, enum phase *ret)
{
    uint32_t tasks[PHASES], bits = 0;
    if (!job_is_array(job))
        return search->wish->phases >> (*ret = tally_phase(job)) & 1;
    core_count_tasks(search->core, job, tasks);
    for (enum phase phase = 0; phase < PRESENT_PHASES; phase++)
        bits |= tasks[phase] ? 1U << phase : 0;
    *ret = phase_of_job(tasks);
    return search->wish->phases & bits;
}

/* The jobs are asked about in the order of the page. */
static bool comes_first(struct search *search, uint32_t id)
{
    const struct ids *own = &search->first_jobs;
    for (; search->first_passed < own->count; search->first_passed++) {
        bool descends = search->wish->descending;
        uint32_t next = own->items[descends ? own->count - 1 - search->first_passed : search->first_passed];
        if (descends ? next <= id : next >= id)
            return next == id;
    }
    return false;
}

/* Reading a job is a wait for memory, so one that only has to be counted is not read. */
static void consider_present(struct search *search, uint32_t id, const struct job *job)
{
    const struct job_search *wish = search->wish;
    struct candidate candidate = { id, comes_first(search, id) };
    enum phase phase = 0;
    bool needs_phase = (~wish->phases & PHASE_BITS_PRESENT) || wish->order == ORDER_BY_STATE;
    if (((wish->users.count || wish->text) && !has_names(search, id, job_owner(job), job->name)) ||
        (wish->project && !streq(wish->project, job_request(job)->project)) ||
        (wish->queue && !runs_in(search->core, job, wish->queue)) ||
        (needs_phase && !is_in_phases(search, job, &phase)))
        return;
    if (wish->order != ORDER_BY_JOB) {
        candidate.text = text_to_sort_by(wish, job_owner(job), job->name);
        candidate.number = wish->order == ORDER_BY_PRIORITY ? priority_of(search->core, job) : (double)phase;
    }
    enter(search, candidate);
}

static bool ran_on(const struct finished_job *job, const char *host)
{
    AUTO(job_summary_clear) struct job_summary summary = { 0 };
    if (!memmem(finished_summary(job), job->summary_size, host, strlen(host))) /* most need not be unpacked */
        return false;
    finished_unpack(job, &summary);
    EACH (struct end_group, group, &summary.groups)
        if (streq(group->host, host))
            return true;
    return false;
}

static void consider_ended(struct search *search, const struct finished_job *job)
{
    const struct job_search *wish = search->wish;
    enum phase phase = job->has_failed ? PHASE_FAILED : PHASE_COMPLETED;
    if ((wish->phases >> phase & 1) && has_names(search, job->id, job->owner, finished_name(job)) &&
        (!wish->host || ran_on(job, wish->host)))
        enter(search, (struct candidate){ job->id, streq(job->owner, wish->first_user),
                                          wish->order == ORDER_BY_STATE      ? (double)phase
                                          : wish->order == ORDER_BY_PRIORITY ? -1
                                                                             : 0,
                                          text_to_sort_by(wish, job->owner, finished_name(job)) });
}

/* In the order of the page, so that few get past the bar. */
static void *next_in(struct search *search, const struct idmap *jobs)
{
    if (search->reads_each || search->stage == AMONG_ENDED)
        __builtin_prefetch(
            idmap_get(jobs, search->wish->descending ? search->place - FETCHED_AHEAD : search->place + FETCHED_AHEAD));
    return (search->wish->descending ? idmap_previous : idmap_next)(jobs, &search->place);
}

/* Says whether there may be more. */
static bool look_at_present(struct search *search)
{
    const struct ids *list = &search->list;
    if (search->has_list && search->place == list->count)
        return false;
    uint32_t index = !search->has_list ? 0 : search->wish->descending ? list->count - ++search->place : search->place++;
    const struct job *job =
        search->has_list ? job_find(search->core, list->items[index]) : next_in(search, &search->core->jobs);
    if (job)
        consider_present(search, search->has_list ? list->items[index] : search->place, job);
    return job || search->has_list;
}

static bool look_at_ended(struct search *search)
{
    const struct job_search *wish = search->wish;
    if (!(wish->phases & PHASE_BITS_ENDED) || wish->project || wish->queue)
        return false;
    const struct finished_job *job =
        wish->job ? core_finished(search->core, wish->job) : next_in(search, &search->core->finished_jobs);
    if (job && !job_find(search->core, job->id))
        consider_ended(search, job);
    return job && !wish->job;
}

static void list_candidates(struct search *search)
{
    const struct job_search *wish = search->wish;
    const struct node *node = wish->host ? sched_node(search->core->sched, wish->host) : NULL;
    search->has_list = wish->job || wish->host || wish->users.count == 1 || !(wish->phases & PHASE_BITS_PRESENT);
    if (!(wish->phases & PHASE_BITS_PRESENT))
        return;
    if (wish->job) {
        ids_push(&search->list, wish->job);
    } else if (node) {
        EACH (struct allocation, allocation, node_allocations(node))
            if (allocation->holding == HELD_BY_RUN && allocation->job)
                ids_add(&search->list, allocation->job->id);
    } else if (!wish->host && search->has_list) {
        const struct owner *owner = owner_find(search->core, wish->users.items[0]);
        if (owner)
            ids_extend(&search->list, &owner->jobs.ids);
    }
}

struct search *core_search(struct core *core, const struct job_search *wish)
{
    struct search *search = xmalloc(sizeof *search);
    *search = (struct search){ core, wish, .wanted = wish->offset + wish->limit + 1 };
    search->best = xreallocarray(NULL, 2 * (size_t)search->wanted, sizeof *search->best);
    parse_u32(text_or(wish->text, ""), &search->number);
    search->reads_each = wish->users.count || wish->text || wish->project || wish->queue ||
                         wish->order != ORDER_BY_JOB || (~wish->phases & PHASE_BITS_PRESENT);
    list_candidates(search);
    const struct owner *first = wish->first_user ? owner_find(core, wish->first_user) : NULL;
    if (first)
        ids_extend(&search->first_jobs, &first->jobs.ids);
    return search;
}

bool search_work(struct search *search)
{
    for (int count = 0; count < JOBS_A_STEP && search->stage != SEARCH_DONE; count++) {
        if (!(search->stage == AMONG_PRESENT ? look_at_present : look_at_ended)(search)) {
            search->stage++;
            search->place = 0;
        }
    }
    return search->stage != SEARCH_DONE;
}

/* A job that ends meanwhile may be found twice. */
uint32_t search_result(struct search *search, struct ids *ret)
{
    AUTO(ids_free) struct ids seen = { 0 };
    keep_best(search);
    for (uint32_t i = search->wish->offset; i < search->count; i++)
        if (ids_add(&seen, search->best[i].job))
            ids_push(ret, search->best[i].job);
    return search->total;
}

void search_free(struct search *search)
{
    while (search->count)
        free(search->best[--search->count].text);
    free(search->best);
    ids_free(&search->list);
    ids_free(&search->first_jobs);
    free(search);
}
