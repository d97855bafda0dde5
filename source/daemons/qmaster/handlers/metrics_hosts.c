#include "handlers/metrics_hosts.h"

#include "sched/describe.h"

#include <math.h>

#define CLOSING (INSTANCE_DISABLED | INSTANCE_SUSPENDED | INSTANCE_CALENDAR_DISABLED | INSTANCE_CALENDAR_SUSPENDED)
#define FAULTY (INSTANCE_ERROR | INSTANCE_AMBIGUOUS)

struct sums {
    double cluster[CLUSTER_VALUES], conditions[HOST_CONDITIONS];
    struct map queues; /* of arrays by enum slot_value */
};

static enum host_condition condition_of_host(const struct core *core, const struct node *node)
{
    static const enum host_condition conditions[CLOSURE_KINDS] = {
        [CLOSURE_UNKNOWN] = CONDITION_DOWN,        [CLOSURE_UNCHECKED] = CONDITION_SICK,
        [CLOSURE_SICK] = CONDITION_SICK,           [CLOSURE_REBOOT_PENDING] = CONDITION_REBOOTING,
        [CLOSURE_REBOOTING] = CONDITION_REBOOTING, [CLOSURE_REBOOT_FAILED] = CONDITION_FAILED,
        [CLOSURE_POWERING_OFF] = CONDITION_OFF,    [CLOSURE_OFF] = CONDITION_OFF,
        [CLOSURE_POWERING_ON] = CONDITION_OFF,     [CLOSURE_POWER_FAILED] = CONDITION_FAILED,
    };
    AUTO(closures_free) struct vec closures = { 0 };
    enum host_condition condition = CONDITION_OK;
    core_list_host_closures(core, node_name(node), &closures);
    EACH (struct closure, closure, &closures)
        condition = MAX(condition, conditions[closure->kind]);
    return condition;
}

static bool is_faulty(const struct core *core, const struct node *node, enum host_condition condition)
{
    uint32_t disabled = 0;
    if (condition < CONDITION_ERROR || condition == CONDITION_REBOOTING || condition == CONDITION_OFF)
        return false;
    EACH (struct instance, instance, node_instances(node)) {
        AUTO(closures_free) struct vec closures = { 0 };
        core_list_queue_closures(core, instance, &closures);
        EACH (struct closure, closure, &closures)
            disabled += closure->kind == CLOSURE_DISABLED;
    }
    return disabled < node_instances(node)->count;
}

static void add_instance(struct sums *sums, const struct instance *instance, uint32_t most, double host[HOST_VALUES])
{
    double *queue = map_get(&sums->queues, instance_values(instance)->name);
    uint32_t busy = instance_slot_use(instance).busy, slots = MIN(instance_values(instance)->slots, most);
    if (!queue)
        map_put(&sums->queues, instance_values(instance)->name, queue = xcalloc(SLOT_VALUES, sizeof *queue));
    host[HOST_USED] += busy;
    queue[SLOTS_USED] += busy;
    if (instance_state(instance) & INSTANCE_ORPHANED)
        return;
    queue[SLOTS_TOTAL] += slots;
    queue[SLOTS_CLOSED] += instance_state(instance) ? slots - MIN(slots, busy) : 0;
}

static void describe_host(struct core *core, const struct node *node, struct sums *sums, double host[HOST_VALUES])
{
    uint32_t total = sched_node_slots(core_sched(core), node), states = 0, count = 0, closed = 0;
    uint64_t open_slots = 0;
    bool in_service = false; /* which a load alarm does not end */
    EACH (struct instance, instance, node_instances(node)) {
        uint32_t state = instance_state(instance);
        add_instance(sums, instance, total, host);
        if (state & INSTANCE_ORPHANED)
            continue;
        states |= state;
        count++;
        closed += (state & CLOSING) != 0;
        open_slots += state ? 0 : instance_values(instance)->slots;
        in_service |= !(state & (CLOSING | FAULTY | INSTANCE_UNKNOWN)) && instance_values(instance)->slots;
    }
    enum host_condition condition = states & FAULTY   ? CONDITION_ERROR
                                    : closed == 0     ? CONDITION_OK
                                    : closed == count ? CONDITION_CLOSED
                                                      : CONDITION_PARTLY_CLOSED;
    bool is_up = count ? !(states & INSTANCE_UNKNOWN) : node_is_up(node); /* a simulated one has only its queues */
    condition = is_up ? condition : CONDITION_DOWN;
    if (states || count == 0) /* whatever qmaster holds against a host shows as a state of its queues */
        condition = MAX(condition, condition_of_host(core, node));
    host[HOST_CONDITION] = condition;
    host[HOST_IS_UP] = is_up;
    host[HOST_IN_SERVICE] = in_service;
    host[HOST_IS_FAULTY] = is_faulty(core, node, condition);
    host[HOST_TOTAL] = MAX(total, host[HOST_USED]); /* queues that overlap can take more together */
    host[HOST_LOAD] = sched_node_load(core_sched(core), node, "np_load_avg");
    host[HOST_MEMORY_USED] = sched_node_load(core_sched(core), node, "mem_used");
    host[HOST_MEMORY] = sched_node_load(core_sched(core), node, "mem_total");
    sums->conditions[condition]++;
    sums->cluster[SLOTS_TOTAL] += host[HOST_TOTAL];
    sums->cluster[SLOTS_USED] += host[HOST_USED];
    sums->cluster[SLOTS_CLOSED] += MAX(0, total - MAX((double)open_slots, host[HOST_USED]));
    sums->cluster[CLUSTER_MEMORY_USED] += isnan(host[HOST_MEMORY_USED]) ? 0 : host[HOST_MEMORY_USED];
    sums->cluster[CLUSTER_MEMORY] += isnan(host[HOST_MEMORY]) ? 0 : host[HOST_MEMORY];
}

void metrics_send_hosts(struct metric_sink *sink, struct core *core)
{
    struct sums sums = { .cluster[CLUSTER_STOPPED] = core_totals(core).scheduler_paused };
    MAP_EACH (const void, queue, &core_catalog(core)->objects[KIND_QUEUE])
        map_put(&sums.queues, object_name(queue), xcalloc(SLOT_VALUES, sizeof(double)));
    EACH (struct node, node, sched_nodes(core_sched(core))) {
        double host[HOST_VALUES] = { 0 };
        if (sink->request->host && !streq(sink->request->host, node_name(node)))
            continue;
        describe_host(core, node, &sums, host);
        metric_send(sink, FAMILY_HOST, node_name(node), host, sizeof host);
        if (host[HOST_CONDITION] != CONDITION_OK && host[HOST_CONDITION] != CONDITION_OFF)
            metric_send(sink, FAMILY_TROUBLE, node_name(node), host, sizeof host);
    }
    MAP_EACH (const void, queue, &core_catalog(core)->objects[KIND_QUEUE])
        metric_send(sink, FAMILY_CAPACITY, object_name(queue), map_get(&sums.queues, object_name(queue)),
                    SLOT_VALUES * sizeof(double));
    MAP_EACH (double, values, &sums.queues)
        free(values);
    map_free(&sums.queues);
    metric_send(sink, FAMILY_CLUSTER, NULL, sums.cluster, sizeof sums.cluster);
    metric_send(sink, FAMILY_HOSTS, NULL, sums.conditions, sizeof sums.conditions);
}
