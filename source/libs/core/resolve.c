#include "core/resolve.h"

#include "base/number.h"
#include "base/pattern.h"
#include "core/names.h"
#include "core/verdicts.h"

#define TRIES_A_STEP 64
#define FINISHED_A_STEP 1024
#define MOST_REQUIRED_ARRAYS 1000U /* that one name stands for in -hold_jid_ad_ok, which links them one by one */
#define MOST_PREDECESSORS 2000000U /* of one request; a job counts for each name that stands for it */

static int refuse_unknown(enum dependency_kind kind, const char *reference, struct error *err)
{
    return error_refuse(err, REPLY_SUCCESS_UNKNOWN, "%s%s", reference, dependency_key(kind));
}

/* For -hold_jid_ad_ok it is not enough to know that a job has failed. */
static int check_tasks_known(const struct core *core, enum dependency_kind kind, uint32_t id, struct error *err)
{
    if (kind == AFTER_TASK_SUCCESS && !job_find(core, id) && verdict_of(core, id) == VERDICT_FAILURE &&
        !core_finished(core, id))
        return error_refuse(err, REPLY_FAILED_TASKS_FORGOTTEN, "%u", id);
    return 0;
}

/* A name does not stand for the job that is altered. In -hold_jid_ok and its kin it does, as the job is in its batch.
 */
static uint32_t left_out(const struct core *core, const struct resolution *resolution, const char *reference)
{
    const struct job *job = dependency_has_batches(resolution->kind) ? NULL : job_find(core, resolution->altered);
    return job && pattern_match_name(reference, job->name) ? job_id(job) : 0;
}

/* -hold_jid_ok and its kin may name jobs that have ended, and must name something. */
static int open_reference(struct core *core, struct resolution *resolution, const struct job_spec *spec,
                          const char *reference, struct error *err)
{
    enum dependency_kind kind = resolution->kind;
    AUTO(freep) char *digits = xstrndup(reference, strspn(reference, DIGITS)); /* no name starts with one */
    bool has_batches = dependency_has_batches(kind);
    uint32_t id;
    resolution->dependencies.names_fallible |= kind == AFTER_FAILURE && !strcaseeq(reference, "none");
    if (*digits && reference[strlen(digits)] == '.')
        return error_refuse(err, REPLY_PREDECESSOR_NOT_FOUND, "%s", reference);
    if (parse_u32(*digits && !has_batches ? digits : reference, &id)) {
        enum verdict verdict = has_batches ? verdict_of(core, id) : VERDICT_UNKNOWN;
        if (id <= RANGE_MAX && (job_find(core, id) || verdict == VERDICT_SUCCESS || verdict == VERDICT_FAILURE))
            ids_push(&resolution->dependencies.jobs[kind], id);
        else if (has_batches)
            return refuse_unknown(kind, reference, err);
        return check_tasks_known(core, kind, id, err);
    }
    if (!strcaseeq(reference, "none") && !map_put(&resolution->seen, reference, resolution)) {
        if (resolution->users.count == 0)
            strv_push(&resolution->users, spec->request.owner.user);
        resolution->gathering = gathering_open(core, &resolution->dependencies, kind, spec, reference,
                                               left_out(core, resolution, reference));
        resolution->selector =
            (struct selector){ &resolution->users, reference, resolution->gathering->last, .has_operators = true };
        resolution->place = resolution->last_finished = 0;
    }
    return 0;
}

/* These three say whether they are through. */
static bool gather_jobs(struct core *core, struct resolution *resolution, const char *user)
{
    for (int tries = 0; tries < TRIES_A_STEP && !resolution->selector.done; tries++) {
        const struct job *job = selector_next(core, &resolution->selector);
        const struct owner *owner = job ? NULL : owner_find(core, user);
        if (!job) {
            resolution->gathering->last = owner ? owner->highest_job : 0;
            break;
        }
        if (streq(job_owner(job), user) && job_id(job) != resolution->gathering->left_out)
            ids_push(&resolution->gathering->members, job_id(job));
    }
    return resolution->selector.done;
}

static bool gather_names(const struct core *core, struct resolution *resolution, const char *user)
{
    const struct owner *owner = owner_find(core, user);
    const char *reference = resolution->selector.name;
    if (!owner || pattern_is_literal(reference)) {
        if (name_find(owner, reference))
            strv_push(&resolution->gathering->names, reference);
        return true;
    }
    for (int tries = 0; tries < TRIES_A_STEP && resolution->place < owner->place_count; tries++) {
        const struct job_name *name = owner->places[resolution->place++];
        if (name && pattern_match_name(reference, name->text))
            strv_push(&resolution->gathering->names, name->text);
    }
    return resolution->place >= owner->place_count;
}

static bool gather_failures(const struct core *core, struct resolution *resolution, const char *user)
{
    const struct owner *owner = owner_find(core, user);
    for (int tries = 0; tries < FINISHED_A_STEP; tries++) {
        const struct finished_job *job = core_next_finished(core, &resolution->last_finished);
        if (!job)
            return true;
        const struct job_name *name =
            job->has_failed && !job->rerun_as && streq(job->owner, user) ? name_find(owner, finished_name(job)) : NULL;
        if (name && job->id >= name->batch.first_job && pattern_match_name(resolution->selector.name, name->text))
            ids_push(&resolution->gathering->members, job->id);
    }
    return false;
}

/* For -hold_jid_ad_ok: the arrays of the batches that have ended with a failure. */
static int gather_arrays(const struct core *core, struct resolution *resolution, const char *user, struct error *err)
{
    bool has_failures = resolution->last_finished > 0;
    EACH (char, text, has_failures ? &(struct strv){ 0 } : &resolution->gathering->names) {
        const struct job_name *name = name_find(owner_find(core, user), text);
        if (name && name->batch.failed_job &&
            check_tasks_known(core, AFTER_TASK_SUCCESS, name->batch.failed_job, err) < 0)
            return -EINVAL;
        has_failures |= name && name->batch.failed_job;
    }
    if (has_failures && !gather_failures(core, resolution, user))
        return STEP_MORE;
    return resolution->gathering->members.count > MOST_REQUIRED_ARRAYS
               ? error_refuse(err, REPLY_TOO_MANY_PREDECESSORS, "%u", MOST_REQUIRED_ARRAYS)
               : STEP_DONE;
}

static int gather(struct core *core, struct resolution *resolution, const char *owner, struct error *err)
{
    const struct gathering *gathering = resolution->gathering;
    bool for_success = dependency_has_batches(gathering->kind);
    if (!resolution->last_finished &&
        (!gather_jobs(core, resolution, owner) || (for_success && !gather_names(core, resolution, owner))))
        return STEP_MORE;
    int rc = gathering->kind == AFTER_TASK_SUCCESS ? gather_arrays(core, resolution, owner, err) : STEP_DONE;
    if (rc != STEP_DONE)
        return rc;
    if (for_success && gathering->names.count == 0)
        return refuse_unknown(gathering->kind, resolution->selector.name, err);
    if (!for_success && gathering->members.count == 0 && !resolution->unmatched &&
        !name_find(owner_find(core, owner), resolution->selector.name))
        resolution->unmatched = xstrdup(resolution->selector.name);
    if ((resolution->total += gathering->members.count + gathering->names.count) > MOST_PREDECESSORS)
        return error_refuse(err, REPLY_TOO_MANY_PREDECESSORS, "%u", MOST_PREDECESSORS);
    resolution->gathering = NULL;
    selector_clear(&resolution->selector);
    return STEP_DONE;
}

static int check_ranges(const struct core *core, const struct ids *arrays, struct range hull, struct error *err)
{
    for (uint32_t i = 0; i < arrays->count; i++) {
        const struct job *other = job_find(core, arrays->items[i]);
        if (other && !job_is_array(other))
            return error_refuse(err, REPLY_TASK_DEPENDENCY_NEEDS_ARRAY, "");
        if (other && (other->array.first != hull.first || other->array.last != hull.last))
            return error_refuse(err, REPLY_TASK_RANGES_DIFFER, "");
    }
    return 0;
}

static bool names_any(const struct strv *references)
{
    EACH (char, reference, references)
        if (!strcaseeq(reference, "none"))
            return true;
    return false;
}

static int check_arrays(const struct core *core, const struct dependencies *dependencies, enum dependency_kind kind,
                        const struct job_spec *spec, struct error *err)
{
    if (!dependencies->changes[kind] || !names_any(dependency_references(spec, kind)))
        return 0;
    struct range own = job_spec_array(spec);
    if (!own.step)
        return error_refuse(err, REPLY_TASK_DEPENDENCY_NEEDS_ARRAY, "");
    EACH (struct gathering, gathering, &dependencies->gatherings)
        if (gathering->kind == kind && check_ranges(core, &gathering->members, own, err) < 0)
            return -EINVAL;
    return check_ranges(core, &dependencies->jobs[kind], own, err);
}

int resolution_step(struct core *core, struct resolution *resolution, const struct job_spec *spec, struct error *err)
{
    const char *owner = spec->request.owner.user;
    for (int tries = 0; resolution->kind < DEPENDENCY_KINDS; tries++) {
        const struct strv *list = dependency_references(spec, resolution->kind);
        int rc = 0;
        if (tries == TRIES_A_STEP)
            return STEP_MORE;
        if (resolution->gathering) {
            rc = gather(core, resolution, owner, err);
        } else if (resolution->dependencies.changes[resolution->kind] && resolution->index < list->count) {
            rc = open_reference(core, resolution, spec, list->items[resolution->index++], err);
        } else {
            resolution->kind++;
            resolution->index = 0;
            map_free(&resolution->seen);
        }
        if (rc != STEP_DONE)
            return rc;
    }
    return check_arrays(core, &resolution->dependencies, AFTER_TASKS, spec, err) < 0
               ? -EINVAL
               : check_arrays(core, &resolution->dependencies, AFTER_TASK_SUCCESS, spec, err);
}

void resolution_free(struct core *core, struct resolution *resolution)
{
    dependencies_free(core, &resolution->dependencies);
    selector_clear(&resolution->selector);
    strv_free(&resolution->users);
    map_free(&resolution->seen);
    free(resolution->unmatched);
    *resolution = (struct resolution){ 0 };
}
