#include "binding.h"

#include "base/number.h"
#include "model/rsmap.h"
#include "model/unbound.h"

static struct ids nodes_of_grants(const struct launch *launch)
{
    struct ids nodes = { 0 };
    uint32_t node;
    EACH (struct map_grant, grant, &launch->order.map_grants)
        if (streq(grant->host, launch->host) &&
            parse_u32(text_or(pairs_get(&grant->properties, RSMAP_NUMA), ""), &node))
            ids_add(&nodes, node);
    return nodes;
}

static enum unbound_cause choose_cores(const struct execd *execd, const struct binding *binding, struct launch *launch)
{
    uint32_t slots = run_order_slots(&launch->order, execd->cell.host);
    if (!execd->config->execd.enable_binding)
        return UNBOUND_DISABLED;
    AUTO(ids_free) struct ids near = nodes_of_grants(launch);
    if (topology_choose(&execd->topology, binding, slots, &near, &launch->granted_cpus))
        return UNBOUND_NOT;
    return topology_could_meet(&execd->topology, binding, slots) ? UNBOUND_CORES_TAKEN : UNBOUND_NO_SUCH_CORES;
}

void binding_grant(struct execd *execd, const char *request, const struct ids *held, struct launch *launch)
{
    AUTO(binding_free) struct binding binding = { 0 };
    const struct run_order *order = &launch->order;
    const struct ids *cpus = held ? held : &launch->granted_cpus;
    if (!request || (held && held->count == 0) || binding_parse(request, &binding, &(struct error){ 0 }) < 0)
        return;
    launch->unbound = held ? UNBOUND_NOT : choose_cores(execd, &binding, launch);
    if (launch->unbound) {
        if (launch->unbound != UNBOUND_DISABLED)
            log_warning("job %u.%u runs unbound, since \"%s\" is not met: %s", order->job, order->task, request,
                        unbound_cause_text(launch->unbound));
        timer_start(execd->report_due, 0); /* for qstat -j */
        return;
    }
    AUTO(buf_free) struct buf numbers = { 0 };
    for (uint32_t i = 0; i < cpus->count; i++)
        buf_printf(&numbers, "%s%u", i ? " " : "", cpus->items[i]);
    pairs_set(&launch->variables, "SGE_BINDING", buf_text(&numbers));
    if (binding.instance == BINDING_SET)
        ids_extend(&launch->cpus, cpus);
    else if (binding.instance == BINDING_PE)
        launch->hostfile_cores = topology_name_cores(&execd->topology, cpus);
}

void binding_mark(struct execd *execd, const struct ids *cpus, bool taken)
{
    if (cpus->count == 0)
        return;
    topology_mark(&execd->topology, cpus, taken);
    timer_start(execd->report_due, 0); /* m_topology_inuse has changed */
}
