/* qrsub: asks for an advance reservation. */
#include "client/aliases.h"
#include "client/session.h"
#include "client/submission.h"

static int run(struct session *session, char *const *arguments, struct error *err)
{
    AUTO(submission_free) struct submission submission = { .command = COMMAND_QRSUB };
    AUTO(words_free) struct words words = { 0 };
    const struct job_spec *spec = &submission.spec;
    if (!*arguments)
        return error_set(err, -EINVAL, "ERROR! no option argument; see qrsub -help");
    words_from_arguments(arguments, &words);
    if (session_open(session, err) < 0)
        return -EIO;
    AUTO(freep) char *site = cell_path(&session->cell, "sge_ar_request"), *home = home_file(".sge_ar_request");
    if (option_file_read(site, false, options_apply_line, &submission, err) < 0 ||
        (home && option_file_read(home, false, options_apply_line, &submission, err) < 0) ||
        options_apply_line(&words, &submission, err) < 0) {
        error_prefix(err, "error: ");
        err->exit_status = 1;
        return -EINVAL;
    }
    hosts_find_in_job(&session->cell, &submission.spec);
    mistakes_print(&submission.mistakes, false);
    struct reservation wish = { .name = spec->name,
                                .account = spec->account,
                                .request = spec->request,
                                .start_usec = spec->start_after_usec,
                                .end_usec = submission.end_usec,
                                .length_usec = submission.length_usec,
                                .users = submission.users,
                                .mail_list = spec->mail_list,
                                .mail_events = spec->mail_events,
                                .hard_errors = submission.hard_errors,
                                .verify_only = spec->validation >= VALIDATE_JUST_VERIFY };
    session->failures = stdout; /* where scripts look for them */
    return session_call(session, MSG_RESERVE, &wish, NULL, NULL, err);
}

int main(int argc, char **argv)
{
    struct session session = { 0 };
    struct error err;
    bool help = argc == 2 && strcmp(argv[1], "-help") == 0;
    if (help)
        options_print_help(COMMAND_QRSUB);
    return command_finish(&session, help ? 0 : run(&session, argv + 1, &err), &err);
}
