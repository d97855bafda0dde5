#include "shebang.h"

#include "base/file.h"
#include "environment.h"

#include <fnmatch.h>

#define MOST_SCRIPT_BYTES (64 * KIB) /* that are looked at */

enum language { LANGUAGE_OTHER, LANGUAGE_SH, LANGUAGE_BASH, LANGUAGE_CSH };

/* Patterns for a line without its indentation. */
static const char *const bash_syntax[] = { "[[][[] *",    "* [[][[] *", "source *",  "function *",     "declare *",
                                           "shopt *",     "let *",      "pushd *",   "mapfile *",      "((*",
                                           "for ((*",     "if ((*",     "while ((*", "set *pipefail*", "[A-Za-z_]*=(*",
                                           "*<<<*",       "* <(*",      "*&>*",      "*{[0-9]*..*}*",  "*[[] * == * ]*",
                                           "*${*[[]*]}*", NULL };
static const char *const sh_syntax[] = { "export *", "fi",  "done", "esac", "*; do",
                                         "*; then",  ". *", "*2>*", "*$(*", NULL };
static const char *const csh_syntax[] = { "setenv *", "foreach *", "endif", "set * = *", "set *=*", "@ *", NULL };

/* With its links followed, since /bin/sh is bash on some hosts and dash on others. */
static enum language language_of(const char *path)
{
    AUTO(freep) char *real = *path == '/' ? realpath(path, NULL) : NULL;
    const char *name = basename(text_or(real, path));
    if (strstr(name, "csh"))
        return LANGUAGE_CSH;
    if (streq(name, "bash") || streq(name, "zsh") || strstr(name, "ksh"))
        return LANGUAGE_BASH;
    return streq(name, "sh") || streq(name, "dash") || streq(name, "busybox") ? LANGUAGE_SH : LANGUAGE_OTHER;
}

static bool matches(const char *line, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, line, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

static bool is_assignment(const char *line)
{
    return line[strcspn(line, "=" BLANKS)] == '=';
}

static bool is_foreign(const char *line, enum language meant, enum language used)
{
    if (meant == LANGUAGE_CSH)
        return matches(line, csh_syntax);
    if (used == LANGUAGE_CSH && (matches(line, sh_syntax) || is_assignment(line)))
        return true;
    return meant == LANGUAGE_BASH && matches(line, bash_syntax) &&
           !(used == LANGUAGE_CSH && text_after(line, "source "));
}

static bool has_foreign_line(char *rest, enum language meant, enum language used)
{
    for (char *line; (line = strsep(&rest, "\n"));) {
        line = text_trim(line);
        if (*line != '#' && strlen(line) < KIB && is_foreign(line, meant, used))
            return true;
    }
    return false;
}

/* What `env` is to find stands for itself. */
static char *interpreter_of(const char *line)
{
    AUTO(strv_free) struct strv words = { 0 };
    strv_split(&words, line, BLANKS);
    EACH (char, word, &words)
        if (!streq(basename(word), "env") && *word != '-' && !strchr(word, '='))
            return xstrdup(word);
    return NULL;
}

static char *read_script(const struct shepherd *shepherd)
{
    act_as_owner(shepherd);
    AUTO(closep) int fd = open(shepherd->launch.script_path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    act_as_self();
    char *text = xmalloc(MOST_SCRIPT_BYTES + 1);
    ssize_t size = fd < 0 ? 0 : read(fd, text, MOST_SCRIPT_BYTES);
    text[MAX(size, 0)] = '\0';
    return text;
}

/* The owner wrote that path, so root does not follow it. */
static enum language language_meant(const char *interpreter)
{
    return language_of(basename(interpreter));
}

char *shebang_conflict(const struct shepherd *shepherd)
{
    const struct queue *queue = &shepherd->queue;
    if (!shepherd->launch.script_path || shepherd->spec.binary || queue->shell_mode == SHELL_UNIX_BEHAVIOR ||
        queue->starter_method)
        return NULL;
    AUTO(freep) char *script = read_script(shepherd);
    char *rest = script, *first = strsep(&rest, "\n");
    AUTO(freep) char *interpreter = text_after(first, "#!") ? interpreter_of(first + 2) : NULL;
    const char *shell = job_shell(shepherd);
    if (!interpreter || streq(basename(interpreter), basename(shell)))
        return NULL;
    bool by_option = path_for_host(&shepherd->spec.shells, shepherd->launch.host);
    enum language meant = language_meant(interpreter), used = language_of(by_option ? basename(shell) : shell);
    if (used == LANGUAGE_OTHER || used == meant ||
        (meant == LANGUAGE_OTHER ? !shepherd->report.exit_status : !has_foreign_line(rest, meant, used)))
        return NULL;
    if (by_option)
        return xasprintf("the script was read by %s, as -S asks, and not by %.200s of its #! line", shell, interpreter);
    return xasprintf("the script was read by %s, the shell of queue %s, and not by %.200s: under shell_start_mode %s "
                     "the #! line does not count, so name the interpreter with -S",
                     shell, queue->name, interpreter,
                     codec_shell_mode.words[MIN(queue->shell_mode, SHELL_SCRIPT_FROM_STDIN)]);
}
