#include "topology/topology.h"

#include "base/text.h"

#include <ctype.h>
#include <hwloc.h>

#define NO_CORE UINT32_MAX

static void list_bits(hwloc_const_bitmap_t bits, struct ids *out)
{
    for (int bit = hwloc_bitmap_first(bits); bit >= 0; bit = hwloc_bitmap_next(bits, bit))
        ids_push(out, (uint32_t)bit);
}

static uint64_t cache_of(hwloc_topology_t machine, hwloc_obj_type_t type, hwloc_obj_t core)
{
    const struct hwloc_obj *cache = hwloc_get_ancestor_obj_by_type(machine, type, core);
    return cache ? cache->logical_index + 1 : 0;
}

/* hwloc also tells cores apart that differ only in their top frequency, so its ranks will not do. */
static bool is_efficient(UNUSED hwloc_topology_t machine, UNUSED const struct hwloc_obj *core)
{
#if HWLOC_API_VERSION >= 0x00020400
    struct hwloc_info_s *infos;
    unsigned count = 0;
    int kind = hwloc_cpukinds_get_nr(machine, 0) > 1 ? hwloc_cpukinds_get_by_cpuset(machine, core->cpuset, 0) : -1;
    if (kind >= 0 && hwloc_cpukinds_get_info(machine, (unsigned)kind, NULL, NULL, &count, &infos, 0) == 0)
        for (unsigned i = 0; i < count; i++)
            if (streq(infos[i].name, "CoreType") && streq(infos[i].value, "IntelAtom"))
                return true;
#endif
    return false;
}

static void add_core(struct topology *topology, hwloc_topology_t machine, hwloc_obj_t object, bool new_socket)
{
    struct core *core = &topology->cores[topology->core_count];
    topology->socket_count += new_socket;
    *core = (struct core){ .socket = topology->socket_count - 1, .number = new_socket ? 0 : core[-1].number + 1 };
    core->l3 = cache_of(machine, HWLOC_OBJ_L3CACHE, object);
    core->l2 = cache_of(machine, HWLOC_OBJ_L2CACHE, object);
    core->efficient = is_efficient(machine, object);
    list_bits(object->cpuset, &core->cpus);
    list_bits(object->nodeset, &core->nodes);
    topology->thread_count += core->cpus.count;
    topology->core_count++;
}

int topology_load(struct topology *ret, struct error *err)
{
    hwloc_topology_t machine;
    if (hwloc_topology_init(&machine) < 0)
        return error_errno(err, "cannot start hwloc");
    int rc = hwloc_topology_load(machine) < 0 ? error_errno(err, "hwloc cannot read this host's topology") : 0;
    if (rc == 0) {
        /* Where the kernel knows of no cores, each thread counts as one; and without sockets, all share one. */
        int depth = hwloc_get_type_or_below_depth(machine, HWLOC_OBJ_CORE);
        const struct hwloc_obj *socket = NULL;
        *ret = (struct topology){ .cores = xcalloc(hwloc_get_nbobjs_by_depth(machine, depth), sizeof(struct core)) };
        for (hwloc_obj_t core = NULL; (core = hwloc_get_next_obj_by_depth(machine, depth, core));) {
            const struct hwloc_obj *own = hwloc_get_ancestor_obj_by_type(machine, HWLOC_OBJ_PACKAGE, core);
            if (hwloc_bitmap_iszero(core->cpuset))
                continue;
            add_core(ret, machine, core, ret->core_count == 0 || own != socket);
            socket = own;
        }
    }
    hwloc_topology_destroy(machine);
    return rc;
}

void topology_free(struct topology *topology)
{
    for (uint32_t i = 0; i < topology->core_count; i++) {
        ids_free(&topology->cores[i].cpus);
        ids_free(&topology->cores[i].nodes);
    }
    free(topology->cores);
}

static uint32_t find_core(const struct topology *topology, const uint32_t place[2])
{
    for (uint32_t i = 0; i < topology->core_count; i++)
        if (topology->cores[i].socket == place[0] && topology->cores[i].number == place[1])
            return i;
    return NO_CORE;
}

static bool choose_from(const struct topology *topology, uint64_t first, uint32_t count, uint32_t step,
                        struct ids *chosen)
{
    for (uint64_t i = 0; i < count; i++)
        if (first + i * step >= topology->core_count || topology->cores[first + i * step].taken)
            return false;
    for (uint64_t i = 0; i < count; i++)
        ids_add(chosen, (uint32_t)(first + i * step));
    return true;
}

/* An untouched socket first, and then those with the most free cores, so that a job spans as few as it can. */
static bool choose_packed(const struct topology *topology, uint32_t count, struct ids *chosen)
{
    AUTO(freep) uint32_t *merit = xcalloc(topology->socket_count, sizeof *merit);
    AUTO(freep) bool *touched = xcalloc(topology->socket_count, sizeof *touched);
    for (const struct core *core = topology->cores; core < topology->cores + topology->core_count; core++) {
        merit[core->socket] += !core->taken;
        touched[core->socket] |= core->taken;
    }
    for (uint32_t socket = 0; socket < topology->socket_count; socket++)
        merit[socket] = touched[socket] ? merit[socket] : UINT32_MAX;
    while (chosen->count < count) {
        uint32_t best = 0;
        for (uint32_t socket = 1; socket < topology->socket_count; socket++)
            best = merit[socket] > merit[best] ? socket : best;
        if (merit[best] == 0)
            return false;
        merit[best] = 0;
        for (uint32_t i = 0; i < topology->core_count && chosen->count < count; i++)
            if (topology->cores[i].socket == best && !topology->cores[i].taken)
                ids_add(chosen, i);
    }
    return true;
}

static bool overlap(const struct ids *a, const struct ids *b)
{
    for (uint32_t i = 0; i < a->count; i++)
        for (uint32_t k = 0; k < b->count; k++)
            if (a->items[i] == b->items[k])
                return true;
    return false;
}

/* The nodes give a core in turn, so that each of a job's cards has some near it. */
static void choose_near(const struct topology *topology, uint32_t count, const struct ids *near, struct ids *chosen)
{
    for (uint32_t turn = 0, misses = 0; chosen->count < count && misses < near->count; turn++) {
        const struct ids node = { &near->items[turn % near->count], 1 };
        bool found = false;
        for (uint32_t i = 0; !found && i < topology->core_count; i++)
            found = !topology->cores[i].taken && overlap(&topology->cores[i].nodes, &node) && ids_add(chosen, i);
        misses = found ? 0 : misses + 1;
    }
}

static bool choose(const struct topology *topology, const struct binding *binding, uint32_t count,
                   const struct ids *near, struct ids *chosen)
{
    const struct ids *places = &binding->places;
    if (binding->strategy == BINDING_EXPLICIT) {
        for (uint32_t i = 0; i < places->count; i += 2)
            if (!choose_from(topology, find_core(topology, &places->items[i]), 1, 1, chosen))
                return false;
        return true;
    }
    if (places->count)
        return choose_from(topology, find_core(topology, places->items), count, binding->step, chosen);
    if (binding->strategy == BINDING_LINEAR) {
        choose_near(topology, count, near, chosen);
        return choose_packed(topology, count, chosen);
    }
    for (int anywhere = 0; anywhere < 2; anywhere++) /* a stride starts near if it can */
        for (uint32_t first = 0; first < topology->core_count; first++)
            if ((anywhere || overlap(&topology->cores[first].nodes, near)) &&
                choose_from(topology, first, count, binding->step, chosen))
                return true;
    return false;
}

bool topology_choose(const struct topology *topology, const struct binding *binding, uint32_t slots,
                     const struct ids *near, struct ids *ret_cpus)
{
    AUTO(ids_free) struct ids chosen = { 0 };
    if (!choose(topology, binding, binding->count ? binding->count : slots, near, &chosen))
        return false;
    for (uint32_t i = 0; i < chosen.count; i++)
        for (uint32_t k = 0; k < topology->cores[chosen.items[i]].cpus.count; k++)
            ids_add(ret_cpus, topology->cores[chosen.items[i]].cpus.items[k]);
    return true;
}

/* A copy that borrows all but its array of cores, which the caller frees. With NULL, every core is free. */
static struct topology narrow(const struct topology *topology, const struct ids *among)
{
    struct topology copy = *topology;
    copy.cores = xcalloc(topology->core_count + 1, sizeof *copy.cores);
    for (uint32_t i = 0; i < topology->core_count; i++) {
        copy.cores[i] = topology->cores[i];
        copy.cores[i].taken = among && (copy.cores[i].taken || !overlap(&copy.cores[i].cpus, among));
    }
    return copy;
}

bool topology_choose_among(const struct topology *topology, const struct binding *binding, uint32_t slots,
                           const struct ids *among, struct ids *ret_cpus)
{
    struct topology copy = narrow(topology, among);
    bool found = topology_choose(&copy, binding, slots, &(struct ids){ 0 }, ret_cpus);
    free(copy.cores);
    return found;
}

bool topology_could_meet(const struct topology *topology, const struct binding *binding, uint32_t slots)
{
    AUTO(ids_free) struct ids cpus = { 0 };
    return topology_choose_among(topology, binding, slots, NULL, &cpus);
}

void topology_mark(struct topology *topology, const struct ids *cpus, bool taken, bool booked)
{
    for (struct core *core = topology->cores; core < topology->cores + topology->core_count; core++) {
        if (overlap(&core->cpus, cpus)) {
            core->taken += taken ? 1 : -1U;
            core->chosen += booked ? 0 : taken ? 1 : -1U;
        }
    }
}

void topology_list_cpus(const struct topology *topology, const struct ids *places, struct ids *ret)
{
    uint32_t place = 0;
    for (const struct core *core = topology->cores; core < topology->cores + topology->core_count; core++)
        for (uint32_t i = 0; i < core->cpus.count; i++)
            if (ids_contain(places, place++))
                ids_add(ret, core->cpus.items[i]);
}

void topology_list_nodes(const struct topology *topology, const struct ids *cpus, struct ids *ret)
{
    for (const struct core *core = topology->cores; core < topology->cores + topology->core_count; core++)
        for (uint32_t i = 0; i < core->nodes.count && (cpus->count == 0 || overlap(&core->cpus, cpus)); i++)
            ids_add(ret, core->nodes.items[i]);
}

static bool is_used(const struct core *core, uint32_t thread, const struct ids *cpus)
{
    return cpus ? overlap(&(struct ids){ &core->cpus.items[thread], 1 }, cpus) : core->taken > 0;
}

char *topology_describe(const struct topology *topology, const struct ids *cpus)
{
    struct buf text = { 0 };
    size_t socket_at = 0;
    for (const struct core *core = topology->cores; core < topology->cores + topology->core_count; core++) {
        bool used = true;
        for (uint32_t i = 0; i < core->cpus.count; i++)
            used &= is_used(core, i, cpus);
        if (core->number == 0) {
            socket_at = text.size;
            buf_putc(&text, 's');
        }
        if (!used && socket_at < text.size)
            text.data[socket_at] = 'S';
        buf_putc(&text, used ? 'c' : 'C');
        for (uint32_t i = 0; core->cpus.count > 1 && i < core->cpus.count; i++)
            buf_putc(&text, is_used(core, i, cpus) ? 't' : 'T');
    }
    return buf_take(&text);
}

static uint32_t first_node(const struct core *core)
{
    return core->nodes.count ? core->nodes.items[0] : 0;
}

char *topology_describe_layout(const struct topology *topology)
{
    struct buf text = { 0 };
    for (const struct core *core = topology->cores; core < topology->cores + topology->core_count; core++) {
        bool is_first = core == topology->cores;
        buf_printf(&text, "%s%s%s%s", core->number == 0 ? "S" : "",
                   is_first || first_node(core) != first_node(core - 1) ? "N" : "",
                   core->l3 && (is_first || core->l3 != core[-1].l3) ? "X" : "",
                   core->l2 && (is_first || core->l2 != core[-1].l2) ? "Y" : "");
        buf_putc(&text, (core->efficient ? "Ee" : "Cc")[core->chosen]);
        for (uint32_t i = 0; i < core->cpus.count; i++)
            buf_putc(&text, 'T');
    }
    return buf_take(&text);
}

char *topology_name_cores(const struct topology *topology, const struct ids *cpus)
{
    struct buf text = { 0 };
    for (const struct core *core = topology->cores; core < topology->cores + topology->core_count; core++)
        if (overlap(&core->cpus, cpus))
            buf_printf(&text, "%s%u,%u", text.size ? ":" : "", core->socket, core->number);
    return buf_take(&text);
}
