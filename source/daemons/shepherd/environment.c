#include "environment.h"

#include "base/file.h"
#include "base/map.h"
#include "base/pattern.h"
#include "base/version.h"
#include "display.h"

#include <stdarg.h>

#define SET_FOR_SOME_RUNS "PE=*|PE_HOSTFILE=*|SGE_BINDING=*|SGE_HGR_*|SGE_CKPT_*"
#define SET_FOR_EACH_STEP "PWD=*|SGE_CWD_PATH=*|SGE_STD*_PATH=*|SGE_JOBEXIT_STAT=*"
#define MOST_FILE_BYTES (4 * JOB_MOST_ENVIRONMENT_BYTES)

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

const char *job_script(const struct shepherd *shepherd)
{
    const struct job_spec *spec = &shepherd->spec;
    return text_or(shepherd->launch.script_path, spec->interaction == INTERACTION_COMMAND ? "QRSH" : spec->command);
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

/* A backslash and a newline are written as \\ and \n, so that each entry has one line. */
static void escape(const char *entry, struct buf *out)
{
    for (size_t plain; *entry; entry += plain + (entry[plain] != '\0')) {
        plain = strcspn(entry, "\\\n");
        buf_append(out, entry, plain);
        if (entry[plain])
            buf_puts(out, entry[plain] == '\n' ? "\\n" : "\\\\");
    }
    buf_putc(out, '\n');
}

static char *unescape(char *line)
{
    char *to = line;
    for (const char *from = line; *from; from++) {
        bool escaped = *from == '\\' && (from[1] == 'n' || from[1] == '\\');
        from += escaped;
        *to++ = (char)(escaped && *from == 'n' ? '\n' : *from);
    }
    *to = '\0';
    return line;
}

static void read_from_hooks(const struct launch *launch, struct strv *ret)
{
    AUTO(freep) char *path = xasprintf("%s/" SHEPHERD_ENVIRONMENT, pairs_get(&launch->variables, "SGE_JOB_SPOOL_DIR"));
    AUTO(buf_free) struct buf text = { 0 };
    AUTO(strv_free) struct strv lines = { 0 };
    if (file_read(AT_FDCWD, path, MOST_FILE_BYTES, &text) == 0)
        strv_split(&lines, buf_text(&text), "\n");
    EACH (char, line, &lines)
        if (*line != '=' && strchr(line, '='))
            strv_push(ret, unescape(line));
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

/* What the daemons say of the run. The owner chose its name and its paths, and can change nothing once it has started.
 */
static void add_ours(const struct shepherd *shepherd, const struct job_files *files, struct strv *ret)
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
        { "JOB_SCRIPT", job_script(shepherd) },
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
    strv_extend(ret, &launch->variables);
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        add(ret, "%s=%s", texts[i][0], texts[i][1]);
    add(ret, "RESTARTED=%u", launch->order.restarted);
    if (shepherd->checkpoint.name) {
        add(ret, "SGE_CKPT_ENV=%s", shepherd->checkpoint.name);
        add(ret, "SGE_CKPT_DIR=%s", text_or(shepherd->checkpoint.directory, "NONE"));
    }
    add(ret, "JOB_ID=%u", launch->order.job);
    add_task(&launch->order, ret);
    add_allocation(launch, ret);
    if (shepherd->report.end_usec)
        add(ret, "SGE_JOBEXIT_STAT=%u", shepherd->report.exit_status);
    if (launch->port) { /* by which scripts know an interactive job */
        add(ret, "QRSH_PORT=%s:%u", launch->host, launch->port);
        add(ret, "SGE_RSH_COMMAND=%s", text_or(config_command_for(&shepherd->config, spec->interaction), "builtin"));
    }
}

void environment_of_run(const struct shepherd *shepherd, const struct job_files *files, struct strv *ret)
{
    add_ours(shepherd, files, ret);
    pairs_fold(ret);
}

static void drop_matching(struct strv *environment, const char *pattern)
{
    for (uint32_t i = environment->count; i-- > 0;)
        if (strchr("PQS", *environment->items[i]) && pattern_match(pattern, environment->items[i]))
            strv_remove_at(environment, i);
}

static void add_library_path(const struct shepherd *shepherd, struct strv *environment)
{
    const char *others = NULL;
    if (!shepherd->config.execd.set_lib_path)
        return;
    EACH (char, entry, environment)
        others = text_or(text_after(entry, "LD_LIBRARY_PATH="), others);
    add(environment, "LD_LIBRARY_PATH=%s/lib/" PRODUCT_ARCH "%s%s", pairs_get(&shepherd->launch.variables, "SGE_ROOT"),
        others ? ":" : "", text_or(others, ""));
}

/* Of two entries with one name the later counts, so ours beat those of a parent job under -V. */
static void add_for_owner(const struct shepherd *shepherd, const struct job_files *files, struct strv *ret)
{
    const struct job_spec *spec = &shepherd->spec;
    drop_matching(ret, SET_FOR_SOME_RUNS);
    EACH (char, entry, &spec->origin)
        if (text_after(entry, "SGE_O_") && strchr(entry, '='))
            strv_push(ret, entry);
    add_ours(shepherd, files, ret);
    add(ret, "PATH=%s:%s", shepherd->tmpdir, text_or(pairs_get(&spec->variables, "PATH"), DEFAULT_PATH));
    add_library_path(shepherd, ret);
}

void environment_describe(const struct shepherd *shepherd, const struct job_files *files, struct buf *out)
{
    AUTO(strv_free) struct strv all = { 0 };
    strv_extend(&all, &shepherd->spec.variables);
    add_for_owner(shepherd, files, &all);
    pairs_fold(&all);
    drop_matching(&all, SET_FOR_EACH_STEP);
    if (shepherd->config.execd.set_lib_path && !pairs_get(&shepherd->spec.variables, "LD_LIBRARY_PATH"))
        pairs_remove(&all, "LD_LIBRARY_PATH"); /* it builds on what is inherited */
    EACH (char, entry, &all)
        escape(entry, out);
}

void environment_add_display(const struct shepherd *shepherd, struct strv *environment)
{
    if (!shepherd->display)
        return;
    AUTO(freep) char *authority = display_authority(shepherd->tmpdir, shepherd->display);
    add(environment, "DISPLAY=localhost:%u.0", shepherd->display);
    add(environment, "XAUTHORITY=%s", authority);
}

/* A variable whose line a hook has removed is gone, unless the hook has written the whole file anew. */
void environment_for_owner(const struct shepherd *shepherd, const struct job_files *files, struct strv *ret)
{
    AUTO(strv_free) struct strv from_hooks = { 0 };
    if (run_has_hooks(shepherd))
        read_from_hooks(&shepherd->launch, &from_hooks);
    strv_extend(ret, &shepherd->launch.inherited);
    if (!pairs_get(&from_hooks, "JOB_ID"))
        strv_extend(ret, &shepherd->spec.variables);
    add_for_owner(shepherd, files, ret);
    strv_extend(ret, &from_hooks);
    environment_add_display(shepherd, ret);
    pairs_fold(ret);
}

void environment_for_other(const struct shepherd *shepherd, const struct job_files *files, const struct person *runner,
                           struct strv *ret)
{
    const struct job_spec *spec = &shepherd->spec;
    AUTO(strv_free) struct strv allowed = { 0 };
    strv_extend(ret, &shepherd->launch.inherited);
    strv_split(&allowed, text_or(shepherd->config.execd.hook_env, ""), HOOK_ENV_SEPARATOR);
    EACH (char, name, &allowed) {
        const char *value = text_or(pairs_get(&spec->origin, name), pairs_get(&spec->variables, name));
        if (value)
            add(ret, "%s=%s", name, value);
    }
    drop_matching(ret, SET_FOR_SOME_RUNS "|SGE_JOBEXIT_STAT=*|QRSH_PORT=*|SGE_RSH_COMMAND=*");
    /* The client's own SGE_O_ variables are only its word. */
    add(ret, "SGE_O_LOGNAME=%s", shepherd->owner.name);
    add(ret, "SGE_O_HOME=%s", shepherd->owner.home);
    add(ret, "SGE_O_HOST=%s", spec->request.owner.host);
    add(ret, "SGE_O_WORKDIR=%s", text_or(pairs_get(&spec->origin, "SGE_O_WORKDIR"), files->directory));
    add_ours(shepherd, files, ret);
    add(ret, "PATH=" SYSTEM_PATH);
    add(ret, "SHELL=/bin/sh");
    add(ret, "HOME=%s", runner->home);
    add_library_path(shepherd, ret);
    pairs_fold(ret);
}
