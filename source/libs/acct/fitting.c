#include "acct/fitting.h"

#include "base/number.h"
#include "base/text.h"
#include "model/implicit.h"

#define HEADROOM 1.25
#define AFTER_KILL 2 /* times the limit: only a guess */
#define LEAST_BYTES ((double)(64 * MIB))
#define CORE_TOLERANCE 0.1
#define LEAST_SECONDS_FOR_CORES 1 /* a shorter run says nothing of its parallelism */

/* Each soft limit follows its hard one. */
const struct sized_resource sized_resources[SIZED_RESOURCE_COUNT] = {
    { MEMORY_COMPLEX, MEASURE_RESIDENT },
    { "mfree", MEASURE_RESIDENT },
    { "h_rss", MEASURE_RESIDENT },
    { "s_rss", MEASURE_RESIDENT },
    { "h_vmem", MEASURE_VIRTUAL },
    { "s_vmem", MEASURE_VIRTUAL },
    { "h_data", MEASURE_VIRTUAL },
    { "mem_free", MEASURE_RESIDENT },
    { "virtual_free", MEASURE_RESIDENT },
    { "h_rt", MEASURE_TIME },
    { "s_rt", MEASURE_TIME },
    { RUN_TIME_COMPLEX, MEASURE_TIME },
    { "h_cpu", MEASURE_CPU },
    { "s_cpu", MEASURE_CPU },
};

static bool is_memory(enum measure measure)
{
    return measure == MEASURE_RESIDENT || measure == MEASURE_VIRTUAL;
}

static bool measures_alike(enum measure a, enum measure b)
{
    return a == b || (is_memory(a) && is_memory(b));
}

static bool is_per_slot(int place, unsigned for_whole_job)
{
    return sized_resources[place].measure != MEASURE_TIME && !(for_whole_job >> place & 1);
}

void sized_run_read(struct sized_run *run, const struct acct_line *line, const struct acct_ending *ending)
{
    bool was_killed = ending->state == END_TIMEOUT || ending->state == END_MEMORY;
    const char *limit = text_or(was_killed ? end_reason_limit(ending->reason) : NULL, "");
    AUTO(freep) char *pair = xstrndup(limit, strcspn(limit, " ")), *name = pair_name(pair);
    run->task = acct_count(line, ACCT_TASK_NUMBER);
    run->slots = MAX(1, acct_count(line, ACCT_SLOTS));
    run->state = ending->state;
    run->fatal_limit = -1;
    for (int place = 0; place < SIZED_RESOURCE_COUNT; place++) {
        run->asked[place] = acct_requests(line, sized_resources[place].name);
        if (streq(name, sized_resources[place].name) && parse_quantity(pair_value(pair), &run->fatal_amount))
            run->fatal_limit = place;
    }
}

double sized_run_request(const struct sized_run *run, enum measure measure, unsigned for_whole_job, int *ret_place)
{
    for (int place = 0; place < SIZED_RESOURCE_COUNT; place++) {
        struct acct_amounts asked = run->asked[place];
        double whole = asked.master + (is_per_slot(place, for_whole_job) ? asked.slave * (run->slots - 1) : 0);
        if (whole > 0 && measures_alike(measure, sized_resources[place].measure)) {
            *ret_place = place;
            return whole;
        }
    }
    *ret_place = -1;
    return measure == MEASURE_CORES ? run->slots : 0;
}

void fitting_format_amount(struct buf *out, enum measure measure, double amount)
{
    uint64_t whole = (uint64_t)ceil(MIN(amount, 1e18));
    const char *unit = "\0KMGT";
    if (!is_memory(measure)) {
        buf_printf(out, "%" PRIu64 ":%02u:%02u", whole / 3600, (unsigned)(whole / 60 % 60), (unsigned)(whole % 60));
        return;
    }
    for (; whole && whole % KIB == 0 && unit[1]; unit++)
        whole /= KIB;
    buf_printf(out, "%" PRIu64 "%.1s", whole, unit);
}

/* Whole minutes, or quarters of an hour; two digits of M, or whole G. */
static double round_up(enum measure measure, double amount)
{
    double mib = amount / (double)MIB;
    double step = !is_memory(measure) ? (amount > 2 * 3600 ? 900 : 60)
                                      : (double)MIB * (mib > 4000   ? 1024
                                                       : mib > 1000 ? 100
                                                                    : 10);
    return is_memory(measure) && amount <= LEAST_BYTES ? LEAST_BYTES : MAX(1, ceil(amount / step)) * step;
}

/* What all the runs say together. */
struct survey {
    const struct vec *runs;
    unsigned for_whole_job;
    uint32_t running, by_state[END_STATE_COUNT], slots;
    uint32_t unexplained_timeouts, unexplained_memory; /* without the name of a limit */
    double cores;                                      /* the most; -1 if no run tells */
    double overhead; /* the most address space beside the resident memory; -1 if no sample has met a peak */
    bool limits_addresses, has_partial_memory;
};

static struct survey survey_of(const struct vec *runs, unsigned for_whole_job)
{
    struct survey survey = { runs, for_whole_job, .cores = -1, .overhead = -1 };
    EACH (struct sized_run, run, runs) {
        const double *used = run->used;
        bool is_unexplained = !run->is_running && run->fatal_limit < 0;
        *(run->is_running ? &survey.running : &survey.by_state[run->state]) += 1;
        survey.unexplained_timeouts += is_unexplained && run->state == END_TIMEOUT;
        survey.unexplained_memory += is_unexplained && run->state == END_MEMORY;
        survey.slots = MAX(survey.slots, run->slots);
        if (used[MEASURE_TIME] >= LEAST_SECONDS_FOR_CORES && (!run->is_running || used[MEASURE_RESIDENT] > 0))
            survey.cores = MAX(survey.cores, used[MEASURE_CORES]);
        if (used[MEASURE_VIRTUAL] > 0 && used[MEASURE_VIRTUAL] >= used[MEASURE_RESIDENT])
            survey.overhead = MAX(survey.overhead, used[MEASURE_VIRTUAL] - used[MEASURE_RESIDENT]);
        /* In a control group the two are one figure. */
        survey.limits_addresses |= used[MEASURE_VIRTUAL] != used[MEASURE_RESIDENT];
        survey.has_partial_memory |= run->is_of_one_process;
    }
    return survey;
}

static double need_of(const struct survey *survey, const struct sized_run *run, enum measure measure)
{
    const double *used = run->used;
    if (measure == MEASURE_RESIDENT && run->is_of_one_process) /* its processes together had no more than this */
        return MAX(used[MEASURE_RESIDENT], used[MEASURE_VIRTUAL]);
    if (measure == MEASURE_VIRTUAL && used[MEASURE_VIRTUAL] < used[MEASURE_RESIDENT])
        return used[MEASURE_RESIDENT] + MAX(0, survey->overhead);
    return used[measure];
}

/* One resource, as -l counts it. Each amount is the most of any run. */
struct demand {
    double asked, used, fatal;
    uint32_t kills;
    bool has_scopes;
};

/* `slots` is 0 for those that each run had. */
static struct demand demand_of(const struct survey *survey, int place, uint32_t slots)
{
    enum measure measure = sized_resources[place].measure;
    bool per_slot = is_per_slot(place, survey->for_whole_job);
    struct demand demand = { 0 };
    EACH (struct sized_run, run, survey->runs) {
        double scale = per_slot && slots ? (double)run->slots / slots : 1;
        demand.asked = MAX(demand.asked, scale * MAX(run->asked[place].master, run->asked[place].slave));
        demand.has_scopes |= run->asked[place].master != run->asked[place].slave;
        double share = !per_slot ? 1 : (is_memory(measure) && !slots ? MAX(1, run->imbalance) : 1) / run->slots;
        demand.used = MAX(demand.used, scale * share * need_of(survey, run, measure));
        if (run->fatal_limit < 0 || !measures_alike(measure, sized_resources[run->fatal_limit].measure))
            continue;
        demand.kills += run->fatal_limit == place;
        demand.fatal = MAX(demand.fatal, scale * run->fatal_amount * (per_slot ? 1 : run->slots) /
                                             (is_per_slot(run->fatal_limit, survey->for_whole_job) ? 1 : run->slots));
    }
    return demand;
}

/* Why the usage is no ground for asking less; or NULL. */
static const char *doubt_about(const struct survey *survey, enum measure measure, struct demand demand)
{
    bool any_completed = survey->by_state[END_COMPLETED], any_failed = survey->by_state[END_FAILED];
    if (!is_memory(measure))
        return survey->unexplained_timeouts  ? "a run was cut short"
               : any_completed || any_failed ? NULL
                                             : "no run has come to its end";
    if (survey->unexplained_memory)
        return "a run was cut short";
    if (demand.used <= 0 || (measure == MEASURE_VIRTUAL && survey->overhead < 0))
        return measure == MEASURE_VIRTUAL ? "it may limit address space, and no sample has caught the peak of that"
                                          : "no memory has been measured";
    if (measure == MEASURE_VIRTUAL && survey->limits_addresses && any_failed && !any_completed)
        return "a program that is refused address space fails without using it";
    return NULL;
}

static bool is_requested(const struct survey *survey, enum measure measure)
{
    int place;
    EACH (struct sized_run, run, survey->runs)
        if (sized_run_request(run, measure, 0, &place) > 0 ||
            (run->fatal_limit >= 0 && measures_alike(measure, sized_resources[run->fatal_limit].measure)))
            return true;
    return false;
}

static void note_kills(int place, struct demand demand, struct strv *notes)
{
    AUTO(buf_free) struct buf limit = { 0 };
    fitting_format_amount(&limit, sized_resources[place].measure, demand.fatal);
    strv_push_owned(
        notes,
        xasprintf("%u %s killed at the %s limit of %s. The real need is unknown, so the suggestion is a guess.",
                  demand.kills, demand.kills == 1 ? "run was" : "runs were", sized_resources[place].name, limit.data));
}

/* Returns 0 to leave the resource out. */
static double fit_resource(const struct survey *survey, int place, struct demand demand, struct strv *notes)
{
    const struct sized_resource *resource = &sized_resources[place];
    bool is_default = streq(resource->name, MEMORY_COMPLEX) || streq(resource->name, "h_rt");
    if (demand.asked <= 0 && !demand.kills && (!is_default || is_requested(survey, resource->measure)))
        return 0;
    if (demand.kills)
        note_kills(place, demand, notes);
    if (demand.has_scopes) {
        strv_push_owned(notes, xasprintf("%s is left out: the master and the slaves ask for different amounts, and "
                                         "the usage is of them all.",
                                         resource->name));
        return 0;
    }
    double guess = AFTER_KILL * demand.fatal, need = MAX(HEADROOM * demand.used, guess),
           fit = need == guess && guess >= LEAST_BYTES ? guess : round_up(resource->measure, need);
    const char *doubt = demand.fatal > 0 ? NULL : doubt_about(survey, resource->measure, demand);
    if (doubt && (demand.asked <= 0 || need <= demand.asked)) {
        strv_push_owned(notes,
                        xasprintf("%s is %s: %s.", resource->name, demand.asked > 0 ? "kept" : "left out", doubt));
        return demand.asked;
    }
    return need <= demand.asked ? MIN(fit, demand.asked) : fit;
}

static void fit_resources(const struct survey *survey, uint32_t slots, struct strv *resources, struct strv *notes)
{
    struct demand demands[SIZED_RESOURCE_COUNT];
    double fits[SIZED_RESOURCE_COUNT];
    for (int place = 0; place < SIZED_RESOURCE_COUNT; place++) {
        demands[place] = demand_of(survey, place, slots);
        fits[place] = fit_resource(survey, place, demands[place], notes);
    }
    for (int place = 0; place < SIZED_RESOURCE_COUNT; place++) {
        const struct sized_resource *resource = &sized_resources[place];
        int soft = place + 1;
        struct buf pair = { 0 };
        if (fits[place] <= 0)
            continue;
        /* The warning must still come before the kill. */
        if (soft < SIZED_RESOURCE_COUNT && *sized_resources[soft].name == 's' && fits[soft] > 0)
            fits[place] = MAX(fits[place], fits[soft] + MIN(demands[place].asked - demands[soft].asked, fits[soft]));
        buf_printf(&pair, "%s=", resource->name);
        fitting_format_amount(&pair, resource->measure, fits[place]);
        strv_push_owned(resources, buf_take(&pair));
    }
}

static void add_cautions(const struct survey *survey, struct strv *notes)
{
    if (survey->slots > 1 && !survey->for_whole_job)
        strv_push(notes,
                  "The suggested memory is for each slot; the table has that of all slots. Unless the tasks have "
                  "records of their own, it takes each slot to need the same.");
    if (survey->running)
        strv_push(notes, "What still runs counts as last reported, and may yet need more.");
    else if (!survey->by_state[END_COMPLETED])
        strv_push(notes, "No run completed, and one that does may need more.");
    if (survey->unexplained_timeouts || survey->unexplained_memory)
        strv_push(notes, "A run was killed for time or memory, and not at a limit of its own that is known; it needs "
                         "more than it used.");
    if (survey->has_partial_memory)
        strv_push(notes, "The records have only the memory of the largest process, so the request goes by maxvmem "
                         "where that is more.");
    if (survey->cores > HEADROOM * survey->slots)
        strv_push_owned(notes,
                        xasprintf("It kept %.1f cores busy: ask for %.0f slots with -pe, or start fewer threads.",
                                  survey->cores, ceil(survey->cores - CORE_TOLERANCE)));
}

struct fitting fitting_find(const struct vec *runs, unsigned for_whole_job)
{
    struct survey survey = survey_of(runs, for_whole_job);
    struct fitting fitting = { 0 };
    AUTO(strv_free) struct strv same_notes = { 0 };
    double busy = MAX(1, ceil(survey.cores - CORE_TOLERANCE));
    fit_resources(&survey, 0, &fitting.resources, &fitting.notes);
    if (survey.cores >= 0 && 2 * busy <= survey.slots) {
        fitting.fewer_slots = (uint32_t)busy;
        fit_resources(&survey, fitting.fewer_slots, &fitting.resources_of_fewer, &same_notes);
        strv_push(&fitting.notes, "Fewer slots go by the average use of CPU; a job that needs its slots in bursts "
                                  "then takes longer.");
    }
    add_cautions(&survey, &fitting.notes);
    return fitting;
}

void fitting_free(struct fitting *fitting)
{
    strv_free(&fitting->resources);
    strv_free(&fitting->resources_of_fewer);
    strv_free(&fitting->notes);
}
