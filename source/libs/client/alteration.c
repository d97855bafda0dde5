#include "client/alteration.h"

#include "base/pattern.h"
#include "client/aliases.h"
#include "client/control.h"
#include "client/details.h"
#include "client/submission.h"
#include "model/job_edit.h"

static int parse(char *const *arguments, struct submission *submission, struct action *action, struct error *err)
{
    while (*arguments && !streq(*arguments, "--")) {
        AUTO(words_free) struct words words = { 0 };
        words_from_arguments(arguments, &words);
        int used = options_apply(submission, &words, err);
        if (used < 0 || (used == 0 && control_add_jobs(*arguments, action, err) < 0))
            return -EINVAL;
        if (submission->tasks && action->targets.count == 0)
            return error_usage(err, 2, "found lonely '-t %s' option (The -t option needs a leading job name).",
                               submission->tasks);
        arguments += MAX(used, 1);
    }
    if (*arguments)
        strv_add(&submission->changes, "CMDARGS");
    while (*arguments && *++arguments)
        strv_push(&submission->spec.arguments, *arguments);
    return submission->tasks ? control_flag_tasks(NULL, submission->tasks, action, err) : 0;
}

/* Each edit is a list's key, a blank, a mark and an entry. */
static void find_hosts_in_edits(const struct cell *cell, struct submission *submission)
{
    AUTO(aliases_free) struct aliases aliases = { cell };
    for (uint32_t i = 0; i < submission->edits.count; i++) {
        char **edit = &submission->edits.items[i];
        if (pattern_match("*l*[ ]+h=*|*l*[ ]+hostname=*", *edit))
            aliases_in_expression(&aliases, edit, strchr(*edit, '=') + 1);
    }
    strv_extend(&submission->spec.outside_hosts, &aliases.outside);
}

static int check_for_copy(const struct submission *submission, struct error *err)
{
    const char *flag = submission->verify                          ? "-verify"
                       : submission->at_once                       ? "-when"
                       : submission->users.count                   ? "-u"
                       : strv_contains(&submission->changes, "ot") ? "-ot"
                                                                   : NULL;
    return flag ? error_set(err, -EINVAL, "%s does not go with -failed", flag) : 0;
}

/* Whoever asks for more memory does not mean to give up the run time. So -l and -v become edits, after any -clearp. */
static void keep_other_entries(struct submission *submission, bool with_variables)
{
    for (const struct job_option *option = job_options; option < job_options + job_option_count; option++) {
        if (option->form != AS_RESOURCES && !(option->form == AS_VARIABLES && with_variables))
            continue;
        struct strv *list = field_at(&option->field, &submission->spec);
        EACH (char, entry, list)
            strv_push_owned(&submission->edits, xasprintf("%s %c%s", option->key, EDIT_PUT, entry));
        strv_free(list);
    }
}

int alteration_send(struct session *session, enum verb verb, char *const *arguments, struct error *err)
{
    AUTO(submission_free) struct submission submission = { .command = COMMAND_QALTER };
    AUTO(action_clear) struct action action = { .verb = verb };
    const char *name = verb == VERB_ALTER ? "qalter" : "qresub";
    if (parse(arguments, &submission, &action, err) < 0 ||
        (verb != VERB_ALTER && check_for_copy(&submission, err) < 0)) {
        error_prefix(err, "%s: ", name);
        return -EINVAL;
    }
    if (action.targets.count == 0 && submission.users.count == 0)
        return error_set(err, -EINVAL, "%s: no job is named; see %s -help", name, name);
    if (session_open(session, err) < 0 || submission_complete(&session->cell, &submission, err) < 0)
        return -EIO;
    mistakes_print(&submission.mistakes, false);
    if (submission.verify) {
        AUTO(buf_free) struct buf text = { 0 };
        details_format(&(struct job_details){ .spec = submission.spec }, &(struct buf){ 0 }, &text);
        return fputs(text.data, stdout) < 0 ? error_errno(err, "cannot write the output") : 0;
    }
    hosts_find_in_job(&session->cell, &submission.spec);
    find_hosts_in_edits(&session->cell, &submission);
    action.at_once = submission.at_once;
    if (verb != VERB_ALTER || action.at_once)
        keep_other_entries(&submission, verb != VERB_ALTER);
    action.spec = submission.spec;
    submission.spec = (struct job_spec){ 0 };
    action.holds = submission.holds;
    action.releases = submission.releases;
    strv_move(&action.changes, &submission.changes);
    strv_move(&action.edits, &submission.edits);
    strv_move(&action.users, &submission.users);
    session->failures = stdout; /* where scripts look for them */
    return session_call(session, MSG_ACTION, &action, NULL, NULL, err);
}
