#include "files.h"

#include "base/file.h"

#include <pwd.h>

/* A name ends where it matches, so that $JOB_ID_$TASK_ID works. */
static char *expand_variables(const struct shepherd *shepherd, const char *text)
{
    const struct run_order *order = &shepherd->launch.order;
    AUTO(freep) char *job = xasprintf("%u", order->job), *task = xasprintf("%u", order->task);
    const char *const variables[][2] = {
        { "$JOB_ID", job },
        { "$TASK_ID", order->array_step ? task : "undefined" },
        { "$HOME", shepherd->owner.home },
        { "$USER", shepherd->owner.name },
        { "$JOB_NAME", shepherd->spec.name },
        { "$HOSTNAME", run_order_host_name(order, shepherd->launch.host) },
    };
    struct buf out = { 0 };
    while (*text) {
        const char *rest = NULL;
        for (size_t i = 0; !rest && i < ARRAY_SIZE(variables); i++)
            if ((rest = text_after(text, variables[i][0])))
                buf_puts(&out, text_or(variables[i][1], ""));
        if (!rest)
            buf_putc(&out, *text);
        text = rest ? rest : text + 1;
    }
    return buf_take(&out);
}

static char *resolve(const struct shepherd *shepherd, const char *path, const char *base)
{
    AUTO(freep) char *expanded = expand_variables(shepherd, path);
    if (*expanded == '~') {
        size_t length = strcspn(expanded + 1, "/");
        AUTO(freep) char *user = xstrndup(expanded + 1, length);
        const struct passwd *entry = length ? getpwnam(user) : NULL;
        if (entry || length == 0)
            return xasprintf("%s%s", entry ? entry->pw_dir : shepherd->owner.home, expanded + 1 + length);
    }
    return *expanded == '/' ? TAKE(expanded) : xasprintf("%s/%s", streq(base, "/") ? "" : base, expanded);
}

static char *output_path(const struct shepherd *shepherd, const struct strv *paths, const char *directory,
                         const char *suffix)
{
    const struct run_order *order = &shepherd->launch.order;
    const char *given = path_for_host(paths, shepherd->launch.host);
    if (shepherd->spec.interaction && !given)
        return xstrdup("/dev/null");
    AUTO(freep) char *path = given ? resolve(shepherd, given, directory) : xstrdup(directory);
    struct stat status;
    if (given && (stat(path, &status) < 0 || !S_ISDIR(status.st_mode)))
        return TAKE(path);
    struct buf full = { 0 };
    buf_printf(&full, "%s%s%s.%s%u", path, path[strlen(path) - 1] == '/' ? "" : "/", shepherd->spec.name, suffix,
               order->job);
    if (order->array_step)
        buf_printf(&full, ".%u", order->task);
    return buf_take(&full);
}

static int open_as(int target, const char *path, int flags)
{
    AUTO(closep) int fd = open(path, flags | O_NOCTTY, 0666);
    /* Linux says "Is a directory" of any name that ends in a slash, also if there is no such thing. */
    if (fd < 0 && errno == EISDIR && stat(path, &(struct stat){ 0 }) == 0)
        errno = EISDIR;
    return fd < 0 || dup2(fd, target) < 0 ? -errno : 0;
}

static int open_streams(const struct job_files *files, struct error *err)
{
    int for_output = O_WRONLY | O_CREAT | O_APPEND;
    if (open_as(STDOUT_FILENO, files->output, for_output) < 0)
        return error_errno(err, "error: can't open output file \"%s\"", files->output);
    if (streq(files->errors, files->output) ? dup2(STDOUT_FILENO, STDERR_FILENO) < 0
                                            : open_as(STDERR_FILENO, files->errors, for_output) < 0)
        return error_errno(err, "error: can't open output file \"%s\"", files->errors);
    if (open_as(STDIN_FILENO, files->input, O_RDONLY) < 0)
        return error_errno(err, "error: can't open input file \"%s\"", files->input);
    return 0;
}

/* Each alias that fits works on the result of the one before. */
static char *apply_aliases(const struct shepherd *shepherd, const char *directory)
{
    char *path = xasprintf("%s/", directory);
    EACH (char, alias, &shepherd->spec.path_aliases) {
        AUTO(strv_free) struct strv words = { 0 };
        strv_split(&words, alias, " ");
        const char *rest = words.count == 3 ? text_after(path, words.items[0]) : NULL;
        if (rest && (streq(words.items[1], "*") || streq(words.items[1], shepherd->launch.host))) {
            char *aliased = xasprintf("%s%s", words.items[2], rest);
            free(path);
            path = aliased;
        }
    }
    if (strlen(path) > 1 && path[strlen(path) - 1] == '/')
        path[strlen(path) - 1] = '\0';
    return path;
}

static char *working_directory(const struct shepherd *shepherd)
{
    AUTO(freep) char *directory = apply_aliases(shepherd, text_or(shepherd->spec.directory, "~"));
    return resolve(shepherd, directory, shepherd->owner.home);
}

static char *named_path(const struct shepherd *shepherd, const struct strv *paths, const char *directory,
                        const char *usual)
{
    const char *given = path_for_host(paths, shepherd->launch.host);
    return given ? resolve(shepherd, given, directory) : xstrdup(usual);
}

void files_clear(struct job_files *files)
{
    free(files->directory);
    free(files->input);
    free(files->output);
    free(files->errors);
}

void files_name(const struct shepherd *shepherd, struct job_files *ret)
{
    const struct job_spec *spec = &shepherd->spec;
    ret->directory = working_directory(shepherd);
    const char *usual = spec->interaction ? "/dev/null" : ret->directory;
    ret->input = named_path(shepherd, &spec->stdin_paths, ret->directory, "/dev/null");
    ret->output = named_path(shepherd, &spec->stdout_paths, ret->directory, usual);
    ret->errors = named_path(shepherd, &spec->stderr_paths, ret->directory, usual);
}

enum obstacle files_open(const struct shepherd *shepherd, bool of_pe, struct job_files *ret, struct error *err)
{
    const struct job_spec *spec = &shepherd->spec;
    ret->directory = working_directory(shepherd);
    if (chdir(ret->directory) < 0) {
        error_from_errno(err, "error: can't chdir to %s", ret->directory);
        return OBSTACLE_DIRECTORY;
    }
    ret->input = named_path(shepherd, &spec->stdin_paths, ret->directory, "/dev/null");
    ret->output = output_path(shepherd, &spec->stdout_paths, ret->directory, of_pe ? "po" : "o");
    ret->errors =
        spec->merge ? ret->output : output_path(shepherd, &spec->stderr_paths, ret->directory, of_pe ? "pe" : "e");
    return open_streams(ret, err) < 0 ? OBSTACLE_FILE : OBSTACLE_NONE;
}
