#include "recipe.h"

#include "base/file.h"
#include "base/text.h"
#include "client/words.h"
#include "slots.h"

#define REQUEST_PREFIX "SGE_RREQ="

int qrsh_exec(const char *program, const struct strv *words, struct error *err)
{
    AUTO(strv_free) struct strv argv = { 0 };
    strv_push_owned(&argv, xasprintf("%.*sqrsh", (int)(basename(program) - program), program));
    strv_extend(&argv, words);
    execv(argv.items[0], argv.items);
    return error_errno(err, "cannot start %s", argv.items[0]);
}

static char *replaced(const char *text, const char *old, const char *new)
{
    struct buf out = { 0 };
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
        buf_printf(&out, "%.*s%s", (int)(found - text), text, new);
    buf_puts(&out, text);
    return buf_take(&out);
}

/* Where the makefile says $(SHELL), it means its own. */
static void restore_shell(char *const *argv, const char *shell, struct strv *command)
{
    AUTO(words_free) struct words words = { 0 };
    words_split(shell, false, &words);
    strv_extend(command, &words.plain);
    if (command->count == 0)
        strv_push(command, "/bin/sh");
    for (char *const *word = argv + 1; *word; word++)
        strv_push_owned(command, replaced(*word, argv[0], shell));
    for (char **entry = environ; *entry; entry++)
        if (strstr(*entry, argv[0]))
            *entry = replaced(*entry, argv[0], shell);
}

/* For $(shell ...), make gives a pipe in the place of its own output. */
static bool is_read_by_make(void)
{
    AUTO(freep) char *path = xasprintf("/proc/%d/fd/1", getppid());
    struct stat own, of_make;
    return fstat(STDOUT_FILENO, &own) == 0 && S_ISFIFO(own.st_mode) && stat(path, &of_make) == 0 &&
           (own.st_dev != of_make.st_dev || own.st_ino != of_make.st_ino);
}

/* SGE_RREQ="options" at the start of the recipe. */
static void add_own_request(const char *recipe, struct strv *options)
{
    AUTO(words_free) struct words line = { 0 }, request = { 0 };
    if (!text_after(recipe + strspn(recipe, BLANKS), REQUEST_PREFIX))
        return;
    words_split(recipe, false, &line);
    words_split(pair_value(line.plain.items[0]), false, &request);
    strv_extend(options, &request.plain);
}

/* The shepherd sets these itself, whatever qrsh passes. */
static void add_changed_variables(const struct plan *plan, struct strv *words)
{
    static const char *const names[] = { "HOME", "TMPDIR", "TMP" };
    uint32_t start = words->count;
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        const char *value = getenv(names[i]);
        if (!value || streq(value, pairs_get(&plan->original, names[i])))
            continue;
        if (words->count == start)
            strv_push(words, "/usr/bin/env");
        strv_push_owned(words, xasprintf("%s=%s", names[i], value));
    }
}

/* A make that the recipe starts by itself stays within the recipe's slot. */
static int leave_build(const struct plan *plan)
{
    const char *makefiles = pairs_get(&plan->original, "MAKEFILES");
    return makefiles ? setenv("MAKEFILES", makefiles, true) : unsetenv("MAKEFILES");
}

static int run_here(const struct strv *command, struct error *err)
{
    execvp(command->items[0], command->items);
    return error_usage(err, 127, "%s: %s", command->items[0], strerror(errno));
}

int recipe_run(char *const *argv, struct error *err)
{
    AUTO(plan_clear) struct plan plan = { 0 };
    AUTO(buf_free) struct buf shell = { 0 };
    AUTO(strv_free) struct strv command = { 0 }, words = { 0 };
    if (build_read(argv[0], &plan, &shell, err) < 0)
        return -EIO;
    restore_shell(argv, buf_text(&shell), &command);
    const char *recipe = command.items[command.count - 1];
    if (strstr(recipe, plan.program)) /* a recursive make sends its own recipes, and needs no slot */
        return run_here(&command, err);
    if (leave_build(&plan) < 0)
        return error_errno(err, "cannot set the environment");
    if (is_read_by_make())
        return run_here(&command, err);
    int slot = plan.locks ? slot_take(&plan, err) : 0;
    if (slot < 0)
        return slot;
    if (plan.locks && !*plan.slots.items[slot])
        return run_here(&command, err);
    strv_extend(&words, &plan.options);
    if (!plan.locks)
        add_own_request(recipe, &words);
    strv_split(&words, plan.locks ? "-V -cwd -noshell -inherit" : "-V -cwd -noshell -b y", " ");
    if (plan.locks)
        strv_push(&words, plan.slots.items[slot]);
    add_changed_variables(&plan, &words);
    strv_extend(&words, &command);
    return qrsh_exec(plan.program, &words, err);
}
