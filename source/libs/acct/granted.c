#include "acct/granted.h"

#include "acct/requests.h"
#include "acct/scan.h"
#include "base/text.h"
#include "model/names.h"
#include "model/resource_change.h"

#include <math.h>

int acct_judge_add(struct acct_judge *judge, const char *name)
{
    for (uint32_t i = 0; i < judge->count; i++)
        if (streq(judge->resources[i].name, name))
            return (int)i;
    if (judge->count == MOST_RESOURCES)
        return -1;
    const struct centry *centry = catalog_find(judge->catalog, KIND_COMPLEX, name);
    struct acct_resource *resource = &judge->resources[judge->count];
    bool is_listed_memory = judge->count >= 1 && judge->count <= MEMORY_RESOURCE_COUNT;
    *resource = (struct acct_resource){ xstrdup(name), strlen(name), .is_memory = is_listed_memory, .rate = -1 };
    if (centry) {
        resource->is_known = true;
        resource->consumable = centry->consumable;
        resource->is_memory = centry->type == TYPE_MEMORY;
        resource->is_exclusive = centry->relation == RELATION_EXCL;
        resource->usual = centry->consumable && judge->count != SLOTS_RESOURCE ? request_measure(centry, NULL) : 0;
    }
    if (resource->usual > 0 && isfinite(resource->usual))
        ids_push(&judge->usuals, judge->count);
    return (int)judge->count++;
}

void acct_judge_init(struct acct_judge *judge)
{
    acct_judge_add(judge, "slots");
    for (size_t i = 0; i < MEMORY_RESOURCE_COUNT; i++)
        acct_judge_add(judge, memory_resources[i]);
    judge->memory_rate = -1;
    for (uint32_t i = 0; judge->rates && i < judge->rates->resources.count; i++) {
        const char *name = judge->rates->resources.items[i];
        *(streq(name, ANY_MEMORY) ? &judge->memory_rate : &judge->resources[acct_judge_add(judge, name)].rate) = (int)i;
    }
    MAP_EACH (const struct centry, centry, &judge->catalog->objects[KIND_COMPLEX])
        if (centry->relation == RELATION_EXCL)
            acct_judge_add(judge, centry->name);
}

bool acct_judge_knows(const struct acct_judge *judge, const struct acct_resource *resource)
{
    return resource->is_known || resource->was_seen || streq(resource->name, "gpu") ||
           map_get(&judge->capacity->resources, resource->name);
}

int acct_judge_check_rates(const struct acct_judge *judge, struct error *err)
{
    for (const struct acct_resource *own = judge->resources; own < judge->resources + judge->count; own++)
        if (own->rate >= 0 && !acct_judge_knows(judge, own))
            return error_set(err, -ENOENT, "%s: line %u: \"%s\" is no complex, and no record has it",
                             judge->rates->path, rates_line_of(judge->rates, (uint32_t)own->rate), own->name);
    return 0;
}

int acct_judge_check_places(const struct acct_judge *judge, struct error *err)
{
    if (!judge->rates || !judge->rates->has_places)
        return 0;
    AUTO(price_lists_clear) struct price_lists lists = { judge->rates, judge->catalog };
    MAP_EACH (const struct host_capacity, host, &judge->capacity->hosts) {
        EACH (struct capacity_line, line, &host->lines) {
            EACH (char, pair, &line->pairs) {
                AUTO(freep) char *queue = capacity_queue_of(pair);
                if (queue)
                    prices_in(&lists, queue, host->name);
            }
        }
    }
    EACH (struct rate, rate, &judge->rates->lines)
        for (uint32_t i = 0; i < rate->queues.count + rate->hosts.count; i++)
            if (!rate->has_matched[i])
                return error_set(err, -ENOENT, "%s: line %u prices nothing in \"%s\": %s no such queue instance",
                                 judge->rates->path, rate->line, rate_pattern(rate, i),
                                 judge->capacity->since ? "the cluster has had" : "these records have");
    return 0;
}

void acct_judge_free(struct acct_judge *judge)
{
    for (uint32_t i = 0; i < judge->count; i++)
        free(judge->resources[i].name);
    ids_free(&judge->usuals);
}

static int find_resource(struct acct_judge *judge, struct slice name)
{
    for (struct acct_resource *own = judge->resources; own < judge->resources + judge->count; own++) {
        if (own->length == name.size && *own->name == *name.data && memcmp(own->name, name.data, name.size) == 0) {
            if (!own->was_seen)
                own->was_seen = true;
            return (int)(own - judge->resources);
        }
    }
    return -1;
}

static void add_stretch(struct acct_run *run, struct stretch stretch)
{
    run->stretches = array_grown(run->stretches, run->stretch_count, &run->stretch_room, sizeof stretch);
    run->stretches[run->stretch_count++] = stretch;
    run->places[run->place_count - 1].count++;
}

static void add_place(struct acct_run *run, const struct acct_judge *judge, struct slice queue, struct slice host,
                      uint32_t slots)
{
    run->places = array_grown(run->places, run->place_count, &run->place_room, sizeof *run->places);
    struct run_place *place = &run->places[run->place_count++];
    *place = (struct run_place){ queue, host, slots, run->stretch_count, .prices = run->prices.everywhere };
    add_stretch(run, (struct stretch){ SLOTS_RESOURCE, run->span, slots });
    if (!judge->rates || place->prices)
        return;
    run->prices.rates = judge->rates;
    run->prices.catalog = judge->catalog;
    run->names.size = 0;
    acct_key_add(&run->names, queue);
    acct_key_add(&run->names, host);
    place->prices = prices_by_key(&run->prices, &run->names);
}

static bool is_lent(const struct acct_resource *resource, struct slice list)
{
    for (const char *at = list.data, *end = at + list.size, *comma; at < end; at = comma + 1) {
        comma = text_or(memchr(at, ',', (size_t)(end - at)), end);
        if (slice_is((struct slice){ at, (size_t)(comma - at) }, resource->name))
            return true;
    }
    return false;
}

static void finish_place(struct acct_run *run, const struct acct_judge *judge, const struct acct_line *line)
{
    uint32_t first = run->places[run->place_count - 1].first, end = run->stretch_count;
    struct memory_choice asked = { 0 }, priced = { 0 };
    for (const struct stretch *own = run->stretches + first + 1; own < run->stretches + end; own++) {
        if (own->resource >= 1 && own->resource <= MEMORY_RESOURCE_COUNT) {
            memory_consider(&asked, (struct memory_choice){ own->resource, own->is_booked, own->amount });
            memory_consider(&priced, (struct memory_choice){ own->resource, own->is_booked || own->kept > 0,
                                                             own->amount + own->kept });
        }
    }
    for (uint32_t i = first; i < end; i++) {
        struct stretch *own = &run->stretches[i];
        own->is_asked_memory = asked.number && own->resource == asked.number;
        own->is_priced_memory = priced.number && own->resource == priced.number;
        struct stretch idle = *own;
        struct span whole = own->span;
        idle.is_idle = true;
        ITEMS_EACH (struct acct_pause, pause, &line->pauses) {
            idle.span = span_within(whole, pause->from_usec, pause->until_usec);
            if (idle.resource == SLOTS_RESOURCE || is_lent(&judge->resources[idle.resource], pause->lent))
                add_stretch(run, idle);
        }
    }
}

static void read_granted(struct acct_run *run, struct acct_judge *judge, const struct acct_line *line)
{
    const struct acct_holding *holding = (const struct acct_holding *)line->holdings.data;
    ITEMS_EACH (struct acct_place, place, &line->places) {
        add_place(run, judge, place->queue, place->host, place->slots);
        for (uint32_t i = 0; i < place->holdings; i++, holding++) {
            int resource = find_resource(judge, holding->resource);
            if (resource >= 0)
                add_stretch(run, (struct stretch){ (uint32_t)resource,
                                                   span_within(run->span, holding->from_usec, holding->until_usec),
                                                   holding->amount, holding->kept, holding->is_booked });
        }
        finish_place(run, judge, line);
    }
    run->limit_seconds = acct_number(line, ACCT_RUN_TIME_LIMIT);
}

/* The ids that a resource map gave, in the JSON of other Grid Engines and of earlier releases. */
static uint32_t ids_granted(const struct acct_line *line, const struct acct_resource *resource)
{
    struct slice grants = acct_field(line, ACCT_GRANTS);
    uint32_t count = 0;
    for (const char *at = grants.data, *end = at + grants.size, *next;
         at < end && (next = memchr(at, '\n', (size_t)(end - at))); at = next + 1)
        count += (size_t)(next - at) > resource->length && at[resource->length] == '\t' &&
                 memcmp(at, resource->name, resource->length) == 0;
    return count;
}

/* One resource of a record that is judged. */
struct asked {
    uint32_t resource, repeats;
    double amounts[FOR_NONE + 1];
    bool is_size; /* it is written as one */
};

static struct asked *asked_for(struct asked *list, uint32_t *count, uint32_t resource)
{
    for (uint32_t i = 0; i < *count; i++)
        if (list[i].resource == resource)
            return &list[i];
    list[*count] = (struct asked){ resource, 0, { -1, -1, -1, -1 } };
    return &list[(*count)++];
}

/* A record does not say how many hosts the job had, so what is taken for each counts once. */
static double amount_judged(const struct acct_resource *resource, const struct asked *asked, uint32_t slots)
{
    struct acct_amounts amounts = amounts_by_reach(asked->amounts, isfinite(resource->usual) ? resource->usual : 0);
    bool is_memory = resource->is_memory || (!resource->is_known && asked->is_size),
         for_each_slot = resource->consumable == CONSUMABLE_PER_SLOT || (!resource->consumable && is_memory);
    double amount = !for_each_slot ? MAX(amounts.master, amounts.slave)
                    : slots        ? amounts.master + amounts.slave * (slots - 1)
                                   : 0;
    return is_memory ? amount / GIB : amount;
}

static void keep_host(struct acct_run *run, const struct acct_judge *judge)
{
    AUTO(freep) char *host = host_plain_label(slice_text(run->places[0].host, &run->names));
    const struct capacity_line *then = capacity_at(judge->capacity, host, run->span.from);
    for (uint32_t resource = 0; then && resource < judge->count; resource++) {
        double kept = capacity_of(then, judge->resources[resource].name);
        struct stretch *own = NULL;
        for (uint32_t i = 0; kept > 0 && judge->resources[resource].consumable && i < run->stretch_count; i++)
            own = run->stretches[i].resource == resource ? &run->stretches[i] : own;
        if (own)
            own->kept = MAX(0, kept - own->amount);
        else if (kept > 0)
            add_stretch(run, (struct stretch){ resource, run->span, 0, kept });
    }
}

static void judge_requests(struct acct_run *run, struct acct_judge *judge, const struct acct_line *line)
{
    struct asked list[MOST_RESOURCES];
    double limits[FOR_NONE + 1] = { -1, -1, -1, -1 };
    uint32_t count = 0, slots = acct_count(line, ACCT_SLOTS), limit_repeats = 0;
    bool is_exclusive = false;
    add_place(run, judge, acct_field(line, ACCT_QNAME), acct_field(line, ACCT_HOSTNAME), slots);
    for (struct request_walk walk = request_walk_begin(line); request_walk_next(&walk);) {
        int resource = find_resource(judge, walk.name);
        struct asked *asked = resource > SLOTS_RESOURCE ? asked_for(list, &count, (uint32_t)resource) : NULL;
        if (asked && asked->repeats++ < MOST_REPEATS) {
            request_walk_note(&walk, asked->amounts);
            asked->is_size = !judge->resources[resource].is_known && walk.value.size &&
                             strchr("KMGTB", walk.value.data[walk.value.size - 1]) && *walk.value.data <= '9';
        }
        if (slice_is(walk.name, "h_rt") && limit_repeats++ < MOST_REPEATS)
            request_walk_note(&walk, limits);
    }
    for (uint32_t i = 0; i < judge->usuals.count; i++)
        asked_for(list, &count, judge->usuals.items[i]);
    for (uint32_t i = 1; i < judge->count && acct_field(line, ACCT_GRANTS).size; i++)
        asked_for(list, &count, i);
    for (const struct asked *asked = list; asked < list + count; asked++) {
        const struct acct_resource *resource = &judge->resources[asked->resource];
        uint32_t ids = line->is_json ? ids_granted(line, resource) : 0;
        double amount = ids ? ids : amount_judged(resource, asked, slots);
        is_exclusive |= amount > 0 && resource->is_exclusive;
        if (amount > 0)
            add_stretch(run, (struct stretch){ asked->resource, run->span, amount, 0, resource->consumable });
    }
    if (is_exclusive)
        keep_host(run, judge);
    finish_place(run, judge, line);
    run->limit_seconds = amounts_by_reach(limits, 0).master;
}

void acct_run_read(struct acct_run *run, struct acct_judge *judge, const struct acct_line *line)
{
    run->span = (struct span){ acct_from(line), acct_until(line) };
    run->place_count = run->stretch_count = 0;
    run->is_judged = !line->has_granted;
    if (line->places.size)
        read_granted(run, judge, line);
    else
        judge_requests(run, judge, line);
}

void acct_run_free(struct acct_run *run)
{
    if (run->prices.rates)
        price_lists_clear(&run->prices);
    free(run->places);
    free(run->stretches);
    buf_free(&run->names);
}

money place_cost(const struct acct_run *run, const struct acct_judge *judge, const struct run_place *place,
                 struct span span)
{
    money cost = 0;
    for (const struct stretch *own = run->stretches + place->first; own < run->stretches + place->first + place->count;
         own++)
        for (int which = 0, rate; which < 2; which++)
            if ((rate = stretch_rate(judge, own, which)) >= 0)
                cost += stretch_cost(own, &place->prices[rate], span);
    return cost;
}
