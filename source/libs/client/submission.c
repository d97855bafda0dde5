#include "client/submission.h"

#include "base/file.h"
#include "client/session.h"
#include "model/names.h"

enum { BAD_SYNTAX = 2, UNREADABLE_SCRIPT = 4, NO_SCRIPT = 14 };
#define UNREADABLE "Unable to read script file because of error: "

/* Follows here-documents, roughly: enough to warn about a directive inside one. */
static void track_here_document(const char *line, char **end_word)
{
    const char *start = *end_word || line[strspn(line, BLANKS)] == '#' ? NULL : strstr(line, "<<");
    if (*end_word && streq(line + strspn(line, "\t"), *end_word))
        text_replace(end_word, NULL);
    if (!start || start[2] == '<')
        return;
    start += 2 + strspn(start + 2, "- '\"\\");
    size_t length = strcspn(start, "'\";|&<>()" BLANKS);
    if (length && !strchr(DIGITS, *start))
        *end_word = xstrndup(start, length);
}

int directives_apply(struct submission *submission, const char *path, const struct buf *script, const char *prefix,
                     struct error *err)
{
    AUTO(freep) char *text = xstrndup(buf_text(script), text_extent(script->data, script->size)), *here_document = NULL;
    unsigned number = 0;
    for (char *rest = *prefix ? text : NULL, *line; (line = strsep(&rest, "\n"));) {
        AUTO(words_free) struct words words = { 0 };
        const char *directive = text_after(line, prefix);
        number++;
        track_here_document(line, &here_document);
        if (!directive)
            continue;
        if (words_split(directive, &words, err) < 0 || options_apply_line(&words, submission, err) < 0) {
            error_prefix(err, "%s:%u: ", path, number);
            return -EINVAL;
        }
        if (here_document)
            advise("warning: %s:%u: this directive counts for the job, although it stands in a here-document", path,
                   number);
    }
    return 0;
}

static int read_script(const char *path, struct buf *script, struct error *err)
{
    AUTO(closep) int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    struct stat status;
    if (path && file < 0)
        return error_usage(err, NO_SCRIPT, UNREADABLE "error opening %s: %s", path, strerror(errno));
    bool too_large = path && fstat(file, &status) == 0 && status.st_size > (off_t)JOB_MOST_SCRIPT_BYTES;
    int rc = too_large ? -EFBIG : fd_read_all(path ? file : STDIN_FILENO, JOB_MOST_SCRIPT_BYTES, script);
    path = text_or(path, "stdin");
    if (rc == -EFBIG)
        return error_usage(err, UNREADABLE_SCRIPT, UNREADABLE "%s is larger than the limit of 64 MiB", path);
    if (rc < 0)
        return error_usage(err, UNREADABLE_SCRIPT, UNREADABLE "error reading from file %s: %s", path, strerror(-rc));
    if (file < 0 && script->size == 0)
        return error_usage(err, UNREADABLE_SCRIPT, UNREADABLE "no input read from stdin");
    if (text_after(buf_text(script), "\177ELF"))
        return error_usage(err, UNREADABLE_SCRIPT, UNREADABLE "%s is a binary; use -b y", path);

    bool full = script->size == JOB_MOST_SCRIPT_BYTES;
    struct error why;
    if (text_normalize(script, &why) < 0)
        return error_usage(err, UNREADABLE_SCRIPT, UNREADABLE "%s: %s", path, why.text);
    if (full) /* no room for a last newline */
        buf_resize(script, MIN(script->size, JOB_MOST_SCRIPT_BYTES));
    if (script->size && memmem(script->data, text_extent(script->data, script->size), "\r\n", 2))
        advise("warning: %s mixes LF and CRLF line ends, and is submitted as it is", path);
    return 0;
}

/* Grid Engine names the command just before the last line of a refused date, and otherwise at the start. */
static int name_command(struct error *err)
{
    struct error inner = *err;
    const char *lead = strstr(inner.text, "\nWrong date/time");
    int length = lead ? (int)(lead + 1 - inner.text) : 0;
    error_format(err, inner.exit_status, "%.*s%s: %s", length, inner.text, program_invocation_short_name,
                 inner.text + length);
    return -EINVAL;
}

static int apply_request_files(const struct cell *cell, struct submission *submission, struct error *err)
{
    AUTO(freep) char *site = cell_path(cell, "sge_request"), *home = home_file(".sge_request");
    const char *paths[] = { site, home, ".sge_request" };
    for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
        if (paths[i] && option_file_read(paths[i], false, options_apply_line, submission, err) < 0)
            return -EINVAL;
        submission->soft = false;
    }
    return 0;
}

/* Values from -v beat those from -V, wherever each stood. */
static void add_environment(struct submission *submission)
{
    struct strv variables = { 0 };
    for (char **entry = environ; submission->all_variables && *entry; entry++)
        if (**entry != '=' && strchr(*entry, '='))
            strv_push(&variables, *entry);
    strv_extend(&variables, &submission->spec.variables);
    pairs_fold(&variables);
    strv_move(&submission->spec.variables, &variables);
}

static int add_origin(const struct cell *cell, struct strv *origin, struct error *err)
{
    static const char *const names[] = { "HOME", "LOGNAME", "PATH", "MAIL", "SHELL", "TZ" };
    AUTO(freep) char *here = getcwd(NULL, 0);
    if (!here)
        return error_errno(err, "cannot find the current directory");
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (getenv(names[i]))
            strv_push_owned(origin, xasprintf("SGE_O_%s=%s", names[i], getenv(names[i])));
    pairs_set(origin, "SGE_O_WORKDIR", here);
    pairs_set(origin, "SGE_O_HOST", cell->host);
    return 0;
}

int submission_build(const struct cell *cell, char *const *arguments, struct submission *ret, struct buf *ret_script,
                     struct error *err)
{
    AUTO(words_free) struct words line = { 0 };
    AUTO(submission_free) struct submission first = { 0 };
    for (char *const *word = arguments; *word; word++) {
        strv_push(&line.plain, *word);
        strv_push(&line.quoted, *word);
    }
    /* The command line comes last, but says whether there is a script, and what starts its directives. So it is read
     * twice. */
    if (apply_request_files(cell, ret, err) < 0)
        return name_command(err);
    first.spec.binary = ret->spec.binary;
    first.prefix = xstrdup(ret->prefix);
    advice_mute(true);
    int used = options_apply(&first, &line, err);
    advice_mute(false);
    if (used < 0)
        return name_command(err);

    char *const *operands = arguments + used;
    bool binary = first.spec.binary,
         from_stdin = !*operands || streq(*operands, "-") || (streq(*operands, "--") && !binary);
    operands += binary && streq(*operands, "--");
    if (binary && (from_stdin || !*operands))
        return error_usage(err, BAD_SYNTAX, "%s: command required for a binary job", program_invocation_short_name);
    const char *command = from_stdin ? "STDIN" : *operands;
    if (!binary && read_script(from_stdin ? NULL : command, ret_script, err) < 0)
        return -EIO;
    if (directives_apply(ret, command, ret_script, text_or(first.prefix, "#$"), err) < 0)
        return name_command(err);
    ret->soft = false;
    if (options_apply(ret, &line, err) < 0)
        return name_command(err);

    struct job_spec *spec = &ret->spec;
    spec->binary = binary;
    spec->command = xstrdup(command);
    spec->script_size = (uint32_t)ret_script->size;
    if (!spec->name)
        spec->name = name_from_command(command, binary);
    for (operands += *operands != NULL; *operands; operands++)
        strv_push(&spec->arguments, *operands);
    add_environment(ret);
    return add_origin(cell, &spec->origin, err);
}
