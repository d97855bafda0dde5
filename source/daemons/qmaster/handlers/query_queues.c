#include "handlers/query_queues.h"

#include "base/pattern.h"
#include "observers/letters.h"
#include "sched/describe.h"

#define MOST_EXACT_NAMES 100

static bool admits_any(const struct master *master, const struct instance *instance, const struct strv *users)
{
    const struct host *host = node_config(instance_node(instance));
    EACH (char, user, users) {
        struct identity who = { .user = user };
        if (catalog_admits_user(core_catalog(master->core), &instance_values(instance)->access, &who) &&
            (!host || catalog_admits_user(core_catalog(master->core), &host->access, &who)))
            return true;
    }
    return users->count == 0;
}

static bool is_selected(struct master *master, const struct query *query, const struct instance *instance,
                        const char *states)
{
    bool named = query->queues.count == 0, has_pe = query->pes.count == 0;
    enum offer_basis basis = query->parts & QUERY_IDLE ? OFFER_IDLE : OFFER_CAPACITY;
    EACH (char, pattern, &query->queues)
        named |= instance_matches(instance, core_catalog(master->core), pattern);
    EACH (char, pe, &instance_values(instance)->pes)
        has_pe |= pattern_match_any(&query->pes, pe);
    return named && has_pe && (!query->queue_states || strpbrk(states, query->queue_states)) &&
           admits_any(master, instance, &query->access_users) &&
           ((query->parts & QUERY_HOSTS) ||
            sched_offers(core_sched(master->core), instance_node(instance), instance, &query->resources, basis));
}

static void explain(struct master *master, const struct instance *instance, struct strv *out)
{
    for (int of_suspension = 0; of_suspension < 2; of_suspension++) {
        AUTO(strv_free) struct strv alarms = { 0 };
        sched_describe_alarms(core_sched(master->core), instance, of_suspension, &alarms);
        EACH (char, alarm, &alarms)
            strv_push_owned(out, xasprintf("%c=%s", of_suspension ? 'A' : 'a', alarm));
    }
    if (core_queue_error(master->core, instance))
        strv_push_owned(out, xasprintf("E=%s", core_queue_error(master->core, instance)));
    if (instance_ambiguity(instance))
        strv_push_owned(out, xasprintf("c=warning: \"%s\" has ambiguous value (two host groups of %s set it)",
                                       instance_ambiguity(instance), node_name(instance_node(instance))));
}

static void send_queue_row(struct peer *peer, const struct query *query, const struct instance *instance, char *states)
{
    const struct queue *values = instance_values(instance);
    const struct node *node = instance_node(instance);
    char type[5] = "", *end = type;
    end = stpcpy(end, strv_contains(&values->types, "BATCH") ? "B" : "");
    end = stpcpy(end, strv_contains(&values->types, "INTERACTIVE") ? "I" : "");
    stpcpy(stpcpy(end, values->pes.count ? "P" : ""), values->checkpoints.count ? "C" : "");
    struct listed_load load = node_listed_load(node);
    struct slot_use use = instance_slot_use(instance);
    struct queue_row row = {
        .queue = values->name,
        .host = (char *)node_name(node),
        .type = *type ? type : "N",
        .states = states,
        .arch = (char *)load.arch,
        .load_avg = node_is_up(node) ? (char *)load.load_avg : NULL,
        .np_load_avg = node_is_up(node) ? (char *)load.np_load_avg : NULL,
        .used = use.busy,
        .reserved = instance_reserved_slots(instance) + use.kept,
        .total = values->slots,
        .seq_no = values->seq_no,
    };
    if (query->shown_resources.count && !(query->parts & QUERY_HOSTS))
        sched_describe_offers(core_sched(peer->master->core), node, instance, &query->shown_resources, &row.resources);
    if (query->parts & QUERY_EXPLANATIONS) {
        explain(peer->master, instance, &row.explanations);
        core_list_queue_closures(peer->master->core, instance, &row.closures);
        core_list_host_closures(peer->master->core, row.host, &row.closures);
    }
    peer_send(peer, MSG_QUEUE_ROW, &row);
    closures_free(&row.closures);
    strv_free(&row.resources);
    strv_free(&row.explanations);
}

/* What a host keeps while it is down. */
static void list_constants(const struct node *node, struct strv *out)
{
    EACH (char, pair, node_load(node))
        if (pattern_match("arch=*|num_proc=*|m_socket=*|m_core=*|m_thread=*|mem_total=*|swap_total=*", pair))
            strv_push(out, pair);
}

/* qhost, unlike qstat, shows whole numbers with decimals. */
static void add_decimals(const struct catalog *catalog, struct strv *offers)
{
    for (uint32_t i = 0; i < offers->count; i++) {
        AUTO(freep) char *name = pair_name(offers->items[i] + strlen("hl:"));
        const struct centry *centry = catalog_find(catalog, KIND_COMPLEX, name);
        if (centry && centry->type == TYPE_INT && strchr(DIGITS "-", *pair_value(offers->items[i]))) {
            AUTO(freep) char *old = offers->items[i];
            offers->items[i] = xasprintf("%s.000000", old);
        }
    }
}

/* One command disables several queues within moments, and they share a closure. */
static bool are_alike(const struct closure *a, const struct closure *b)
{
    return a->kind == b->kind && streq(a->reason, b->reason) && streq(a->author, b->author) &&
           a->until_usec == b->until_usec &&
           MAX(a->since_usec, b->since_usec) - MIN(a->since_usec, b->since_usec) < USEC_PER_SEC;
}

static void list_closures(const struct core *core, const struct node *node, struct vec *out)
{
    core_list_host_closures(core, node_name(node), out);
    EACH (struct instance, instance, node_instances(node)) {
        AUTO(closures_free) struct vec own = { 0 };
        core_list_queue_closures(core, instance, &own);
        EACH (struct closure, closure, &own) {
            uint32_t place = 0;
            while (place < out->count && !are_alike(out->items[place], closure))
                place++;
            if (place == out->count)
                vec_push(out, object_copy(&closure_type, closure));
            strv_push(&((struct closure *)out->items[place])->queues, instance_values(instance)->name);
        }
    }
}

static bool is_named(const struct core *core, const struct strv *patterns, const struct node *node)
{
    EACH (char, pattern, patterns)
        if (catalog_host_matches(core_catalog(core), pattern, node_name(node)))
            return true;
    return patterns->count == 0;
}

/* NULL is the global host. */
static void send_host_row(struct peer *peer, const struct query *query, const struct node *node)
{
    struct sched *sched = core_sched(peer->master->core);
    struct host_row row = { .name = node ? (char *)node_name(node) : GLOBAL };
    if ((node && !is_named(peer->master->core, &query->hosts, node)) ||
        !sched_offers(sched, node, NULL, &query->resources, OFFER_FREE))
        return;
    AUTO(strv_free) struct strv constants = { 0 };
    if (node && !node_is_up(node))
        list_constants(node, &constants);
    row.load = node && node_is_up(node) ? *node_load(node) : constants;
    if (query->shown_resources.count)
        sched_describe_offers(sched, node, NULL, &query->shown_resources, &row.resources);
    if (!(query->parts & QUERY_WHOLE_COUNTS))
        add_decimals(core_catalog(peer->master->core), &row.resources);
    if (node && (query->parts & QUERY_EXPLANATIONS))
        list_closures(peer->master->core, node, &row.closures);
    peer_send(peer, MSG_HOST_ROW, &row);
    closures_free(&row.closures);
    strv_free(&row.resources);
}

static bool names_execution_host(const struct catalog *catalog, const char *pattern)
{
    if (catalog_find(catalog, KIND_HOST, pattern))
        return true;
    MAP_EACH (const void, host, &catalog->objects[KIND_HOST])
        if (!streq(object_name(host), GLOBAL) && catalog_host_matches(catalog, pattern, object_name(host)))
            return true;
    return false;
}

int query_check(const struct catalog *catalog, struct query *query, struct error *err)
{
    const char *states = text_or(query->queue_states, "");
    bool has_pe = query->pes.count == 0 || (query->parts & QUERY_QUOTAS);
    MAP_EACH (const struct pe, pe, &catalog->objects[KIND_PE])
        has_pe |= pattern_match_any(&query->pes, pe->name);
    if (!has_pe)
        return error_refuse(err, REPLY_NO_SUCH_PE, "");
    if (states[strspn(states, "acdosuACDES")])
        return error_refuse(err, REPLY_UNKNOWN_QUEUE_STATE, "%s%s",
                            (char[]){ states[strspn(states, "acdosuACDES")], '\0' }, states);
    EACH (char, host,
          (query->parts & (QUERY_HOSTS | QUERY_BY_EXACT_NAMES)) == QUERY_HOSTS ? &query->hosts : &(struct strv){ 0 }) {
        if (pattern_is_literal(host) && !catalog_find(catalog, KIND_HOST, host) &&
            !catalog_find(catalog, KIND_HOSTGROUP, host) && !catalog_find(catalog, KIND_ADMIN_HOST, host) &&
            !catalog_find(catalog, KIND_SUBMIT_HOST, host))
            return error_refuse(err, REPLY_QUERY_HOST_UNRESOLVED, "%s", host);
        if ((query->parts & QUERY_EXPLANATIONS) && !names_execution_host(catalog, host)) /* no rows say "all is well" */
            return error_refuse(err, REPLY_NO_EXECUTION_HOST, "%s", host);
    }
    if (core_check_resources(catalog, &query->resources, NULL, err) == 0)
        return 0;
    error_wrap(err, 1, REPLY_BAD_QUERY, "");
    return -EINVAL;
}

/* Whether an earlier slice has come that far. The lists are sorted by name, and may have changed since. */
static bool walk_has_passed(const struct walk *walk, const char *name)
{
    return walk->last && strcmp(name, walk->last) <= 0;
}

/* These slices go by time alone: their size is bounded by that of the cluster. */
static bool walk_pauses(struct walk *walk, const struct peer *peer, const char *name)
{
    bool pauses = peer_slice_is_over(peer);
    if (pauses)
        text_replace(&walk->last, name);
    return pauses;
}

bool query_send_hosts(struct peer *peer, const struct query *query, struct walk *walk)
{
    const struct vec *nodes = sched_nodes(core_sched(peer->master->core));
    if (query->parts & QUERY_BY_EXACT_NAMES) {
        for (uint32_t i = 0; i < MIN(query->hosts.count, MOST_EXACT_NAMES); i++) {
            const struct node *node = sched_node(core_sched(peer->master->core), query->hosts.items[i]);
            if (node)
                send_host_row(peer, &(struct query){ query->parts }, node);
        }
        return false;
    }
    if (!walk->last)
        send_host_row(peer, query, NULL);
    EACH (struct node, node, nodes) {
        if (walk_has_passed(walk, node_name(node)))
            continue;
        send_host_row(peer, query, node);
        if (walk_pauses(walk, peer, node_name(node)))
            return true;
    }
    return false;
}

bool query_send_queues(struct peer *peer, const struct query *query, struct walk *walk, struct selection *ret)
{
    ret->narrows_waiting =
        query->queues.count || query->resources.count || query->pes.count || query->access_users.count;
    ret->narrowed = ret->narrows_waiting || query->queue_states;
    if (!ret->narrowed && !(query->parts & QUERY_QUEUES))
        return false;
    const struct vec *instances = sched_instances(core_sched(peer->master->core));
    EACH (struct instance, instance, instances) {
        if (walk_has_passed(walk, instance_name(instance)))
            continue;
        struct state_letters states = instance_letters(instance);
        bool selected = is_selected(peer->master, query, instance, states.text);
        if (selected && ret->narrowed && query->parts != QUERY_QUEUES) /* else nothing follows that needs it */
            map_put(&ret->instances, instance_name(instance), ret);
        if (selected && (query->parts & QUERY_QUEUES))
            send_queue_row(peer, query, instance, states.text);
        if (walk_pauses(walk, peer, instance_name(instance)))
            return true;
    }
    return false;
}
