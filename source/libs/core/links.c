#include "core/links.h"

struct barrier *barrier_find(const struct core *core, uint32_t id)
{
    return id & BARRIER_BIT ? idmap_get(&core->barriers, id & RANGE_MAX) : NULL;
}

struct links *links_of(const struct core *core, uint32_t id)
{
    struct barrier *barrier = barrier_find(core, id);
    struct job *job = id & BARRIER_BIT ? NULL : job_find(core, id);
    return barrier ? &barrier->links : job && job->extras ? &job->extras->links : NULL;
}

bool link_is_gone(const struct core *core, uint32_t id)
{
    const struct barrier *barrier = barrier_find(core, id);
    return id & BARRIER_BIT ? !barrier || barrier->over : !job_find(core, id);
}

bool link_awaits_end(const struct core *core, uint32_t successor, uint32_t id)
{
    const struct links *links = links_of(core, successor);
    return links && (ids_contain(&links->predecessors, id) || ids_contain(&links->required, id) ||
                     ids_contain(&links->fallible, id));
}

bool link_awaits_tasks(const struct core *core, uint32_t successor, uint32_t id)
{
    const struct links *links = links_of(core, successor);
    return links && (ids_contain(&links->arrays, id) || ids_contain(&links->required_arrays, id));
}

void notice_free(struct core *core, struct notice *notice)
{
    TAILQ_REMOVE(&core->notices, notice, link);
    ids_free(&notice->successors);
    free(notice);
}

void notice_post(struct core *core, uint32_t cause, uint32_t failed, const struct ids *successors, bool drops_barrier)
{
    struct notice *notice = xmalloc(sizeof *notice);
    *notice = (struct notice){ cause, failed, .drops_barrier = drops_barrier };
    ids_extend(&notice->successors, successors);
    TAILQ_INSERT_TAIL(&core->notices, notice, link);
}

void barrier_end(struct core *core, struct barrier *barrier)
{
    if (!barrier->over)
        notice_post(core, barrier->id, barrier->links.failed, &barrier->links.successors, true);
    barrier->over = true;
}

void barrier_release(struct core *core, uint32_t id)
{
    struct barrier *barrier = barrier_find(core, id);
    if (barrier && --barrier->waiters == 0)
        barrier_end(core, barrier);
}

void links_empty(struct core *core, struct ids *list)
{
    while (list->count && list->items[list->count - 1] & BARRIER_BIT)
        barrier_release(core, list->items[--list->count]);
    ids_free(list);
}

void links_free(struct links *links)
{
    for (enum dependency_kind kind = 0; kind < DEPENDENCY_KINDS; kind++)
        ids_free(links_list(links, kind));
    ids_free(&links->failed_arrays);
    ids_free(&links->successors);
    ids_free(&links->array_successors);
}

void barrier_free(struct core *core, struct barrier *barrier)
{
    if (barrier->key && map_get(&core->chains, barrier->key) == barrier)
        map_remove(&core->chains, barrier->key);
    idmap_set(&core->barriers, barrier->id & RANGE_MAX, NULL);
    links_free(&barrier->links);
    taskset_free(&barrier->tasks);
    free(barrier->key);
    free(barrier);
}

struct barrier *barrier_new(struct core *core, uint32_t number)
{
    struct barrier *barrier = xcalloc(1, sizeof *barrier);
    barrier->id = number | BARRIER_BIT;
    idmap_set(&core->barriers, number, barrier);
    return barrier;
}
