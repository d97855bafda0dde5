#include "model/job_paths.h"

#include "base/file.h"
#include "base/nss.h"
#include "base/text.h"

/* A name ends where it matches, so that $JOB_ID_$TASK_ID works. */
static char *expand_variables(const struct job_place *place, const char *text)
{
    AUTO(freep) char *job = xasprintf("%u", place->job), *task = xasprintf("%u", place->task);
    const char *const variables[][2] = {
        { "$JOB_ID", job },
        { "$TASK_ID", place->of_any_task ? "$TASK_ID"
                      : place->task      ? task
                                         : "undefined" },
        { "$HOME", place->home },
        { "$USER", place->user },
        { "$JOB_NAME", place->spec->name },
        { "$HOSTNAME", text_or(place->full_host, place->host) },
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

static char *resolve(const struct job_place *place, const char *path, const char *base)
{
    AUTO(freep) char *expanded = expand_variables(place, path);
    if (*expanded == '~') {
        size_t length = strcspn(expanded + 1, "/");
        AUTO(freep) char *user = xstrndup(expanded + 1, length);
        AUTO(freep) char *home = NULL;
        if (length == 0 || nss_home(user, 0, &home) == 0)
            return xasprintf("%s%s", text_or(home, place->home), expanded + 1 + length);
    }
    return *expanded == '/' ? TAKE(expanded) : xasprintf("%s/%s", streq(base, "/") ? "" : base, expanded);
}

static char *output_path(const struct job_place *place, const struct strv *paths, const char *directory,
                         const char *suffix)
{
    const char *given = path_for_host(paths, place->host);
    if (place->spec->interaction && !given)
        return xstrdup("/dev/null");
    AUTO(freep) char *path = given ? resolve(place, given, directory) : xstrdup(directory);
    struct stat status;
    if (given && (stat(path, &status) < 0 || !S_ISDIR(status.st_mode)))
        return TAKE(path);
    struct buf full = { 0 };
    buf_printf(&full, "%s%s%s.%s%u", path, path[strlen(path) - 1] == '/' ? "" : "/", place->spec->name, suffix,
               place->job);
    if (place->of_any_task)
        buf_puts(&full, ".$TASK_ID");
    else if (place->task)
        buf_printf(&full, ".%u", place->task);
    return buf_take(&full);
}

/* Each alias that fits works on the result of the one before. */
static char *apply_aliases(const struct job_place *place, const char *directory)
{
    char *path = xasprintf("%s/", directory);
    EACH (char, alias, &place->spec->path_aliases) {
        AUTO(strv_free) struct strv words = { 0 };
        strv_split(&words, alias, " ");
        const char *rest = words.count == 3 ? text_after(path, words.items[0]) : NULL;
        if (rest && (streq(words.items[1], "*") || streq(words.items[1], place->host))) {
            char *aliased = xasprintf("%s%s", words.items[2], rest);
            free(path);
            path = aliased;
        }
    }
    if (strlen(path) > 1 && path[strlen(path) - 1] == '/')
        path[strlen(path) - 1] = '\0';
    return path;
}

static char *working_directory(const struct job_place *place)
{
    AUTO(freep) char *directory = apply_aliases(place, text_or(place->spec->directory, "~"));
    return resolve(place, directory, place->home);
}

static char *named_path(const struct job_place *place, const struct strv *paths, const char *directory,
                        const char *usual)
{
    const char *given = path_for_host(paths, place->host);
    return given ? resolve(place, given, directory) : xstrdup(usual);
}

void job_files_clear(struct job_files *files)
{
    free(files->directory);
    free(files->input);
    free(files->output);
    free(files->errors);
    *files = (struct job_files){ 0 };
}

void job_files_name(const struct job_place *place, struct job_files *ret)
{
    const struct job_spec *spec = place->spec;
    ret->directory = working_directory(place);
    const char *usual = spec->interaction ? "/dev/null" : ret->directory;
    ret->input = named_path(place, &spec->stdin_paths, ret->directory, "/dev/null");
    ret->output = named_path(place, &spec->stdout_paths, ret->directory, usual);
    ret->errors = named_path(place, &spec->stderr_paths, ret->directory, usual);
}

void job_files_find(const struct job_place *place, bool of_pe, struct job_files *ret)
{
    const struct job_spec *spec = place->spec;
    ret->directory = working_directory(place);
    ret->input = named_path(place, &spec->stdin_paths, ret->directory, "/dev/null");
    ret->output = output_path(place, &spec->stdout_paths, ret->directory, of_pe ? "po" : "o");
    ret->errors = spec->merge ? xstrdup(ret->output)
                              : output_path(place, &spec->stderr_paths, ret->directory, of_pe ? "pe" : "e");
}

static struct job_spec outputs_of(const struct job_spec *spec)
{
    return (struct job_spec){ .name = spec->name,
                              .directory = spec->directory,
                              .path_aliases = spec->path_aliases,
                              .stdout_paths = spec->stdout_paths,
                              .stderr_paths = spec->stderr_paths,
                              .merge = spec->merge };
}

bool job_outputs_differ(const struct job_spec *a, const struct job_spec *b)
{
    struct job_spec x = outputs_of(a), y = outputs_of(b);
    return !object_equal(&job_spec_type, &x, &y);
}

/* To read a pipe would take the output from whoever it is meant for. */
int job_output_open(const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(err, -EINVAL, "%s is no regular file, so nothing is kept there", path);
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    return fd < 0 ? error_errno(err, "cannot open %s", path) : fd;
}
