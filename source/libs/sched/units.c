#include "sched/units.h"

#include "base/number.h"
#include "model/rsmap.h"
#include "sched/maps.h"
#include "sched/meter.h"
#include "sched/pool.h"
#include "sched/stock.h"
#include "sched/threads.h"

struct binding_policy units_policy(const struct config *config)
{
    const struct binding_params *params = &config->binding;
    struct binding_policy policy = { .disabled = params->disabled,
                                     .implicit = params->implicit,
                                     .on_any_host = params->on_any_host,
                                     .spares_first_core = params->spares_first_core };
    bind_unit_parse(text_or(params->default_unit, "C"), &policy.unit);
    return policy;
}

/* Where every job is bound, a -binding says how many cores it takes. */
void units_compile(const struct sched *sched, struct category *category)
{
    const struct request *request = &category->request;
    struct unit_request *binding = &category->binding;
    binding->amount = sched->binding.disabled ? 0
                      : request->bind_amount  ? request->bind_amount
                                              : sched->binding.implicit;
    if (binding->amount == 0)
        return;
    binding->unit = sched->binding.unit;
    binding->per_host = streq(request->bind_type, "host");
    bind_unit_parse(text_or(request->bind_unit, ""), &binding->unit);
    layout_parse(text_or(request->bind_filter, ""), &binding->filter);
    if (!request->bind_amount && request->binding_cores)
        *binding = (struct unit_request){ request->binding_cores, { UNIT_CORE }, true, binding->filter };
}

static uint32_t slots_in(const struct category *category, double units)
{
    const struct unit_request *binding = &category->binding;
    return units < binding->amount ? 0 : binding->per_host ? UNLIMITED : (uint32_t)(units / binding->amount);
}

/* The ids that a job gets depend on its slots, and their masks decide which units it may have. */
static uint32_t slots_under_masks(const struct sched *sched, const struct category *category, const struct site *site,
                                  const struct survey *survey, const struct share *roles, uint32_t most,
                                  double *ret_units)
{
    uint32_t had = (uint32_t)stock_at(&site->node->level, sched->slots)->meter.trial, slots = 0;
    AUTO(freep) bool *among = xcalloc(survey->layout->count, sizeof *among);
    for (; slots < MIN(most, site->instance->values->slots); slots++) {
        struct share on_host = { .slots = had + slots + 1,
                                 .is_master = roles->is_master,
                                 .first_on_host = true,
                                 .first_slave = !roles->is_master };
        memset(among, false, survey->layout->count);
        if (!maps_expect_masks(sched, category, site, survey, &on_host, among))
            return most;
        uint32_t units = survey_count_units(survey, category, among);
        if (units < units_needed(category, on_host.slots)) {
            *ret_units = units;
            break;
        }
    }
    return slots;
}

uint32_t units_allow(const struct sched *sched, const struct category *category, const struct site *site,
                     const struct share *roles, struct obstacle *ret)
{
    const struct level *level = &site->node->level;
    if ((site->node->layout.count == 0 && sched->binding.on_any_host) ||
        (category->binding.per_host && !roles->first_on_host))
        return UNLIMITED;
    AUTO(survey_free) struct survey survey;
    survey_make(sched, category, site->node, site->outlook->view, &survey);
    *ret = (struct obstacle){ OBSTACLE_UNITS, .offer.level = survey.unit_size ? 'h' : 0 };
    if (survey.unit_size == 0)
        return 0;
    const struct pool *pool = advance_pool(site->outlook->advance, level, NULL);
    const struct meter *meter = pool ? &pool->meter : &level->threads;
    double left = (pool ? pool->capacity : survey.capacity) - meter_peak(sched, meter, site);
    double units = fmin(survey_count_units(&survey, category, NULL) - meter->trial / survey.unit_size,
                        floor(left / survey.unit_size));
    ret->offer.value.number = fmax(0, units);
    uint32_t slots = slots_in(category, units);
    return slots && maps_have_masks(level)
               ? slots_under_masks(sched, category, site, &survey, roles, slots, &ret->offer.value.number)
               : slots;
}

uint32_t units_expect_threads(const struct sched *sched, const struct category *category, const struct share *share)
{
    AUTO(survey_free) struct survey survey;
    survey_make(sched, category, share->instance->node, VIEW_EMPTY, &survey);
    uint64_t units = units_needed(category, category->binding.per_host ? share->first_on_host : share->slots);
    return (uint32_t)MIN(units * survey.unit_size, UINT32_MAX);
}

/* Returns how many are still lacking. */
static uint64_t take_units(struct survey *survey, const struct category *category, const bool *among, uint64_t lacking,
                           struct ids *threads)
{
    for (struct unit_span span = { 0 }; lacking && survey_next_unit(survey, category, among, &span); lacking--) {
        for (uint32_t i = span.first; i < span.end; i++) {
            if (survey->open[i] && survey->layout->threads[i].efficient == category->binding.unit.efficient) {
                survey->idle[i] = false;
                ids_add(threads, i);
            }
        }
    }
    return lacking;
}

/* The threads in the masks of the host's ids, or else those of the NUMA nodes that they are near. */
static void find_near(const struct allocation *allocation, const struct node *node, bool *near)
{
    bool has_masks = rsmap_open_masks(&allocation->map_grants, node->name, &node->layout, near);
    uint32_t number;
    EACH (struct map_grant, grant, &allocation->map_grants)
        if (!has_masks && streq(grant->host, node->name) &&
            parse_u32(text_or(pairs_get(&grant->properties, RSMAP_NUMA), ""), &number))
            for (uint32_t i = 0; i < node->layout.count; i++)
                near[i] |= node->layout.threads[i].unit[UNIT_NODE] == number;
}

void units_choose(const struct sched *sched, struct allocation *allocation)
{
    const struct category *category = allocation->category;
    for (struct share *share = allocation->shares; share < allocation->shares + allocation->count; share++) {
        const struct node *node = share->instance->node;
        share->thread_count = 0;
        if (!share->first_on_host)
            continue;
        AUTO(survey_free) struct survey survey;
        AUTO(freep) bool *near = xcalloc(node->layout.count + 1, sizeof *near);
        uint32_t slots = 0;
        for (const struct share *other = share; other < allocation->shares + allocation->count; other++)
            slots += other->instance->node == node ? other->slots : 0;
        survey_make(sched, category, node, VIEW_NOW, &survey);
        find_near(allocation, node, near);
        uint64_t lacking = take_units(&survey, category, near, units_needed(category, slots), &share->threads);
        take_units(&survey, category, NULL, lacking, &share->threads);
        share->thread_count = share->threads.count;
    }
}
