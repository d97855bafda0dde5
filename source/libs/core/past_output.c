/* Finding the output of a task that does not run any more. */
#include "base/number.h"
#include "core/finished.h"

static const struct end_group *group_of_task(const struct vec *groups, uint32_t task)
{
    EACH (struct end_group, group, groups) {
        AUTO(ranges_free) struct ranges tasks = { 0 };
        end_group_add_tasks(group, &tasks);
        if (ranges_contain(&tasks, task))
            return group;
    }
    return NULL;
}

static bool can_read_for(const struct core *core, const struct exec_host *host, const struct identity *who)
{
    const struct host *config = host && host->link ? catalog_find(&core->catalog, KIND_HOST, host->name) : NULL;
    return config && catalog_admits_user(&core->catalog, &config->access, who);
}

/* Its own host may have the file on a local disk. Any other sees it in a shared file system. */
static const struct exec_host *choose_reader(const struct core *core, const struct exec_host *own,
                                             const struct identity *who)
{
    if (own && own->link)
        return own;
    EACH (struct exec_host, host, &core->host_list)
        if (can_read_for(core, host, who))
            return host;
    return NULL;
}

static uint32_t find_spec(struct core *core, uint32_t id, struct job_spec *ret)
{
    const struct job *job = job_find(core, id);
    int rc = job ? 0 : core_finished_spec(core, core_finished(core, id), ret);
    if (job)
        spec_unpack(job->spec, NULL, ret);
    strv_free(&ret->variables);
    buf_free(&ret->stream_key);
    return rc == -EAGAIN ? REPLY_ATTACH_NOT_NOW : rc < 0 ? REPLY_ATTACH_PATH_UNKNOWN : 0;
}

uint32_t core_find_past_output(struct core *core, const struct identity *who, const char *target,
                               struct past_output *ret)
{
    AUTO(job_summary_clear) struct job_summary summary = { 0 };
    AUTO(job_spec_clear) struct job_spec spec = { 0 };
    AUTO(freep) char *number = xstrndup(target, strcspn(target, "."));
    const char *dot = strchr(target, '.');
    uint32_t id, task = 1, refusal;
    if (!parse_u32(number, &id) || !job_ends_find(core, id, &summary))
        return REPLY_ATTACH_NO_JOB;
    const struct job *job = job_find(core, id);
    if (!streq(job ? job_owner(job) : core_finished(core, id)->owner, who->user))
        return REPLY_ATTACH_STRANGER;
    const struct end_group *first = summary.groups.items ? summary.groups.items[0] : NULL;
    if (!dot && summary.step && !(first && summary.groups.count == 1 && parse_u32(text_or(first->tasks, ""), &task)))
        return REPLY_ATTACH_WHOLE_ARRAY;
    if (dot && !parse_u32(dot + 1, &task))
        return REPLY_ATTACH_NO_TASK;
    const struct end_group *end = group_of_task(&summary.groups, task);
    if (!end && !(job && taskset_find(&job->tasks, task)))
        return REPLY_ATTACH_NO_TASK;
    if (end && (end->has_other_paths || !end->start_seconds))
        return end->start_seconds ? REPLY_ATTACH_PATH_UNKNOWN : REPLY_ATTACH_NEVER_RAN;
    if ((refusal = find_spec(core, id, &spec)))
        return refusal;
    const struct exec_host *own = end && end->host ? core_find_host(core, end->host) : NULL;
    if (!(ret->reader = choose_reader(core, own, who)))
        return REPLY_ATTACH_NO_READER;
    ret->is_host_away = own && own != ret->reader;
    if (own != ret->reader) {
        ret->since = end ? end->start_seconds : (uint32_t)(job->submitted_usec / USEC_PER_SEC);
        ret->until = end ? end->end_seconds : (uint32_t)(core->now_usec / USEC_PER_SEC);
    }
    const struct exec_host *named = own ? own : ret->reader;
    ret->launch.order = (struct run_order){ .job = id, .task = task, .array_step = summary.step };
    ret->launch.host = xstrdup(end && end->host ? end->host : named->name);
    if (named->full_name)
        pairs_set(&ret->launch.order.full_names, ret->launch.host, named->full_name);
    object_pack(&job_spec_type, &spec, &ret->launch.order.spec);
    object_pack(&config_type, core_host_config(core, ret->reader), &ret->launch.config);
    return 0;
}
