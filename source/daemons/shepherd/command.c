#include "command.h"

#include "base/file.h"
#include "environment.h"
#include "interactive.h"
#include "procedure.h"

#define HOOK_HEADROOM_BYTES (64 * KIB) /* for the command lines of the programs that a hook starts */

/* What runs in the job's place, or NULL. */
static const char *restart_command(const struct shepherd *shepherd)
{
    bool by_kernel = shepherd->checkpoint.interface > CHECKPOINT_APPLICATION;
    return by_kernel && shepherd->launch.order.restarted == 2 ? shepherd->checkpoint.restart_command : NULL;
}

static bool reads_script_from_stdin(const struct shepherd *shepherd)
{
    return !shepherd->spec.binary && !shepherd->launch.port && shepherd->queue.shell_mode == SHELL_SCRIPT_FROM_STDIN;
}

static enum obstacle obstacle_of_exec(int code, enum obstacle usual)
{
    return code == EAGAIN || code == EMFILE || code == ENFILE ? OBSTACLE_HERE : usual;
}

static size_t exec_bytes(const struct strv *strings)
{
    size_t size = 0;
    EACH (char, string, strings)
        size += strlen(string) + 1 + sizeof string;
    return size;
}

enum obstacle command_exec_hook(const struct shepherd *shepherd, const struct step *step, const struct job_files *files,
                                struct program *program, struct error *err)
{
    AUTO(closep) int null = open("/dev/null", O_RDONLY | O_CLOEXEC);
    procedure_add_words(shepherd, files, step->procedure, program);
    size_t size = exec_bytes(&program->words) + exec_bytes(&program->environment);
    if (size + HOOK_HEADROOM_BYTES > (size_t)sysconf(_SC_ARG_MAX)) {
        errno = E2BIG;
    } else if (program->words.count && null >= 0 && dup2(null, STDIN_FILENO) >= 0) {
        program->path = xstrdup(program->words.items[0]);
        program_exec(program);
    }
    int code = -error_errno(err, "unable to start the %s \"%s\"", step->name, step->procedure);
    return code == E2BIG ? OBSTACLE_SIZE : obstacle_of_exec(code, OBSTACLE_PROCEDURE);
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
    procedure_add_words(shepherd, files, shepherd->queue.starter_method, program);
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
    } else if (restart_command(shepherd)) {
        procedure_add_words(shepherd, files, restart_command(shepherd), program);
    } else if (spec->interaction <= INTERACTION_COMMAND && (direct || shepherd->queue.starter_method)) {
        if (shepherd->queue.starter_method)
            add_starter(shepherd, files, program);
        strv_push(&program->words, spec->binary ? spec->command : shepherd->launch.script_path);
        strv_extend(&program->words, &spec->arguments);
    }
}

enum obstacle command_exec_job(const struct shepherd *shepherd, const struct job_files *files, struct program *program,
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
        return OBSTACLE_HERE;
    }
    if (!direct && reads_script_from_stdin(shepherd)) {
        AUTO(closep) int script = open(shepherd->launch.script_path, O_RDONLY | O_CLOEXEC);
        if (script < 0 || dup2(script, STDIN_FILENO) < 0) {
            error_from_errno(err, "error: can't open the job's script");
            return OBSTACLE_HERE;
        }
    }
    program_exec(program);
    int code = errno;
    bool by_starter = direct && shepherd->queue.starter_method && shepherd->spec.interaction != INTERACTION_XTERM &&
                      !restart_command(shepherd) && code != E2BIG && code != ENOMEM;
    if (streq(program->path, shepherd->launch.script_path))
        error_from_errno(err, "unable to start \"%s\" or the interpreter of its #! line", shepherd->spec.command);
    else
        error_from_errno(err, "unable to %s \"%s\"", direct ? "start" : "find shell", program->path);
    return obstacle_of_exec(code, by_starter ? OBSTACLE_PROCEDURE : OBSTACLE_SHELL);
}
