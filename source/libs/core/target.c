#include "core/target.h"

#include "core/output.h"

#define RANGES_A_REPLY 1000U

void target_select(const struct target *target, bool running, struct ranges *out)
{
    uint32_t with = running ? TASK_RUNNING : 0, without = running ? 0 : TASK_RUNNING;
    AUTO(ranges_free) struct ranges chosen = { 0 };
    if (target->chosen)
        taskset_select(target->chosen, target->tasks, with, without, &chosen);
    else
        ranges_push(&chosen, target->tasks);
    for (uint32_t i = 0; i < chosen.count; i++)
        taskset_select(&target->job->tasks, chosen.items[i], with, without, out);
}

bool target_is_anothers(const struct target *target, const struct job *job)
{
    return !streq(job_owner(job), target_who(target)->user);
}

void target_note(const struct target *target, const struct job *job, struct audit_entry entry)
{
    AUTO(job_audit_free) struct job_audit alone = { 0 };
    AUTO(buf_free) struct buf tasks = { 0 };
    if (!target_is_anothers(target, job))
        return;
    if (job_is_array(job) && !target->whole && target->tasks.step)
        ranges_format_tasks(&(struct ranges){ (struct range[]){ target->tasks }, 1 }, &tasks);
    entry.tasks = tasks.data;
    job_audit_note(target->audit ? target->audit : &alone, job, entry);
    job_audit_save(target->core, target_who(target), &alone);
}

void target_reply(const struct target *target, unsigned status, uint32_t code, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    AUTO(reason_clear) struct reason reason = reason_of_list(code, format, values);
    va_end(values);
    reply_reason(target->core, target->operation->caller, status, &reason);
}

void target_reply_tasks(const struct target *target, uint32_t code, const struct ranges *tasks)
{
    const struct identity *who = target_who(target);
    for (uint32_t done = 0; done < tasks->count; done += RANGES_A_REPLY) {
        AUTO(buf_free) struct buf text = { 0 };
        ranges_format_tasks(&(struct ranges){ tasks->items + done, MIN(RANGES_A_REPLY, tasks->count - done) }, &text);
        target_reply(target, 0, code, "%s%s%u%s", who->user, who->host, job_id(target->job), text.data);
    }
}

struct task_name task_name(const struct job *job, uint32_t task)
{
    struct task_name name;
    if (job_is_array(job))
        snprintf(name.text, sizeof name.text, "%u.%u", job_id(job), task);
    else
        snprintf(name.text, sizeof name.text, "%u", job_id(job));
    return name;
}
