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

static void list_booked(const struct execd *execd, const struct launch *launch, struct ids *cpus)
{
    EACH (struct grant, grant, &launch->order.grants)
        if (streq(grant->host, launch->host))
            topology_list_cpus(&execd->topology, &grant->threads, cpus);
}

/* Returns whether the run's ids on this host have masks. */
static bool list_masked(const struct execd *execd, const struct launch *launch, struct ids *cpus)
{
    if (launch->order.map_grants.count == 0)
        return false;
    AUTO(freep) char *text = topology_describe_layout(&execd->topology);
    AUTO(layout_free) struct layout layout = { 0 };
    AUTO(ids_free) struct ids places = { 0 };
    layout_parse(text, &layout);
    AUTO(freep) bool *open = xcalloc(layout.count + 1, sizeof *open);
    bool has_masks = rsmap_open_masks(&launch->order.map_grants, launch->host, &layout, open);
    for (uint32_t i = 0; i < layout.count; i++)
        if (open[i])
            ids_push(&places, i);
    topology_list_cpus(&execd->topology, &places, cpus);
    return has_masks;
}

static enum unbound_cause choose_cores(const struct execd *execd, const struct binding *binding,
                                       const struct ids *masked, struct launch *launch)
{
    const struct topology *topology = &execd->topology;
    uint32_t slots = run_order_slots(&launch->order, execd->cell.host);
    AUTO(ids_free) struct ids near = nodes_of_grants(launch);
    if (masked->count ? topology_choose_among(topology, binding, slots, masked, &launch->granted_cpus)
                      : topology_choose(topology, binding, slots, &near, &launch->granted_cpus))
        return UNBOUND_NOT;
    return topology_could_meet(topology, binding, slots) ? UNBOUND_CORES_TAKEN : UNBOUND_NO_SUCH_CORES;
}

/* For a master or a leader. */
static enum unbound_cause choose(const struct execd *execd, const struct job_spec *spec, const struct binding *binding,
                                 const struct ids *masked, bool has_masks, struct launch *launch)
{
    bool asks = spec->binding || spec->request.bind_amount || has_masks;
    if (!execd->config->execd.enable_binding)
        return asks ? UNBOUND_DISABLED : UNBOUND_NOT;
    list_booked(execd, launch, &launch->granted_cpus);
    if ((launch->cpus_are_booked = launch->granted_cpus.count > 0))
        return UNBOUND_NOT;
    if (spec->request.bind_amount)
        return execd->config->binding.disabled ? UNBOUND_NOT_BOOKED : UNBOUND_NO_SUCH_CORES;
    if (spec->binding)
        return choose_cores(execd, binding, masked, launch);
    return has_masks && masked->count == 0 ? UNBOUND_NO_SUCH_CORES : UNBOUND_NOT;
}

/* As hwloc writes a set, but in one word. */
static char *format_mask(const struct ids *cpus)
{
    struct buf text = { 0 };
    buf_puts(&text, "0x");
    for (uint32_t digit = cpus->items[cpus->count - 1] / 4 + 1; digit-- > 0;) {
        unsigned bits = 0;
        for (uint32_t bit = 0; bit < 4; bit++)
            bits |= (unsigned)ids_contain(cpus, 4 * digit + bit) << bit;
        buf_printf(&text, "%x", bits);
    }
    return buf_take(&text);
}

static void name_in_variables(const struct execd *execd, const struct ids *cpus, const char *instance,
                              struct launch *launch)
{
    AUTO(buf_free) struct buf numbers = { 0 };
    for (uint32_t i = 0; i < cpus->count; i++)
        buf_printf(&numbers, "%s%u", i ? " " : "", cpus->items[i]);
    pairs_set(&launch->variables, "SGE_BINDING", buf_text(&numbers));
    if (!instance)
        return;
    AUTO(freep) char *mask = format_mask(cpus), *topology = topology_describe(&execd->topology, cpus);
    pairs_set(&launch->variables, "SGE_BINDING_INSTANCE", instance);
    pairs_set(&launch->variables, "SGE_BINDING_CPUSET", mask);
    pairs_set(&launch->variables, "SGE_BINDING_TOPOLOGY", topology);
}

static bool has_booked_threads(const struct launch *launch)
{
    EACH (struct grant, grant, &launch->order.grants)
        if (grant->threads.count && streq(grant->host, launch->host))
            return true;
    return false;
}

static void note_unbound(struct execd *execd, const struct job_spec *spec, const struct launch *launch)
{
    AUTO(freep) char *request = unbound_name_request(spec);
    if (launch->unbound != UNBOUND_DISABLED && launch->unbound != UNBOUND_NOT_BOOKED)
        log_warning("job %u.%u runs unbound, since \"%s\" is not met: %s", launch->order.job, launch->order.task,
                    request, unbound_cause_text(launch->unbound));
    timer_start(execd->report_due, 0); /* for qstat -j */
}

void binding_grant(struct execd *execd, const struct job_spec *spec, const struct ids *held, struct launch *launch)
{
    AUTO(binding_free) struct binding binding = { 0 };
    AUTO(ids_free) struct ids masked = { 0 };
    bool has_masks = list_masked(execd, launch, &masked);
    if (spec->binding && binding_parse(spec->binding, &binding, &(struct error){ 0 }) < 0)
        return;
    if (!held && (launch->unbound = choose(execd, spec, &binding, &masked, has_masks, launch)))
        note_unbound(execd, spec, launch);
    const struct ids *own = held ? held : &launch->granted_cpus, *cpus = own->count ? own : &masked;
    const char *instance = text_or(spec->bind_instance, binding_instance_word(binding.instance));
    if (own->count || (masked.count && execd->config->execd.enable_binding)) {
        name_in_variables(execd, cpus, has_booked_threads(launch) ? instance : NULL, launch);
        ids_extend(&launch->cpus, streq(instance, "set") ? cpus : &masked);
        if (streq(instance, "pe"))
            launch->hostfile_cores = topology_name_cores(&execd->topology, cpus);
    }
    if (spec->memory_binding) {
        AUTO(ids_free) struct ids all = { 0 };
        topology_list_nodes(&execd->topology, cpus, &launch->memory_nodes);
        topology_list_nodes(&execd->topology, &(struct ids){ 0 }, &all);
        launch->has_many_nodes = all.count > 1;
    }
}

void binding_mark(struct execd *execd, const struct ids *cpus, bool taken, bool booked)
{
    if (cpus->count == 0)
        return;
    topology_mark(&execd->topology, cpus, taken, booked);
    timer_start(execd->report_due, 0); /* for m_topology_inuse, and the job's own binding */
}

void binding_report(const struct execd *execd, struct strv *load)
{
    AUTO(freep) char *layout = execd->config->execd.enable_binding ? topology_describe_layout(&execd->topology) : NULL;
    pairs_set(load, LAYOUT_LOAD_VALUE, text_or(layout, "NONE"));
}
