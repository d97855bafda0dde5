#include "core/checks.h"

#include "base/number.h"
#include "base/pattern.h"
#include "core/access.h"
#include "core/check_values.h"
#include "core/classes.h"
#include "core/names.h"
#include "core/output.h"
#include "model/binding.h"
#include "model/complex.h"
#include "model/devices.h"
#include "model/names.h"
#include "model/pe.h"
#include "model/people.h"
#include "sched/describe.h"

struct submission {
    const struct identity *who;
    struct core *core;
    const struct catalog *catalog;
    struct job_spec *spec;
    struct request *request;
    const struct request *before; /* for qalter */
};

#define refuse_option(err, flag, value, code) (error_encode(err, 1, code, "%s", value), blame_option(err, flag, value))

static int check_owner(const struct submission *job, struct error *err)
{
    const struct config *config = job->catalog->config;
    const struct identity *owner = &job->request->owner;
    if (owner->uid < config->min_uid)
        return error_refuse(err, REPLY_UID_TOO_LOW, "%u%u", owner->uid, config->min_uid);
    if (owner->gid < config->min_gid)
        return error_refuse(err, REPLY_GID_TOO_LOW, "%u%u", owner->gid, config->min_gid);
    if (job->spec->interaction && config->qmaster.simulate_execds)
        return error_refuse(err, REPLY_INTERACTIVE_SIMULATED, "");
    if (job->spec->interaction && job->spec->interaction != INTERACTION_XTERM &&
        (job->spec->stream_key.size != STREAM_KEY_BYTES || job->spec->tasks))
        return error_refuse(err, REPLY_INTERACTIVE_MALFORMED, "");
    if (!catalog_admits_user(job->catalog, &config->access, owner)) {
        error_encode(err, 1, REPLY_MAY_NOT_SUBMIT, "%s%s", owner->user, owner->host);
        return groups_explain_denial(job->catalog, owner, err);
    }
    if (config->enforce_user == ENFORCE_USER_TRUE && !catalog_find(job->catalog, KIND_USER, owner->user))
        return error_refuse(err, REPLY_OWNER_UNKNOWN, "%s", owner->user);
    if (config->max_jobs && job->core->jobs.count >= config->max_jobs)
        return error_refuse_with(err, TRY_AGAIN_LATER, REPLY_TOO_MANY_JOBS, "%u", config->max_jobs);
    uint32_t count = owner_job_count(job->core, owner->user);
    if (config->max_u_jobs && count >= config->max_u_jobs)
        return error_refuse_with(err, TRY_AGAIN_LATER, REPLY_TOO_MANY_JOBS_OF_USER, "%u%u", config->max_u_jobs, count);
    return 0;
}

static int check_names(const struct submission *job, struct error *err)
{
    struct job_spec *spec = job->spec;
    if (!spec->account)
        spec->account = xstrdup("sge");
    if (!spec->command || (!spec->binary && spec->script_size == 0))
        return error_refuse(err, REPLY_NO_SCRIPT, "");
    EACH (char, variable, &spec->variables) {
        if (*variable != '=' && strchr(variable, '='))
            continue;
        AUTO(freep) char *start = xstrndup(variable, 40);
        return error_refuse(err, REPLY_BAD_VARIABLE, "%s", start);
    }
    if (name_check_job(text_or(spec->name, ""), err) < 0)
        return blame_option(err, "-N", spec->name);
    return name_check_account(spec->account, err) < 0 ? blame_option(err, "-A", spec->account) : 0;
}

static int check_mail(const struct submission *job, UNUSED struct error *err)
{
    struct strv *list = &job->spec->mail_list;
    if (list->count == 0)
        strv_push_owned(list, xasprintf("%s@%s", job->request->owner.user, job->request->owner.host));
    mail_addresses_tidy(list);
    return 0;
}

static int check_paths(const struct submission *job, struct error *err)
{
    const struct strv *lists[] = { &job->spec->stdin_paths, &job->spec->stdout_paths, &job->spec->stderr_paths,
                                   &job->spec->shells };
    static const char *const flags[] = { "-i", "-o", "-e", "-S" };
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
        AUTO(map_free) struct map hosts = { 0 };
        EACH (char, entry, lists[i]) {
            AUTO(freep) char *host = pair_name(entry);
            if (*host && check_host(job->catalog, &job->spec->outside_hosts, host, err) < 0)
                return blame_option(err, flags[i], host);
            if (map_put(&hosts, host, entry))
                return error_refuse(err, REPLY_TWO_FILES_FOR_HOST, "");
        }
    }
    return 0;
}

static int check_resources(const struct submission *job, struct error *err)
{
    if (core_check_all_resources(job->catalog, job->request, job->spec, err) < 0)
        return -EINVAL;
    EACH (char, pair, &job->request->slave_hard) {
        AUTO(freep) char *name = pair_name(pair);
        if (catalog_find_complex(job->catalog, name)->consumable == CONSUMABLE_PER_JOB)
            return error_refuse(err, REPLY_JOB_CONSUMABLE_FOR_SLAVES, "%s", name);
    }
    EACH (char, pair, &job->request->soft) {
        AUTO(freep) char *name = pair_name(pair);
        if (catalog_find_complex(job->catalog, name)->consumable)
            return error_refuse(err, REPLY_SOFT_CONSUMABLE, "%s", name);
    }
    return 0;
}

static bool names_a_queue(const struct submission *job, const char *pattern)
{
    MAP_EACH (const struct queue, queue, &job->catalog->objects[KIND_QUEUE])
        if (!strchr(pattern, '@') && pattern_match(pattern, queue->name))
            return true;
    EACH (struct instance, instance, sched_instances(job->core->sched))
        if (instance_matches(instance, job->catalog, pattern))
            return true;
    return false;
}

static int check_queues(const struct submission *job, struct error *err)
{
    const struct request *request = job->request;
    const struct strv *lists[] = { &request->hard_queues, &request->soft_queues, &request->master_queues,
                                   &request->slave_queues };
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        EACH (char, pattern, lists[i])
            if (!names_a_queue(job, pattern))
                return refuse_option(err, lists[i] == &request->master_queues ? "-masterq" : "-q", pattern,
                                     REPLY_QUEUE_UNKNOWN);
    if (request->master_queues.count && !request->pe)
        return error_refuse(err, REPLY_MASTER_QUEUE_WITHOUT_PE, "");
    return 0;
}

static int check_pe(const struct submission *job, struct error *err)
{
    AUTO(ranges_free) struct ranges slots = { 0 };
    const char *pattern = job->request->pe;
    if (!pattern && (job->request->rule || request_has_scopes(job->request)))
        return error_refuse(err, REPLY_SCOPE_WITHOUT_PE, "%s",
                            job->request->rule ? "-par" : "a request for the master or the slaves");
    if (!pattern)
        return 0;
    if (ranges_parse(text_or(job->request->slot_range, ""), RANGE_SLOTS, &slots, err) < 0)
        return -EINVAL;
    if (ranges_hull(&slots).first == 0)
        return error_refuse(err, REPLY_PE_RANGE_ZERO, "");
    MAP_EACH (const struct pe, pe, &job->catalog->objects[KIND_PE])
        if (pattern_match(pattern, pe->name))
            return 0;
    return refuse_option(err, "-pe", pattern, REPLY_PE_UNKNOWN);
}

static int check_project(const struct submission *job, struct error *err)
{
    struct request *request = job->request;
    const struct config *config = job->catalog->config;
    const struct user *user = catalog_find(job->catalog, KIND_USER, request->owner.user);
    if (!request->project)
        request->project = xstrdup(user                                        ? user->default_project
                                   : config->enforce_user == ENFORCE_USER_AUTO ? config->auto_user_default_project
                                                                               : NULL);
    if (!request->project && (config->enforce_project || config->access.projects.count))
        return error_refuse(err, REPLY_NO_PROJECT, "");
    if (!request->project)
        return 0;
    const struct project *project = catalog_find(job->catalog, KIND_PROJECT, request->project);
    if (!project)
        return refuse_option(err, "-P", request->project, REPLY_PROJECT_UNKNOWN);
    if (!catalog_admits_user(job->catalog, &project->access, &request->owner)) {
        error_encode(err, 1, REPLY_PROJECT_CLOSED_TO_USER, "%s%s", project->name, request->owner.user);
        return groups_explain_denial(job->catalog, &request->owner, err);
    }
    if (!access_admits_project(&config->access, project->name))
        return error_refuse(err, REPLY_PROJECT_MAY_NOT_SUBMIT, "%s", project->name);
    return 0;
}

static int check_priority(const struct submission *job, struct error *err)
{
    const struct request *request = job->request;
    const struct userset *allowed = catalog_find(job->catalog, KIND_USERSET, "deadlineusers");
    if (request->priority < JOB_LEAST_PRIORITY || request->priority > JOB_MOST_PRIORITY)
        return error_refuse(err, REPLY_BAD_PRIORITY, "%d", request->priority);
    if (request->priority > 0 && !job->before && !core_is_operator(job->core, job->who))
        return error_refuse(err, REPLY_PRIORITY_NEEDS_OPERATOR, "");
    if (request->deadline_usec != (job->before ? job->before->deadline_usec : 0) &&
        !(allowed && userset_contains(allowed, &request->owner))) {
        error_encode(err, 1, REPLY_NO_DEADLINE_USER, "%s", request->owner.user);
        return groups_explain_denial(job->catalog, &request->owner, err);
    }
    return 0;
}

static int check_department(const struct submission *job, struct error *err)
{
    const struct request *request = job->request;
    const char *name = request->department;
    if (!name || (job->before && streq(name, job->before->department)) ||
        streq(catalog_department(job->catalog, &request->owner, name), name))
        return 0;
    error_encode(err, 1, REPLY_DEPARTMENT_CLOSED, "%s%s", name, request->owner.user);
    return groups_explain_denial(job->catalog, &request->owner, err);
}

static int check_class(const struct submission *job, struct error *err)
{
    if (job->before && streq(job->before->job_class, job->request->job_class))
        return 0;
    return class_check_access(job->core, job->spec, err);
}

static int check_together(const struct submission *job, uint64_t count, struct error *err)
{
    uint32_t of_job = job->spec->task_concurrency, of_site = job->catalog->config->max_aj_instances;
    if (!job->spec->together)
        return 0;
    if (of_job && count > of_job)
        return error_refuse(err, REPLY_TOO_MANY_TOGETHER, "%lu%s%u", count, "-tc", of_job);
    if (of_site && count > of_site)
        return error_refuse(err, REPLY_TOO_MANY_TOGETHER, "%lu%s%u", count, "max_aj_instances", of_site);
    job->request->together = (uint32_t)MIN(count, UINT32_MAX);
    return 0;
}

static int check_array(const struct submission *job, struct error *err)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    uint64_t count = 0, most = job->catalog->config->max_aj_tasks;
    job->request->together = 0;
    if (!job->spec->tasks)
        return job->spec->task_concurrency ? error_refuse(err, REPLY_CONCURRENCY_WITHOUT_ARRAY, "") : 0;
    if (ranges_parse(job->spec->tasks, RANGE_TASKS, &tasks, err) < 0)
        return -EINVAL;
    if (ranges_hull(&tasks).first == 0)
        return error_refuse(err, REPLY_TASK_ZERO, "");
    for (uint32_t i = 0; i < tasks.count; i++)
        count += range_size(tasks.items[i]);
    if (tasks.count > 1) /* a list may take memory for each task */
        most = most ? MIN(most, MOST_SCATTERED_TASKS) : MOST_SCATTERED_TASKS;
    if (most && count > most)
        return error_refuse(err, REPLY_TOO_MANY_TASKS, "%lu", most);
    return check_together(job, count, err);
}

static int check_devices(const struct submission *job, struct error *err)
{
    AUTO(strv_free) struct strv devices = { 0 };
    if (devices_parse(text_or(pairs_get(&job->spec->variables, DEVICES_VARIABLE), ""), &devices, err) == 0)
        return 0;
    error_prefix(err, DEVICES_VARIABLE ": ");
    return -EINVAL;
}

static int check_binding(const struct submission *job, struct error *err)
{
    AUTO(binding_free) struct binding binding = { 0 };
    int rc = job->spec->binding ? binding_parse(job->spec->binding, &binding, err) : 0;
    job->request->binding_cores = binding.strategy == BINDING_EXPLICIT ? binding.places.count / 2 : binding.count;
    return rc;
}

/* The commands do this too, but nothing says that the request has come from one. */
static int check_forms(const struct submission *job, struct error *err)
{
    struct job_spec whole = *job->spec; /* borrowed */
    whole.request = *job->request;
    for (const struct job_option *option = job_options; option < job_options + job_option_count; option++) {
        const char *value = option->check ? *(char **)field_at(&option->field, &whole) : NULL;
        if (!value)
            continue;
        AUTO(job_spec_clear) struct job_spec scratch = { 0 };
        if (job_option_set_checked(option, value, &scratch, err) < 0)
            return -EINVAL;
        if (!job_option_is_equal(option, &scratch, &whole))
            return error_set(err, -EINVAL, "%s does not take \"%s\"", option->flag, value);
    }
    return 0;
}

static int check_checkpoint(const struct submission *job, struct error *err)
{
    const char *name = job->request->checkpoint, *occasions = text_or(job->spec->checkpoint_occasions, "");
    if (name && !catalog_find(job->catalog, KIND_CHECKPOINT, name))
        return refuse_option(err, "-ckpt", name, REPLY_CHECKPOINT_UNKNOWN);
    if (name && strchr(occasions, 'n'))
        return error_refuse(err, REPLY_CHECKPOINT_NEVER, "");
    if (!name && ((*occasions && !strchr(occasions, 'n')) || job->spec->checkpoint_seconds))
        return error_refuse(err, REPLY_CHECKPOINT_DENIED, "");
    return 0;
}

static bool admits(const struct core *core, const struct reservation *reservation, const struct identity *who)
{
    bool lists_some = false, listed = false;
    EACH (char, entry, &reservation->users) {
        const char *name = entry + (*entry == '!');
        const struct userset *set = catalog_find(&core->catalog, KIND_USERSET, text_after(name, "@"));
        bool matches = set ? userset_contains(set, who) : streq(name, who->user);
        if (*entry == '!' && (matches || (set && userset_judge(set, who) == MEMBER_UNKNOWN)))
            return false;
        lists_some |= *entry != '!';
        listed |= matches;
    }
    return reservation->users.count ? listed || !lists_some : streq(who->user, reservation->request.owner.user);
}

static int advance_check_job(struct core *core, const struct request *request, struct error *err)
{
    const struct reservation *reservation = idmap_get(&core->advances, request->reservation);
    double seconds = 0;
    if (!reservation || reservation->deleted)
        return error_refuse(err, REPLY_ADVANCE_INVALID, "%u", request->reservation);
    parse_duration(text_or(pairs_get(&request->hard, "h_rt"), text_or(pairs_get(&request->hard, "s_rt"), "0")),
                   &seconds);
    if (seconds > 0 &&
        MAX(core->now_usec, reservation->start_usec) + seconds_to_usec(seconds) + sched_duration_offset(core->sched) >
            reservation->end_usec)
        return error_refuse(err, REPLY_LONGER_THAN_ADVANCE, "%u", reservation->id);
    if (admits(core, reservation, &request->owner))
        return 0;
    core_log(core, LOG_LEVEL_INFO, "user \"%s\" has no permission for advance reservation %u", request->owner.user,
             reservation->id);
    error_encode(err, 1, REPLY_NO_SUITABLE_QUEUES, "");
    return groups_explain_denial(&core->catalog, &request->owner, err);
}

static int check_reservation(const struct submission *job, struct error *err)
{
    const struct request *request = job->request;
    if (!request->reservation || (job->before && job->before->reservation == request->reservation))
        return 0;
    if (advance_check_job(job->core, request, err) < 0)
        return -EINVAL;
    return sched_would_fit(job->core->sched, request, VIEW_EMPTY, NULL)
               ? 0
               : error_refuse(err, REPLY_NO_SUITABLE_QUEUES, "");
}

static int check_all(const struct submission *job, struct error *err)
{
    static int (*const checks[])(const struct submission *job, struct error *err) = {
        check_names,   check_mail,       check_paths, check_resources,   check_queues,  check_pe,
        check_project, check_priority,   check_array, check_binding,     check_devices, check_checkpoint,
        check_forms,   check_department, check_class, check_reservation,
    };
    if (job_spec_check_sizes(job->spec, job->spec->script_size, err) < 0)
        return -E2BIG;
    for (size_t i = 0; i < ARRAY_SIZE(checks); i++)
        if (checks[i](job, err) < 0)
            return -EINVAL;
    return 0;
}

int check_altered_job(struct core *core, const struct identity *who, struct job_spec *spec,
                      const struct request *before, struct error *err)
{
    return check_all(&(struct submission){ who, core, &core->catalog, spec, &spec->request, before }, err);
}

int check_placement(struct core *core, const struct identity *who, struct request *request, struct error *err)
{
    struct submission job = { who, core, &core->catalog, .spec = &(struct job_spec){ .name = NULL },
                              .request = request };
    return check_resources(&job, err) < 0 || check_queues(&job, err) < 0 || check_pe(&job, err) < 0 ||
                   check_forms(&job, err) < 0
               ? -EINVAL
               : check_checkpoint(&job, err);
}

int check_new_job(struct core *core, const struct identity *who, struct job_spec *spec, size_t script_size,
                  struct error *err)
{
    struct submission job = { who, core, &core->catalog, spec, &spec->request };
    spec->script_size = spec->binary ? 0 : (uint32_t)script_size;
    if (check_owner(&job, err) < 0)
        return -EPERM;
    return check_all(&job, err) < 0 ? -EINVAL : groups_check_job(job.core, job.request, REPLY_JOB_REJECTED, err);
}

int check_fit(struct core *core, struct caller caller, const struct job_spec *spec, enum validation validation,
              uint32_t id, struct error *err)
{
    if (validation == VALIDATE_NONE)
        return 0;
    AUTO(reasons_free) struct vec why = { 0 };
    bool only_verify = validation >= VALIDATE_JUST_VERIFY;
    if (sched_would_fit(core->sched, &spec->request, validation == VALIDATE_POKE ? VIEW_NOW : VIEW_EMPTY,
                        only_verify ? &why : NULL)) {
        if (only_verify)
            reply(core, caller, 0, REPLY_VERIFIED, "");
        return only_verify;
    }
    if (validation == VALIDATE_WARN) {
        reply(core, caller, 0, REPLY_WARN_NO_SUITABLE_QUEUES, "");
        return 0;
    }
    EACH (struct reason, cause, &why) {
        AUTO(reason_clear) struct reason reason = reason_make(REPLY_JOB_WAITS, "%u", id);
        reason_nest(&reason, cause);
        reply_reason(core, caller, 1, &reason);
    }
    return only_verify ? error_refuse(err, REPLY_NOT_VERIFIED, "") : error_refuse(err, REPLY_NO_SUITABLE_QUEUES, "");
}
