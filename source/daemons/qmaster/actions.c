/* Finding the jobs that an action names, and checking who may touch them. */
#include "actions.h"

#include "base/number.h"
#include "base/pattern.h"
#include "requests.h"

#define QHOLD_NO_JOB 3 /* exit statuses that scripts know */
#define QHOLD_NOT_OWNER 18
#define QRESUB_REFUSED 4

static void (*const job_actions[VERB_COUNT])(const struct target *target) = {
    [VERB_DELETE] = action_delete,
    [VERB_ALTER] = action_alter,
    [VERB_HOLD] = action_hold,
    [VERB_RELEASE] = action_hold,
    [VERB_SUSPEND_JOB] = action_suspend,
    [VERB_RESUME_JOB] = action_suspend,
    [VERB_CLEAR_JOB] = action_clear_error,
    [VERB_RESCHEDULE_JOB] = action_reschedule,
    [VERB_RESUBMIT] = action_resubmit,
};

struct task_label task_label(const struct job *job, uint32_t task)
{
    struct task_label label;
    if (job_is_array(job))
        snprintf(label.text, sizeof label.text, "job-array task %u.%u", job_id(job), task);
    else
        snprintf(label.text, sizeof label.text, "job %u", job_id(job));
    return label;
}

static int compare_tasks(const void *a, const void *b)
{
    uint32_t x = (*(struct run *const *)a)->record.task, y = (*(struct run *const *)b)->record.task;
    return (x > y) - (x < y);
}

struct vec target_runs(const struct target *target)
{
    struct vec runs = { 0 };
    struct run *run;
    LIST_FOREACH (run, &target->job->runs, of_job)
        if (range_contains(target->tasks, run->record.task))
            vec_push(&runs, run);
    vec_sort(&runs, compare_tasks);
    return runs;
}

static void refuse_stranger(const struct target *target)
{
    struct peer *peer = target->peer;
    const char *user = peer->who.user;
    uint32_t id = job_id(target->job), verb = target->action->verb;
    if (verb == VERB_DELETE)
        peer_note(peer, 1, "%s - you do not have the necessary privileges to delete the job \"%u\"", user, id);
    else if (verb <= VERB_RELEASE)
        peer_note(peer, verb == VERB_ALTER ? 1 : QHOLD_NOT_OWNER,
                  "denied: \"%s\" must be at least owner of job %u to change job attributes", user, id);
    else if (verb == VERB_RESUBMIT)
        peer_note(peer, QRESUB_REFUSED, "job rejected: %s@%s is not allowed to resubmit jobs of user %s", user,
                  peer->who.host, job_owner(target->job));
    else
        peer_note(peer, 1, "%s - you have no permission to modify job \"%u\"", user, id);
}

static void report_missing(const struct target *target, const char *name)
{
    uint32_t verb = target->action->verb;
    if (verb == VERB_RESUBMIT)
        peer_note(target->peer, QRESUB_REFUSED, "job \"%s\" does not exist", name);
    else if (verb > VERB_RELEASE)
        peer_note(target->peer, 1, "invalid queue or job \"%s\"", name);
    else
        peer_note(target->peer, verb <= VERB_ALTER ? 1 : QHOLD_NO_JOB, "denied: job \"%s\" does not exist", name);
}

static void act(struct target target, struct job *job)
{
    struct peer *peer = target.peer;
    AUTO(ranges_free) struct ranges present = { 0 };
    target.job = job;
    bool privileged = target.action->verb == VERB_RESUBMIT ? peer_is_manager(peer) : peer_is_operator(peer);
    if (!streq(job_owner(job), peer->who.user) && !privileged) {
        refuse_stranger(&target);
        return;
    }
    taskmap_select(&job->tasks, target.tasks, 0, 0, &present);
    if (present.count)
        job_actions[target.action->verb](&target);
    else if (target.tasks.first == target.tasks.last)
        peer_note(peer, 1, "job \"%u\" task \"%u\" does not exist", job_id(job), target.tasks.first);
    else
        peer_note(peer, 1, "job \"%u\" task id range \"%u-%u:%u\" comprises no tasks", job_id(job), target.tasks.first,
                  target.tasks.last, target.tasks.step);
}

/* Returns how many jobs of those users have such a name. Jobs that the action itself makes are left out. */
static uint32_t act_on_matching(struct target target, const struct strv *users, const char *name)
{
    struct master *master = target.peer->master;
    AUTO(ids_free) struct ids found = { 0 };
    struct job *job;
    for (uint32_t id = 0; (job = idmap_next(&master->jobs, &id));)
        if (pattern_match_any(users, job_owner(job)) && (streq(name, job->name) || pattern_match(name, job->name)))
            ids_push(&found, id);
    for (uint32_t i = 0; i < found.count; i++)
        act(target, job_find(master, found.items[i]));
    return found.count;
}

static void act_on_reference(struct target target, const char *reference, const struct strv *users)
{
    AUTO(freep) char *name = xstrndup(reference, strcspn(reference, "/"));
    AUTO(ranges_free) struct ranges tasks = { 0 };
    AUTO(buf_free) struct buf user_list = { 0 };
    const char *slash = strchr(reference, '/');
    struct error err;
    uint32_t id;
    if (slash && ranges_parse(slash + 1, RANGE_TASKS, &tasks, &err) < 0) {
        peer_note(target.peer, 1, "%s", err.text);
        return;
    }
    if (!slash)
        ranges_push(&tasks, ALL_TASKS);
    target.whole = !slash;
    strv_join(users, ",", &user_list);
    for (uint32_t i = 0; i < tasks.count; i++) {
        target.tasks = tasks.items[i];
        struct job *job = parse_u32(name, &id) ? job_find(target.peer->master, id) : NULL;
        if (job && (!target.users_named || pattern_match_any(users, job_owner(job))))
            act(target, job);
        else if (!job && !text_is_number(name) && act_on_matching(target, users, name) > 0)
            continue;
        else if ((!job && text_is_number(name)) || (target.action->verb != VERB_DELETE && !target.users_named))
            report_missing(&target, name);
        else
            peer_note(target.peer, 1, "The job %s of user(s) %s does not exist", name, buf_text(&user_list));
    }
}

/* An action happens whole, within one turn of the loop: no job starts because its predecessor was deleted first. */
int handle_action(struct peer *peer, void *message, UNUSED const struct frame *frame, struct error *err)
{
    struct action *action = message;
    struct target target = { .peer = peer, .action = action, .tasks = ALL_TASKS, .whole = true };
    if (action->verb > VERB_RESCHEDULE_QUEUE)
        return error_set(err, -EINVAL, "unknown action %u", action->verb);
    if (!job_actions[action->verb] && !peer_is_on_admin_host(peer))
        return error_set(err, -EPERM, "denied: host \"%s\" is not an admin host", peer->who.host);
    if (strv_contains(&action->users, "*") && !peer_is_manager(peer))
        return error_set(err, -EPERM, "denied: \"%s\" must be manager to modify all jobs", peer->who.user);
    if (action->targets.count == 0 && job_actions[action->verb] && act_on_matching(target, &action->users, "*") == 0) {
        AUTO(buf_free) struct buf users = { 0 };
        strv_join(&action->users, ",", &users);
        if (action->verb != VERB_DELETE)
            return error_usage(err, action->verb == VERB_ALTER ? 1 : QHOLD_NO_JOB,
                               "The job * of user(s) %s does not exist", buf_text(&users));
        return error_set(err, -ENOENT, "There is no job registered for the following users: %s", buf_text(&users));
    }
    /* An operator's names and patterns reach everybody's jobs, except to delete or to copy them. */
    bool for_all = peer_is_operator(peer) && action->verb != VERB_DELETE && action->verb != VERB_RESUBMIT;
    target.users_named = action->users.count > 0;
    if (!target.users_named)
        strv_push(&action->users, for_all ? "*" : peer->who.user);
    EACH (char, reference, &action->targets) {
        if (job_actions[action->verb])
            act_on_reference(target, reference, &action->users);
        else
            action_on_queues(peer, action, reference);
    }
    return 0;
}
