#include "core/relatives.h"

static void push_all(struct ids *open, const struct ids *list, uint32_t by)
{
    for (uint32_t i = 0; i < list->count; i++) {
        ids_push(open, list->items[i]);
        ids_push(open, by);
    }
}

uint32_t relatives_find_cycle(const struct core *core, const struct job *job, const struct dependencies *dependencies)
{
    AUTO(ids_free) struct ids open = { 0 }; /* each with the job that waits for it */
    AUTO(map_free) struct map seen = { 0 };
    bool is_awaited = job->extras && job->extras->links.successors.count + job->extras->links.array_successors.count;
    for (enum dependency_kind kind = 0; kind < DEPENDENCY_KINDS; kind++)
        push_all(&open, &dependencies->jobs[kind], job_id(job));
    EACH (struct gathering, gathering, &dependencies->gatherings) {
        push_all(&open, &gathering->members, job_id(job));
        push_all(&open, &(struct ids){ (uint32_t[]){ gathering->base }, 1 }, job_id(job));
    }
    while (open.count) {
        uint32_t by = open.items[--open.count], id = open.items[--open.count];
        struct links *links = links_of(core, id);
        if (id == job_id(job))
            return by;
        if (!is_awaited || !links || map_put_bytes(&seen, &id, sizeof id, &seen))
            continue;
        for (enum dependency_kind kind = 0; kind < DEPENDENCY_KINDS; kind++)
            push_all(&open, links_list(links, kind), id & BARRIER_BIT ? by : id);
    }
    return 0;
}

/* Adds the jobs that are reached through barriers alone. Forwards, it only matters whether the kind is of tasks. */
static void add_neighbours(const struct core *core, const struct job *job, enum dependency_kind kind, bool forwards,
                           struct ids *found)
{
    AUTO(ids_free) struct ids open = { 0 };
    AUTO(map_free) struct map seen = { 0 };
    bool of_tasks = dependency_is_of_tasks(kind);
    if (job->extras)
        ids_push(&open, job_id(job));
    while (open.count) {
        uint32_t id = open.items[--open.count];
        struct links *links = links_of(core, id);
        const struct ids *list = !forwards  ? links_list(links, id & BARRIER_BIT ? barrier_kind(kind) : kind)
                                 : of_tasks ? &links->array_successors
                                            : &links->successors;
        for (uint32_t i = 0; i < list->count; i++) {
            uint32_t other = list->items[i];
            if (link_is_gone(core, other) ||
                (forwards && !(of_tasks ? link_awaits_tasks : link_awaits_end)(core, other, id)))
                continue;
            if (!(other & BARRIER_BIT))
                ids_push(found, other);
            else if (!map_put_bytes(&seen, &other, sizeof other, &seen))
                ids_push(&open, other);
        }
    }
    ids_sort(found);
}

struct ids relatives_list(const struct core *core, const struct job *job, enum dependency_kind kind)
{
    struct ids found = { 0 };
    add_neighbours(core, job, kind, false, &found);
    return found;
}

struct relatives core_relatives(const struct core *core, const struct job *job)
{
    struct relatives relatives = { .predecessors = relatives_list(core, job, AFTER_JOBS),
                                   .task_predecessors = relatives_list(core, job, AFTER_TASKS) };
    add_neighbours(core, job, AFTER_SUCCESS, false, &relatives.predecessors);
    add_neighbours(core, job, AFTER_FAILURE, false, &relatives.predecessors);
    add_neighbours(core, job, AFTER_TASK_SUCCESS, false, &relatives.task_predecessors);
    add_neighbours(core, job, AFTER_JOBS, true, &relatives.successors);
    add_neighbours(core, job, AFTER_TASKS, true, &relatives.task_successors);
    return relatives;
}
