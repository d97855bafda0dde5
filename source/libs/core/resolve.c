#include "core/resolve.h"

#include "base/number.h"
#include "base/pattern.h"
#include "core/names.h"
#include "core/verdicts.h"

#define TRIES_A_STEP 64
#define MOST_PREDECESSORS 2000000U /* of one request; a job counts for each name that stands for it */

static int refuse_unknown(const char *reference, struct error *err)
{
    return error_refuse(err, REPLY_SUCCESS_UNKNOWN, "%s", reference);
}

/* A name does not stand for the job that is altered. In -hold_jid_ok it does, as the job is in its batch. */
static uint32_t left_out(const struct core *core, const struct resolution *resolution, const char *reference)
{
    const struct job *job = resolution->kind == AFTER_SUCCESS ? NULL : job_find(core, resolution->altered);
    return job && pattern_match_name(reference, job->name) ? job_id(job) : 0;
}

/* Unlike the other lists, -hold_jid_ok may name jobs that have ended, and must name something. */
static int open_reference(struct core *core, struct resolution *resolution, const struct job_spec *spec,
                          const char *reference, struct error *err)
{
    enum dependency_kind kind = resolution->kind;
    AUTO(freep) char *digits = xstrndup(reference, strspn(reference, DIGITS)); /* no name starts with one */
    uint32_t id;
    if (*digits && reference[strlen(digits)] == '.')
        return error_refuse(err, REPLY_PREDECESSOR_NOT_FOUND, "%s", reference);
    if (parse_u32(*digits && kind != AFTER_SUCCESS ? digits : reference, &id)) {
        enum verdict verdict = kind == AFTER_SUCCESS ? verdict_of(core, id) : VERDICT_UNKNOWN;
        if (id <= RANGE_MAX && (job_find(core, id) || verdict == VERDICT_SUCCESS || verdict == VERDICT_FAILURE))
            ids_push(&resolution->dependencies.jobs[kind], id);
        else if (kind == AFTER_SUCCESS)
            return refuse_unknown(reference, err);
    } else if (!strcaseeq(reference, "none") && !map_put(&resolution->seen, reference, resolution)) {
        if (resolution->users.count == 0)
            strv_push(&resolution->users, spec->request.owner.user);
        resolution->gathering = gathering_open(core, &resolution->dependencies, kind, spec, reference,
                                               left_out(core, resolution, reference));
        resolution->selector =
            (struct selector){ &resolution->users, reference, resolution->gathering->last, .has_operators = true };
        resolution->place = 0;
    }
    return 0;
}

/* These two say whether they are through. */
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

static int gather(struct core *core, struct resolution *resolution, const char *owner, struct error *err)
{
    const struct gathering *gathering = resolution->gathering;
    bool for_success = gathering->kind == AFTER_SUCCESS;
    if (!gather_jobs(core, resolution, owner) || (for_success && !gather_names(core, resolution, owner)))
        return STEP_MORE;
    if (for_success && gathering->names.count == 0)
        return refuse_unknown(resolution->selector.name, err);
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

static int check_arrays(const struct core *core, const struct dependencies *dependencies, const struct job_spec *spec,
                        struct error *err)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    if (!dependencies->changes[AFTER_TASKS] || !names_any(&spec->after_tasks))
        return 0;
    if (!spec->tasks)
        return error_refuse(err, REPLY_TASK_DEPENDENCY_NEEDS_ARRAY, "");
    if (ranges_parse(spec->tasks, RANGE_TASKS, &tasks, err) < 0)
        return -EINVAL;
    EACH (struct gathering, gathering, &dependencies->gatherings)
        if (gathering->kind == AFTER_TASKS && check_ranges(core, &gathering->members, ranges_hull(&tasks), err) < 0)
            return -EINVAL;
    return check_ranges(core, &dependencies->jobs[AFTER_TASKS], ranges_hull(&tasks), err);
}

int resolution_step(struct core *core, struct resolution *resolution, const struct job_spec *spec, struct error *err)
{
    const struct strv *lists[DEPENDENCY_KINDS] = { &spec->after_jobs, &spec->after_success, &spec->after_tasks };
    const char *owner = spec->request.owner.user;
    for (int tries = 0; resolution->kind < DEPENDENCY_KINDS; tries++) {
        const struct strv *list = lists[resolution->kind];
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
    return check_arrays(core, &resolution->dependencies, spec, err);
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
