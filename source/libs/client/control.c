#include "client/control.h"

#include "model/task.h"

static int check_tasks(const char *reference, const char *tasks, struct error *err)
{
    AUTO(ranges_free) struct ranges parsed = { 0 };
    if (ranges_parse(tasks, RANGE_TASKS, &parsed, err) < 0)
        return error_set(err, -EINVAL, "error: ERROR! \"%s\" is an invalid job-task identifier", reference);
    return 0;
}

/* A name may hold a dot, so only a number can have its tasks after one. */
int control_add_jobs(const char *word, void *action, struct error *err)
{
    AUTO(strv_free) struct strv references = { 0 };
    strv_split(&references, word, LIST_SEPARATORS);
    EACH (char, reference, &references) {
        char *dot = reference + strspn(reference, DIGITS);
        if (strchr(reference, '/'))
            return check_tasks(reference, "", err);
        if (dot > reference && *dot == '.') {
            if (check_tasks(reference, dot + 1, err) < 0)
                return -EINVAL;
            *dot = '/';
        }
        strv_push(&((struct action *)action)->targets, reference);
    }
    return 0;
}

int control_flag_tasks(UNUSED const struct flag *flag, const char *value, void *action, struct error *err)
{
    struct strv *targets = &((struct action *)action)->targets;
    if (targets->count == 0)
        return error_set(err, -EINVAL, "error: found lonely '-t %s' option (The -t option needs a leading job name).",
                         value);
    if (check_tasks(value, value, err) < 0)
        return -EINVAL;
    char **last = &targets->items[targets->count - 1];
    AUTO(freep) char *job = *last;
    *last = xasprintf("%s%c%s", job, strchr(job, '/') ? ',' : '/', value);
    return 0;
}

int control_flag_holds(UNUSED const struct flag *flag, const char *value, void *action, struct error *err)
{
    uint32_t holds = 0;
    for (const char *at = value; *at; at++) {
        if (!strchr("uos,", *at))
            return error_set(err, -EINVAL, "error: wrong hold list format \"%s\": it takes u, o and s", value);
        holds |= *at == 'u' ? TASK_HOLD_USER : *at == 'o' ? TASK_HOLD_OPERATOR : *at == 's' ? TASK_HOLD_SYSTEM : 0;
    }
    ((struct action *)action)->holds = holds;
    return 0;
}

int control_main(const struct command *command, struct action action, char **argv)
{
    struct session session = { 0 };
    struct error err;
    int rc = flags_parse(command, argv + 1, &action, &err);
    if (rc == 0 && action.targets.count == 0 && action.users.count == 0 && !action.states)
        rc = error_set(&err, -EINVAL, "ERROR! no option argument; see %s -help", command->name);
    if (rc == 0 && (rc = session_open(&session, &err)) == 0) {
        session.failures = stdout; /* where scripts look for them */
        rc = session_call(&session, action.verb == VERB_DELETE_ADVANCE ? MSG_ADMIN : MSG_ACTION, &action, NULL, NULL,
                          &err);
    }
    action_clear(&action);
    return command_finish(&session, rc, &err);
}
