/* Which ids of a resource map a run gets. The meters count them; this names them. */
#include "model/rsmap.h"
#include "sched/internal.h"

struct id_map {
    const struct resource *resource;
    struct vec ids;
    struct map used; /* counts by id */
};

void maps_build(struct sched *sched, struct level *level)
{
    for (const struct resource *resource = sched->resources; resource < sched->resources + sched->resource_count;
         resource++) {
        const char *text = level->fixed[resource->index].text;
        if (!text || resource->centry->type != TYPE_RSMAP)
            continue;
        struct id_map *map = xcalloc(1, sizeof *map);
        map->resource = resource;
        rsmap_parse(resource->centry->name, text, &map->ids, &(struct error){ 0 }); /* checked when it was set */
        vec_push(&level->maps, map);
        EACH (struct rsmap_id, id, &map->ids) {
            EACH (char, property, &id->properties) {
                struct resource *described = map_get_bytes(&sched->resource_names, property, strcspn(property, "="));
                if (described && !described->centry->consumable)
                    described->property_of = resource;
            }
        }
    }
}

void maps_free(struct level *level)
{
    EACH (struct id_map, map, &level->maps) {
        rsmap_free(&map->ids);
        map_free(&map->used);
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

/* The host's own map, or else the cluster's. */
static const struct level *level_for(const struct sched *sched, const struct node *node,
                                     const struct resource *resource)
{
    return map_at(&node->level, resource) ? &node->level : &sched->global;
}

/* An id that lacks the property has its host's value, or else the cluster's. */
static bool has_property(const struct sched *sched, const struct node *node, const struct rsmap_id *id,
                         const struct want *want)
{
    const struct centry *centry = want->resource->centry;
    const char *text =
        text_or(pairs_get(&id->properties, centry->name), text_or(node->level.fixed[want->resource->index].text,
                                                                  sched->global.fixed[want->resource->index].text));
    double number;
    return text && centry_measure(centry, text, &number, &(struct error){ 0 }) == 0 &&
           (centry_is_numeric(centry) ? centry_number_fits(centry, want->value.number, number)
                                      : centry_text_fits(centry, want->value.text, text));
}

static bool suits(const struct sched *sched, const struct node *node, const struct id_map *map,
                  const struct rsmap_id *id, const struct wants *wants)
{
    for (const struct want *want = wants->items; want < wants->items + wants->count; want++)
        if (want->resource && want->resource->property_of == map->resource && !has_property(sched, node, id, want))
            return false;
    return true;
}

static uint32_t free_of(const struct id_map *map, const struct rsmap_id *id)
{
    return id->count - MIN(id->count, counter_get(&map->used, id->name));
}

double maps_count(const struct sched *sched, const struct wants *filters, const struct site *site,
                  const struct resource *resource)
{
    const struct level *level = level_for(sched, site->node, resource);
    const struct id_map *map = map_at(level, resource);
    double count = 0;
    if (map)
        EACH (struct rsmap_id, id, &map->ids)
            if (suits(sched, site->node, map, id, filters))
                count += site->outlook->view == VIEW_NOW ? free_of(map, id) : id->count;
    return count - level->meters[resource->index].trial;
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

/* First the ids that meet the soft requests too, and then the others. */
static void choose(struct sched *sched, struct allocation *allocation, const struct share *share,
                   const struct want *want)
{
    const struct category *category = allocation->category;
    const struct node *node = share->instance->node;
    const struct level *level = level_for(sched, node, want->resource);
    struct id_map *map = map_at(level, want->resource);
    uint32_t lacking = map ? (uint32_t)want_amount(want, share) : 0;
    for (uint32_t i = 0; lacking && i < 2 * map->ids.count; i++) {
        const struct rsmap_id *id = map->ids.items[i % map->ids.count];
        if (!suits(sched, node, map, id, &category->id_filters) ||
            (i < map->ids.count && !suits(sched, node, map, id, &category->soft)))
            continue;
        for (; lacking && free_of(map, id); lacking--) {
            struct map_grant *grant = xmalloc(sizeof *grant);
            *grant = (struct map_grant){ xstrdup(want->resource->centry->name), xstrdup(id->name), xstrdup(node->name),
                                         level == &sched->global };
            strv_extend(&grant->properties, &id->properties);
            add_grant(&allocation->map_grants, grant);
            counter_add(&map->used, id->name, 1);
        }
    }
}

/* The ids are marked while they are chosen, and then left for the booking. */
void maps_choose(struct sched *sched, struct allocation *allocation)
{
    const struct wants *wants = &allocation->category->hard;
    for (const struct want *want = wants->items; want < wants->items + wants->count; want++)
        for (uint32_t i = 0; want->resource && want->resource->centry->type == TYPE_RSMAP && i < allocation->count; i++)
            choose(sched, allocation, &allocation->shares[i], want);
    maps_book(sched, allocation, -1);
}

void maps_book(struct sched *sched, const struct allocation *allocation, int sign)
{
    EACH (struct map_grant, grant, &allocation->map_grants) {
        const struct node *node = map_get(&sched->node_names, grant->host);
        struct id_map *map = node ? map_at(grant->global ? &sched->global : &node->level,
                                           map_get(&sched->resource_names, grant->resource))
                                  : NULL;
        if (map)
            counter_add(&map->used, grant->id, sign);
    }
}
