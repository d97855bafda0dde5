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

static bool reads_script_from_stdin(const struct shepherd *shepherd)
{
    return !shepherd->spec.binary && !shepherd->launch.port && shepherd->queue.shell_mode == SHELL_SCRIPT_FROM_STDIN;
}

/* Words are split before variables are filled in, and no shell sees them: a job's name stays one argument.
 * The values are never the program's own, to which the job can add. */
static void add_procedure(const struct shepherd *shepherd, const struct job_files *files, const char *procedure,
                          struct program *program)
{
    AUTO(freep) char *user = procedure_user(procedure);
    AUTO(strv_free) struct strv raw = { 0 }, values = { 0 };
    environment_of_run(shepherd, files, &values);
    strv_split(&raw, procedure + (user ? strlen(user) + 1 : 0), BLANKS);
    EACH (char, word, &raw)
        strv_push_owned(&program->words, text_expand(word, look_up, &(struct expansion){ shepherd, &values }));
}

enum failure command_exec_hook(const struct shepherd *shepherd, const struct step *step, const struct job_files *files,
                               struct program *program, struct error *err)
{
    AUTO(closep) int null = open("/dev/null", O_RDONLY | O_CLOEXEC);
    add_procedure(shepherd, files, step->procedure, program);
    if (program->words.count && null >= 0 && dup2(null, STDIN_FILENO) >= 0) {
        program->path = xstrdup(program->words.items[0]);
        program_exec(program);
    }
    error_from_errno(err, "unable to start the %s \"%s\"", step->name, step->procedure);
    return step->failure;
}

static bool is_login_shell(const struct shepherd *shepherd)
{
    enum interaction interaction = shepherd->spec.interaction;
    return interaction ? interaction == INTERACTION_LOGIN || interaction == INTERACTION_RLOGIN
                       : strv_contains(&shepherd->config.login_shells, basename(job_shell(shepherd)));
}

static void through_shell(const struct shepherd *shepherd, struct program *program)
{
    const struct job_spec *spec = &shepherd->spec;
    struct strv *words = &program->words;
    program->path = xstrdup(job_shell(shepherd));
    strv_push_owned(words, xasprintf("%s%s", is_login_shell(shepherd) ? "-" : "", basename(program->path)));
    if (spec->interaction > INTERACTION_COMMAND)
        return;
    if (spec->binary) {
        strv_push(words, "-c");
        strv_push_owned(words, job_spec_command_line(spec));
        return;
    }
    strv_push(words, reads_script_from_stdin(shepherd) ? "-s" : shepherd->launch.script_path);
    strv_extend(words, &spec->arguments);
}

static void add_starter(const struct shepherd *shepherd, const struct job_files *files, struct program *program)
{
    struct strv *environment = &program->environment;
    pairs_set(environment, "SGE_STARTER_SHELL_PATH", job_shell(shepherd));
    pairs_set(environment, "SGE_STARTER_SHELL_START_MODE",
              codec_shell_mode.words[MIN(shepherd->queue.shell_mode, SHELL_SCRIPT_FROM_STDIN)]);
    pairs_set(environment, "SGE_STARTER_USE_LOGIN_SHELL", is_login_shell(shepherd) ? "true" : "false");
    add_procedure(shepherd, files, shepherd->queue.starter_method, program);
}

static void add_xterm(const struct shepherd *shepherd, struct program *program)
{
    struct strv *words = &program->words;
    strv_push(words, text_or(shepherd->config.xterm, "xterm"));
    strv_push(words, "-display");
    strv_push(words, text_or(pairs_get(&program->environment, "DISPLAY"), ""));
    strv_push(words, "-n");
    strv_push_owned(words, xasprintf("SGE Interactive Job %u on %s in Queue %s", shepherd->launch.order.job,
                                     shepherd->launch.host, shepherd->queue.name));
    strv_extend(words, &shepherd->spec.arguments);
    strv_push(words, "-e");
    strv_push(words, job_shell(shepherd));
}

/* Adds the words of a job that needs no shell, and otherwise none. */
static void add_direct(const struct shepherd *shepherd, const struct job_files *files, struct program *program)
{
    const struct job_spec *spec = &shepherd->spec;
    bool direct = spec->binary ? spec->no_shell : shepherd->queue.shell_mode == SHELL_UNIX_BEHAVIOR;
    if (spec->interaction == INTERACTION_XTERM) {
        add_xterm(shepherd, program);
    } else if (checkpoint_restart_command(shepherd)) {
        add_procedure(shepherd, files, checkpoint_restart_command(shepherd), program);
    } else if (spec->interaction <= INTERACTION_COMMAND && (direct || shepherd->queue.starter_method)) {
        if (shepherd->queue.starter_method)
            add_starter(shepherd, files, program);
        strv_push(&program->words, spec->binary ? spec->command : shepherd->launch.script_path);
        strv_extend(&program->words, &spec->arguments);
    }
}

enum failure command_exec_job(const struct shepherd *shepherd, const struct job_files *files, struct program *program,
                              struct error *err)
{
    add_direct(shepherd, files, program);
    bool direct = program->words.count > 0;
    if (direct) {
        program->path = xstrdup(program->words.items[0]);
        text_replace(&program->shell, job_shell(shepherd));
    } else {
        through_shell(shepherd, program);
    }
    if (shepherd->launch.port) {
        interactive_exec(shepherd, program, err);
        return FAILED_NO_SHELL;
    }
    if (!direct && reads_script_from_stdin(shepherd)) {
        AUTO(closep) int script = open(shepherd->launch.script_path, O_RDONLY | O_CLOEXEC);
        if (script < 0 || dup2(script, STDIN_FILENO) < 0) {
            error_from_errno(err, "error: can't open the job's script");
            return FAILED_TO_OPEN_FILE;
        }
    }
    program_exec(program);
    if (streq(program->path, shepherd->launch.script_path))
        error_from_errno(err, "unable to start \"%s\" or the interpreter of its #! line", shepherd->spec.command);
    else
        error_from_errno(err, "unable to %s \"%s\"", direct ? "start" : "find shell", program->path);
    return FAILED_NO_SHELL;
}
