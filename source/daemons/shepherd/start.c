#include "start.h"

#include "base/file.h"
#include "base/signals.h"
#include "command.h"
#include "containment.h"
#include "environment.h"
#include "interactive.h"
#include "person.h"
#include "procedure.h"
#include "records.h"
#include "rlimits.h"
#include "terminal.h"

struct complaint {
    enum obstacle obstacle;
    struct error err;
};

void child_clear(struct child *child)
{
    closep(&child->complaints);
    person_clear(&child->other);
}

static enum obstacle prepare_and_exec(struct shepherd *shepherd, const struct step *step, struct person *other,
                                      struct error *err)
{
    struct job_files files = { 0 };
    AUTO(program_clear) struct program program = { .shell = xstrdup("/bin/sh") };
    bool as_other = other->name, is_job = !step->procedure;
    if (is_job) /* by the job's own process, so that a starter finds it */
        records_write_pid(shepherd, SHEPHERD_JOB_PID, getpid(), &(struct error){ 0 });
    signals_reset();
    if (setsid() < 0 ||
        (is_job && (limits_set(shepherd, err) < 0 || limits_bind(&shepherd->launch.cpus, 0, err) < 0 ||
                    limits_bind_memory(shepherd, err) < 0)) ||
        person_become(shepherd, &shepherd->owner, is_job ? !interactive_by_daemon(shepherd) : !as_other, err) < 0)
        return OBSTACLE_HERE;

    /* A prolog makes the job's output files. For its own, a hook has the usual mask. */
    mode_t usual = shepherd->spec.umask ? umask((mode_t)strtoul(shepherd->spec.umask, NULL, 8)) : 0;
    enum obstacle obstacle = files_open(shepherd, step->of_pe, &files, err);
    if (shepherd->spec.umask && !is_job)
        umask(usual);
    if (obstacle)
        return obstacle;
    if (as_other)
        environment_for_other(shepherd, &files, other, &program.environment);
    else
        environment_for_owner(shepherd, &files, &program.environment);
    program.directory = xstrdup(files.directory);
    if (is_job) {
        int rc = shepherd->launch.port                   ? interactive_attach(shepherd, err)
                 : shepherd->spec.terminal == CHOICE_YES ? terminal_interpose(err)
                                                         : 0;
        return rc < 0 ? OBSTACLE_HERE : command_exec_job(shepherd, &files, &program, err);
    }
    if (as_other && person_become(shepherd, other, true, err) < 0)
        return OBSTACLE_HERE;
    interactive_release(shepherd);
    return command_exec_hook(shepherd, step, &files, &program, err);
}

int step_start(struct shepherd *shepherd, const struct step *step, struct child *ret, struct error *err)
{
    int ends[2];
    AUTO(freep) char *other =
        procedure_runs_as_other(shepherd, step->procedure) ? procedure_user(step->procedure) : NULL;
    if (other && person_find(other, &ret->other, err) < 0)
        return -ENOENT;
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
        return error_errno(err, "can't start the %s", step->name);
    AUTO(closep) int reading = ends[0], writing = ends[1];
    if (!step->procedure && containment_fork(shepherd, &ret->pid, err) < 0)
        return -EIO;
    if (step->procedure && (ret->pid = fork()) < 0)
        return error_errno(err, "can't start the %s", step->name);
    if (ret->pid == 0) {
        struct complaint complaint = { 0 };
        complaint.obstacle = prepare_and_exec(shepherd, step, &ret->other, &complaint.err);
        _exit(write(writing, &complaint, sizeof complaint) < 0 ? 126 : 127);
    }
    ret->complaints = take_fd(&reading);
    return 0;
}

struct fault step_read_complaint(const struct shepherd *shepherd, const struct step *step, const struct child *child,
                                 struct error *err)
{
    static const enum failure of_job[OBSTACLE_COUNT] = { [OBSTACLE_FILE] = FAILED_TO_OPEN_FILE,
                                                         [OBSTACLE_DIRECTORY] = FAILED_NO_DIRECTORY,
                                                         [OBSTACLE_SHELL] = FAILED_NO_SHELL,
                                                         [OBSTACLE_SIZE] = FAILED_TO_START };
    struct complaint complaint;
    if (read(child->complaints, &complaint, sizeof complaint) != sizeof complaint)
        return NO_FAULT;
    /* The child was its owner's by then, so these bytes may be anything. */
    error_format(err, 1, "%.*s", (int)sizeof complaint.err.text, complaint.err.text);
    if (complaint.obstacle < OBSTACLE_COUNT && of_job[complaint.obstacle])
        return (struct fault){ of_job[complaint.obstacle], BLAME_JOB };
    const char *procedure = text_or(step->procedure, shepherd->queue.starter_method);
    bool missing = complaint.obstacle == OBSTACLE_PROCEDURE && procedure &&
                   procedure_is_missing(shepherd, procedure, child->other.name ? &child->other : &shepherd->owner);
    return fault_of_step(step, missing ? BLAME_HOST : BLAME_JOB_ON_HOST);
}
