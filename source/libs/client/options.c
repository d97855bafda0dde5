#include "client/options.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/pattern.h"
#include "base/text.h"
#include "client/flags.h"
#include "client/option_edits.h"
#include "client/option_values.h"
#include "client/session.h"
#include "model/binding.h"
#include "model/task.h"

#define MOST_NESTING 16

/* As it is typed: a row of job_options, or of own_options. */
struct option {
    const char *name;
    const char *arguments; /* a placeholder for each */
    unsigned commands;     /* a bit for each enum submit_command that takes it */
    const char *help;
    const char *changes; /* the key that it adds to qalter's changes */
    unsigned offset;     /* within the submission */
    enum option_form form;
    int (*apply)(const struct use *use, struct error *err); /* in the place of a form */
    const struct job_option *row;
    const char *key; /* of the row for which it is a second flag */
};

void submission_free(struct submission *submission)
{
    job_spec_clear(&submission->spec);
    free(submission->prefix);
    free(submission->tasks);
    free(submission->display);
    free(submission->attach);
    free(submission->reconnect);
    strv_free(&submission->verifiers);
    strv_free(&submission->changes);
    strv_free(&submission->edits);
    strv_free(&submission->users);
    strv_free(&submission->uses);
    mistakes_free(&submission->mistakes);
}

static int set_false(const struct use *use, UNUSED struct error *err)
{
    *(bool *)use->member = false;
    return 0;
}

static int set_length(const struct use *use, struct error *err)
{
    double seconds;
    if (!parse_duration(use->value, &seconds) || seconds < 1)
        return option_wrong_format(use, "time", err);
    *(uint64_t *)use->member = seconds_to_usec(seconds);
    return 0;
}

/* A small letter sets a hold, its capital releases it, and n releases all. */
static int set_holds(const struct use *use, struct error *err)
{
    static const char letters[] = "uosUOS";
    struct submission *submission = use->submission;
    for (const char *at = use->value; *at; at++) {
        const char *letter = strchr(letters, *at);
        if (!letter && *at != 'n' && *at != ',')
            return error_usage(err, BAD_VALUE, "Unknown hold list \"%s\" specified to -h option", use->value);
        if (*at == 'n')
            submission->releases |= TASK_HOLD_USER | TASK_HOLD_OPERATOR | TASK_HOLD_SYSTEM;
        else if (letter)
            *(letter - letters < 3 ? &submission->holds : &submission->releases) |= (uint32_t)TASK_HOLD_USER
                                                                                    << (letter - letters) % 3;
    }
    return 0;
}

static int set_when(const struct use *use, struct error *err)
{
    use->submission->at_once = strcaseeq(use->value, "now");
    return use->submission->at_once || strcaseeq(use->value, "on_reschedule")
               ? 0
               : error_usage(err, BAD_VALUE, "-when takes now or on_reschedule, not \"%s\"", use->value);
}

static int set_scope(const struct use *use, struct error *err)
{
    static const char *const words[] = {
        [SCOPE_GLOBAL] = "global", [SCOPE_MASTER] = "master|controller|0", [SCOPE_SLAVE] = "slave|agent|1-|1-n"
    };
    for (enum scope scope = SCOPE_GLOBAL; scope <= SCOPE_SLAVE; scope++) {
        if (pattern_match_nocase(words[scope], use->value)) {
            use->submission->scope = scope;
            use->submission->scope_lasts = false;
            return 0;
        }
    }
    return error_usage(err, BAD_VALUE, "%s takes %s, not \"%s\"", use->name,
                       streq(use->name, "-scope") ? "global, master or slave"
                                                  : "0 for the master, or 1-n for all other tasks",
                       use->value);
}

/* Univa's l stands for a later stage of the start. */
static int set_sync(const struct use *use, struct error *err)
{
    struct job_spec *spec = &use->submission->spec;
    spec->sync_start = pattern_match("r|l|rx|xr", use->value);
    spec->sync = strchr(use->value, 'x');
    return spec->sync_start || streq(use->value, "x") ? 0 : option_read_yes_no(use, &spec->sync, err);
}

static int take_anything(UNUSED const struct use *use, UNUSED struct error *err)
{
    return 0;
}

static int take_yes_no(const struct use *use, struct error *err)
{
    return option_read_yes_no(use, &(bool){ false }, err);
}

static int take_strategy(const struct use *use, struct error *err)
{
    return strcaseeq(use->value, "packed") || strcaseeq(use->value, "pack")
               ? 0
               : error_usage(err, BAD_VALUE, "-bstrategy takes packed, not \"%s\"", use->value);
}

static int advise_of_usage(const struct use *use, UNUSED struct error *err)
{
    mistakes_add(&use->submission->mistakes.advice, use->place,
                 "-rou has no effect; qstat -j shows the usage of a running job");
    return 0;
}

static int refuse(const struct use *use, struct error *err)
{
    return error_usage(err, UNKNOWN_OPTION, "%s is not supported: %s", use->name,
                       text_after(use->name, "-xd")
                           ? "jobs do not run in Docker; start the container in the job's script"
                           : "units are taken in order; -bfilter leaves some out");
}

static int add_text(const struct use *use, UNUSED struct error *err)
{
    strv_push(use->member, use->value);
    return 0;
}

static int set_context(const struct use *use, struct error *err)
{
    strv_push(&use->submission->edits, "ac");
    strv_free(use->member);
    return option_read_value(AS_CONTEXT, use, err);
}

/* It forgets what describes the job. -verify stays, or a job would be submitted that was only to be shown. */
static int clear(const struct use *use, UNUSED struct error *err)
{
    struct submission *submission = use->submission;
    job_spec_clear(&submission->spec);
    memset(submission->given, 0, sizeof submission->given);
    strv_free(&submission->edits);
    submission->scope = SCOPE_ANY;
    submission->all_variables = submission->clears_all_variables = submission->soft = false;
    submission->spec.binary = submission->spec.request.immediate = submission->command == COMMAND_QRSH;
    return 0;
}

static int check_local(const struct use *use, struct error *err)
{
    return use->submission->remote && !use->submission->reads_site_file
               ? error_usage(err, UNKNOWN_OPTION, "%s is not available through the API", use->name)
               : 0;
}

static int add_verifier(const struct use *use, struct error *err)
{
    return check_local(use, err) < 0 ? -EINVAL : add_text(use, err);
}

static int read_file(const struct use *use, struct error *err)
{
    if (check_local(use, err) < 0)
        return -EINVAL;
    if (use->submission->nesting == MOST_NESTING)
        return error_usage(err, BAD_SYNTAX, "-@ %s: option files nest deeper than %d", use->value, MOST_NESTING);
    bool soft = use->submission->soft;
    enum scope scope = use->submission->scope;
    use->submission->nesting++;
    int rc = option_file_read(use->value, true, options_apply_line, use->submission, err);
    use->submission->nesting--;
    use->submission->soft = soft;
    use->submission->scope = scope;
    return rc;
}

static int show_help(const struct use *use, struct error *err)
{
    if (streq(use->submission->client, DRMAA_CLIENT) ||
        use->submission->remote) /* a library must neither print nor exit */
        return error_usage(err, UNKNOWN_OPTION, "-help is not an option of a job");
    options_print_help(use->submission->command);
    exit(fflush(stdout) != 0);
}

static int ignore(UNUSED const struct use *use, UNUSED struct error *err)
{
    mistakes_add(&use->submission->mistakes.advice, use->place, "%s has no meaning for a new job", use->name);
    return 0;
}

/* clang-format off */
#define OWN(member) .offset = offsetof(struct submission, member)
#define JOB(member) OWN(spec.member)

/* Those that steer a command, and further ways to set what has a row in job_options. */
static const struct option own_options[] = {
    { "-@",       "file",       FOR_ALL,    "take more options from a file", .apply = read_file },
    { "-adds",    "list name value", FOR_JOBS, "add one entry to a list such as l_hard, q_hard or v",
      .apply = option_edit_list },
    { "-attach",  "job[.task]", FOR_QRSH,   "run the command, or a shell, inside this running job", OWN(attach), AS_TEXT },
    { "-bsort",   NULL,         FOR_ALL,    NULL, .apply = refuse },
    { "-bstart",  NULL,         FOR_ALL,    NULL, .apply = refuse },
    { "-bstop",   NULL,         FOR_ALL,    NULL, .apply = refuse },
    { "-bstrategy", "packed",   FOR_ALL,    "the one way in which units are chosen", .apply = take_strategy },
    { "-C",       "prefix",     FOR_NEW,    "what starts a directive, in place of #$", OWN(prefix), AS_TEXT },
    { "-clear",   NULL,         FOR_NEW,    "forget the options so far", .apply = clear },
    { "-clearp",  "name",       FOR_JOBS,   "remove a whole parameter, such as l_hard or P", .apply = option_clear_parameter },
    { "-clears",  "list name",  FOR_JOBS,   "take one entry out of a list", .apply = option_edit_list },
    { "-cwd",     NULL,         FOR_JOBS,   "run in the current directory",
      JOB(directory), AS_DIRECTORY, .changes = "cwd" },
    { "-d",       "time",       FOR_QRSUB,  "how long it lasts", OWN(length_usec), .apply = set_length },
    { "-dc",      "name",       FOR_JOBS,   "remove from the job's context",
      JOB(context), AS_CONTEXT, .changes = "ac" },
    { "-display", "display",    FOR_QRSH,   "the job's DISPLAY", OWN(display), AS_TEXT },
    { "-e",       "date_time",  FOR_QRSUB,  "when it ends", OWN(end_usec), AS_DATE },
    { "-h",       "holds",      FOR_QALTER, "set the holds u, o, s; release U, O, S, or with n all",
      .apply = set_holds, .changes = "h" },
    { "-hard",    NULL,         FOR_JOBS,   "the -l and -q that follow are conditions", OWN(soft), .apply = set_false },
    { "-he",      "y|n",        FOR_QRSUB,  "start no job while one of its queues is out of order",
      OWN(hard_errors), AS_YES },
    { "-help",    NULL,         FOR_ALL,    NULL, .apply = show_help },
    { "-inherit", NULL,         FOR_QRSH,   "start a task of the running job: host, then command",
      OWN(inherit), AS_FLAG },
    { "-jsv",     "script",     FOR_NEW,    "let this program check and change the job",
      OWN(verifiers), .apply = add_verifier },
    { "-masterl", "resources",  FOR_ALL,    "the same as -scope master -l", .key = "masterl" },
    { "-masterq", "queues",     FOR_ALL,    "where a parallel job's script may run", .key = "masterq" },
    { "-mods",    "list name value", FOR_JOBS, "change one entry of a list, and keep the others",
      .apply = option_edit_list },
    { "-noshell", NULL,         FOR_QRSH,   "start the command without a shell", JOB(no_shell), AS_FLAG },
    { "-nostdin", NULL,         FOR_QRSH,   "give the command no input", OWN(no_stdin), AS_FLAG },
    { "-petask",  "0|1-n",      FOR_ALL,    "the same as -scope master or slave", .apply = set_scope },
    { "-rdi",     "y|n",        FOR_JOBS,   "nothing to do: qstat -why always has the reasons", .apply = take_yes_no },
    { "-reconnect", "job",      FOR_QRSH,   "resume a session that was cut off", OWN(reconnect), AS_TEXT },
    { "-rou",     "names",      FOR_JOBS,   NULL, .apply = advise_of_usage },
    { "-sc",      "name=value", FOR_JOBS,   "replace the job's context",
      JOB(context), .apply = set_context, .changes = "ac" },
    { "-scope",   "global|master|slave", FOR_ALL, "which tasks the -l, -q and -par that follow are for",
      .apply = set_scope },
    { "-si",      "session",    FOR_ALL,    "nothing to do: each command sees all earlier changes", .apply = take_anything },
    { "-soft",    NULL,         FOR_JOBS,   "the -l and -q that follow are wishes", OWN(soft), AS_FLAG },
    { "-sync",    "y|n|r|rx",   FOR_NEW,    "wait for the end, and exit with the job's status; with r, for the start",
      .apply = set_sync },
    { "-t",       "tasks",      FOR_QALTER, "with -h: only these tasks of the last job", OWN(tasks), AS_TASKS },
    { "-terse",   NULL,         FOR_NEW,    "print only the job's number", OWN(terse), AS_FLAG },
    { "-u",       "users",      FOR_NEW,    NULL, .apply = ignore },
    { "-u",       "users",      FOR_QALTER, "the jobs of these users", OWN(users), AS_NAMES },
    { "-u",       "users",      FOR_QRSUB,  "who may use it: users and @usersets, or with ! who may not",
      OWN(users), AS_NAMES },
    { "-V",       NULL,         FOR_JOBS,   "pass the whole environment", OWN(all_variables), AS_FLAG, .changes = "v" },
    { "-verbose", NULL,         FOR_QRSH,   "say what happens", OWN(verbose), AS_FLAG },
    { "-verify",  NULL,         FOR_JOBS,   "show the job, and send nothing", OWN(verify), AS_FLAG },
    { "-when",    "now|on_reschedule", FOR_QALTER, "with now, -l changes the limits and consumables of running jobs",
      .apply = set_when },
    { "-X",       NULL,         FOR_QRSH,   "forward X11 to this DISPLAY", OWN(forwards_x11), AS_FLAG },
    { "-xd",      NULL,         FOR_JOBS,   NULL, .apply = refuse },
    { "-xd_run_as_image_user", NULL, FOR_JOBS, NULL, .apply = refuse },
    { "-xdv",     NULL,         FOR_JOBS,   NULL, .apply = refuse },
};
/* clang-format on */

static size_t count_options(void)
{
    return job_option_count + ARRAY_SIZE(own_options);
}

static struct option option_of_row(const struct job_option *row)
{
    return (struct option){ row->flag,
                            row->arguments,
                            row->commands,
                            row->help,
                            .offset = (unsigned)(offsetof(struct submission, spec) + row->field.offset),
                            .form = row->form,
                            .row = row };
}

static struct option option_at(size_t index)
{
    return index < job_option_count ? option_of_row(&job_options[index]) : own_options[index - job_option_count];
}

/* -a, -A, -ac */
static int compare_names(const void *a, const void *b)
{
    const struct option *first = a, *second = b;
    int order = strcasecmp(first->name, second->name);
    return order ? order : strcmp(second->name, first->name);
}

void options_print_help(enum submit_command command)
{
    static const char *const operands[] = { "[script|command [arguments]]", "job[.tasks],... [-- arguments]",
                                            "[command [arguments]]", NULL };
    AUTO(freep) struct option *shown = xcalloc(count_options(), sizeof *shown);
    size_t count = 0;
    for (size_t i = 0; i < count_options(); i++)
        if (option_at(i).help && option_at(i).commands >> command & 1)
            shown[count++] = option_at(i);
    qsort(shown, count, sizeof *shown, compare_names);
    help_print_head(program_invocation_short_name, operands[command]);
    for (size_t i = 0; i < count; i++)
        help_print_line(shown[i].name, shown[i].arguments, shown[i].help);
}

/* Without a submission, as at the start of a line. */
static bool is_in_force(const struct job_option *row, const struct submission *submission)
{
    enum scope scope = submission && submission->scope ? submission->scope : SCOPE_GLOBAL;
    return !row || (row->under != (submission && submission->soft ? UNDER_HARD : UNDER_SOFT) &&
                    (row->scope == SCOPE_ANY || row->scope == scope));
}

/* One without a name if there is none. */
static struct option find_option(const char *name, unsigned commands, const struct submission *submission)
{
    for (size_t i = 0; i < count_options(); i++) {
        struct option option = option_at(i);
        if (!(option.commands & commands) || !streq(option.name, name) || !is_in_force(option.row, submission))
            continue;
        struct option second = option;
        if (second.key) {
            option = option_of_row(job_option_find(second.key));
            option.name = second.name;
            option.help = second.help;
        }
        return option;
    }
    return (struct option){ 0 };
}

static bool is_option(const char *word)
{
    return *word == '-' && find_option(word, FOR_ALL, NULL).name;
}

static void note_row(struct submission *submission, const struct job_option *row)
{
    submission->given[row - job_options] = true;
    if (submission->command == COMMAND_QALTER && !row->follows)
        strv_add(&submission->changes, job_option_is_alterable(row) ? row->key : row->param);
}

/* -pe sets the next row too. */
static void note_changes(struct submission *submission, const struct option *option)
{
    if (option->changes && submission->command == COMMAND_QALTER)
        strv_add(&submission->changes, option->changes);
    if (option->row)
        note_row(submission, option->row);
    if (option->form == AS_PE)
        note_row(submission, option->row + 1);
}

/* What word processors make of a hyphen: U+2010 to U+2015, and U+2212. */
static const char *after_typographic_dash(const char *word)
{
    const char *rest = text_after(word, "\xe2\x80");
    return rest && (unsigned char)*rest >= 0x90 && (unsigned char)*rest <= 0x95 ? rest + 1
                                                                                : text_after(word, "\xe2\x88\x92");
}

static int unknown_option(const char *word, struct error *err)
{
    const char *meant = after_typographic_dash(word);
    if (meant)
        return error_usage(err, UNKNOWN_OPTION, "Unknown option \"%s\": it starts with a typographic dash; write -%s",
                           word, meant);
    return error_usage(err, UNKNOWN_OPTION, "Unknown option \"%s\"", word);
}

/* `-N -cwd` lacks a name. Only numbers and prefixes may really start with a hyphen. */
static bool is_argument(const struct option *option, const char *word)
{
    return word && (streq(option->name, "-C") || !is_option(word));
}

static uint32_t count_arguments(const struct option *option, const char *first)
{
    if (option->form == AS_BINDING && first && binding_is_instance(first))
        return 2;
    uint32_t count = option->arguments != NULL;
    for (const char *at = text_or(option->arguments, ""); *at; at++)
        count += *at == ' ';
    return count;
}

void submission_next_source(struct submission *submission)
{
    submission->soft = submission->scope_lasts = false;
    submission->scope = SCOPE_ANY;
    submission->old_queues = true;
}

const char *submission_place_of(const struct submission *submission, const char *flag, const char *text)
{
    for (uint32_t i = submission->uses.count; i > 0; i -= 3) {
        char *const *use = submission->uses.items + i - 3;
        if (streq(use[1], flag) && strstr(use[2], text))
            return *use[0] ? use[0] : NULL;
    }
    return NULL;
}

static void note_use(const struct use *use, enum option_form form)
{
    struct submission *submission = use->submission;
    mistakes_find_in_value(&submission->mistakes, use->place, use->name, form, use->value);
    strv_push(&submission->uses, text_or(use->place, ""));
    strv_push(&submission->uses, use->name);
    strv_push(&submission->uses, form == AS_VARIABLES ? "" : use->value);
}

/* Returns how many arguments the option took. They follow the word `at`. */
static int apply_option(struct submission *submission, const struct option *option, const struct words *words,
                        uint32_t at, struct error *err)
{
    char *const *plain = words->plain.items + at + 1;
    struct use use = { option->name, words->place, submission, (char *)submission + option->offset, option->row };
    uint32_t count = count_arguments(option, *plain);
    for (uint32_t i = 0; i < count; i++)
        if (!is_argument(option, plain[i]))
            return error_usage(err, BAD_SYNTAX, "%s option must have %s", option->name,
                               count == 3   ? "3 arguments"
                               : count == 2 ? "2 arguments"
                                            : "argument");
    if (option->row && option->row->under == UNDER_SOFT && submission->scope > SCOPE_GLOBAL)
        return error_usage(err, BAD_SYNTAX, "-soft %s %s: soft requests are for the whole job, under -scope global",
                           option->name, *plain);
    if (count) {
        use.value = *plain;
        use.quoted = words->quoted.items[at + 1];
        use.second = plain[1];
        use.third = count == 3 ? plain[2] : NULL;
        note_use(&use, option->form);
    }
    if ((option->apply ? option->apply(&use, err) : option_read_value(option->form, &use, err)) < 0)
        return -EINVAL;
    note_changes(submission, option);
    return (int)count;
}

static void add_usage(const struct option *option, struct error *err)
{
    struct error first = *err;
    error_format(err, first.exit_status, "%s\nusage: %s %s: %s", first.text, option->name, option->arguments,
                 option->help);
}

int options_apply(struct submission *submission, const struct words *words, struct error *err)
{
    char *const *plain = words->plain.items;
    uint32_t at = 0;
    while (at < words->plain.count && !streq(plain[at], "-") && !streq(plain[at], "--") &&
           (*plain[at] == '-' || after_typographic_dash(plain[at]))) {
        struct option option =
            find_option(streq(plain[at], "--help") ? "-help" : plain[at], 1U << submission->command, submission);
        if (!option.name && is_option(plain[at]))
            return error_usage(err, UNKNOWN_OPTION, "Unknown option \"%s\": it belongs to another command", plain[at]);
        if (!option.name)
            return unknown_option(plain[at], err);
        int count = apply_option(submission, &option, words, at, err);
        if (count < 0 && option.arguments && option.help && !option.apply && (words->place || advice_is_wanted()))
            add_usage(&option, err);
        if (count < 0)
            return count;
        at += 1 + (uint32_t)count;
    }
    return (int)at;
}

int options_apply_line(const struct words *words, void *context, struct error *err)
{
    struct submission *submission = context;
    submission->soft = false;
    submission->scope = submission->scope_lasts ? submission->scope : SCOPE_ANY;
    int used = options_apply(submission, words, err);
    submission->scope_lasts |= used > 1 && pattern_match("-scope|-petask", words->plain.items[used - 2]);
    if (words->place && used > 0 && streq(words->plain.items[used - 1], "-soft"))
        mistakes_add(&submission->mistakes.advice, words->place,
                     "-soft ends with its line; put the -l or -q beside it");
    return used < 0 ? used : (uint32_t)used < words->plain.count ? unknown_option(words->plain.items[used], err) : 0;
}
