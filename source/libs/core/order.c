#include "core/order.h"

#include "core/terms.h"
#include "model/card.h"
#include "model/checkpoint.h"
#include "model/complex.h"
#include "model/devices.h"
#include "model/host.h"
#include "model/pe.h"
#include "model/rsmap.h"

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
static void describe_maps(const struct core *core, const struct host *host, struct run_order *order)
{
    EACH (char, pair, host ? &host->complex_values : &(struct strv){ 0 }) {
        AUTO(freep) char *name = pair_name(pair);
        AUTO(rsmap_free) struct vec ids = { 0 };
        const struct centry *centry = catalog_find_complex(&core->catalog, name);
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

static void list_amount(const struct core *core, const struct run *run, const struct node *node, const char *pair,
                        struct strv *out)
{
    const struct centry *centry = map_get_bytes(&core->catalog.objects[KIND_COMPLEX], pair, strcspn(pair, "="));
    if (!centry || !centry->consumable || centry->type == TYPE_RSMAP ||
        (centry->consumable == CONSUMABLE_PER_JOB && node != instance_node(run_instance(run))) ||
        !host_offers(core, node, centry))
        return;
    AUTO(buf_free) struct buf variable = { 0 };
    double amount = allocation_amount(run->allocation, centry, node);
    buf_printf(&variable, "SGE_HGR_%s=", centry->name);
    if (centry == core->memory_complex) /* as in Univa */
        centry_format(centry, amount, &variable);
    else
        buf_printf(&variable, "%f", amount);
    pairs_put(out, variable.data);
}

/* What the run asked for, and holds on this host, of the host's and the cluster's consumables that are no maps. */
static void list_amounts(const struct core *core, const struct run *run, const struct node *node, struct strv *out)
{
    const struct request *request = allocation_request(run->allocation);
    const struct strv *lists[] = { &request->hard, &request->slave_hard, &request->master_hard };
    for (size_t i = 0; i < ARRAY_SIZE(lists) - (node != instance_node(run_instance(run))); i++)
        EACH (char, pair, lists[i])
            list_amount(core, run, node, pair, out);
}

/* Only the master needs the others', for its host file. */
static void list_full_names(const struct core *core, const struct run *run, const struct part *part, struct strv *out)
{
    for (const struct share *share = run->allocation->shares; share < run->allocation->shares + run->allocation->count;
         share++) {
        const struct exec_host *host = map_get(&core->hosts, node_name(instance_node(share->instance)));
        if (share->first_on_host && host && host->full_name && !streq(host->full_name, host->name) &&
            (!part || host == part->host))
            strv_push_owned(out, xasprintf("%s=%s", host->name, host->full_name));
    }
}

void run_send_order(struct core *core, const struct run *run, const struct part *part, const struct job_spec *command)
{
    sched_instances(core->sched); /* takes in any change of the configuration */
    const struct job *job = run->job;
    const struct exec_host *host = part ? part->host : run->host;
    const struct pe *pe = part && !command ? NULL : catalog_find(&core->catalog, KIND_PE, run->record.pe);
    const struct checkpoint *checkpoint =
        part ? NULL : catalog_find(&core->catalog, KIND_CHECKPOINT, allocation_request(run->allocation)->checkpoint);
    struct share share = allocation_share_on(run->allocation, host->name);
    uint32_t state = taskset_find(&job->tasks, run->record.task)->state;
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
        .submitted_usec = job->submitted_usec,
        .spec = borrow(run->terms->spec),
        .environment = borrow(job->environment),
        .grants = run->record.grants,
        .map_grants = run->allocation->map_grants,
        .pe = run->record.pe,
        .pe_start = !pe    ? NULL
                    : part ? (char *)pe_task_procedure(pe->task_prolog)
                           : pe->start_procedure,
        .pe_stop = !pe    ? NULL
                   : part ? (char *)pe_task_procedure(pe->task_epilog)
                          : pe->stop_procedure,
    };
    object_pack(&queue_type, instance_values(share.instance), &own.queue);
    if (checkpoint)
        object_pack(&checkpoint_type, checkpoint, &own.checkpoint);
    if (command)
        object_pack(&job_spec_type, command, &own.command);
    AUTO(vec_free) struct vec limits = run_limits(run, part);
    describe_maps(core, node_config(instance_node(share.instance)), &own);
    describe_maps(core, catalog_find(&core->catalog, KIND_HOST, GLOBAL), &own);
    list_amounts(core, run, instance_node(share.instance), &own.variables);
    list_full_names(core, run, part, &own.full_names);
    order.full_names = own.full_names;
    order.variables = own.variables;
    order.queue = own.queue;
    order.checkpoint = own.checkpoint;
    order.command = own.command;
    order.limits = limits;
    order.mapped_devices = own.mapped_devices;
    core->output.order(host, &order, job->script && !part ? job->script->blob : NULL, core->output.context);
    run_order_clear(&own);
}
