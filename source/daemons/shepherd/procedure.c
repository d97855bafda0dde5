#include "procedure.h"

#include "base/file.h"
#include "environment.h"

#include <math.h>

struct expansion {
    const struct shepherd *shepherd;
    const struct strv *environment;
};

static bool look_up(const char *name, struct buf *out, const void *context)
{
    static const char *const from_environment[][2] = {
        { "host", "HOSTNAME" },
        { "job_owner", "USER" },
        { "job_id", "JOB_ID" },
        { "job_name", "JOB_NAME" },
        { "queue", "QUEUE" },
        { "stdin_path", "SGE_STDIN_PATH" },
        { "stdout_path", "SGE_STDOUT_PATH" },
        { "stderr_path", "SGE_STDERR_PATH" },
        { "sge_root", "SGE_ROOT" },
        { "sge_cell", "SGE_CELL" },
        { "pe", "PE" },
        { "pe_hostfile", "PE_HOSTFILE" },
        { "pe_slots", "NSLOTS" },
        { "ckpt_dir", "SGE_CKPT_DIR" },
    };
    const struct expansion *expansion = context;
    const struct shepherd *shepherd = expansion->shepherd;
    for (size_t i = 0; i < ARRAY_SIZE(from_environment); i++)
        if (streq(name, from_environment[i][0]))
            buf_puts(out, text_or(pairs_get(expansion->environment, from_environment[i][1]), ""));
    if (streq(name, "ja_task_id"))
        buf_printf(out, "%u", shepherd->launch.order.array_step ? shepherd->launch.order.task : 0);
    else if (streq(name, "job_pid"))
        buf_printf(out, "%d", shepherd->job);
    else if (streq(name, "ckpt_signal"))
        buf_puts(out, text_or(shepherd->checkpoint.signal, "NONE"));
    else if (streq(name, "merge_stderr"))
        buf_printf(out, "%d", shepherd->spec.merge);
    else if (streq(name, "processors"))
        buf_puts(out, text_or(shepherd->queue.processors, "UNDEFINED"));
    return true;
}

char *procedure_user(const char *procedure)
{
    size_t length = strcspn(procedure, "@/ ");
    return procedure[length] == '@' ? xstrndup(procedure, length) : NULL;
}

/* Words are split before variables are filled in, and no shell sees them: a job's name stays one argument.
 * The values are never the program's own, to which the job can add. */
void procedure_add_words(const struct shepherd *shepherd, const struct job_files *files, const char *procedure,
                         struct program *program)
{
    AUTO(freep) char *user = procedure_user(procedure);
    AUTO(strv_free) struct strv raw = { 0 }, values = { 0 };
    environment_of_run(shepherd, files, &values);
    strv_split(&raw, procedure + (user ? strlen(user) + 1 : 0), BLANKS);
    EACH (char, word, &raw)
        strv_push_owned(&program->words, text_expand(word, look_up, &(struct expansion){ shepherd, &values }));
}

/* Only the variables that no job can choose. */
static bool look_up_for_site(const char *name, struct buf *out, const void *context)
{
    const struct launch *launch = context;
    const char *value = streq(name, "sge_root")   ? pairs_get(&launch->variables, "SGE_ROOT")
                        : streq(name, "sge_cell") ? pairs_get(&launch->variables, "SGE_CELL")
                        : streq(name, "host")     ? run_order_host_name(&launch->order, launch->host)
                                                  : NULL;
    buf_puts(out, text_or(value, ""));
    return value != NULL;
}

static bool is_executable(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) == 0;
}

static bool lacks_interpreter(const char *path)
{
    char line[256] = "";
    AUTO(closep) int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || read(fd, line, sizeof line - 1) < 0 || !text_after(line, "#!"))
        return false;
    char *interpreter = line + 2 + strspn(line + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    return *interpreter == '/' && !is_executable(interpreter);
}

bool procedure_is_missing(const struct shepherd *shepherd, const char *procedure, const struct person *runner)
{
    AUTO(freep) char *user = procedure_user(procedure);
    const char *rest = procedure + (user ? strlen(user) + 1 : 0);
    AUTO(freep) char *word = xstrndup(rest, strcspn(rest, BLANKS)),
                     *path = text_expand(word, look_up_for_site, &shepherd->launch);
    if (*path != '/' || strchr(path, '$'))
        return false;
    files_act_as(runner->uid, runner->gid);
    bool missing = !is_executable(path) || lacks_interpreter(path);
    act_as_self();
    return missing;
}

bool procedure_runs_as_other(const struct shepherd *shepherd, const char *procedure)
{
    AUTO(freep) char *user = procedure ? procedure_user(procedure) : NULL;
    return user && !streq(user, shepherd->owner.name);
}

double procedure_patience(const struct shepherd *shepherd, const struct step *step)
{
    double seconds = shepherd->config.execd.script_timeout.value;
    return step->procedure && step->failure != FAILED_AFTER_JOB && seconds > 0 ? seconds : INFINITY;
}

/* The owner can stop a hook that runs as the owner, and must not be able to close a queue so. */
void procedure_record_timeout(struct shepherd *shepherd, const struct step *step)
{
    AUTO(freep) char *reason =
        xasprintf("%s was killed after the SCRIPT_TIMEOUT of %.0f s", step->name, procedure_patience(shepherd, step));
    bool of_host = procedure_runs_as_other(shepherd, step->procedure);
    fault_record(shepherd, fault_of_step(step, of_host ? BLAME_HOST : BLAME_JOB_ON_HOST), reason);
}
