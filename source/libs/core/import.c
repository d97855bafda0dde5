/* Taking over what waits in another cluster. A job comes with a system hold. TASK_IMPORTED marks the tasks that have it
 * for no other reason, and only those are released together. */
#include "core/admit.h"
#include "core/advances.h"
#include "core/arrivals.h"
#include "core/blame.h"
#include "core/finish.h"
#include "core/job.h"
#include "core/lifecycle.h"
#include "core/output.h"
#include "core/queues.h"
#include "core/setbacks.h"

#define RELEASES_A_STEP 64

struct importing {
    struct operation operation;
    struct import import;
    struct buf scripts;
    size_t script_at;
    uint32_t queue, reservation, job; /* the next of each */
    bool admits;                      /* that job is in the admission */
    struct admission admission;
    struct ids refused;
    uint32_t released, still_held;
};

static struct arrival arrival_of(const struct imported_job *old)
{
    return (struct arrival){ ARRIVAL_JOB, old->id, old->submitted_usec, old->spec.request.owner.user, old->spec.name };
}

static bool are_ranges(const struct vec *groups)
{
    EACH (struct task_group, group, groups)
        if (!group->first || !group->step || group->first > group->last || group->last > RANGE_MAX)
            return false;
    return true;
}

static bool has_a_waiting_task(const struct imported_job *old)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    const struct task_group *first = old->waiting.items[0];
    return ranges_parse(text_or(old->spec.tasks, "1"), RANGE_TASKS, &tasks, &(struct error){ 0 }) == 0 &&
           ranges_contain(&tasks, first->first);
}

static bool is_well_formed(const struct importing *own, const struct imported_job *old)
{
    const struct identity *owner = &old->spec.request.owner;
    if (!old->id || old->id > RANGE_MAX || !are_ranges(&old->waiting) || !are_ranges(&old->held) ||
        !are_ranges(&old->started) || own->script_at + old->spec.script_size > own->scripts.size)
        return false;
    return old->waiting.count == 0 || (old->submitted_usec && owner->user && owner->group && owner->host &&
                                       !old->spec.interaction && has_a_waiting_task(old));
}

/* The old cluster has gone on, and the copies of the tasks that it runs must not run too. */
static uint32_t revisit(struct core *core, const struct importing *own, const struct imported_job *old)
{
    struct job *job = arrived_job(core, old->id);
    uint32_t code = REPLY_IMPORTED_BEFORE;
    EACH (struct task_group, group, &old->started) {
        if (!job || !taskset_first(&job->tasks, task_group_range(group), 0, 0))
            continue;
        code = REPLY_IMPORT_OVERTAKEN;
        if (!own->import.verify_only) {
            tasks_hold(core, job, task_group_range(group), TASK_HOLD_SYSTEM, 0);
            job_touch(core, job);
        }
    }
    return code;
}

/* The number of a predecessor that was refused may be another job's. Says whether there was none such. */
static bool link_to(const struct importing *own, const struct core *core, const struct ids *wanted, struct ids *out)
{
    bool all = true;
    for (uint32_t i = 0; i < wanted->count; i++) {
        uint32_t id = wanted->items[i];
        if (ids_contain(&own->refused, id))
            all = false;
        else if (id <= RANGE_MAX && (arrived_job(core, id) || !job_find(core, id)))
            ids_push(out, id);
    }
    return all;
}

/* What the names in its dependencies stand for was settled in the old cluster, so nothing is left to resolve. */
static void begin_admission(struct core *core, struct importing *own, struct imported_job *old)
{
    struct admission *admission = &own->admission;
    struct ids *lists = admission->resolution.dependencies.jobs;
    AUTO(freep) struct job_spec *spec = object_copy(&job_spec_type, &old->spec);
    *admission = (struct admission){ *spec, .holds = TASK_HOLD_SYSTEM, .id = old->id,
                                     .submitted_usec = old->submitted_usec, .resolution.kind = DEPENDENCY_KINDS };
    admission->spec.hold = admission->spec.sync = admission->spec.sync_start = false;
    if (old->spec.script_size)
        buf_append(&admission->script, own->scripts.data + own->script_at, old->spec.script_size);
    bool linked = link_to(own, core, &old->predecessors, &lists[AFTER_JOBS]);
    linked &= link_to(own, core, &old->required, &lists[AFTER_SUCCESS]);
    linked &= link_to(own, core, &old->task_predecessors, &lists[AFTER_TASKS]);
    if (!linked)
        vec_push(&old->held, object_copy(&task_group_type, &(struct task_group){ 1, RANGE_MAX, 1, TASK_HOLD_SYSTEM }));
    own->admits = true;
}

static void set_tasks(struct core *core, struct job *job, const struct imported_job *old)
{
    EACH (struct task_group, group, &old->waiting) {
        tasks_apply(core, job, task_group_range(group), TASK_ARRIVES);
        if (group->state & TASK_RESTARTED)
            tasks_apply(core, job, task_group_range(group), TASK_RESTARTS);
        if (group->state & TASK_ERROR)
            tasks_apply(core, job, task_group_range(group), TASK_FAILS);
    }
    tasks_apply(core, job, ALL_TASKS, TASK_STAYS_BEHIND);
    EACH (struct task_group, group, &old->held)
        tasks_hold(core, job, task_group_range(group), group->state & TASK_HOLDS_OF_PEOPLE, 0);
    EACH (char, entry, &old->errors) {
        uint32_t task = (uint32_t)MIN(strtoul(entry, NULL, 10), RANGE_MAX);
        if (task && taskset_first(&job->tasks, one_task(task), TASK_ERROR, 0))
            setback_note_error(core, job, task, pair_value(entry), 0);
    }
    job_settle(core, job);
}

/* Returns an enum progress, or an error. */
static int import_job(struct core *core, struct importing *own, struct imported_job *old, uint32_t *ret_code,
                      struct error *err)
{
    if (!own->admits && !is_well_formed(own, old))
        return error_refuse(err, REPLY_IMPORT_MALFORMED, "");
    *ret_code = arrival_is_known(core, arrival_of(old)) ? revisit(core, own, old) : REPLY_IMPORTED;
    if (*ret_code != REPLY_IMPORTED || old->waiting.count == 0)
        return STEP_DONE;
    if (job_find(core, old->id))
        return error_refuse(err, REPLY_IMPORT_NUMBER_TAKEN, "%s", job_owner(job_find(core, old->id)));
    if (own->import.verify_only)
        return STEP_DONE;
    if (!own->admits)
        begin_admission(core, own, old);
    int rc = admission_step(core, &own->operation, &own->admission, err);
    if (rc != STEP_DONE)
        return rc;
    core_raise_job_number(core, old->id);
    arrival_note(core, arrival_of(old));
    set_tasks(core, job_find(core, old->id), old);
    return STEP_DONE;
}

static enum progress job_step(struct core *core, struct importing *own)
{
    struct imported_job *old = own->import.jobs.items[own->job];
    struct error err;
    uint32_t code = 0;
    int rc = import_job(core, own, old, &code, &err);
    if (rc > STEP_DONE)
        return (enum progress)rc;
    if (rc < 0) {
        ids_add(&own->refused, old->id);
        reply_error(core, own->operation.caller, &err);
    } else {
        reply(core, own->operation.caller, 0, code, "");
    }
    admission_free(core, &own->admission);
    own->admits = false;
    own->script_at += old->spec.script_size;
    own->job++;
    return STEP_MORE;
}

static void import_reservation(struct core *core, struct importing *own, const struct reservation *old)
{
    struct caller caller = own->operation.caller;
    const struct reservation *other = core_advance(core, old->id);
    struct error err;
    if (advance_has_arrived(core, old) && (!other || advance_has_arrived(core, other)))
        reply(core, caller, 0, REPLY_IMPORTED_BEFORE, "");
    else if (other)
        reply(core, caller, 1, REPLY_IMPORT_NUMBER_TAKEN, "%s", other->request.owner.user);
    else if (!own->import.verify_only && advance_import(core, caller.who, old, &err) < 0)
        reply_error(core, caller, &err);
    else
        reply(core, caller, 0, REPLY_IMPORTED, "");
}

static enum progress import_step(struct core *core, struct operation *operation)
{
    struct importing *own = CONTAINER_OF(operation, struct importing, operation);
    const struct import *import = &own->import;
    if (!operation->caller.client) /* it can be run again */
        return STEP_DONE;
    if (own->queue < import->queues.count) {
        bool is_news = queue_import_disabled(core, import->queues.items[own->queue++], import->verify_only);
        reply(core, operation->caller, 0, is_news ? REPLY_IMPORTED : REPLY_IMPORTED_BEFORE, "");
        return STEP_MORE;
    }
    if (own->reservation < import->reservations.count) {
        import_reservation(core, own, import->reservations.items[own->reservation++]);
        return STEP_MORE;
    }
    return own->job < import->jobs.count ? job_step(core, own) : STEP_DONE;
}

/* `job` is the last number that was looked at. */
static enum progress release_step(struct core *core, struct operation *operation)
{
    struct importing *own = CONTAINER_OF(operation, struct importing, operation);
    for (int count = 0; count < RELEASES_A_STEP; count++) {
        if (!idmap_next(&core->arrivals[ARRIVAL_JOB], &own->job)) {
            reply(core, operation->caller, 0,
                  own->import.verify_only ? REPLY_IMPORTS_TO_RELEASE : REPLY_IMPORTS_RELEASED, "%u%u", own->released,
                  own->still_held);
            return STEP_DONE;
        }
        struct job *job = arrived_job(core, own->job);
        if (!job)
            continue;
        own->released += taskset_first(&job->tasks, ALL_TASKS, TASK_IMPORTED, 0) != 0;
        own->still_held += taskset_first(&job->tasks, ALL_TASKS, TASK_HOLD_SYSTEM, TASK_IMPORTED) != 0;
        if (!own->import.verify_only) {
            tasks_apply(core, job, ALL_TASKS, TASK_IS_HANDED_OVER);
            job_touch(core, job);
        }
    }
    return STEP_MORE;
}

static void importing_free(struct core *core, struct operation *operation)
{
    struct importing *own = CONTAINER_OF(operation, struct importing, operation);
    admission_free(core, &own->admission);
    import_clear(&own->import);
    buf_free(&own->scripts);
    ids_free(&own->refused);
    free(own);
}

struct operation *core_import(struct core *core, struct caller caller, struct import *import, const struct buf *scripts)
{
    if (!core_is_manager(core, caller.who)) {
        reply(core, caller, 1, REPLY_NEEDS_ROLE, "%s%s", caller.who->user, "manager");
        return NULL;
    }
    struct importing *own = xmalloc(sizeof *own);
    *own = (struct importing){ { import->release ? release_step : import_step, importing_free, caller }, *import };
    *import = (struct import){ 0 };
    buf_append(&own->scripts, scripts->data, scripts->size);
    if (!own->import.verify_only && own->import.last_reservation <= RANGE_MAX) {
        core->last.advance = MAX(core->last.advance, own->import.last_reservation);
        core->counters_changed = true;
    }
    return operation_begin(core, &own->operation);
}

bool core_import_end(struct core *core, const struct recorded_end *end, const char *owner, const char *name)
{
    struct job *job = arrived_job(core, end->job);
    struct range task = one_task(end->task);
    if (!job || !end->start || end->task > RANGE_MAX || blame_judge(end->failed, BLAME_BY_STAGE).fate != FATE_OVER ||
        end->start < job->submitted_usec / USEC_PER_SEC ||
        !arrival_is_known(core, (struct arrival){ ARRIVAL_JOB, end->job, 0, owner, name }) ||
        !taskset_first(&job->tasks, task, TASK_HOLD_SYSTEM, TASK_RUNNING))
        return false;
    tasks_finish(core, job, &(struct ranges){ &task, 1 },
                 (struct task_end){ &(struct run_report){ .failed = end->failed, .exit_status = end->exit_status } });
    job_settle(core, job);
    return true;
}
