/* What a host is told of a run, or of a part of one. */
#include "model/card.h"
#include "model/devices.h"
#include "model/rsmap.h"
#include "parts.h"
#include "peer.h"

/* Whether the host or the cluster has a value for it. */
static bool host_offers(const struct master *master, const struct node *node, const struct centry *centry)
{
    const struct host *global = catalog_find(&master->catalog, KIND_HOST, GLOBAL);
    return centry_is_among(centry, &global->complex_values) ||
           (node->config && centry_is_among(centry, &node->config->complex_values));
}

/* The job's request; or else a consumable's default, where that is taken from a capacity; or else the queue's value. */
static struct amount limit_in(const struct master *master, const struct run *run, const struct instance *instance,
                              enum limit limit, bool hard)
{
    char name[16];
    snprintf(name, sizeof name, "%c_%s", hard ? 'h' : 's', limit_names[limit]);
    const struct centry *centry = catalog_find(&master->catalog, KIND_COMPLEX, name);
    struct amount amount = hard ? instance->values->hard[limit] : instance->values->soft[limit];
    const char *requested = pairs_get(&job_request(run->job)->hard, name);
    bool takes_default =
        centry && centry->consumable &&
        (host_offers(master, instance->node, centry) || centry_is_among(centry, &instance->values->complex_values));
    const char *text = requested ? requested : takes_default ? centry->default_request : NULL;
    double value;
    if (text && centry && centry_measure(centry, text, &value, &(struct error){ 0 }) == 0 &&
        (requested ? value < amount.value : value > 0))
        return (struct amount){ (char *)text, value };
    return amount;
}

struct amount run_limit(const struct master *master, const struct run *run, enum limit limit, bool hard)
{
    struct amount least = limit_in(master, run, run_instance(run), limit, hard);
    for (uint32_t i = 1; limit == LIMIT_RT && i < run->allocation->count;
         i++) { /* the shortest of its queues ends it */
        struct amount other = limit_in(master, run, run->allocation->shares[i].instance, limit, hard);
        least = other.value < least.value ? other : least;
    }
    return least;
}

/* The run's first instance on the host, and its slots there. */
static struct share share_on(const struct run *run, const char *host)
{
    struct share sum = { run_instance(run) };
    for (const struct share *share = run->allocation->shares; share < run->allocation->shares + run->allocation->count;
         share++) {
        if (streq(share->instance->node->name, host)) {
            sum.instance = sum.slots ? sum.instance : share->instance;
            sum.slots += share->slots;
        }
    }
    return sum;
}

static void add_limit(const struct master *master, const struct run *run, struct share share, enum limit limit,
                      bool hard, struct vec *limits)
{
    struct amount amount =
        limit == LIMIT_RT ? run_limit(master, run, limit, hard) : limit_in(master, run, share.instance, limit, hard);
    if (isinf(amount.value))
        return;
    struct run_limit *entry = xmalloc(sizeof *entry);
    *entry = (struct run_limit){ xasprintf("%c_%s", hard ? 'h' : 's', limit_names[limit]), xstrdup(amount.text),
                                 amount.value };
    const struct centry *centry = catalog_find(&master->catalog, KIND_COMPLEX, entry->name);
    if (limit != LIMIT_RT && limit != LIMIT_FSIZE && limit != LIMIT_CORE &&
        !(centry && centry->consumable > CONSUMABLE_PER_SLOT))
        entry->value *= share.slots;
    vec_push(limits, entry);
}

static struct buf borrow(const struct content *content)
{
    return (struct buf){ .data = content->blob->data, .size = content->blob->size };
}

/* A job sees no card until execd names those that it was granted. */
static void hide_card(const char *resource, bool global, const struct rsmap_id *id, struct strv *variables)
{
    AUTO(card_clear) struct card card = card_of(resource, global, id->name, &id->properties);
    if (card.variable)
        pairs_set(variables, card.variable, "");
}

/* The host's resource maps, granted or not: a job is kept from the cards and devices of the others. */
static void describe_maps(const struct master *master, const struct host *host, struct run_order *order)
{
    EACH (char, pair, host ? &host->complex_values : &(struct strv){ 0 }) {
        AUTO(freep) char *name = pair_name(pair);
        AUTO(rsmap_free) struct vec ids = { 0 };
        const struct centry *centry = catalog_find_complex(&master->catalog, name);
        bool global = streq(host->name, GLOBAL);
        if (!centry || centry->type != TYPE_RSMAP)
            continue;
        /* Spelling out a long range of ports for each job would be dear, and its ids are all of a kind. */
        if (!strchr(pair, '[') && !strstr(pair, "GPU-") && !strstr(pair, "MIG-"))
            hide_card(centry->name, global, &(struct rsmap_id){ "" }, &order->variables);
        else
            rsmap_parse(name, pair_value(pair), &ids, &(struct error){ 0 }); /* checked when it was set */
        EACH (struct rsmap_id, id, &ids) {
            hide_card(centry->name, global, id, &order->variables);
            devices_parse(text_or(pairs_get(&id->properties, RSMAP_DEVICES), ""), &order->mapped_devices,
                          &(struct error){ 0 });
        }
    }
}

/* What the run asked for, and holds on this host, of the host's and the cluster's consumables that are no maps. */
static void list_amounts(const struct master *master, const struct run *run, struct share share, struct strv *out)
{
    const struct node *node = share.instance->node;
    EACH (char, pair, &job_request(run->job)->hard) {
        const struct centry *centry = map_get_bytes(&master->catalog.objects[KIND_COMPLEX], pair, strcspn(pair, "="));
        double amount;
        if (!centry || !centry->consumable || centry->type == TYPE_RSMAP ||
            (centry->consumable == CONSUMABLE_PER_JOB && node != run_instance(run)->node) ||
            !host_offers(master, node, centry) ||
            centry_measure(centry, pair_value(pair), &amount, &(struct error){ 0 }) < 0)
            continue;
        amount *= centry->consumable == CONSUMABLE_PER_SLOT ? share.slots : 1;
        strv_push_owned(out, xasprintf("SGE_HGR_%s=%f", centry->name, amount));
    }
}

/* Only the master needs the others', for its host file. */
static void list_full_names(const struct master *master, const struct run *run, const struct part *part,
                            struct strv *out)
{
    for (const struct share *share = run->allocation->shares; share < run->allocation->shares + run->allocation->count;
         share++) {
        const struct execd *execd = map_get(&master->execds, share->instance->node->name);
        if (share->first_on_host && execd && execd->full_name && !streq(execd->full_name, execd->host) &&
            (!part || execd == part->execd))
            strv_push_owned(out, xasprintf("%s=%s", execd->host, execd->full_name));
    }
}

void run_send_order(const struct master *master, const struct run *run, const struct part *part,
                    const struct job_spec *command)
{
    const struct job *job = run->job;
    const struct execd *execd = part ? part->execd : run->execd;
    const struct pe *pe = part ? NULL : catalog_find(&master->catalog, KIND_PE, run->record.pe);
    const struct checkpoint *checkpoint =
        part ? NULL : catalog_find(&master->catalog, KIND_CHECKPOINT, job_request(job)->checkpoint);
    struct share share = share_on(run, execd->host);
    uint32_t state = taskmap_find(&job->tasks, run->record.task)->state;
    struct run_order own = { 0 }, order = {
        .id = part ? part->record.id : run->record.id,
        .job = job_id(job),
        .task = run->record.task,
        .role = !part     ? ROLE_MASTER
                : command ? ROLE_TASK
                          : ROLE_LEADER,
        .number = part ? part->record.number : 0,
        .run = run->record.id,
        .tight = run->record.tight,
        .array_first = job->array.first,
        .array_last = job->array.last,
        .array_step = job->array.step,
        .restarted = state & TASK_MIGRATED ? 2 : (state & TASK_RESTARTED) != 0,
        .spec = borrow(job->spec),
        .environment = borrow(job->environment),
        .grants = run->record.grants,
        .map_grants = run->allocation->map_grants,
        .pe = run->record.pe,
        .pe_start = pe ? pe->start_procedure : NULL,
        .pe_stop = pe ? pe->stop_procedure : NULL,
    };
    object_pack(&queue_type, share.instance->values, &own.queue);
    if (checkpoint)
        object_pack(&checkpoint_type, checkpoint, &own.checkpoint);
    if (command)
        object_pack(&job_spec_type, command, &own.command);
    for (enum limit limit = part ? LIMIT_CPU : LIMIT_RT; limit < LIMIT_COUNT; limit++) { /* the master keeps the time */
        add_limit(master, run, share, limit, false, &own.limits);
        add_limit(master, run, share, limit, true, &own.limits);
    }
    describe_maps(master, share.instance->node->config, &own);
    describe_maps(master, catalog_find(&master->catalog, KIND_HOST, GLOBAL), &own);
    list_amounts(master, run, share, &own.variables);
    list_full_names(master, run, part, &own.full_names);
    order.full_names = own.full_names;
    order.variables = own.variables;
    order.queue = own.queue;
    order.checkpoint = own.checkpoint;
    order.command = own.command;
    order.limits = own.limits;
    order.mapped_devices = own.mapped_devices;
    const struct content *script = part ? NULL : job->script;
    struct evbuffer *out = peer_send_with_tail(execd->peer, MSG_START, &order, script ? script->blob->size : 0);
    if (script)
        content_send(job->script, out);
    run_order_clear(&own);
}
