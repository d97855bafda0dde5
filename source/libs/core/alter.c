#include "core/alter.h"

#include "base/number.h"
#include "base/pattern.h"
#include "core/amend.h"
#include "core/checks.h"
#include "core/classes.h"
#include "core/finish.h"
#include "core/job.h"
#include "core/output.h"
#include "core/relatives.h"
#include "core/run.h"
#include "core/task_ends.h"
#include "core/verbs.h"
#include "model/complex.h"
#include "model/job_edit.h"
#include "model/job_options.h"
#include "model/job_paths.h"
#include "model/names.h"

#define MOST_LIST_BYTES 4000
#define HARD_KEYS "l_hard|masterl|slave_l_hard"

static bool has(const struct action *action, const char *key)
{
    return strv_contains(&action->changes, key);
}

/* With a server JSV, which qalter goes round, only what the administrator has listed may change. */
static int check_allowed(const struct core *core, const struct action *action, struct error *err)
{
    const struct config *config = core->catalog.config;
    AUTO(buf_free) struct buf refused = { 0 };
    if (!config->jsv_url || strv_contains(&config->jsv_allowed_mod, "all"))
        return 0;
    EACH (char, change, &action->changes) {
        const char *key = pattern_match("bamount|bunit|btype|binstance|bfilter", change) ? "binding" : change;
        if (!strv_contains(&config->jsv_allowed_mod, change) && !strv_contains(&config->jsv_allowed_mod, key) &&
            !strv_contains(&config->jsv_allowed_mod, job_option_letter(key)))
            buf_printf(&refused, "%s%s", refused.size ? "," : "", change);
    }
    return refused.size ? error_refuse(err, REPLY_CHANGE_NOT_ALLOWED_BY_JSV, "%s", refused.data) : 0;
}

static int check_running(const struct target *target, const struct request *new, struct error *err)
{
    const struct catalog *catalog = &target->core->catalog;
    const struct job *job = target->job;
    const struct request *old = job_request(job);
    if (job->run_count == 0)
        return 0;
    if (!streq(old->project, new->project) || old->reservation != new->reservation)
        return error_refuse(err, REPLY_RUNNING_JOB_UNCHANGEABLE, "%u", job_id(job));
    if (target->action->at_once)
        return streq(old->pe, new->pe) && streq(old->slot_range, new->slot_range) && !has(target->action, "q_hard")
                   ? 0
                   : error_refuse(err, REPLY_AMENDMENT_IMPOSSIBLE, "%s%u", has(target->action, "q_hard") ? "-q" : "-pe",
                                  job_id(job));
    MAP_EACH (const struct centry, centry, &catalog->objects[KIND_COMPLEX])
        if (centry->consumable && !streq(pairs_get(&old->hard, centry->name), pairs_get(&new->hard, centry->name)))
            return error_refuse(err, REPLY_CONSUMABLE_OF_RUNNING_JOB, "%s", centry->name);
    return 0;
}

static int check_change(const struct target *target, struct job_spec *spec, struct error *err)
{
    struct core *core = target->core;
    const struct identity *who = target_who(target);
    const struct catalog *catalog = &core->catalog;
    const struct request *old = job_request(target->job), *new = &spec->request;
    if (new->priority > old->priority && !core_is_operator(core, who))
        return error_refuse(err, REPLY_RAISING_PRIORITY_NEEDS_OPERATOR, "%s", who->user);
    if (new->override_tickets != old->override_tickets && !core_is_operator(core, who))
        return error_refuse(err, REPLY_TICKETS_NEED_OPERATOR, "%s", who->user);
    if (new->pe && pattern_is_literal(new->pe) && !catalog_find(catalog, KIND_PE, new->pe))
        return error_refuse(err, REPLY_NEW_PE_UNKNOWN, "%s", new->pe);
    if (new->checkpoint && !catalog_find(catalog, KIND_CHECKPOINT, new->checkpoint))
        return error_refuse(err, REPLY_NEW_CHECKPOINT_UNKNOWN, "%s", new->checkpoint);
    if (new->project && !catalog_find(catalog, KIND_PROJECT, new->project))
        return error_refuse(err, REPLY_NEW_PROJECT_UNKNOWN, "%s", new->project);
    if (has(target->action, "tc") && !job_is_array(target->job))
        return error_refuse(err, REPLY_CONCURRENCY_OF_NO_ARRAY, "");
    return check_altered_job(core, who, spec, old, err) < 0 ? -EINVAL : check_running(target, new, err);
}

static void note_dependencies(const struct target *target, enum dependency_kind kind, const struct job_spec *spec)
{
    static const uint32_t codes[DEPENDENCY_KINDS] = { REPLY_HOLD_LIST_MODIFIED, REPLY_SUCCESS_LIST_MODIFIED,
                                                      REPLY_FAILURE_LIST_MODIFIED, REPLY_ARRAY_LIST_MODIFIED,
                                                      REPLY_ARRAY_SUCCESS_LIST_MODIFIED };
    AUTO(ids_free) struct ids blocking = relatives_list(target->core, target->job, kind);
    AUTO(buf_free) struct buf waiting = { 0 }, gone = { 0 };
    uint32_t id;
    for (uint32_t i = 0; i < blocking.count && waiting.size < MOST_LIST_BYTES; i++)
        buf_printf(&waiting, "%s%u", i ? "," : "", blocking.items[i]);
    EACH (char, reference, dependency_references(spec, kind))
        if (parse_u32(reference, &id) && !job_find(target->core, id))
            buf_printf(&gone, "%s%u", gone.size ? "," : "", id);
    target_reply(target, 0, codes[kind], "%u%s%s", job_id(target->job), text_or(waiting.data, "NONE"),
                 text_or(gone.data, "NONE"));
}

static void note_change(const struct target *target, const struct job_option *option, const struct job_spec *spec)
{
    const struct request *request = &spec->request;
    const char *user = target_who(target)->user, *host = target_who(target)->host, *key = option->key;
    uint32_t id = job_id(target->job);
    if (option->noun)
        target_reply(target, 0, REPLY_OPTION_MODIFIED, "%s%u", option->noun, id);
    else if (streq(key, "p"))
        target_reply(target, 0, REPLY_PRIORITY_SET, "%s%s%u%d", user, host, id, request->priority);
    else if (streq(key, "js"))
        target_reply(target, 0, REPLY_SHARE_SET, "%s%s%u%u", user, host, id, request->share);
    else if (streq(key, "ot"))
        target_reply(target, 0, REPLY_TICKETS_SET, "%s%s%u%u", user, host, id, request->override_tickets);
    else if (streq(key, "ar"))
        target_reply(target, 0, REPLY_ADVANCE_SET, "%s%s%u%u", user, host, id, request->reservation);
    for (enum dependency_kind kind = 0; kind < DEPENDENCY_KINDS; kind++)
        if (streq(key, dependency_key(kind)))
            note_dependencies(target, kind, spec);
}

/* A new class takes the job as it would a new one, but for its fixed values, which replace the job's. */
static int follow_class(const struct core *core, const struct action *action, const struct job_spec *before,
                        struct job_spec *spec, struct error *err)
{
    if (has(action, "jc") && (!spec->request.job_class || streq(spec->request.job_class, NO_JOB_CLASS)))
        text_replace(&spec->request.job_class, core->catalog.config->default_class);
    if (!spec->request.job_class)
        return 0;
    if (before && streq(before->request.job_class, spec->request.job_class))
        return class_check_job(core, before, spec, err);
    if (class_impose(core, spec, err) < 0)
        return -EINVAL;
    return class_check_joining(core, spec, err);
}

int spec_alter(const struct core *core, const struct action *action, struct job_spec *spec, struct error *err)
{
    AUTO(job_spec_freep) struct job_spec *before = spec->request.job_class ? object_copy(&job_spec_type, spec) : NULL;
    if (job_options_apply(&core->catalog, &action->changes, &action->edits, &action->spec, spec, err) < 0)
        return -EINVAL;
    strv_extend(&spec->outside_hosts, &action->spec.outside_hosts);
    pairs_fold(&spec->outside_hosts);
    if (!spec->name) /* -clearp N */
        spec->name = name_from_command(text_or(spec->command, ""), spec->binary);
    return follow_class(core, action, before, spec, err);
}

/* The job as it would be. */
static int compose(const struct target *target, struct job_spec *spec, struct error *err)
{
    job_spec_clear(spec);
    spec_unpack(target->job->spec, target->job->environment, spec);
    return spec_alter(target->core, target->action, spec, err) < 0 ? -EINVAL : check_change(target, spec, err);
}

/* Returns 1 if the job was only to be verified. */
static int check_result(const struct target *target, struct error *err)
{
    const struct job *job = target->job;
    uint32_t id = job_id(job), validation = target->action->spec.validation;
    uint32_t other = relatives_find_cycle(target->core, job, &target->admission.resolution.dependencies);
    if (other == id)
        return error_refuse(err, REPLY_OWN_PREDECESSOR, "%u", id);
    if (other)
        return error_refuse(err, REPLY_DEPENDENCY_CYCLE, "%u%u", id, other);
    if (validation >= VALIDATE_JUST_VERIFY && !taskset_first_ready(&job->tasks)) {
        target_reply(target, 0, REPLY_NOTHING_TO_VERIFY, "");
        return 1;
    }
    return check_fit(target->core, target->operation->caller, &target->admission.spec, validation, id, err);
}

/* A run may go beyond its queue's limit, but the job must not be left with a request that it could never start with
 * again. Returns whether it keeps the old one. */
static bool keep_old_resources(struct target *target)
{
    struct sched *sched = target->core->sched;
    struct request *new = &target->admission.spec.request;
    AUTO(request_freep) struct request *old = object_copy(&request_type, job_request(target->job));
    if (target->amending.left.count == 0 || sched_would_fit(sched, new, VIEW_EMPTY, NULL) ||
        !sched_would_fit(sched, old, VIEW_EMPTY, NULL))
        return false;
    for (size_t i = 0; i < HARD_LISTS; i++)
        strv_move(request_hard_list(new, i), request_hard_list(old, i));
    target_reply(target, 0, REPLY_AMENDMENT_FOR_RUNS_ONLY, "%u", job_id(target->job));
    return true;
}

static void apply(struct target *target, bool keeps_resources)
{
    struct core *core = target->core;
    struct job_spec *spec = &target->admission.spec;
    struct dependencies *dependencies = &target->admission.resolution.dependencies;
    depend_close_batches(core, spec->request.owner.user, dependencies);
    if (target->admission.resolution.unmatched)
        target_reply(target, 0, REPLY_NO_SUCH_PREDECESSOR, "%s", target->admission.resolution.unmatched);
    AUTO(job_spec_clear) struct job_spec before = { 0 };
    if (core_task_ends(core, job_id(target->job))->count) {
        spec_unpack(target->job->spec, NULL, &before);
        if (job_outputs_differ(&before, spec))
            task_ends_note_new_paths(core, job_id(target->job));
    }
    spec->version++;
    job_replace_spec(core, target->job, spec);
    if (target->job->run_count && !job_is_array(target->job))
        run_save(core, LIST_FIRST(&target->job->runs)); /* see terms_pack_own() */
    depend_attach(core, target->job, dependencies);
    for (const struct job_option *option = job_options; option < job_options + job_option_count; option++)
        if (job_option_is_alterable(option) && has(target->action, option->key) &&
            !(keeps_resources && pattern_match(HARD_KEYS, option->key)))
            note_change(target, option, spec);
    job_settle(core, target->job);
}

/* Returns an enum progress, or an error. */
static int alter_job(struct target *target, bool *ret_applied, struct error *err)
{
    struct job_spec *spec = &target->admission.spec;
    struct resolution *resolution = &target->admission.resolution;
    for (enum dependency_kind kind = 0; kind < DEPENDENCY_KINDS; kind++)
        resolution->dependencies.changes[kind] = has(target->action, dependency_key(kind));
    resolution->altered = job_id(target->job);
    if (!target->resumes && compose(target, spec, err) < 0)
        return -EINVAL;
    int rc = resolution_step(target->core, resolution, spec, err);
    if (rc != STEP_DONE)
        return rc;
    /* Somebody else may have altered the job meanwhile. */
    if ((target->resumes && compose(target, spec, err) < 0) || (rc = check_result(target, err)) < 0)
        return -EINVAL;
    if (rc == 0 && target->action->at_once && !amend_some_runs(target))
        return STEP_MORE;
    if ((*ret_applied = rc == 0 && !target->amending.is_refused) && target->whole)
        apply(target, target->action->at_once && keep_old_resources(target));
    return STEP_DONE;
}

/* Single tasks have no options of their own, but their runs have resources. */
static bool amends_only_runs(const struct target *target)
{
    bool only = target->action->at_once &&
                (target->resumes || !taskset_first(&target->job->tasks, target->tasks, 0, TASK_RUNNING));
    EACH (char, key, &target->action->changes)
        only &= pattern_match(HARD_KEYS "|h", key);
    return only;
}

static enum progress alter(struct target *target)
{
    const struct action *action = target->action;
    bool of_job = action->changes.count > has(action, "h"), applied = !of_job;
    struct error err;
    if (!target->job)
        return STEP_DONE;
    uint32_t id = job_id(target->job);
    if (target->amending.stage == AMENDING_AWAITS_HOSTS)
        return amend_await_hosts(target);
    int rc = check_allowed(target->core, action, &err);
    if (rc == 0 && of_job && !target->whole && !amends_only_runs(target))
        rc = error_refuse_with(&err, ONLY_FOR_JOBS, REPLY_ONLY_FOR_JOBS, "");
    if (rc == 0 &&
        !(holds_may_change(target, action->holds, true) && holds_may_change(target, action->releases, false)))
        return STEP_DONE;
    if (rc == 0 && of_job)
        rc = alter_job(target, &applied, &err);
    if (rc < 0)
        reply_error(target->core, target->operation->caller, &err);
    if (rc == STEP_DONE && applied && has(action, "h"))
        holds_change(target, action->holds, action->releases);
    if (rc == STEP_DONE && target->amending.stage && (target->job = job_find(target->core, id)))
        return amend_await_hosts(target);
    return rc < 0 ? STEP_DONE : (enum progress)rc;
}

const struct job_verb verb_alter = { alter };
