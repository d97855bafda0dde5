/* From a template to a job. Each source of options beats those before it: DRMAA's defaults, the request files, the
 * script's directives, the category, the native specification, and the other attributes. */
#include "template.h"

#include "base/clock.h"
#include "base/text.h"
#include "client/submission.h"
#include "model/names.h"

struct build {
    const struct cell *cell;
    const struct settings *settings;
    const char *tasks;
    struct words category, native;
    bool category_found, category_final;
};

/* NULL if it is not set, or empty. */
static const char *value_of(const struct build *build, enum attribute attribute)
{
    const struct strv *values = &build->settings->values[attribute];
    return values->count && *values->items[0] ? values->items[0] : NULL;
}

/* A line of a qtask file is a name and its options. With ! before the name, a user cannot replace it. */
static int take_category(const struct words *line, void *context, UNUSED struct error *err)
{
    struct build *build = context;
    const char *name = line->plain.items[0];
    if (build->category_final || !streq(name + (*name == '!'), value_of(build, ATTRIBUTE_CATEGORY)))
        return 0;
    words_free(&build->category);
    strv_extend(&build->category.plain, &line->plain);
    strv_extend(&build->category.quoted, &line->quoted);
    strv_remove_at(&build->category.plain, 0);
    strv_remove_at(&build->category.quoted, 0);
    build->category_found = true;
    build->category_final = *name == '!';
    return 0;
}

static int read_category(struct build *build, struct error *err)
{
    const char *name = value_of(build, ATTRIBUTE_CATEGORY);
    if (!name)
        return 0;
    AUTO(freep) char *site = cell_path(build->cell, "qtask"), *home = home_file(".qtask");
    if (option_file_read(site, false, take_category, build, err) < 0 ||
        (home && option_file_read(home, false, take_category, build, err) < 0))
        return -EIO;
    if (!build->category_found)
        return error_set(err, -ENOENT, "Unknown job category \"%s\": it is neither in %s nor in ~/.qtask", name, site);
    return 0;
}

/* As the shepherd reads it. A path that is relative counts from the working directory. */
static int translate_path(const struct build *build, enum attribute attribute, const char *path, char **ret,
                          struct error *err)
{
    AUTO(buf_free) struct buf out = { 0 };
    const char *home = text_after(path, DRMAA_PLACEHOLDER_HD);
    const char *here = attribute == ATTRIBUTE_DIRECTORY ? NULL : text_after(path, DRMAA_PLACEHOLDER_WD);
    if (home || here) {
        path = home ? home : here;
        buf_printf(&out, "%s%s", home ? "$HOME" : ".", *path && *path != '/' ? "/" : "");
    }
    for (const char *index; (index = strstr(path, DRMAA_PLACEHOLDER_INCR));
         path = index + strlen(DRMAA_PLACEHOLDER_INCR)) {
        if (!build->tasks)
            return error_set(err, -EINVAL, "%s: " DRMAA_PLACEHOLDER_INCR " is only allowed for bulk jobs",
                             attribute_name(attribute));
        buf_printf(&out, "%.*s$TASK_ID", (int)(index - path), path);
    }
    buf_puts(&out, path);
    if (strstr(buf_text(&out), DRMAA_PLACEHOLDER_HD) || strstr(buf_text(&out), DRMAA_PLACEHOLDER_WD))
        return error_set(err, -EINVAL, "%s: a placeholder for a directory is out of place in \"%s\"",
                         attribute_name(attribute), value_of(build, attribute));
    free(*ret);
    *ret = buf_take(&out);
    return 0;
}

/* [host]:path. No file is transferred, so it is always on the host that runs the job. */
static int set_stream(const struct build *build, enum attribute attribute, struct strv *paths, struct error *err)
{
    const char *value = value_of(build, attribute);
    AUTO(freep) char *path = NULL;
    if (!value)
        return 0;
    value += strcspn(value, ":/");
    if (*value != ':' || !value[1])
        return error_set(err, -EDOM, "%s must be [host]:path, and is \"%s\"", attribute_name(attribute),
                         value_of(build, attribute));
    if (translate_path(build, attribute, value + 1, &path, err) < 0)
        return -EINVAL;
    strv_free(paths);
    strv_push_owned(paths, xasprintf("=%s", path));
    return 0;
}

static int apply_attributes(const struct build *build, struct job_spec *spec, struct error *err)
{
    const struct strv *lists = build->settings->values;
    const char *value;
    if ((value = value_of(build, ATTRIBUTE_NAME)))
        text_replace(&spec->name, value);
    if ((value = value_of(build, ATTRIBUTE_STATE)))
        spec->hold = streq(value, DRMAA_SUBMISSION_STATE_HOLD);
    if ((value = value_of(build, ATTRIBUTE_JOIN)))
        spec->merge = streq(value, "y");
    if (streq(value_of(build, ATTRIBUTE_BLOCK_EMAIL), "1"))
        spec->mail_events = 0;
    if (streq(value_of(build, ATTRIBUTE_AS_EUID), "n") && getuid() != geteuid())
        return error_set(err, -EPERM, DRMAA_SUBMIT_AS_EUID " is n, but a job always belongs to the effective user");
    if ((value = value_of(build, ATTRIBUTE_START_TIME)) &&
        !start_time_parse(value, now_usec(), &spec->start_after_usec))
        return error_set(
            err, -EINVAL,
            DRMAA_START_TIME " \"%s\" is not a time of the form [[[[CC]YY/]MM/]DD] hh:mm[:ss] [{-|+}UU:uu]", value);
    if (lists[ATTRIBUTE_EMAIL].count)
        strv_free(&spec->mail_list);
    strv_extend(&spec->mail_list, &lists[ATTRIBUTE_EMAIL]);
    strv_extend(&spec->arguments, &lists[ATTRIBUTE_ARGUMENTS]);
    EACH (char, entry, &lists[ATTRIBUTE_VARIABLES]) /* a bare name takes its present value, as with -v */
        strv_push_owned(&spec->variables,
                        strchr(entry, '=') ? xstrdup(entry) : xasprintf("%s=%s", entry, text_or(getenv(entry), "")));

    value = value_of(build, ATTRIBUTE_DIRECTORY);
    int rc = value ? translate_path(build, ATTRIBUTE_DIRECTORY, value, &spec->directory, err) : 0;
    if (rc < 0 || (rc = set_stream(build, ATTRIBUTE_INPUT, &spec->stdin_paths, err)) < 0 ||
        (rc = set_stream(build, ATTRIBUTE_OUTPUT, &spec->stdout_paths, err)) < 0)
        return rc;
    return set_stream(build, ATTRIBUTE_ERRORS, &spec->stderr_paths, err);
}

static int apply_words(const struct words *words, enum attribute source, struct submission *submission,
                       struct error *err)
{
    submission_next_source(submission);
    if (options_apply_line(words, submission, err) == 0)
        return 0;
    error_prefix(err, "%s: ", attribute_name(source));
    return -EINVAL;
}

/* A -cwd in a request file is meant for qsub: programs written for Grid Engine expect their jobs to run at home. */
static void drop_default_cwd(struct job_spec *spec)
{
    AUTO(freep) char *here = spec->directory && !getenv("SGE_DRMAA_ALLOW_CWD") ? getcwd(NULL, 0) : NULL;
    if (here && streq(here, spec->directory))
        text_replace(&spec->directory, NULL);
}

static int apply_all(const struct build *build, const struct buf *script, const char *prefix, struct submission *ret,
                     struct error *err)
{
    *ret = (struct submission){ .client = DRMAA_CLIENT,
                                .spec = { .binary = true, .no_shell = true, .validation = VALIDATE_ERROR } };
    if (submission_read_defaults(build->cell, ret, err) < 0)
        return -EINVAL;
    drop_default_cwd(&ret->spec);
    if ((script && directives_apply(ret, value_of(build, ATTRIBUTE_COMMAND), script, prefix, err) < 0) ||
        apply_words(&build->category, ATTRIBUTE_CATEGORY, ret, err) < 0 ||
        apply_words(&build->native, ATTRIBUTE_NATIVE, ret, err) < 0)
        return -EINVAL;
    return apply_attributes(build, &ret->spec, err);
}

/* A script is looked for where the job would look for a binary: from its working directory. */
static char *script_path(const char *command, const char *directory)
{
    if (*command == '/')
        return xstrdup(command);
    directory = text_or(directory, "");
    const char *at_home = text_or(text_after(directory, "$HOME"), text_or(text_after(directory, "~"), directory));
    char *path = xasprintf("%s/%s", at_home, command);
    if (*directory == '/')
        return path;
    AUTO(freep) char *relative = path;
    char *absolute = home_file(relative + (*relative == '/'));
    return absolute ? absolute : xstrdup(command);
}

/* Only all the options together say whether there is a script, and where; so with one they are read twice. */
static int apply_with_script(const struct build *build, struct submission *ret, struct buf *ret_script,
                             struct error *err)
{
    int rc = apply_all(build, NULL, NULL, ret, err);
    if (rc < 0 || ret->spec.binary)
        return rc;
    AUTO(freep) char *path = script_path(value_of(build, ATTRIBUTE_COMMAND), ret->spec.directory),
                     *prefix = TAKE(ret->prefix);
    if (submission_read_script(path, ret_script, err) < 0)
        return -EIO;
    submission_free(ret);
    rc = apply_all(build, ret_script, text_or(prefix, "#$"), ret, err);
    ret->spec.binary = false;
    ret->spec.script_size = (uint32_t)ret_script->size;
    return rc;
}

static int build_job(struct build *build, struct submission *ret, struct buf *ret_script, struct error *err)
{
    const char *command = value_of(build, ATTRIBUTE_COMMAND);
    struct job_spec *spec = &ret->spec;
    if (!command)
        return error_set(err, -EINVAL, "the job template has no " DRMAA_REMOTE_COMMAND);
    if (read_category(build, err) < 0)
        return -EINVAL;
    words_split(text_or(value_of(build, ATTRIBUTE_NATIVE), ""), false, &build->native);
    int rc = apply_with_script(build, ret, ret_script, err);
    if (rc < 0)
        return rc;
    if (ret->verify || spec->validation >= VALIDATE_JUST_VERIFY)
        return error_set(err, -EINVAL, "-verify, -w v and -w p submit no job, and so cannot be used with DRMAA");
    spec->sync = spec->sync_start = false; /* the calls decide on waiting, and on tasks */
    text_replace(&spec->tasks, build->tasks);
    spec->command = xstrdup(command);
    if (!spec->name)
        spec->name = name_from_command(command, spec->binary && !spec->no_shell);
    return submission_complete(build->cell, ret, err) < 0 ? -EINVAL
                                                          : submission_add_origin(build->cell, &spec->origin, err);
}

int job_build(const struct cell *cell, const struct settings *settings, const char *tasks, struct submission *ret,
              struct buf *ret_script, struct diagnosis why)
{
    struct build build = { cell, settings, tasks };
    struct error err;
    int rc = build_job(&build, ret, ret_script, &err);
    words_free(&build.category);
    words_free(&build.native);
    if (rc < 0)
        return fail(why, rc == -EDOM ? DRMAA_ERRNO_INVALID_ARGUMENT : DRMAA_ERRNO_DENIED_BY_DRM, "%s", err.text);
    return 0;
}
