/* The command lines of a job and of its hooks. */
#include "base/file.h"
#include "shepherd.h"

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

/* Words are split before variables are filled in, and no shell sees them: a job's name stays one argument. */
static void add_procedure(struct strv *words, const char *procedure, const struct expansion *expansion)
{
    AUTO(freep) char *user = procedure_user(procedure);
    AUTO(strv_free) struct strv raw = { 0 };
    strv_split(&raw, procedure + (user ? strlen(user) + 1 : 0), BLANKS);
    EACH (char, word, &raw)
        strv_push_owned(words, text_expand(word, look_up, expansion));
}

/* A file without a #! line goes to `shell`. */
static void exec_words(const char *program, const struct strv *words, const struct strv *environment, const char *shell)
{
    environ = environment->items; /* for the search along the job's own PATH */
    if (strchr(program, '/'))
        execv(program, words->items);
    else
        execvp(program, words->items);
    if (errno != ENOEXEC)
        return;
    AUTO(strv_free) struct strv through_shell = { 0 };
    strv_push(&through_shell, shell);
    strv_extend(&through_shell, words);
    execv(shell, through_shell.items);
}

enum failure command_exec_hook(const struct shepherd *shepherd, const struct step *step, const struct strv *environment,
                               struct error *err)
{
    AUTO(strv_free) struct strv words = { 0 };
    AUTO(closep) int null = open("/dev/null", O_RDONLY | O_CLOEXEC);
    add_procedure(&words, step->procedure, &(struct expansion){ shepherd, environment });
    if (words.count && null >= 0 && dup2(null, STDIN_FILENO) >= 0)
        exec_words(words.items[0], &words, environment, "/bin/sh");
    error_from_errno(err, "unable to start the %s \"%s\"", step->name, step->procedure);
    return step->failure;
}

static bool is_login_shell(const struct shepherd *shepherd, const char *shell)
{
    return strv_contains(&shepherd->config.login_shells, basename(shell));
}

/* Returns the program, and leaves its arguments in *words. */
static const char *through_shell(const struct shepherd *shepherd, struct strv *words)
{
    const char *shell = job_shell(shepherd);
    strv_push_owned(words, xasprintf("%s%s", is_login_shell(shepherd, shell) ? "-" : "", basename(shell)));
    if (shepherd->spec.binary) {
        strv_push(words, "-c");
        strv_push_owned(words, job_spec_command_line(&shepherd->spec));
        return shell;
    }
    strv_push(words, shepherd->queue.shell_mode == SHELL_SCRIPT_FROM_STDIN ? "-s" : shepherd->launch.script_path);
    strv_extend(words, &shepherd->spec.arguments);
    return shell;
}

static void add_starter(const struct expansion *expansion, struct strv *words, struct strv *environment)
{
    const struct shepherd *shepherd = expansion->shepherd;
    pairs_set(environment, "SGE_STARTER_SHELL_PATH", job_shell(shepherd));
    pairs_set(environment, "SGE_STARTER_SHELL_START_MODE",
              codec_shell_mode.words[MIN(shepherd->queue.shell_mode, SHELL_SCRIPT_FROM_STDIN)]);
    pairs_set(environment, "SGE_STARTER_USE_LOGIN_SHELL",
              is_login_shell(shepherd, job_shell(shepherd)) ? "true" : "false");
    add_procedure(words, shepherd->queue.starter_method, expansion);
}

enum failure command_exec_job(const struct shepherd *shepherd, struct strv *environment, struct error *err)
{
    const struct job_spec *spec = &shepherd->spec;
    AUTO(strv_free) struct strv words = { 0 };
    bool direct = spec->binary ? spec->no_shell : shepherd->queue.shell_mode == SHELL_UNIX_BEHAVIOR;
    if (shepherd->queue.starter_method)
        add_starter(&(struct expansion){ shepherd, environment }, &words, environment);
    if (direct || words.count) {
        strv_push(&words, spec->binary ? spec->command : shepherd->launch.script_path);
        strv_extend(&words, &spec->arguments);
        exec_words(words.items[0], &words, environment, job_shell(shepherd));
        bool is_script = !spec->binary && !shepherd->queue.starter_method;
        error_from_errno(err, "unable to start \"%s\"%s", is_script ? spec->command : words.items[0],
                         is_script ? " or the interpreter of its #! line" : "");
        return FAILED_NO_SHELL;
    }
    if (!spec->binary && shepherd->queue.shell_mode == SHELL_SCRIPT_FROM_STDIN) {
        AUTO(closep) int script = open(shepherd->launch.script_path, O_RDONLY | O_CLOEXEC);
        if (script < 0 || dup2(script, STDIN_FILENO) < 0) {
            error_from_errno(err, "error: can't open the job's script");
            return FAILED_TO_OPEN_FILE;
        }
    }
    const char *shell = through_shell(shepherd, &words);
    exec_words(shell, &words, environment, "/bin/sh");
    error_from_errno(err, "unable to find shell \"%s\"", shell);
    return FAILED_NO_SHELL;
}
