/* qalter: changes jobs. Its options are those of qsub, and apply to all the jobs that are named. */
#include "base/pattern.h"
#include "base/text.h"
#include "client/aliases.h"
#include "client/control.h"
#include "client/details.h"
#include "client/session.h"
#include "client/submission.h"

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

static int run(struct session *session, char *const *arguments, struct error *err)
{
    AUTO(submission_free) struct submission submission = { .command = COMMAND_QALTER };
    AUTO(action_clear) struct action action = { .verb = VERB_ALTER };
    if (parse(arguments, &submission, &action, err) < 0) {
        error_prefix(err, "qalter: ");
        return -EINVAL;
    }
    if (action.targets.count == 0 && submission.users.count == 0)
        return error_set(err, -EINVAL, "qalter: no job is named; see qalter -help");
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

int main(UNUSED int argc, char **argv)
{
    struct session session = { 0 };
    struct error err;
    return command_finish(&session, run(&session, argv + 1, &err), &err);
}
