#include "sched/maps.h"

#include "model/card.h"
#include "model/rsmap.h"
#include "sched/meter.h"
#include "sched/pool.h"
#include "sched/resource.h"
#include "sched/stock.h"
#include "sched/threads.h"
#include "sched/want.h"

#define MOST_SIBLINGS 32

struct unit {
    const struct rsmap_id *id;
    struct card card;
    uint32_t used; /* after an edit, perhaps more often than the id is listed */
};

struct id_map {
    const struct resource *resource;
    struct vec ids;
    struct unit *units; /* one for each of them */
    struct map by_name;
    struct vec properties; /* the resources that describe its ids */
    uint32_t free;
    bool has_masks;
};

#define UNITS_EACH(item, map) for (struct unit *item = (map)->units; item < (map)->units + (map)->ids.count; item++)

static void list_units(struct id_map *map, bool global)
{
    struct unit *unit = map->units = xcalloc(map->ids.count + 1, sizeof *unit);
    EACH (struct rsmap_id, id, &map->ids) {
        *unit = (struct unit){ id, card_of(map->resource->centry->name, global, id->name, &id->properties) };
        map_put(&map->by_name, id->name, unit++);
        map->free += id->count;
        map->has_masks |= pairs_get(&id->properties, RSMAP_MASK) != NULL;
    }
}

void maps_free(struct level *level)
{
    EACH (struct id_map, map, &level->maps) {
        UNITS_EACH (unit, map)
            card_clear(&unit->card);
        free(map->units);
        rsmap_free(&map->ids);
        map_free(&map->by_name);
        vec_free(&map->properties);
        free(map);
    }
    vec_free(&level->maps);
}

static struct id_map *map_at(const struct level *level, const struct resource *resource)
{
    EACH (struct id_map, map, &level->maps)
        if (map->resource == resource)
            return map;
    return NULL;
}

static bool has_resource(const struct vec *resources, const struct resource *resource)
{
    EACH (struct resource, other, resources)
        if (other == resource)
            return true;
    return false;
}

/* Returns whether one of them was not known as a property of this complex. */
static bool list_properties(struct sched *sched, struct id_map *map)
{
    bool news = false;
    EACH (struct rsmap_id, id, &map->ids) {
        EACH (char, property, &id->properties) {
            struct resource *described = resource_use(sched, property);
            if (!described || described->centry->consumable || has_resource(&map->properties, described))
                continue;
            news |= described->property_of != map->resource;
            described->property_of = map->resource;
            vec_push(&map->properties, described);
        }
    }
    return news;
}

static bool has_lost_properties(const struct level *before, const struct level *after)
{
    EACH (struct id_map, old, &before->maps) {
        const struct id_map *map = map_at(after, old->resource);
        EACH (struct resource, property, &old->properties)
            if (!map || !has_resource(&map->properties, property))
                return true;
    }
    return false;
}

bool maps_build(struct sched *sched, struct level *level)
{
    AUTO(maps_free) struct level before = { .maps = level->maps };
    bool news = false;
    level->maps = (struct vec){ 0 };
    STOCKS_EACH (stock, level) {
        const struct centry *centry = stock->resource->centry;
        if (!stock->fixed.text || centry->type != TYPE_RSMAP)
            continue;
        struct id_map *map = xcalloc(1, sizeof *map);
        map->resource = stock->resource;
        rsmap_parse(centry->name, stock->fixed.text, &map->ids, &(struct error){ 0 }); /* checked when it was set */
        list_units(map, level == &sched->global);
        vec_push(&level->maps, map);
        news |= list_properties(sched, map);
    }
    return news || has_lost_properties(&before, level);
}

/* The host's own map, or else the cluster's. */
static const struct level *level_for(const struct sched *sched, const struct node *node,
                                     const struct resource *resource)
{
    return node && map_at(&node->level, resource) ? &node->level : &sched->global;
}

/* An id that lacks the property has its host's value, or else the cluster's. */
static bool has_property(const struct sched *sched, const struct node *node, const struct rsmap_id *id,
                         const struct want *want)
{
    const struct centry *centry = want->resource->centry;
    const char *text = text_or(pairs_get(&id->properties, centry->name),
                               text_or(stock_at(&node->level, want->resource)->fixed.text,
                                       stock_at(&sched->global, want->resource)->fixed.text));
    double number;
    return text && centry_measure(centry, text, &number, &(struct error){ 0 }) == 0 &&
           (centry_is_numeric(centry) ? centry_number_fits(centry, want->value.number, number)
                                      : centry_text_fits(centry, want->value.text, text));
}

/* `of_map` is the request for the ids. A filter for the master does not hold for the slaves' ids, nor the other way. */
static bool suits(const struct sched *sched, const struct node *node, const struct want *of_map,
                  const struct rsmap_id *id, const struct wants *wants)
{
    for (const struct want *want = wants->items; want < wants->items + wants->count; want++) {
        bool is_apart =
            want->scope && of_map->scope && (want->scope == WANT_FOR_MASTER) != (of_map->scope == WANT_FOR_MASTER);
        if (want->resource && want->resource->property_of == of_map->resource && !is_apart &&
            !has_property(sched, node, id, want))
            return false;
    }
    return true;
}

static uint32_t free_of(const struct unit *unit)
{
    return unit->id->count - MIN(unit->id->count, unit->used);
}

static void mark(struct id_map *map, struct unit *unit, int sign)
{
    map->free -= free_of(unit);
    unit->used += (uint32_t)sign;
    map->free += free_of(unit);
}

static double on_trial(const struct site *site, const struct level *level, const struct resource *resource)
{
    const struct pool *pool = advance_pool(site->outlook->advance, level, resource);
    return meter_trial(pool ? &pool->meter : &stock_at(level, resource)->meter, site);
}

double maps_count(const struct sched *sched, const struct wants *filters, const struct site *site,
                  const struct want *want)
{
    const struct resource *resource = want->resource;
    const struct level *level = level_for(sched, site->node, resource);
    const struct id_map *map = map_at(level, resource);
    double count = 0;
    if (map)
        UNITS_EACH (unit, map)
            if (suits(sched, site->node, want, unit->id, filters))
                count += site->outlook->view == VIEW_NOW ? free_of(unit) : unit->id->count;
    return count - on_trial(site, level, resource);
}

double maps_left(const struct sched *sched, const struct site *site, const struct level *level,
                 const struct resource *resource)
{
    const struct id_map *map = map_at(level, resource);
    return map && site->outlook->view == VIEW_NOW && level == level_for(sched, site->node, resource)
               ? map->free - on_trial(site, level, resource)
               : INFINITY;
}

/* The grants of one map on one host stay together, whichever queues the slots are in. */
static void add_grant(struct vec *grants, struct map_grant *grant)
{
    uint32_t place = grants->count;
    for (const struct map_grant *before; place > 0; place--) {
        before = grants->items[place - 1];
        if (streq(before->resource, grant->resource) && streq(before->host, grant->host))
            break;
    }
    vec_insert(grants, place ? place : grants->count, grant);
}

static struct map_grant *grant_new(const struct id_map *map, const struct rsmap_id *id, const struct node *node,
                                   bool global)
{
    struct map_grant *grant = xmalloc(sizeof *grant);
    *grant = (struct map_grant){ xstrdup(map->resource->centry->name), xstrdup(id->name), xstrdup(node->name), global };
    strv_extend(&grant->properties, &id->properties);
    if (map->ids.count <= MOST_SIBLINGS)
        EACH (struct rsmap_id, other, &map->ids)
            if (other != id)
                strv_push(&grant->siblings, other->name);
    return grant;
}

/* What a job on one host needs of one map. */
struct demand {
    const struct category *category;
    const struct node *node;
    const struct want *want;
    const struct survey *survey; /* NULL if it is not bound */
    uint32_t slots, ids;
    bool as_if_idle;
};

static bool has_room_in_mask(const struct demand *demand, const struct rsmap_id *id)
{
    if (!demand->survey)
        return true;
    AUTO(freep) bool *among = xcalloc(demand->survey->layout->count + 1, sizeof *among);
    return !rsmap_open_mask(&id->properties, demand->survey->layout, among) ||
           (uint64_t)survey_count_units(demand->survey, demand->category, among) * demand->ids >=
               units_needed(demand->category, demand->slots);
}

/* Appends a unit for each id to take. Those come first whose masks have idle cores, and among them those that meet the
 * soft requests too. */
static void pick(const struct sched *sched, const struct demand *demand, const struct id_map *map, struct vec *ret)
{
    const struct category *category = demand->category;
    for (int rank = 0; ret->count < demand->ids && rank < (map->has_masks ? 4 : 2); rank++) {
        for (struct unit *unit = map->units; ret->count < demand->ids && unit < map->units + map->ids.count; unit++) {
            uint32_t left = demand->as_if_idle ? unit->id->count : free_of(unit);
            if (!left || !suits(sched, demand->node, demand->want, unit->id, &category->id_filters) ||
                rank != !suits(sched, demand->node, demand->want, unit->id, &category->soft) +
                            2 * (map->has_masks && !has_room_in_mask(demand, unit->id)))
                continue;
            for (; left && ret->count < demand->ids; left--)
                vec_push(ret, unit);
        }
    }
}

static void choose(struct sched *sched, struct allocation *allocation, const struct share *share,
                   const struct want *want)
{
    const struct node *node = share->instance->node;
    const struct level *level = level_for(sched, node, want->resource);
    struct id_map *map = map_at(level, want->resource);
    struct demand demand = { allocation->category, node, want, NULL, share->slots, (uint32_t)want_amount(want, share) };
    AUTO(survey_free) struct survey survey = { 0 };
    AUTO(vec_free) struct vec units = { 0 };
    if (!map)
        return;
    if (map->has_masks && allocation->category->binding.amount) {
        survey_make(sched, allocation->category, node, VIEW_NOW, &survey);
        demand.survey = &survey;
    }
    pick(sched, &demand, map, &units);
    EACH (struct unit, unit, &units) {
        add_grant(&allocation->map_grants, grant_new(map, unit->id, node, level == &sched->global));
        mark(map, unit, 1);
    }
}

bool maps_have_masks(const struct level *level)
{
    EACH (struct id_map, map, &level->maps)
        if (map->has_masks)
            return true;
    return false;
}

bool maps_expect_masks(const struct sched *sched, const struct category *category, const struct site *site,
                       const struct survey *survey, const struct share *share, bool *among)
{
    bool has_masks = false;
    for (const struct want *want = category->hard.items; want < category->hard.items + category->hard.count; want++) {
        const struct id_map *map = map_at(&site->node->level, want->resource);
        AUTO(vec_free) struct vec units = { 0 };
        if (map && map->has_masks)
            pick(sched,
                 &(struct demand){ category, site->node, want, survey, share->slots, (uint32_t)want_amount(want, share),
                                   site->outlook->view != VIEW_NOW },
                 map, &units);
        EACH (struct unit, unit, &units)
            has_masks |= rsmap_open_mask(&unit->id->properties, survey->layout, among);
    }
    return has_masks;
}

/* NULL for a host that is gone. */
static const struct level *level_of(const struct sched *sched, const struct map_grant *grant, bool global)
{
    const struct node *node = global ? NULL : map_get(&sched->node_names, grant->host);
    return global ? &sched->global : node ? &node->level : NULL;
}

static struct id_map *map_of(const struct sched *sched, const struct map_grant *grant)
{
    const struct level *level = level_of(sched, grant, grant->global);
    return level ? map_at(level, map_get(&sched->resource_names, grant->resource)) : NULL;
}

/* The ids are marked while they are chosen, and then left for the booking. */
void maps_choose(struct sched *sched, struct allocation *allocation)
{
    const struct wants *wants = &allocation->category->hard;
    for (const struct want *want = wants->items; want < wants->items + wants->count; want++)
        for (uint32_t i = 0; want->resource && want->resource->centry->type == TYPE_RSMAP && i < allocation->count; i++)
            choose(sched, allocation, &allocation->shares[i], want);
    EACH (struct map_grant, grant, &allocation->map_grants) {
        struct id_map *map = map_of(sched, grant);
        mark(map, map_get(&map->by_name, grant->id), -1);
    }
}

static bool has_grant_of(const struct vec *grants, const struct id_map *map)
{
    EACH (struct map_grant, grant, grants)
        if (streq(grant->resource, map->resource->centry->name))
            return true;
    return false;
}

/* Ids that have come to name the card since it was granted. Those that did so before are there to share it. */
static void mark_newcomers(struct id_map *map, const struct map_grant *grant, const struct card *card, int sign)
{
    if (map->ids.count <= MOST_SIBLINGS)
        UNITS_EACH (unit, map)
            if (!streq(unit->id->name, grant->id) && !strv_contains(&grant->siblings, unit->id->name) &&
                card_compare(card, &unit->card) == CARD_SAME)
                mark(map, unit, sign);
}

/* A GPU may be in a second map too. A run that asked for both has been charged in each. */
static void mark_aliases(const struct level *level, const struct vec *grants, const struct card *card, int sign)
{
    EACH (struct id_map, map, &level->maps)
        if (!has_grant_of(grants, map))
            UNITS_EACH (unit, map)
                if (unit->card.variable && card_compare(card, &unit->card) == CARD_SAME)
                    mark(map, unit, sign);
}

/* The id is gone, or now stands for something else. Each id that may be its successor is taken in its place. */
static void mark_successors(const struct level *level, const struct map_grant *grant, const struct card *card, int sign)
{
    EACH (struct id_map, map, level ? &level->maps : &(struct vec){ 0 }) {
        bool same_complex = streq(map->resource->centry->name, grant->resource);
        UNITS_EACH (unit, map) {
            enum card_likeness likeness = card_compare(card, &unit->card);
            if (likeness == CARD_SAME ||
                (likeness == CARD_PERHAPS && (same_complex || (card->variable && unit->card.variable)) &&
                 !strv_contains(&grant->siblings, unit->id->name)))
                mark(map, unit, sign);
        }
    }
}

bool maps_is_shared(const struct sched *sched, const struct map_grant *grant)
{
    const struct id_map *map = map_of(sched, grant);
    const struct unit *unit = map ? map_get(&map->by_name, grant->id) : NULL;
    return unit && unit->used > unit->id->count;
}

void maps_book(struct sched *sched, const struct vec *grants, int sign)
{
    sched->changes++;
    EACH (struct map_grant, grant, grants) {
        AUTO(card_clear) struct card card = card_of(grant->resource, grant->global, grant->id, &grant->properties);
        const struct level *level = level_of(sched, grant, grant->global);
        struct id_map *map = map_of(sched, grant);
        struct unit *unit = map ? map_get(&map->by_name, grant->id) : NULL;
        bool unchanged = unit && card_compare(&card, &unit->card) == CARD_SAME;
        if (unchanged) {
            mark(map, unit, sign);
            mark_newcomers(map, grant, &card, sign);
        } else {
            mark_successors(level, grant, &card, sign);
        }
        if (unchanged && card.variable)
            mark_aliases(level, grants, &card, sign);
        /* The map may have moved from the host to the cluster, or the other way. */
        const struct level *other = level_of(sched, grant, !grant->global);
        if (!map || (grant->global && other && map_at(other, map->resource)))
            mark_successors(other, grant, &card, sign);
    }
}
