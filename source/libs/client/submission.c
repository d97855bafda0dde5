#include "client/submission.h"

#include "base/file.h"
#include "client/aliases.h"
#include "client/classes.h"
#include "client/command_line.h"
#include "client/session.h"
#include "model/job_class.h"
#include "model/job_edit.h"
#include "model/keyfile.h"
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
    unsigned number = 0, directives = 0;
    submission_next_source(submission);
    for (char *rest = *prefix ? text : NULL, *line; (line = strsep(&rest, "\n"));) {
        const char *directive = text_after(line, prefix);
        number++;
        track_here_document(line, &here_document);
        if (!directive)
            continue;
        directives++;
        if (words_take_line(path, number, directive, options_apply_line, submission, err) < 0)
            return -EINVAL;
        if (here_document)
            mistakes_add(&submission->mistakes.advice, path,
                         "the directive in line %u counts for the job, although it stands in a here-document", number);
    }
    if (!directives && streq(prefix, "#$"))
        mistakes_find_in_script(&submission->mistakes, path, buf_text(script));
    return 0;
}

int submission_read_script(const char *path, struct buf *script, struct error *err)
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

int submission_read_defaults(const struct cell *cell, struct submission *submission, struct error *err)
{
    AUTO(freep) char *site = cell_path(cell, "sge_request"), *home = home_file(".sge_request");
    const char *paths[] = { site, home, ".sge_request" };
    submission->cell = cell;
    for (size_t i = 0; i < (submission->remote ? 1 : ARRAY_SIZE(paths)); i++) {
        submission->reads_site_file = i == 0;
        int rc = paths[i] ? option_file_read(paths[i], false, options_apply_line, submission, err) : 0;
        submission->reads_site_file = false;
        if (rc < 0)
            return -EINVAL;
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

/* A line is "from submit_host execution_host to". Those for this submit host go with the job. */
static int add_path_aliases(const struct cell *cell, const char *path, struct strv *aliases, struct error *err)
{
    AUTO(keylines_free) struct vec lines = { 0 };
    AUTO(aliases_free) struct aliases hosts = { cell };
    if (!path || access(path, F_OK) < 0)
        return 0;
    if (keylines_read(path, &lines, err) < 0)
        return -EIO;
    EACH (struct keyline, line, &lines) {
        AUTO(strv_free) struct strv words = { 0 };
        strv_split(&words, line->value, BLANKS);
        if (words.count < 3)
            return error_set(err, -EINVAL, "%s:%u: a path alias needs a path, two hosts and a replacement", path,
                             line->number);
        AUTO(freep) char *from = aliases_label(&hosts, words.items[0]), *on = aliases_label(&hosts, words.items[1]);
        if (streq(from, "*") || streq(from, cell->host))
            strv_push_owned(aliases, xasprintf("%s %s %s", line->key, on, words.items[2]));
    }
    return 0;
}

static int add_surroundings(const struct cell *cell, struct submission *submission, struct error *err)
{
    add_environment(submission);
    if (!submission->spec.directory || submission->spec.path_aliases.count)
        return 0;
    AUTO(freep) char *site = cell_path(cell, "sge_aliases"),
                     *home = submission->remote ? NULL : home_file(".sge_aliases");
    return add_path_aliases(cell, site, &submission->spec.path_aliases, err) < 0
               ? -EINVAL
               : add_path_aliases(cell, home, &submission->spec.path_aliases, err);
}

int submission_complete(const struct cell *cell, struct submission *submission, struct error *err)
{
    const struct job_option *arguments = job_option_find("CMDARGS");
    submission->given[arguments - job_options] |= submission->spec.arguments.count > 0;
    EACH (char, edit, &submission->edits)
        if (submission->command != COMMAND_QALTER && job_edit_option(edit) == arguments &&
            job_edit_apply(NULL, edit, &submission->spec, err) < 0)
            return -EINVAL;
    return add_surroundings(cell, submission, err);
}

int submission_take_class(const struct cell *cell, struct submission *submission, struct error *err)
{
    AUTO(class_rules_free) struct vec rules = { 0 };
    const char *request = submission->spec.request.job_class;
    if (!request)
        return 0;
    int rc = class_fetch_rules(cell, request, &rules, err);
    if (rc < 0)
        return rc;
    return class_put_under(&rules, submission, err) < 0 || add_surroundings(cell, submission, err) < 0 ? -EPERM : 0;
}

int submission_add_origin(const struct cell *cell, struct strv *origin, struct error *err)
{
    static const char *const names[] = { "HOME", "LOGNAME", "PATH", "MAIL", "SHELL", "TZ" };
    AUTO(freep) char *here = getcwd(NULL, 0);
    if (!here)
        return error_errno(err, "cannot find the current directory");
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (getenv(names[i]))
            strv_push_owned(origin, xasprintf("SGE_O_%s=%s", names[i], getenv(names[i])));
    pairs_set(origin, "SGE_O_WORKDIR", here);
    pairs_set(origin, "SGE_O_HOST", cell->full_host);
    return 0;
}

/* For a script whose directives say -b y: a command that finds it from the job's directory. */
static char *command_in_place(const struct job_spec *spec, const char *path)
{
    AUTO(freep) char *here = getcwd(NULL, 0);
    bool is_found = *path == '/' || !here || (strchr(path, '/') && streq(here, spec->directory));
    AUTO(freep) char *whole = is_found ? xstrdup(path) : xasprintf("%s/%s", here, path);
    if (spec->no_shell || !strpbrk(whole, "'\"\\$`;&|<>()[]{}*?!#~" BLANKS))
        return TAKE(whole);
    struct buf quoted = { 0 };
    for (const char *at = whole; *at; at++)
        buf_printf(&quoted, *at == '\'' ? "%s'\\%c'" : "%s%c", at == whole ? "'" : "", *at);
    buf_putc(&quoted, '\'');
    return buf_take(&quoted);
}

/* A class that is named before the script is read says whether there is one, and may name it. */
static int read_class_command(const struct cell *cell, const struct submission *defaults, struct submission *line,
                              char **ret_command, struct error *err)
{
    AUTO(class_rules_free) struct vec rules = { 0 };
    const char *request = text_or(line->spec.request.job_class, defaults->spec.request.job_class);
    if (request && class_fetch_rules(cell, request, &rules, err) < 0)
        return -EIO;
    if (rules.count == 0)
        return 0;
    const struct class_rule *binary = class_rule_find(&rules, "b");
    size_t row = (size_t)(binary->option - job_options);
    if (binary->entries.count && !line->given[row] && !defaults->given[row])
        line->spec.binary = class_rule_is_yes(binary);
    *ret_command = xstrdup(class_rule_value(class_rule_find(&rules, "CMDNAME")));
    return 0;
}

/* The command line comes last, but says whether there is a script, and what starts its directives. So it is read
 * twice. Returns how many of its words are options. */
static int read_first(const struct cell *cell, const struct words *line, struct submission *defaults,
                      struct submission *first, char **ret_command, struct error *err)
{
    if (submission_read_defaults(cell, defaults, err) < 0)
        return -EINVAL;
    first->spec.binary = defaults->spec.binary;
    first->prefix = xstrdup(defaults->prefix);
    int used = options_apply(first, line, err);
    return used < 0 || read_class_command(cell, defaults, first, ret_command, err) < 0 ? -EINVAL : used;
}

int submission_build(const struct cell *cell, char *const *arguments, struct submission *ret, struct buf *ret_script,
                     struct error *err)
{
    AUTO(words_free) struct words line = { 0 };
    AUTO(submission_free) struct submission first = { .command = ret->command, .remote = ret->remote };
    AUTO(freep) char *of_class = NULL;
    bool interactive = ret->command == COMMAND_QRSH;
    words_from_arguments(arguments, &line);
    int used = read_first(cell, &line, ret, &first, &of_class, err);
    if (used < 0)
        return name_command(err);

    char *const *operands =
        arguments[used] || !of_class || interactive ? arguments + used : (char *const[]){ of_class, NULL };
    bool binary = first.spec.binary,
         from_stdin = !*operands || streq(*operands, "-") || (streq(*operands, "--") && !binary);
    operands += binary && streq(*operands, "--");
    if (interactive && !*operands)
        binary = from_stdin = true;
    else if (binary && (from_stdin || !*operands))
        return error_usage(err, BAD_SYNTAX, "%s: command required for a binary job", program_invocation_short_name);
    const char *command = from_stdin ? "STDIN" : *operands;
    if (ret->remote && !binary && !from_stdin)
        return error_usage(err, BAD_SYNTAX,
                           "\"%s\" is no option; the API takes the text of a script, or -b y and a command", command);
    if (!binary && submission_read_script(from_stdin ? NULL : command, ret_script, err) < 0)
        return -EIO;
    if (directives_apply(ret, command, ret_script, text_or(first.prefix, "#$"), err) < 0)
        return name_command(err);
    submission_next_source(ret);
    if (options_apply(ret, &line, err) < 0)
        return name_command(err);

    struct job_spec *spec = &ret->spec;
    bool in_place = !binary && spec->binary && !from_stdin && access(command, X_OK) == 0;
    spec->binary = binary || in_place;
    spec->command = in_place ? command_in_place(spec, command) : xstrdup(command);
    if (in_place)
        buf_free(ret_script);
    spec->script_size = (uint32_t)ret_script->size;
    if (!spec->name)
        spec->name = name_from_command(command, binary);
    for (operands += *operands != NULL; *operands; operands++)
        strv_push(&spec->arguments, *operands);
    spec->command_line = command_line_for_records(arguments, (uint32_t)used);
    mistakes_print(&ret->mistakes, ret->terse);
    if (submission_complete(cell, ret, err) < 0)
        return name_command(err);
    int rc = submission_add_origin(cell, &spec->origin, err);
    if (ret->remote)
        pairs_set(&spec->origin, "SGE_O_WORKDIR", ret->remote->home);
    return rc;
}
