#include "depend.h"

#include "accounting.h"
#include "actions.h"
#include "base/number.h"
#include "base/pattern.h"
#include "finished.h"
#include "verdicts.h"

void dependencies_free(struct dependencies *dependencies)
{
    ids_free(&dependencies->jobs);
    ids_free(&dependencies->arrays);
    ids_free(&dependencies->required);
}

static int resolve(const struct master *master, const char *owner, const struct strv *references, struct ids *ret,
                   struct error *err)
{
    EACH (char, reference, references) {
        const struct job *job;
        uint32_t id = 0;
        if (parse_u32(reference, &id)) {
            if (job_find(master, id))
                ids_add(ret, id);
        } else if (strchr(DIGITS, *reference) && reference[strspn(reference, DIGITS)] == '.') {
            return error_set(err, -ENOENT, "denied: job \"%s\" not found", reference);
        } else {
            while ((job = idmap_next(&master->jobs, &id)))
                if (streq(job_owner(job), owner) &&
                    (streq(reference, job->name) || pattern_match(reference, job->name)))
                    ids_add(ret, id);
        }
    }
    return 0;
}

/* Unlike the other lists, this one may name jobs that have ended, and must name something. */
static int resolve_required(const struct master *master, const char *owner, const struct strv *references,
                            struct ids *ret, struct error *err)
{
    EACH (char, reference, references) {
        AUTO(ids_free) struct ids found = { 0 };
        const struct finished *entry;
        uint32_t id;
        if (resolve(master, owner, &(struct strv){ (char *[]){ reference, NULL }, 1 }, &found, err) < 0)
            return -ENOENT;
        if (parse_u32(reference, &id) && verdict_of(master, id) != VERDICT_UNKNOWN)
            ids_add(&found, id);
        id = 0;
        TAILQ_FOREACH (entry, &master->finished, link) /* of those that have ended, only the latest counts */
            id = streq(entry->owner, owner) && pattern_match(reference, entry->name) ? entry->job : id;
        if (found.count == 0 && id == 0)
            return error_set(err, -ENOENT, "denied: -hold_jid_ok: neither job \"%s\" nor its end is known", reference);
        if (found.count == 0)
            ids_add(ret, id);
        for (uint32_t i = 0; i < found.count; i++)
            ids_add(ret, found.items[i]);
    }
    return 0;
}

int depend_resolve(const struct master *master, const struct job_spec *spec, struct dependencies *ret,
                   struct error *err)
{
    const char *owner = spec->request.owner.user;
    AUTO(ranges_free) struct ranges tasks = { 0 };
    if (resolve(master, owner, &spec->after_jobs, &ret->jobs, err) < 0 ||
        resolve(master, owner, &spec->after_tasks, &ret->arrays, err) < 0 ||
        resolve_required(master, owner, &spec->after_success, &ret->required, err) < 0)
        return -ENOENT;
    if (spec->after_tasks.count == 0)
        return 0;
    if (!spec->tasks)
        return error_set(err, -EINVAL,
                         "Can only specify \"-hold_jid_ad\" option with an array job (using \"-t\" option)");
    if (ranges_parse(spec->tasks, RANGE_TASKS, &tasks, err) < 0)
        return -EINVAL;
    struct range hull = ranges_hull(&tasks);
    for (uint32_t i = 0; i < ret->arrays.count; i++) {
        const struct job *other = job_find(master, ret->arrays.items[i]);
        if (other->array.first != hull.first || other->array.last != hull.last)
            return error_set(err, -EINVAL,
                             "This array job must have the same range of sub-tasks as the dependent array job "
                             "specified with -hold_jid_ad");
    }
    return 0;
}

/* A task stands for the ids up to the next one. These are the tasks of `to` that overlap some of `from`. */
static struct range overlapping(struct range tasks, const struct job *from, const struct job *to)
{
    uint32_t first = tasks.first > to->array.step ? tasks.first - to->array.step + 1 : 1;
    return (struct range){ first, (uint32_t)MIN((uint64_t)tasks.last + from->array.step - 1, RANGE_MAX), 1 };
}

static void refresh_task_holds(struct master *master, struct job *job, struct range window)
{
    const struct ids *predecessors = &job->extras->task_predecessors;
    taskmap_change(&job->tasks, window, 0, TASK_HOLD_ARRAY);
    for (uint32_t i = 0; i < predecessors->count; i++) {
        const struct job *other = job_find(master, predecessors->items[i]);
        struct range reach = overlapping(window, job, other);
        for (const struct task_span *span = other->tasks.spans; span < other->tasks.spans + other->tasks.count; span++)
            if (span->first <= reach.last && span->last >= reach.first)
                taskmap_change(&job->tasks, overlapping((struct range){ span->first, span->last, 1 }, other, job),
                               TASK_HOLD_ARRAY, 0);
    }
}

void depend_attach(struct master *master, struct job *job, const struct dependencies *dependencies)
{
    if (dependencies->jobs.count == 0 && dependencies->arrays.count == 0 && dependencies->required.count == 0)
        return;
    ids_extend(&job_extras(job)->required, &dependencies->required);
    ids_extend(&job_extras(job)->predecessors, &dependencies->jobs);
    ids_extend(&job->extras->task_predecessors, &dependencies->arrays);
    depend_link(master, job);
}

static void link_to(struct master *master, const struct job *job, struct ids *predecessors, bool by_task)
{
    for (uint32_t i = predecessors->count; i-- > 0;) {
        struct job *other = job_find(master, predecessors->items[i]);
        if (other)
            ids_add(by_task ? &job_extras(other)->task_successors : &job_extras(other)->successors, job_id(job));
        else
            ids_remove(predecessors, predecessors->items[i]);
    }
}

/* One that failed stays in the list, and so keeps the job from starting until it is ended. */
static void check_required(struct master *master, struct job *job)
{
    struct ids *required = &job->extras->required;
    for (uint32_t i = required->count; i-- > 0;) {
        const struct job *other = job_find(master, required->items[i]);
        if (other && other->tasks.count)
            continue;
        if (verdict_of(master, required->items[i]) == VERDICT_SUCCESS)
            ids_remove(required, required->items[i]);
        else
            ids_push(&master->doomed_jobs, job_id(job));
    }
}

void depend_end_doomed(struct master *master)
{
    while (master->doomed_jobs.count) {
        struct job *job = job_find(master, master->doomed_jobs.items[--master->doomed_jobs.count]);
        const struct ids *required = job && job->extras ? &job->extras->required : &(struct ids){ 0 };
        uint32_t i = 0;
        while (i < required->count && job_find(master, required->items[i]))
            i++;
        if (!job || i == required->count)
            continue;
        AUTO(freep) char *reason = xasprintf("job %u, whose success it waited for, failed", required->items[i]);
        account_unrun(master, job, reason);
        job_delete(master, job, "qmaster", reason);
    }
}

/* The spool need not be told when a predecessor ends: this works it out again after a restart. */
void depend_link(struct master *master, struct job *job)
{
    if (!job->extras)
        return;
    for (uint32_t i = 0; i < job->extras->required.count; i++)
        ids_add(&job->extras->predecessors, job->extras->required.items[i]);
    check_required(master, job);
    link_to(master, job, &job->extras->predecessors, false);
    link_to(master, job, &job->extras->task_predecessors, true);
    refresh_task_holds(master, job, ALL_TASKS);
}

/* Takes the job out of one list of each of its neighbours. */
static void unlink_from(struct master *master, const struct job *job, struct ids *neighbours, size_t list_offset)
{
    for (uint32_t i = 0; i < neighbours->count; i++) {
        struct job *other = job_find(master, neighbours->items[i]);
        ids_remove((struct ids *)((char *)other->extras + list_offset), job_id(job));
        check_required(master, other);
        job_reconsider(master, other);
    }
    ids_free(neighbours);
}

/* Of these jobs and all that they wait for, one that waits for `goal` itself; or 0. */
static uint32_t find_waiting_for(const struct master *master, const struct dependencies *from, uint32_t goal)
{
    AUTO(ids_free) struct ids open = { 0 };
    AUTO(map_free) struct map seen = { 0 };
    ids_extend(&open, &from->jobs);
    ids_extend(&open, &from->arrays);
    ids_extend(&open, &from->required);
    while (open.count) {
        uint32_t id = open.items[--open.count];
        const struct job *job = job_find(master, id);
        if (!job || !job->extras || map_put_bytes(&seen, &id, sizeof id, &seen))
            continue;
        uint32_t first = open.count;
        ids_extend(&open, &job->extras->predecessors);
        ids_extend(&open, &job->extras->task_predecessors);
        for (uint32_t i = first; i < open.count; i++)
            if (open.items[i] == goal)
                return id;
    }
    return 0;
}

int depend_resolve_change(const struct master *master, const struct job *job, const struct job_spec *spec,
                          struct depend_kinds changed, struct dependencies *ret, struct error *err)
{
    struct job_spec lists = { .request.owner = spec->request.owner, .tasks = spec->tasks };
    lists.after_jobs = changed.jobs ? spec->after_jobs : lists.after_jobs;
    lists.after_tasks = changed.arrays ? spec->after_tasks : lists.after_tasks;
    lists.after_success = changed.required ? spec->after_success : lists.after_success;
    if (depend_resolve(master, &lists, ret, err) < 0)
        return -EINVAL;
    if (ids_remove(&ret->jobs, job_id(job)) || ids_remove(&ret->arrays, job_id(job)) ||
        ids_remove(&ret->required, job_id(job)))
        return error_set(err, -ELOOP, "denied: job \"%u\" may not be its own jobnet predecessor", job_id(job));
    uint32_t other = find_waiting_for(master, ret, job_id(job));
    if (other)
        return error_set(err, -ELOOP, "job %u dependency change would generate a dependency cycle with job %u",
                         job_id(job), other);
    if (job->extras && !changed.jobs) {
        ids_extend(&ret->jobs, &job->extras->predecessors);
        for (uint32_t i = 0; changed.required && i < job->extras->required.count; i++)
            ids_remove(&ret->jobs, job->extras->required.items[i]);
    }
    if (job->extras && !changed.arrays)
        ids_extend(&ret->arrays, &job->extras->task_predecessors);
    if (job->extras && !changed.required)
        ids_extend(&ret->required, &job->extras->required);
    return 0;
}

void depend_replace(struct master *master, struct job *job, const struct dependencies *dependencies)
{
    if (job->extras) {
        unlink_from(master, job, &job->extras->predecessors, offsetof(struct job_extras, successors));
        unlink_from(master, job, &job->extras->task_predecessors, offsetof(struct job_extras, task_successors));
        ids_free(&job->extras->required);
        refresh_task_holds(master, job, ALL_TASKS);
    }
    depend_attach(master, job, dependencies);
}

void depend_unlink(struct master *master, struct job *job)
{
    if (!job->extras)
        return;
    ids_free(&job->extras->required);
    unlink_from(master, job, &job->extras->predecessors, offsetof(struct job_extras, successors));
    unlink_from(master, job, &job->extras->successors, offsetof(struct job_extras, predecessors));
    unlink_from(master, job, &job->extras->task_predecessors, offsetof(struct job_extras, task_successors));
    unlink_from(master, job, &job->extras->task_successors, offsetof(struct job_extras, task_predecessors));
}

void depend_tasks_finished(struct master *master, const struct job *job, struct range tasks)
{
    for (uint32_t i = 0; job->extras && i < job->extras->task_successors.count; i++) {
        struct job *other = job_find(master, job->extras->task_successors.items[i]);
        refresh_task_holds(master, other, overlapping(tasks, job, other));
        job_reconsider(master, other);
    }
}
