/* qmake: the system's GNU make, with its recipes run in the cluster. */
#include "base/file.h"
#include "base/pattern.h"
#include "client/flags.h"
#include "client/session.h"
#include "client/submission.h"
#include "recipe.h"
#include "slots.h"

#define MAKE_ERROR 2
#define NOT_FOUND 127
/* What a make on this host keeps of the environment without -V: about what a job would have. */
#define BASIC_VARIABLES "HOME=*|USER=*|LOGNAME=*|SHELL=*|PATH=*|TMPDIR=*|TZ=*|SGE_*|LD_LIBRARY_PATH=*"

struct qmake {
    struct plan plan;
    struct strv options; /* the words before -- */
    char *const *make_arguments;
    struct submission submission;
    struct session session;
};

static void print_help(void)
{
    help_print_head("qmake", "-- [make options] [targets]");
    help_print_line("-pe", "name slots", "run the recipes as tasks of a parallel job; without it, each is a job");
    help_print_line("-inherit", NULL, "use the slots of the parallel job that qmake runs in");
    help_print_line("-cwd", NULL, "make in the current directory, and not in the home directory");
    help_print_line("-v", "name[=value]", "give make and the recipes this variable");
    help_print_line("-V", NULL, "give them the whole environment");
    help_print_line("-now", "y|n", "with -pe and n, wait for the slots");
    help_print_line("-verbose", NULL, "say where each recipe goes");
    puts("Any other option of qrsh may stand before --.");
}

/* qmake itself may be in the PATH under make's name. */
static int find_make(const char *program, char **ret, struct error *err)
{
    static const char *const names[] = { "make", "gmake" };
    AUTO(strv_free) struct strv directories = { 0 };
    strv_split(&directories, text_or(getenv("PATH"), "/usr/bin:/bin"), ":");
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        EACH (char, directory, &directories) {
            AUTO(freep) char *path = xasprintf("%s/%s", directory, names[i]), *real = realpath(path, NULL);
            struct stat status;
            if (real && !streq(real, program) && stat(real, &status) == 0 && S_ISREG(status.st_mode) &&
                access(real, X_OK) == 0) {
                *ret = TAKE(real);
                return 0;
            }
        }
    }
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    return error_usage(err, NOT_FOUND, "GNU make is not installed on host \"%s\", or is not in the PATH %s", host,
                       text_or(getenv("PATH"), ""));
}

/* Under our name, so that $(MAKE) shows which recipes are recursive. */
static int become_make(const struct qmake *qmake, struct error *err)
{
    AUTO(freep) char *make = NULL;
    AUTO(strv_free) struct strv argv = { 0 };
    if (find_make(qmake->plan.program, &make, err) < 0)
        return -ENOENT;
    strv_push(&argv, qmake->plan.program);
    if (qmake->plan.slots.count) /* a later -j replaces this */
        strv_push_owned(&argv, xasprintf("-j%u", qmake->plan.slots.count));
    for (char *const *word = qmake->make_arguments; *word; word++)
        strv_push(&argv, *word);
    if (setenv(BUILD_VARIABLE, "1", true) == 0)
        execv(make, argv.items);
    return error_errno(err, "cannot start %s", make);
}

static bool is_in_parallel_job(void)
{
    return getenv("JOB_ID") && getenv("PE_HOSTFILE");
}

/* What is built on one architecture does not link on another. */
static void add_request(const struct qmake *qmake, struct strv *words)
{
    const char *arch = getenv("SGE_ARCH");
    strv_split(words, "-N qmake", " ");
    if (arch && *arch && qmake->submission.spec.request.hard.count == 0) {
        strv_push(words, "-l");
        strv_push_owned(words, xasprintf("arch=%s", arch));
    }
    const char *previous = "";
    EACH (char, word, &qmake->options) {
        AUTO(freep) char *file = streq(previous, "-@") ? realpath(word, NULL) : NULL; /* recipes run elsewhere */
        if (!streq(word, "-inherit"))
            strv_push(words, text_or(file, word));
        previous = word;
    }
}

static int submit_parallel_job(const struct qmake *qmake, struct error *err)
{
    AUTO(strv_free) struct strv words = { 0 };
    add_request(qmake, &words);
    strv_split(&words, "-b y -noshell /bin/sh -c", " ");
    strv_push(&words, "unset " BUILD_VARIABLE "; exec \"$SGE_BINARY_PATH/qmake\" \"$@\"");
    strv_split(&words, qmake->submission.verbose ? "qmake -verbose -inherit --" : "qmake -inherit --", " ");
    for (char *const *word = qmake->make_arguments; *word; word++)
        strv_push(&words, *word);
    return qrsh_exec(qmake->plan.program, &words, err);
}

/* Gives this process the directory and the variables that the options ask for. */
static int enter_surroundings(const struct submission *submission, struct error *err)
{
    AUTO(freep) char *home = submission->inherit ? NULL : home_file(".");
    AUTO(strv_free) struct strv variables = { 0 };
    const char *directory = text_or(submission->spec.directory, home);
    if (directory && chdir(directory) < 0)
        return error_errno(err, "cannot change to the directory %s", directory);
    for (char **entry = environ; *entry; entry++)
        if (submission->inherit || submission->all_variables || pattern_match(BASIC_VARIABLES, *entry))
            strv_push(&variables, *entry);
    strv_extend(&variables, &submission->spec.variables);
    clearenv();
    EACH (char, entry, &variables) {
        AUTO(freep) char *name = pair_name(entry);
        if (*name && setenv(name, pair_value(entry), true) < 0)
            return error_errno(err, "cannot set the variable %s", name);
    }
    return 0;
}

/* make holds no slot here, so it cannot keep its own recipes from starting. */
static void plan_jobs(struct qmake *qmake)
{
    struct strv *options = &qmake->plan.options;
    strv_split(options, "-now n -w e", " ");
    add_request(qmake, options);
    EACH (char, entry, &qmake->submission.spec.variables) { /* the makefile may export another value */
        strv_push(options, "-v");
        strv_push_owned(options, pair_name(entry));
    }
}

static int read_options(struct qmake *qmake, struct error *err)
{
    AUTO(words_free) struct words line = { 0 };
    struct submission *submission = &qmake->submission;
    bool inherits = strv_contains(&qmake->options, "-inherit");
    words_from_arguments(qmake->options.count ? qmake->options.items : (char *[]){ NULL }, &line);
    submission->command = COMMAND_QRSH;
    if (session_open(&qmake->session, err) < 0 ||
        (!inherits && submission_read_defaults(&qmake->session.cell, submission, err) < 0))
        return -EINVAL;
    submission_next_source(submission);
    int used = options_apply(submission, &line, err);
    if (used >= 0 && (uint32_t)used < line.plain.count)
        return error_set(err, -EINVAL, "\"%s\" is no option of qrsh; targets and make's options come after --",
                         line.plain.items[used]);
    return used;
}

static int distribute(struct qmake *qmake, struct error *err)
{
    const struct submission *submission = &qmake->submission;
    if (read_options(qmake, err) < 0)
        return -EINVAL;
    if (!submission->inherit && !submission->spec.directory)
        advise("without -cwd, make runs in your home directory");
    bool only_asks = submission->verify || submission->spec.validation >= VALIDATE_JUST_VERIFY;
    if (only_asks || (submission->spec.request.pe && !(submission->inherit && is_in_parallel_job())))
        return submit_parallel_job(qmake, err);
    if (!submission->inherit || !is_in_parallel_job())
        plan_jobs(qmake);
    else if (slots_find(&qmake->session.cell, &qmake->plan, err) < 0)
        return -EIO;
    else if (submission->verbose)
        strv_push(&qmake->plan.options, "-verbose");
    if (enter_surroundings(submission, err) < 0 || build_prepare(&qmake->plan, err) < 0)
        return -EIO;
    return become_make(qmake, err);
}

static int run(struct qmake *qmake, char *const *argv, struct error *err)
{
    char *const *word = argv + 1;
    qmake->make_arguments = word;
    if (!(qmake->plan.program = realpath("/proc/self/exe", NULL)))
        return error_errno(err, "cannot find its own program");
    if (getenv(BUILD_VARIABLE) && streq(argv[0], qmake->plan.program)) /* it is $(MAKE) */
        return become_make(qmake, err);
    for (; *word && !streq(*word, "--"); word++)
        strv_push(&qmake->options, *word);
    if (strv_contains(&qmake->options, "-help") || strv_contains(&qmake->options, "--help")) {
        print_help();
        return 0;
    }
    if (*word) {
        qmake->make_arguments = word + 1;
        return distribute(qmake, err);
    }
    EACH (char, option, &qmake->options) /* make would take these for rows of its own letters */
        if (pattern_match("-pe|-cwd|-inherit|-now", option))
            return error_usage(err, MAKE_ERROR, "%s is an option of the job, and -- must follow the last of those",
                               option);
    if (!is_in_parallel_job() || getenv(BUILD_VARIABLE))
        return become_make(qmake, err);
    strv_free(&qmake->options);
    strv_push(&qmake->options, "-inherit");
    return distribute(qmake, err);
}

int main(int argc, char **argv)
{
    static struct qmake qmake;
    struct error err;
    int rc = !build_is_caller(argv[0])       ? run(&qmake, argv, &err)
             : build_asks_for_shell(argv[0]) ? build_add_shell(argv[0], argv[argc - 1], &err)
                                             : recipe_run(argv, &err);
    if (rc < 0)
        error_prefix(&err, "qmake: ");
    return command_finish(&qmake.session, rc, &err);
}
