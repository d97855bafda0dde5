/* The variables of a job and of its hooks. Nothing comes from the environment of a daemon. */
#include "base/file.h"
#include "base/map.h"
#include "base/pattern.h"
#include "base/version.h"
#include "shepherd.h"

#include <stdarg.h>

PRINTF(2, 3) static void add(struct strv *environment, const char *format, ...)
{
    char *entry;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&entry, format, arguments) < 0)
        abort(); /* out of memory */
    va_end(arguments);
    strv_push_owned(environment, entry);
}

const char *job_shell(const struct shepherd *shepherd)
{
    if (shepherd->launch.order.role == ROLE_TASK) /* -S names the script's interpreter, which may be no shell */
        return shepherd->owner.shell;
    return text_or(path_for_host(&shepherd->spec.shells, shepherd->launch.host),
                   shepherd->spec.interaction ? shepherd->owner.shell : shepherd->queue.shell);
}

static void add_task(const struct run_order *order, struct strv *environment)
{
    const struct {
        const char *name;
        uint32_t value;
    } numbers[] = { { "ID", order->task },
                    { "FIRST", order->array_first },
                    { "LAST", order->array_last },
                    { "STEPSIZE", order->array_step } };
    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
        if (order->array_step)
            add(environment, "SGE_TASK_%s=%u", numbers[i].name, numbers[i].value);
        else
            add(environment, "SGE_TASK_%s=undefined", numbers[i].name);
    }
}

static void add_allocation(const struct launch *launch, struct strv *environment)
{
    AUTO(map_free) struct map hosts = { 0 };
    uint32_t slots = 0, queues = 0;
    EACH (struct grant, grant, &launch->order.grants) {
        if (launch->order.role != ROLE_MASTER && !streq(grant->host, launch->host)) /* a task sees its own host */
            continue;
        map_put(&hosts, grant->host, grant);
        slots += grant->slots;
        queues++;
    }
    add(environment, "NSLOTS=%u", slots);
    add(environment, "NHOSTS=%u", map_count(&hosts));
    add(environment, "NQUEUES=%u", queues);
    if (launch->order.pe) {
        add(environment, "PE=%s", launch->order.pe);
        add(environment, "PE_HOSTFILE=%s/pe_hostfile", pairs_get(&launch->variables, "SGE_JOB_SPOOL_DIR"));
    }
}

static void add_from_hooks(const struct launch *launch, struct strv *environment)
{
    AUTO(freep) char *path = xasprintf("%s/" SHEPHERD_ENVIRONMENT, pairs_get(&launch->variables, "SGE_JOB_SPOOL_DIR"));
    AUTO(buf_free) struct buf text = { 0 };
    AUTO(strv_free) struct strv lines = { 0 };
    if (file_read(AT_FDCWD, path, JOB_MOST_ENVIRONMENT_BYTES, &text) == 0) /* it is there only if the run has hooks */
        strv_split(&lines, buf_text(&text), "\n");
    EACH (char, line, &lines)
        if (*line != '=' && strchr(line, '='))
            strv_push(environment, line);
}

void environment_of_login(const struct shepherd *shepherd, struct strv *ret)
{
    strv_extend(ret, &shepherd->launch.variables);
    add(ret, "JOB_ID=%u", shepherd->launch.order.job);
    add(ret, "QUEUE=%s", shepherd->queue.name);
    add(ret, "TMPDIR=%s", shepherd->tmpdir);
    add_task(&shepherd->launch.order, ret);
    add_allocation(&shepherd->launch, ret);
}

void environment_build(const struct shepherd *shepherd, const struct job_files *files, bool only_ours, struct strv *ret)
{
    const struct job_spec *spec = &shepherd->spec;
    const struct launch *launch = &shepherd->launch;
    const char *const texts[][2] = {
        { "ARC", PRODUCT_ARCH },
        { "SGE_ARCH", PRODUCT_ARCH },
        { "ENVIRONMENT", spec->interaction == INTERACTION_XTERM ? "INTERACTIVE" : "BATCH" },
        { "HOME", shepherd->owner.home },
        { "USER", shepherd->owner.name },
        { "LOGNAME", shepherd->owner.name },
        { "SHELL", job_shell(shepherd) },
        { "HOSTNAME", run_order_host_name(&launch->order, launch->host) },
        { "JOB_NAME", spec->name },
        { "REQNAME", spec->name },
        { "REQUEST", spec->name },
        { "JOB_SCRIPT",
          text_or(launch->script_path, spec->interaction == INTERACTION_COMMAND ? "QRSH" : spec->command) },
        { "QUEUE", shepherd->queue.name },

        { "SGE_ACCOUNT", spec->account },
        { "TMPDIR", shepherd->tmpdir },
        { "TMP", shepherd->tmpdir },
        { "PWD", files->directory },
        { "SGE_CWD_PATH", files->directory },
        { "SGE_STDIN_PATH", files->input },
        { "SGE_STDOUT_PATH", files->output },
        { "SGE_STDERR_PATH", files->errors },
    };
    /* Of two entries with one name the later counts, so the job's own variables beat those of a parent job under -V. */
    strv_extend(ret, &launch->inherited);
    if (!only_ours)
        strv_extend(ret, &spec->variables);
    for (uint32_t i = ret->count; i-- > 0;)
        if (strchr("PS", *ret->items[i]) &&
            pattern_match("PE=*|PE_HOSTFILE=*|SGE_BINDING=*|SGE_HGR_*|SGE_CKPT_*", ret->items[i]))
            strv_remove_at(ret, i);
    EACH (char, entry, &spec->origin)
        if (text_after(entry, "SGE_O_") && strchr(entry, '='))
            strv_push(ret, entry);
    strv_extend(ret, &launch->variables);
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        add(ret, "%s=%s", texts[i][0], texts[i][1]);
    add(ret, "RESTARTED=%u", launch->order.restarted);
    if (shepherd->checkpoint.name) {
        add(ret, "SGE_CKPT_ENV=%s", shepherd->checkpoint.name);
        add(ret, "SGE_CKPT_DIR=%s", text_or(shepherd->checkpoint.directory, "NONE"));
    }
    add(ret, "JOB_ID=%u", launch->order.job);
    add(ret, "PATH=%s:%s", shepherd->tmpdir, text_or(pairs_get(&spec->variables, "PATH"), DEFAULT_PATH));
    if (shepherd->config.execd.set_lib_path) {
        const char *others =
            text_or(pairs_get(&spec->variables, "LD_LIBRARY_PATH"), pairs_get(&launch->inherited, "LD_LIBRARY_PATH"));
        add(ret, "LD_LIBRARY_PATH=%s/lib/" PRODUCT_ARCH "%s%s", pairs_get(&launch->variables, "SGE_ROOT"),
            others ? ":" : "", text_or(others, ""));
    }
    add_task(&launch->order, ret);
    add_allocation(launch, ret);
    if (shepherd->report.end_usec)
        add(ret, "SGE_JOBEXIT_STAT=%u", shepherd->report.exit_status);
    if (launch->port) { /* by which scripts know an interactive job */
        add(ret, "QRSH_PORT=%s:%u", launch->host, launch->port);
        add(ret, "SGE_RSH_COMMAND=%s", text_or(config_command_for(&shepherd->config, spec->interaction), "builtin"));
    }
    if (!only_ours)
        add_from_hooks(launch, ret);
    pairs_fold(ret);
}

void environment_make_safe(struct strv *environment, const struct person *runner)
{
    static const char steering[] = "LD_*|GLIBC_*|MALLOC_*|GCONV_*|LOCPATH|NLSPATH|TZDIR|HOSTALIASES|RES_OPTIONS|RESOLV_"
                                   "*|LOCALDOMAIN|OPENSSL_*|SSL_*|KRB5*|"
                                   "BASH*|ENV|IFS|CDPATH|FPATH|GLOBIGNORE|SHELLOPTS|PS4|POSIXLY_CORRECT|ZDOTDIR|"
                                   "TMPPREFIX|TERMINFO*|TERMCAP|TERMPATH|XDG_*|"
                                   "PYTHON*|PERL*|RUBY*|GEM_*|NODE_*|LUA_*|PHP*|TCL*|R_*|JULIA_*|AWK*|CLASSPATH|*JAVA_*"
                                   "|GIT_*|TAR_*|LESS*|*PAGER|EDITOR|VISUAL|"
                                   "MODULE*|LMOD_*|LIBMOUNT_*|SYSTEMD_*|DBUS_*|*_proxy|*_PROXY|*%%";
    struct strv safe = { 0 };
    EACH (char, entry, environment) {
        AUTO(freep) char *name = pair_name(entry);
        if (!pattern_match(steering, name) && !text_after(pair_value(entry), "() {"))
            strv_push(&safe, entry);
    }
    pairs_set(&safe, "PATH", SYSTEM_PATH);
    pairs_set(&safe, "SHELL", "/bin/sh");
    pairs_set(&safe, "HOME", runner->home);
    strv_move(environment, &safe);
}
