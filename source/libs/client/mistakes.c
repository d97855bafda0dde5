#include "client/mistakes.h"

#include "base/number.h"
#include "base/pattern.h"
#include "client/session.h"
#include "model/names.h"

#include <stdarg.h>
#include <sys/stat.h>

#define MOST_SHOWN 10 /* of each list */

void mistakes_free(struct mistakes *mistakes)
{
    strv_free(&mistakes->warnings);
    strv_free(&mistakes->advice);
}

void mistakes_add(struct strv *list, const char *place, const char *format, ...)
{
    char text[512];
    va_list arguments;
    if (list->count == MOST_SHOWN)
        return;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    strv_push_owned(list, xasprintf("warning: %s%s%s", text_or(place, ""), place ? ": " : "", text));
}

static bool holds_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts;
}

static bool drop_path_variable(const char *name, UNUSED struct buf *out, UNUSED const void *context)
{
    return pattern_match("HOME|USER|JOB_ID|JOB_NAME|HOSTNAME|TASK_ID", name);
}

static void check_variables(struct mistakes *mistakes, const char *place, const char *flag, bool is_path,
                            const char *value)
{
    static const char *const here[] = { "$PWD", "${PWD}", "$(pwd)", "`pwd`", NULL };
    AUTO(freep) char *rest = is_path ? text_expand(value, drop_path_variable, NULL) : NULL;
    if ((place || is_path) && holds_any(value, here))
        mistakes_add(&mistakes->warnings, place, "%s %s: no shell reads this, so it is not the current directory; %s",
                     flag, value, is_path ? "use -cwd" : "the job has that in $SGE_O_WORKDIR, and -cwd runs it there");
    else if (rest && strpbrk(rest, "$`"))
        mistakes_add(&mistakes->advice, place,
                     "%s %s: only $HOME, $USER, $JOB_ID, $JOB_NAME, $HOSTNAME and $TASK_ID are expanded", flag, value);
    else if (place && !is_path && strchr(value, '$'))
        mistakes_add(&mistakes->advice, place, "%s %s: no shell reads this, so variables are not expanded", flag,
                     value);
}

/* Grid Engine reads the m of any number as a million. */
static void check_minutes(struct mistakes *mistakes, const char *place, const char *value)
{
    AUTO(strv_free) struct strv items = { 0 };
    double seconds;
    strv_split(&items, value, LIST_SEPARATORS);
    EACH (char, item, &items)
        if (pattern_match("[hs]_rt=*[mM]|[hs]_cpu=*[mM]", item) && parse_size(pair_value(item), &seconds))
            mistakes_add(&mistakes->warnings, place, "-l %s is %.0f seconds; for minutes, write %.*smin", item, seconds,
                         (int)strlen(item) - 1, item);
}

static void check_addresses(struct mistakes *mistakes, const char *place, const char *value)
{
    AUTO(strv_free) struct strv addresses = { 0 };
    strv_split(&addresses, value, LIST_SEPARATORS);
    EACH (char, address, &addresses) {
        AUTO(freep) char *recipient = mail_recipient(address);
        if (!recipient)
            mistakes_add(&mistakes->advice, place, "\"%s\" is no mail address, and gets no mail", address);
    }
}

void mistakes_find_in_value(struct mistakes *mistakes, const char *place, const char *flag, enum option_form form,
                            const char *value)
{
    static const char *const typographic[] = { "\u2018", "\u2019", "\u201c", "\u201d", "\u201e", NULL };
    if (holds_any(value, typographic)) /* a variable on a command line may be prose */
        mistakes_add(place || form != AS_VARIABLES ? &mistakes->warnings : &mistakes->advice, place,
                     "the typographic quotes in %s %s become part of the value; write ' or \"", flag, value);
    if (!streq(flag, "-C"))
        check_variables(mistakes, place, flag, form == AS_PATHS || form == AS_DIRECTORY, value);
    if (form == AS_RESOURCES)
        check_minutes(mistakes, place, value);
    if (form == AS_ADDRESSES)
        check_addresses(mistakes, place, value);
}

void mistakes_find_in_script(struct mistakes *mistakes, const char *path, const char *text)
{
    static const char *const starts[] = { "\n#SBATCH", "\n#PBS", "\n#BSUB" };
    for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
        if (strstr(text, starts[i]) || text_after(text, starts[i] + 1))
            mistakes_add(&mistakes->warnings, path,
                         "its %s lines are for another scheduler, and are ignored; directives start with #$",
                         starts[i] + 1);
}

static bool streams_are_merged(void)
{
    struct stat output, errors;
    return !isatty(STDERR_FILENO) && fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
           output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

void mistakes_print(const struct mistakes *mistakes, bool terse)
{
    EACH (char, warning, &mistakes->warnings)
        if (!terse || !streams_are_merged())
            fprintf(stderr, "%s: %s\n", program_invocation_short_name, warning);
    EACH (char, advice, &mistakes->advice)
        advise("%s", advice);
}
