#include "topology/topology.h"

#include <hwloc.h>

#define NO_CORE UINT32_MAX

static void list_bits(hwloc_const_bitmap_t bits, struct ids *out)
{
    for (int bit = hwloc_bitmap_first(bits); bit >= 0; bit = hwloc_bitmap_next(bits, bit))
        ids_push(out, (uint32_t)bit);
}

static void add_core(struct topology *topology, const struct hwloc_obj *object, bool new_socket)
{
    struct core *core = &topology->cores[topology->core_count];
    topology->socket_count += new_socket;
    *core = (struct core){ .socket = topology->socket_count - 1, .number = new_socket ? 0 : core[-1].number + 1 };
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
            add_core(ret, core, ret->core_count == 0 || own != socket);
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

bool topology_could_meet(const struct topology *topology, const struct binding *binding, uint32_t slots)
{
    AUTO(freep) struct core *cores = xcalloc(topology->core_count + 1, sizeof *cores);
    AUTO(ids_free) struct ids cpus = { 0 };
    struct topology idle = *topology;
    idle.cores = cores;
    for (uint32_t i = 0; i < topology->core_count; i++) {
        cores[i] = topology->cores[i];
        cores[i].taken = false;
    }
    return topology_choose(&idle, binding, slots, &(struct ids){ 0 }, &cpus);
}

void topology_mark(struct topology *topology, const struct ids *cpus, bool taken)
{
    for (struct core *core = topology->cores; core < topology->cores + topology->core_count; core++)
        if (overlap(&core->cpus, cpus))
            core->taken = taken;
}

char *topology_describe(const struct topology *topology, const struct ids *cpus)
{
    struct buf text = { 0 };
    size_t socket_at = 0;
    for (const struct core *core = topology->cores; core < topology->cores + topology->core_count; core++) {
        bool used = cpus ? overlap(&core->cpus, cpus) : core->taken;
        if (core->number == 0) {
            socket_at = text.size;
            buf_putc(&text, 's');
        }
        if (!used && socket_at < text.size)
            text.data[socket_at] = 'S';
        buf_putc(&text, used ? 'c' : 'C');
        for (uint32_t i = 0; core->cpus.count > 1 && i < core->cpus.count; i++)
            buf_putc(&text, used ? 't' : 'T');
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
