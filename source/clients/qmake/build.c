#include "build.h"

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "model/codecs.h"

#include <libgen.h>
#include <sys/wait.h>

#define DIRECTORY_PREFIX "/sge-qmake."
#define PLAN_FILE "plan"
#define MAKEFILE "hook.mk"
#define ASKING_LINK ".ask"
#define SHELL_FILE ".text"
#define PLAIN_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ/._+-@"
#define RECHECK_USEC 200000

MESSAGE(plan, MEMBER(1, struct plan, program, codec_string), MEMBER(2, struct plan, locks, codec_string),
        MEMBER(3, struct plan, slots, codec_strings), MEMBER(4, struct plan, options, codec_strings),
        MEMBER(5, struct plan, original, codec_strings))

/* make expands GPATH when it has read all makefiles, and before it runs any recipe. If one of them sets GPATH, the rule
 * for this file does the work. */
static const char makefile[] =
    "sge_qmake_file := $(lastword $(MAKEFILE_LIST))\n"
    "MAKEFILE_LIST := $(filter-out $(sge_qmake_file),$(MAKEFILE_LIST))\n"
    "sge_qmake_ask = $(foreach SHELL,/bin/sh,$(foreach .SHELLFLAGS,-c,"
    "$(shell $(dir $(sge_qmake_file))" ASKING_LINK " '$(subst ','\\'',$1)')))\n"
    "sge_qmake_hook = $(if $(findstring " DIRECTORY_PREFIX ",$(SHELL)),,$(eval override SHELL := "
    "$(or $(call sge_qmake_ask,$(SHELL)),$(error cannot prepare to run recipes in the cluster))))\n"
    "unexport sge_qmake_file sge_qmake_ask sge_qmake_hook\n"
    "GPATH += $(sge_qmake_hook)\n"
    "$(sge_qmake_file): .sge_qmake ; $(sge_qmake_hook)\n"
    ".PHONY: .sge_qmake\n";

static bool is_plain(const char *text)
{
    return *text && !text[strspn(text, PLAIN_CHARACTERS)];
}

/* This process becomes make, so that signals and the exit status are make's own. Another, which is not its child,
 * stays to clean up. */
static void remove_after_exit(const char *directory)
{
    AUTO(closep) int process = process_open(getpid());
    pid_t child = process < 0 ? -1 : fork();
    if (child > 0)
        waitpid(child, NULL, 0);
    if (child != 0)
        return;
    if (setsid() >= 0 && chdir("/") == 0 && fork() == 0 && dup2(process, STDIN_FILENO) >= 0) {
        process_close_from(STDIN_FILENO + 1);
        while (process_is_running(STDIN_FILENO))
            usleep(RECHECK_USEC);
        tree_remove(AT_FDCWD, directory);
    }
    _exit(0);
}

int build_prepare(struct plan *plan, struct error *err)
{
    static const char *const kept[] = { "MAKEFILES", "HOME", "TMPDIR", "TMP" };
    const char *temporary = text_or(getenv("TMPDIR"), "");
    AUTO(freep) char *directory =
        xasprintf("%s" DIRECTORY_PREFIX "XXXXXX", *temporary == '/' && is_plain(temporary) ? temporary : "/tmp");
    AUTO(buf_free) struct buf packed = { 0 };
    for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
        if (getenv(kept[i]))
            pairs_set(&plan->original, kept[i], getenv(kept[i]));
    object_pack(&plan_type, plan, &packed);
    if (!mkdtemp(directory))
        return error_errno(err, "cannot make %s", directory);
    remove_after_exit(directory);
    AUTO(closep) int dir = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    AUTO(freep) char *makefiles = xasprintf("%s/" MAKEFILE " %s", directory, text_or(getenv("MAKEFILES"), ""));
    if (dir < 0 || file_write(dir, PLAN_FILE, 0600, packed.data, packed.size) < 0 ||
        file_write(dir, MAKEFILE, 0600, makefile, strlen(makefile)) < 0 ||
        symlinkat(plan->program, dir, ASKING_LINK) < 0 || setenv("MAKEFILES", makefiles, true) < 0)
        return error_errno(err, "cannot write in %s", directory);
    return 0;
}

bool build_is_caller(const char *path)
{
    return strstr(path, DIRECTORY_PREFIX);
}

bool build_asks_for_shell(const char *path)
{
    return streq(strrchr(path, '/'), "/" ASKING_LINK);
}

/* The link has the shell's own name, by which make knows a POSIX shell under .ONESHELL. */
int build_add_shell(const char *path, const char *shell, struct error *err)
{
    AUTO(freep) char *copy = xstrdup(path), *directory = xasprintf("%s/XXXXXX", dirname(copy));
    const char *slash = strrchr(shell, '/'), *name = slash ? slash + 1 : shell;
    if (!mkdtemp(directory))
        return error_errno(err, "cannot make %s", directory);
    AUTO(freep) char *link = xasprintf("%s/%s", directory, is_plain(name) && *name != '.' ? name : "shell"),
                     *file = xasprintf("%s/" SHELL_FILE, directory);
    if (file_write(AT_FDCWD, file, 0600, shell, strlen(shell)) < 0 || symlink("../" ASKING_LINK, link) < 0)
        return error_errno(err, "cannot write in %s", directory);
    puts(link);
    return 0;
}

int build_read(const char *link, struct plan *ret_plan, struct buf *ret_shell, struct error *err)
{
    AUTO(freep) char *copy = xstrdup(link);
    AUTO(closep) int dir = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    AUTO(buf_free) struct buf packed = { 0 };
    if (dir < 0 || file_read(dir, SHELL_FILE, SIZE_MAX, ret_shell) < 0 ||
        file_read(dir, "../" PLAN_FILE, SIZE_MAX, &packed) < 0)
        return error_errno(err, "cannot read what belongs to %s", link);
    return object_unpack(&plan_type, ret_plan, packed.data, packed.size, err);
}
