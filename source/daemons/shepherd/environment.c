/* The variables of a job and of its hooks. Nothing comes from the environment of a daemon. */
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
    return text_or(path_for_host(&shepherd->spec.shells, shepherd->launch.host), shepherd->queue.shell);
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
    uint32_t slots = 0;
    EACH (struct grant, grant, &launch->order.grants) {
        map_put(&hosts, grant->host, grant);
        slots += grant->slots;
    }
    add(environment, "NSLOTS=%u", slots);
    add(environment, "NHOSTS=%u", map_count(&hosts));
    add(environment, "NQUEUES=%u", launch->order.grants.count);
    if (launch->order.pe) {
        add(environment, "PE=%s", launch->order.pe);
        add(environment, "PE_HOSTFILE=%s/pe_hostfile", pairs_get(&launch->variables, "SGE_JOB_SPOOL_DIR"));
    }
}

void environment_build(const struct shepherd *shepherd, const struct job_files *files, struct strv *ret)
{
    const struct job_spec *spec = &shepherd->spec;
    const struct launch *launch = &shepherd->launch;
    const char *const texts[][2] = {
        { "ARC", PRODUCT_ARCH },
        { "SGE_ARCH", PRODUCT_ARCH },
        { "ENVIRONMENT", "BATCH" },
        { "HOME", shepherd->owner.home },
        { "USER", shepherd->owner.name },
        { "LOGNAME", shepherd->owner.name },
        { "SHELL", job_shell(shepherd) },
        { "HOSTNAME", launch->host },
        { "JOB_NAME", spec->name },
        { "REQNAME", spec->name },
        { "REQUEST", spec->name },
        { "JOB_SCRIPT", text_or(launch->script_path, spec->command) },
        { "QUEUE", shepherd->queue.name },
        { "RESTARTED", launch->order.restarted ? "1" : "0" },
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
    strv_extend(ret, &spec->variables);
    pairs_remove(ret, "PE");
    pairs_remove(ret, "PE_HOSTFILE");
    pairs_remove(ret, "SGE_BINDING");
    EACH (char, entry, &spec->origin)
        if (text_after(entry, "SGE_O_") && strchr(entry, '='))
            strv_push(ret, entry);
    strv_extend(ret, &launch->variables);
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        add(ret, "%s=%s", texts[i][0], texts[i][1]);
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
    pairs_set(&safe, "PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
    pairs_set(&safe, "SHELL", "/bin/sh");
    pairs_set(&safe, "HOME", runner->home);
    strv_move(environment, &safe);
}
