/* sge_import: the part of load_sge_config.sh that brings over disabled queues, reservations and waiting jobs. */
#include "client/flags.h"
#include "parts.h"

struct settings {
    bool verify_only, release;
    char *queues, *jobs;
};

static int release(struct move *move, struct error *err)
{
    struct import request = { move->verify_only, .release = true };
    return session_call(&move->session, MSG_IMPORT, &request, NULL, NULL, err);
}

static int run(struct move *move, const struct settings *settings, struct error *err)
{
    if (settings->release + !!settings->queues + !!settings->jobs != 1)
        return error_set(err, -EINVAL, "error: give one of -queues, -jobs and -release");
    move->folder = text_or(settings->queues, settings->jobs);
    move->verify_only = settings->verify_only;
    if (session_open(&move->session, err) < 0)
        return -EIO;
    if (settings->release)
        return release(move, err);
    if (settings->queues)
        return disable_queues(move, err);
    int rc = list_queues(move, err) < 0 || import_reservations(move, err) < 0 ? -EIO : import_jobs(move, err);
    move_report(move);
    return rc;
}

int main(UNUSED int argc, char **argv)
{
    static const struct flag flags[] = {
        { "-jobs", "folder", flag_text, offsetof(struct settings, jobs),
          "import its advance reservations and waiting jobs" },
        { "-n", NULL, flag_set, offsetof(struct settings, verify_only), "change nothing, and say what would be done" },
        { "-queues", "folder", flag_text, offsetof(struct settings, queues),
          "disable the queue instances that were disabled" },
        { "-release", NULL, flag_set, offsetof(struct settings, release),
          "lift the hold with which jobs were imported" },
    };
    static const struct command command = { "sge_import", NULL, flags, ARRAY_SIZE(flags), NULL };
    AUTO(move_free) struct move move = { .session.fd = -1 };
    struct settings settings = { 0 };
    struct error err;
    int rc = flags_parse(&command, argv + 1, &settings, &err) < 0 ? -EINVAL : run(&move, &settings, &err);
    free(settings.queues);
    free(settings.jobs);
    return command_finish(&move.session, rc, &err);
}
