/* From fork() to the threshold of a user's program. */
#include "base/file.h"
#include "base/signals.h"
#include "containment.h"

#include <grp.h>
#include <pwd.h>

struct complaint {
    enum failure failed;
    struct error err;
};

int person_find(const char *name, struct person *ret, struct error *err)
{
    const struct passwd *entry = name ? getpwnam(name) : NULL;
    if (!entry)
        return error_set(err, -ENOENT, "can't get password entry for user \"%s\"", text_or(name, ""));
    if (geteuid() != 0 && entry->pw_uid != geteuid())
        return error_set(err, -EPERM, "sge_execd does not run as root here, so it cannot act as \"%s\"", name);
    *ret =
        (struct person){ xstrdup(name), xstrdup(entry->pw_dir), xstrdup(*entry->pw_shell ? entry->pw_shell : "/bin/sh"),
                         entry->pw_uid, entry->pw_gid,          { 0 } };
    for (int count = 64;;) {
        AUTO(freep) gid_t *groups = xcalloc((size_t)count, sizeof *groups);
        if (getgrouplist(name, ret->gid, groups, &count) < 0)
            continue;
        for (int i = 0; i < count; i++)
            ids_push(&ret->groups, groups[i]);
        return 0;
    }
}

int person_become(const struct shepherd *shepherd, struct person *person, bool for_good, struct error *err)
{
    if (getuid() != 0)
        return 0;
    if (shepherd->launch.tracking_gid && person->groups.count < sysconf(_SC_NGROUPS_MAX))
        ids_push(&person->groups, shepherd->launch.tracking_gid);
    if (seteuid(0) < 0 || setgroups(person->groups.count, person->groups.items) < 0 || setgid(person->gid) < 0 ||
        (for_good ? setuid(person->uid) : seteuid(person->uid)) < 0)
        return error_errno(err, "can't become user \"%s\"", person->name);
    return 0;
}

static enum failure prepare_and_exec(struct shepherd *shepherd, const struct step *step, struct error *err)
{
    struct job_files files = { 0 };
    struct person runner;
    AUTO(program_clear) struct program program = { .shell = xstrdup("/bin/sh") };
    AUTO(freep) char *other = step->procedure ? procedure_user(step->procedure) : NULL;
    bool as_other = other && !streq(other, shepherd->owner.name), is_job = !step->procedure;
    signals_reset();
    if (setsid() < 0 || (as_other && person_find(other, &runner, err) < 0) ||
        (is_job && (limits_set(shepherd, err) < 0 || limits_bind(&shepherd->launch.cpus, 0, err) < 0)) ||
        person_become(shepherd, &shepherd->owner, is_job ? !interactive_by_daemon(shepherd) : !as_other, err) < 0)
        return step->failure;

    enum failure failed = files_open(shepherd, step->of_pe, &files, err);
    if (failed)
        return failed;
    if (as_other)
        environment_for_other(shepherd, &files, &runner, &program.environment);
    else
        environment_for_owner(shepherd, &files, &program.environment);
    program.directory = xstrdup(files.directory);
    if (is_job) {
        int rc = shepherd->launch.port                   ? interactive_attach(shepherd, err)
                 : shepherd->spec.terminal == CHOICE_YES ? terminal_interpose(err)
                                                         : 0;
        return rc < 0 ? FAILED_TO_OPEN_FILE : command_exec_job(shepherd, &files, &program, err);
    }
    if (as_other && person_become(shepherd, &runner, true, err) < 0)
        return step->failure;
    interactive_release(shepherd);
    return command_exec_hook(shepherd, step, &files, &program, err);
}

int step_start(struct shepherd *shepherd, const struct step *step, pid_t *ret_pid, int *ret_complaints,
               struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
        return error_errno(err, "can't start the %s", step->name);
    AUTO(closep) int reading = ends[0], writing = ends[1];
    if (!step->procedure && containment_fork(shepherd, ret_pid, err) < 0)
        return -EIO;
    if (step->procedure && (*ret_pid = fork()) < 0)
        return error_errno(err, "can't start the %s", step->name);
    if (*ret_pid == 0) {
        struct complaint complaint = { 0 };
        complaint.failed = prepare_and_exec(shepherd, step, &complaint.err);
        _exit(write(writing, &complaint, sizeof complaint) < 0 ? 126 : 127);
    }
    *ret_complaints = take_fd(&reading);
    return 0;
}

enum failure step_read_complaint(int complaints, struct error *err)
{
    struct complaint complaint;
    if (read(complaints, &complaint, sizeof complaint) != sizeof complaint)
        return FAILED_NOT;
    /* The child was its owner's by then, so these bytes may be anything. */
    error_format(err, 1, "%.*s", (int)sizeof complaint.err.text, complaint.err.text);
    bool about_job = complaint.failed == FAILED_TO_OPEN_FILE || complaint.failed == FAILED_NO_SHELL ||
                     complaint.failed == FAILED_NO_DIRECTORY;
    return about_job || complaint.failed <= FAILED_IN_EPILOG ? complaint.failed : FAILED_TO_START;
}
