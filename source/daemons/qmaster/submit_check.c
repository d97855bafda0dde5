/* What a job must pass to be accepted: a row of named checks. */
#include "submit.h"

#include "advances.h"
#include "base/pattern.h"
#include "groups.h"
#include "model/binding.h"
#include "model/devices.h"
#include "model/names.h"

#define MOST_SCATTERED_TASKS 1000000
#define TRY_AGAIN_LATER 25 /* qsub's exit status when too many jobs wait */

struct submission {
    const struct peer *peer;
    struct master *master;
    const struct catalog *catalog;
    struct job_spec *spec;
    struct request *request;
    const struct request *before; /* for qalter */
};

static int check_owner(const struct submission *job, struct error *err)
{
    const struct config *config = job->catalog->config;
    const struct identity *owner = &job->request->owner;
    if (owner->uid < config->min_uid)
        return error_set(err, -EPERM,
                         "job rejected: your user id %u is lower than minimum user id %u of cluster configuration",
                         owner->uid, config->min_uid);
    if (owner->gid < config->min_gid)
        return error_set(err, -EPERM,
                         "job rejected: your group id %u is lower than minimum group id %u of cluster configuration",
                         owner->gid, config->min_gid);
    if (job->spec->interaction && config->qmaster.simulate_execds)
        return error_set(err, -ENOTSUP,
                         "job rejected: no interactive job can run while qmaster_params has SIMULATE_EXECDS");
    if (job->spec->interaction && job->spec->interaction != INTERACTION_XTERM &&
        (job->spec->stream_key.size != STREAM_KEY_BYTES || job->spec->tasks))
        return error_set(err, -EINVAL,
                         "job rejected: an interactive job needs a key for its streams, and cannot be an array");
    if (!catalog_admits_user(job->catalog, &config->access, owner)) {
        error_format(err, 1, "job rejected: %s@%s is not allowed to submit jobs", owner->user, owner->host);
        return groups_explain_denial(job->catalog, owner, err);
    }
    if (config->enforce_user == ENFORCE_USER_TRUE && !catalog_find(job->catalog, KIND_USER, owner->user))
        return error_set(err, -EPERM, "job rejected: the user \"%s\" does not exist", owner->user);
    if (config->max_jobs && job->master->jobs.count >= config->max_jobs)
        return error_usage(err, TRY_AGAIN_LATER, "job rejected: only %u jobs are allowed per cluster",
                           config->max_jobs);
    uint32_t count = job_count_of(job->master, owner->user);
    if (config->max_u_jobs && count >= config->max_u_jobs)
        return error_usage(err, TRY_AGAIN_LATER,
                           "job rejected: only %u jobs are allowed per user (current job count: %u)",
                           config->max_u_jobs, count);
    return 0;
}

static int check_names(const struct submission *job, struct error *err)
{
    struct job_spec *spec = job->spec;
    if (!spec->account)
        spec->account = xstrdup("sge");
    if (!spec->command || (!spec->binary && spec->script_size == 0))
        return error_set(err, -EINVAL, "job rejected: no script in your request");
    EACH (char, variable, &spec->variables)
        if (*variable == '=' || !strchr(variable, '='))
            return error_set(err, -EINVAL, "job rejected: \"%.40s\" is not a variable with a name and a value",
                             variable);
    return name_check_job(text_or(spec->name, ""), err) < 0 || name_check_account(spec->account, err) < 0 ? -EINVAL : 0;
}

static int check_mail(const struct submission *job, struct error *err)
{
    struct strv *list = &job->spec->mail_list;
    if (list->count == 0) {
        strv_push_owned(list, xasprintf("%s@%s", job->request->owner.user, job->request->owner.host));
        if (!job->spec->mail_events)
            return 0;
    }
    EACH (char, address, list)
        if (name_check_mail_address(address, err) < 0)
            return -EINVAL;
    return 0;
}

/* Host names are labels, so a name resolves if the cluster knows it. */
static int check_host(const struct catalog *catalog, const char *host, struct error *err)
{
    if (catalog_find(catalog, KIND_HOST, host) || catalog_find(catalog, KIND_SUBMIT_HOST, host) ||
        catalog_find(catalog, KIND_ADMIN_HOST, host))
        return 0;
    return error_set(err, -ENOENT, "can't resolve hostname \"%s\"", host);
}

static int check_paths(const struct submission *job, struct error *err)
{
    const struct strv *lists[] = { &job->spec->stdin_paths, &job->spec->stdout_paths, &job->spec->stderr_paths,
                                   &job->spec->shells };
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
        AUTO(map_free) struct map hosts = { 0 };
        EACH (char, entry, lists[i]) {
            AUTO(freep) char *host = pair_name(entry);
            if (*host && check_host(job->catalog, host, err) < 0)
                return -ENOENT;
            if (map_put(&hosts, host, entry))
                return error_set(err, -EINVAL, "ERROR! two files are specified for the same host");
        }
    }
    return 0;
}

static int check_resource(const struct catalog *catalog, char **pair, bool for_job, struct error *err)
{
    AUTO(freep) char *name = pair_name(*pair), *value = xstrdup(strchr(*pair, '=') ? pair_value(*pair) : "TRUE");
    const struct centry *centry = catalog_find_complex(catalog, name);
    double number;
    if (!centry)
        return error_set(err, -ENOENT, "unknown resource \"%s\"", name);
    if (for_job && centry->requestable == REQUESTABLE_NO)
        return error_set(err, -EPERM, "resource \"%s\" configured as non requestable", centry->name);
    if (for_job && streq(centry->name, "slots"))
        return error_set(err, -EPERM,
                         "\"job\" denied: use parallel environments instead of requesting slots explicitly");
    if (!*value && centry_is_numeric(centry))
        return error_set(err, -EINVAL, "denied: missing value for resource \"%s\"", centry->name);
    if (centry->type == TYPE_RSMAP && !text_is_number(value))
        return error_set(err, -EINVAL, "attribute \"%s\" is not a integer value", centry->name);
    if (centry_measure(centry, value, &number, err) < 0 ||
        (!centry_is_numeric(centry) && pattern_check(value, err) < 0))
        return -EINVAL;
    if (centry->type == TYPE_HOST && pattern_is_literal(value)) {
        AUTO(freep) char *label = host_label(value);
        if (check_host(catalog, label, err) < 0)
            return error_set(err, -ENOENT, "can't resolve hostname \"%s\"", value);
        text_replace(&value, label);
    }
    free(*pair);
    *pair = centry->type == TYPE_TIME && number < 1e15 ? xasprintf("%s=%.15g", centry->name, number)
                                                       : xasprintf("%s=%s", centry->name, value);
    return 0;
}

int submit_check_resources(const struct catalog *catalog, struct strv *resources, bool for_job, struct error *err)
{
    for (uint32_t i = 0; i < resources->count; i++)
        if (check_resource(catalog, &resources->items[i], for_job, err) < 0)
            return -EINVAL;
    pairs_fold(resources);
    return 0;
}

static int check_resources(const struct submission *job, struct error *err)
{
    if (submit_check_resources(job->catalog, &job->request->hard, true, err) < 0 ||
        submit_check_resources(job->catalog, &job->request->soft, true, err) < 0)
        return -EINVAL;
    EACH (char, pair, &job->request->soft) {
        AUTO(freep) char *name = pair_name(pair);
        if (catalog_find_complex(job->catalog, name)->consumable)
            return error_set(err, -EINVAL, "denied: soft requests on consumables like \"%s\" are not supported", name);
    }
    return 0;
}

static bool names_a_queue(const struct submission *job, const char *pattern)
{
    MAP_EACH (const struct queue, queue, &job->catalog->objects[KIND_QUEUE])
        if (!strchr(pattern, '@') && pattern_match(pattern, queue->name))
            return true;
    EACH (struct instance, instance, sched_instances(job->master->sched))
        if (catalog_queue_matches(job->catalog, pattern, instance->values->name, instance->node->name))
            return true;
    return false;
}

static int check_queues(const struct submission *job, struct error *err)
{
    const struct request *request = job->request;
    const struct strv *lists[] = { &request->hard_queues, &request->soft_queues, &request->master_queues };
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        EACH (char, pattern, lists[i])
            if (!names_a_queue(job, pattern))
                return error_set(err, -ENOENT, "Job was rejected because job requests unknown queue \"%s\"", pattern);
    if (request->master_queues.count && !request->pe)
        return error_set(err, -EINVAL,
                         "job rejected: specification of master queue is not allowed for non-parallel jobs");
    return 0;
}

static int check_pe(const struct submission *job, struct error *err)
{
    AUTO(ranges_free) struct ranges slots = { 0 };
    const char *pattern = job->request->pe;
    if (!pattern)
        return 0;
    if (ranges_parse(text_or(job->request->slot_range, ""), RANGE_SLOTS, &slots, err) < 0)
        return -EINVAL;
    if (ranges_hull(&slots).first == 0)
        return error_set(err, -EINVAL, "\"job\" rejected: pe range must be greater than zero");
    MAP_EACH (const struct pe, pe, &job->catalog->objects[KIND_PE])
        if (pattern_match(pattern, pe->name))
            return 0;
    return error_set(err, -ENOENT, "job rejected: the requested parallel environment \"%s\" does not exist", pattern);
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
        return error_set(err, -EPERM, "job rejected: no project assigned to job");
    if (!request->project)
        return 0;
    const struct project *project = catalog_find(job->catalog, KIND_PROJECT, request->project);
    if (!project)
        return error_set(err, -ENOENT, "job rejected: the requested project \"%s\" does not exist", request->project);
    if (!catalog_admits_user(job->catalog, &project->access, &request->owner)) {
        error_format(err, 1, "job rejected: no access to project \"%s\" for user \"%s\"", project->name,
                     request->owner.user);
        return groups_explain_denial(job->catalog, &request->owner, err);
    }
    if (!access_admits_project(&config->access, project->name))
        return error_set(err, -EPERM, "job rejected: project \"%s\" is not allowed to submit", project->name);
    return 0;
}

static int check_priority(const struct submission *job, struct error *err)
{
    const struct request *request = job->request;
    const struct userset *allowed = catalog_find(job->catalog, KIND_USERSET, "deadlineusers");
    if (request->priority < JOB_LEAST_PRIORITY || request->priority > JOB_MOST_PRIORITY)
        return error_set(err, -EINVAL, "job rejected: invalid priority %d", request->priority);
    if (request->priority > 0 && !job->before && !peer_is_operator(job->peer))
        return error_set(err, -EPERM, "job rejected: positive submission priority requires operator privileges");
    if (request->deadline_usec != (job->before ? job->before->deadline_usec : 0) &&
        !(allowed && userset_contains(allowed, &request->owner))) {
        error_format(err, 1, "job rejected: the user \"%s\" is not a deadline initiation user", request->owner.user);
        return groups_explain_denial(job->catalog, &request->owner, err);
    }
    return 0;
}

static int check_array(const struct submission *job, struct error *err)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    uint64_t count = 0, most = job->catalog->config->max_aj_tasks;
    if (!job->spec->tasks)
        return job->spec->task_concurrency
                   ? error_set(err, -EINVAL, "invalid \"task concurrency\" value in job request")
                   : 0;
    if (ranges_parse(job->spec->tasks, RANGE_TASKS, &tasks, err) < 0)
        return -EINVAL;
    if (ranges_hull(&tasks).first == 0)
        return error_set(err, -EINVAL, "job rejected: 0 is an invalid task id");
    for (uint32_t i = 0; i < tasks.count; i++)
        count += range_size(tasks.items[i]);
    if (tasks.count > 1) /* a list may take memory for each task */
        most = most ? MIN(most, MOST_SCATTERED_TASKS) : MOST_SCATTERED_TASKS;
    if (most && count > most)
        return error_set(err, -EDQUOT, "job rejected: you tried to submit a job with more than %" PRIu64 " tasks",
                         most);
    return 0;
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
    return job->spec->binding ? binding_parse(job->spec->binding, &binding, err) : 0;
}

static int check_checkpoint(const struct submission *job, struct error *err)
{
    const char *name = job->request->checkpoint, *occasions = text_or(job->spec->checkpoint_occasions, "");
    if (name && !catalog_find(job->catalog, KIND_CHECKPOINT, name))
        return error_set(err, -ENOENT, "job rejected: the requested checkpointing environment \"%s\" does not exist",
                         name);
    if (name && strchr(occasions, 'n'))
        return error_set(err, -EINVAL, "job rejected: checkpointing with \"-c n\" requested");
    if (!name && ((*occasions && !strchr(occasions, 'n')) || job->spec->checkpoint_seconds))
        return error_set(err, -EINVAL, "checkpointing denied");
    return 0;
}

static int check_reservation(const struct submission *job, struct error *err)
{
    const struct request *request = job->request;
    if (!request->reservation || (job->before && job->before->reservation == request->reservation))
        return 0;
    if (advance_check_job(job->master, request, err) < 0)
        return -EINVAL;
    return sched_would_fit(job->master->sched, request, VIEW_EMPTY, NULL)
               ? 0
               : error_set(err, -EINVAL, "error: no suitable queues");
}

static int check_all(const struct submission *job, struct error *err)
{
    static int (*const checks[])(const struct submission *job, struct error *err) = {
        check_names,    check_mail,  check_paths,   check_resources, check_queues,     check_pe,          check_project,
        check_priority, check_array, check_binding, check_devices,   check_checkpoint, check_reservation,
    };
    if (job_spec_check_sizes(job->spec, job->spec->script_size, err) < 0)
        return -E2BIG;
    for (size_t i = 0; i < ARRAY_SIZE(checks); i++)
        if (checks[i](job, err) < 0)
            return -EINVAL;
    return 0;
}

int submit_check_altered(const struct peer *peer, struct job_spec *spec, const struct request *before,
                         struct error *err)
{
    return check_all(&(struct submission){ peer, peer->master, &peer->master->catalog, spec, &spec->request, before },
                     err);
}

int submit_check_placement(const struct peer *peer, struct request *request, struct error *err)
{
    struct submission job = { peer, peer->master, &peer->master->catalog, .spec = &(struct job_spec){ .name = NULL },
                              .request = request };
    return check_resources(&job, err) < 0 || check_queues(&job, err) < 0 || check_pe(&job, err) < 0
               ? -EINVAL
               : check_checkpoint(&job, err);
}

int submit_check(const struct peer *peer, struct job_spec *spec, size_t script_size, struct error *err)
{
    struct submission job = { peer, peer->master, &peer->master->catalog, spec, &spec->request };
    spec->script_size = spec->binary ? 0 : (uint32_t)script_size;
    if (check_owner(&job, err) < 0)
        return -EPERM;
    return check_all(&job, err) < 0 ? -EINVAL : groups_check_job(job.master, job.request, "job rejected", err);
}
