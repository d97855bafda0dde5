#include "client/options.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/pattern.h"
#include "base/range.h"
#include "base/text.h"
#include "client/flags.h"
#include "client/session.h"
#include "model/binding.h"
#include "model/names.h"
#include "model/taskmap.h"

#include <ctype.h>

/* qsub's exit statuses, which scripts may know. */
enum { BAD_SYNTAX = 2, UNKNOWN_OPTION = 5, BAD_VALUE = 7 };
#define MOST_NESTING 16

/* One use of an option. */
struct use {
    const struct option *option;
    struct submission *submission;
    void *member;       /* the one that the row names */
    const char *value;  /* the first argument */
    const char *quoted; /* the same, for lists of assignments */
    const char *second, *third;
};

struct option {
    const char *name;
    const char *arguments; /* a placeholder for each */
    int (*apply)(const struct use *use, struct error *err);
    size_t offset;
    unsigned commands; /* a bit for each enum submit_command that takes it */
    const char *help;
};

void submission_free(struct submission *submission)
{
    job_spec_clear(&submission->spec);
    free(submission->prefix);
    free(submission->tasks);
    free(submission->display);
    strv_free(&submission->verifiers);
    strv_free(&submission->changes);
    strv_free(&submission->edits);
    strv_free(&submission->users);
}

static int invalid_argument(const struct use *use, struct error *err)
{
    return error_usage(err, BAD_VALUE, "invalid option argument \"%s %s\"", use->option->name, use->value);
}

static int wrong_format(const struct use *use, const char *what, struct error *err)
{
    return error_usage(err, BAD_VALUE, "Wrong %s format \"%s\" specified to %s option", what, use->value,
                       use->option->name);
}

static int read_yes_no(const struct use *use, bool *ret, struct error *err)
{
    *ret = strcaseeq(use->value, "y") || strcaseeq(use->value, "yes");
    return *ret || strcaseeq(use->value, "n") || strcaseeq(use->value, "no") ? 0 : invalid_argument(use, err);
}

static int set_true(const struct use *use, UNUSED struct error *err)
{
    *(bool *)use->member = true;
    return 0;
}

static int set_false(const struct use *use, UNUSED struct error *err)
{
    *(bool *)use->member = false;
    return 0;
}

static int set_yes_no(const struct use *use, struct error *err)
{
    return read_yes_no(use, use->member, err);
}

static int set_no_yes(const struct use *use, struct error *err)
{
    int rc = read_yes_no(use, use->member, err);
    *(bool *)use->member ^= true;
    return rc;
}

static int set_choice(const struct use *use, struct error *err)
{
    bool yes;
    int rc = read_yes_no(use, &yes, err);
    *(uint32_t *)use->member = yes ? CHOICE_YES : CHOICE_NO;
    return rc;
}

static int set_text(const struct use *use, UNUSED struct error *err)
{
    text_replace(use->member, use->value);
    return 0;
}

static int set_name(const struct use *use, struct error *err)
{
    if (strchr(use->value, '/'))
        return error_usage(err, BAD_SYNTAX, "argument to -N option must not contain / ");
    return set_text(use, err);
}

static int set_directory(const struct use *use, struct error *err)
{
    if (use->value && *use->value && strchr("/~$", *use->value))
        return set_text(use, err);
    AUTO(freep) char *here = getcwd(NULL, 0);
    if (!here)
        return error_errno(err, "cannot find the current directory");
    AUTO(freep) char *path = use->value ? xasprintf("%s/%s", here, use->value) : TAKE(here);
    text_replace(use->member, path);
    return 0;
}

static int set_date(const struct use *use, struct error *err)
{
    struct error why;
    if (date_parse(use->value, use->member, &why) == 0)
        return 0;
    wrong_format(use, "date/time", err);
    error_prefix(err, "\n%s\n", why.text);
    return -EINVAL;
}

static int set_priority(const struct use *use, struct error *err)
{
    int32_t *priority = use->member;
    if (!parse_i32(use->value, priority) || *priority < JOB_LEAST_PRIORITY || *priority > JOB_MOST_PRIORITY)
        return error_usage(err, BAD_VALUE, "invalid priority \"%s\".  Must be an integer from -1023 to 1024",
                           use->value);
    return 0;
}

static int set_share(const struct use *use, struct error *err)
{
    return parse_u32(use->value, use->member)
               ? 0
               : error_usage(err, BAD_SYNTAX, "invalid jobshare, must be an unsigned integer");
}

static int set_number(const struct use *use, struct error *err)
{
    return parse_u32(use->value, use->member) ? 0 : invalid_argument(use, err);
}

static int set_length(const struct use *use, struct error *err)
{
    double seconds;
    if (!parse_duration(use->value, &seconds) || seconds < 1)
        return wrong_format(use, "time", err);
    *(uint64_t *)use->member = seconds_to_usec(seconds);
    return 0;
}

static int set_checkpoints(const struct use *use, struct error *err)
{
    struct job_spec *spec = &use->submission->spec;
    double seconds;
    if (*use->value && !use->value[strspn(use->value, "nsmxr")])
        text_replace(&spec->checkpoint_occasions, use->value);
    else if (parse_duration(use->value, &seconds) && seconds >= 1 && seconds <= UINT32_MAX)
        spec->checkpoint_seconds = (uint32_t)seconds;
    else
        return error_usage(err, BAD_SYNTAX, "-c specifier invalid");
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

static int edit_entry(const struct use *use, UNUSED struct error *err)
{
    strv_push_owned(&use->submission->edits, streq(use->option->name, "-clears")
                                                 ? xasprintf("%s -%s", use->value, use->second)
                                                 : xasprintf("%s %s=%s", use->value, use->second, use->third));
    strv_add(&use->submission->changes, use->value);
    return 0;
}

static int add_text(const struct use *use, UNUSED struct error *err)
{
    strv_push(use->member, use->value);
    return 0;
}

static int set_concurrency(const struct use *use, struct error *err)
{
    if (!parse_u32(use->value, use->member))
        return error_usage(err, BAD_VALUE,
                           "invalid task concurrency number \"%s\". Must be an integer greater or equal to 0.",
                           use->value);
    return 0;
}

static int set_tasks(const struct use *use, struct error *err)
{
    AUTO(ranges_free) struct ranges tasks = { 0 };
    return ranges_parse(use->value, RANGE_TASKS, &tasks, err) < 0 ? -EINVAL : set_text(use, err);
}

static int set_pe(const struct use *use, struct error *err)
{
    AUTO(ranges_free) struct ranges slots = { 0 };
    AUTO(buf_free) struct buf text = { 0 };
    if (ranges_parse(use->second, RANGE_SLOTS, &slots, err) < 0)
        return -EINVAL;
    ranges_format_slots(&slots, &text);
    text_replace(&use->submission->spec.request.slot_range, text.data);
    return set_text(use, err);
}

static int set_binding(const struct use *use, struct error *err)
{
    AUTO(binding_free) struct binding binding = { 0 };
    AUTO(freep) char *text =
        binding_is_instance(use->value) ? xasprintf("%s %s", use->value, use->second) : xasprintf("set %s", use->value);
    if (binding_parse(text, &binding, err) < 0)
        return -EINVAL;
    text_replace(use->member, text);
    return 0;
}

static int set_validation(const struct use *use, struct error *err)
{
    static const char letters[] = "nwevp"; /* in the order of enum validation */
    const char *letter = strlen(use->value) == 1 ? strchr(letters, *use->value) : NULL;
    if (!letter)
        return invalid_argument(use, err);
    *(uint32_t *)use->member = (uint32_t)(letter - letters);
    return 0;
}

static int add_mail_events(const struct use *use, struct error *err)
{
    static const char letters[] = MAIL_LETTERS;
    uint32_t events = 0, *member = use->member;
    for (const char *at = use->value; *at; at++) {
        const char *letter = strchr(letters, *at);
        if (!letter && !strchr(", ", *at))
            return wrong_format(use, "mail options list", err);
        events |= letter ? 1U << (letter - letters) : 0;
    }
    *member = events & MAIL_NEVER ? 0 : *member | events;
    return events ? 0 : wrong_format(use, "mail options list", err);
}

static int add_to(struct strv *list, const struct use *use, const char *what, struct error *err)
{
    AUTO(strv_free) struct strv items = { 0 };
    strv_split(&items, use->value, LIST_SEPARATORS);
    strv_extend(list, &items);
    pairs_fold(list);
    return items.count ? 0 : wrong_format(use, what, err);
}

static int add_names(const struct use *use, struct error *err)
{
    return add_to(use->member, use, "list", err);
}

/* Workflow scripts pass an empty list when a job has no predecessor. */
static int add_jobs(const struct use *use, struct error *err)
{
    return use->value[strspn(use->value, LIST_SEPARATORS)] ? add_names(use, err) : 0;
}

static int set_names(const struct use *use, struct error *err)
{
    strv_free(use->member);
    return add_names(use, err);
}

static int add_queues(const struct use *use, struct error *err)
{
    struct request *request = &use->submission->spec.request;
    if (use->submission->old_queues) {
        strv_free(&request->hard_queues);
        strv_free(&request->soft_queues);
    }
    use->submission->old_queues = false;
    return add_to(use->submission->soft ? &request->soft_queues : &request->hard_queues, use, "queue list", err);
}

static int add_resources(const struct use *use, struct error *err)
{
    struct request *request = &use->submission->spec.request;
    AUTO(strv_free) struct strv given = { 0 }, items = { 0 };
    words_split_assignments(use->quoted, &given);
    EACH (char, item, &given) { /* a blank separates too, if another name=value follows */
        const char *blank = strchr(item, ' ');
        strv_split(&items, item, blank && strchr(blank, '=') ? " " : "");
    }
    EACH (char, item, &items) {
        if (*item == '=')
            return wrong_format(use, "resource list", err);
        /* Moved to the end, since qmaster lets the last of a name and its shortcut count. */
        struct strv *list = use->submission->soft ? &request->soft : &request->hard;
        pairs_remove(list, item);
        strv_push(list, text_trim(item));
    }
    return 0;
}

static int add_variables(const struct use *use, struct error *err)
{
    AUTO(strv_free) struct strv items = { 0 };
    words_split_assignments(use->quoted, &items);
    EACH (char, item, &items) {
        if (*item == '=')
            return error_usage(err, BAD_VALUE, "Wrong variable list format -v \"%s\": a variable has no name",
                               use->value);
        strv_push_owned(use->member,
                        strchr(item, '=') ? xstrdup(item) : xasprintf("%s=%s", item, text_or(getenv(item), "")));
    }
    return 0;
}

static int add_context(const struct use *use, struct error *err)
{
    AUTO(strv_free) struct strv items = { 0 };
    words_split_assignments(use->quoted, &items);
    EACH (char, item, &items) {
        if (*item == '=')
            return error_usage(err, BAD_VALUE, "Wrong context list format %s \"%s\": a variable has no name",
                               use->option->name, use->value);
        bool removing = streq(use->option->name, "-dc");
        strv_push_owned(&use->submission->edits, xasprintf("ac %s%s", removing ? "-" : "", item));
        if (removing)
            pairs_remove(use->member, item);
        else
            pairs_put(use->member, item);
    }
    return 0;
}

static int set_context(const struct use *use, struct error *err)
{
    strv_push(&use->submission->edits, "ac");
    strv_free(use->member);
    return add_context(use, err);
}

/* [[host]:]path,... */
static int add_paths(const struct use *use, struct error *err)
{
    AUTO(strv_free) struct strv items = { 0 }, entries = { 0 };
    strv_split(&items, use->value, ",");
    EACH (char, item, &items) {
        size_t length = strcspn(item, ":/");
        bool has_host = item[length] == ':';
        AUTO(freep) char *host = xstrndup(item, has_host ? length : 0), *label = *host ? host_label(host) : xstrdup("");
        const char *path = has_host ? item + length + 1 : item;
        if (!*path || strchr(label, '='))
            return wrong_format(use, "path list", err);
        strv_push_owned(&entries, xasprintf("%s=%s", label, path));
    }
    /* Two for one host in a single option are passed on, for qmaster to refuse. */
    EACH (char, entry, &entries)
        pairs_remove(use->member, entry);
    strv_extend(use->member, &entries);
    return items.count ? 0 : wrong_format(use, "path list", err);
}

/* It forgets what describes the job. -verify stays, or a job would be submitted that was only to be shown. */
static int clear(const struct use *use, UNUSED struct error *err)
{
    struct submission *submission = use->submission;
    job_spec_clear(&submission->spec);
    submission->all_variables = submission->soft = false;
    submission->spec.binary = submission->spec.request.immediate = submission->command == COMMAND_QRSH;
    return 0;
}

static int read_file(const struct use *use, struct error *err)
{
    if (use->submission->nesting == MOST_NESTING)
        return error_usage(err, BAD_SYNTAX, "-@ %s: option files nest deeper than %d", use->value, MOST_NESTING);
    use->submission->nesting++;
    int rc = option_file_read(use->value, true, options_apply_line, use->submission, err);
    use->submission->nesting--;
    return rc;
}

static int show_help(const struct use *use, struct error *err)
{
    if (streq(use->submission->client, DRMAA_CLIENT)) /* a library must neither print nor exit */
        return error_usage(err, UNKNOWN_OPTION, "-help is not an option of a job");
    options_print_help(use->submission->command);
    exit(fflush(stdout) != 0);
}

static int ignore(UNUSED const struct use *use, UNUSED struct error *err)
{
    advise("%s has no meaning for a new job", use->option->name);
    return 0;
}

/* clang-format off */
#define OWN(member) offsetof(struct submission, member)
#define JOB(member) offsetof(struct submission, spec.member)

enum { SUB = 1 << COMMAND_QSUB, ALT = 1 << COMMAND_QALTER, RSH = 1 << COMMAND_QRSH, ADV = 1 << COMMAND_QRSUB,
       NEW = SUB | RSH, JOBS = NEW | ALT, ALL = JOBS | ADV };
static const struct option options[] = {
    { "-@",           "file",       read_file,       0,                          ALL,  "take more options from a file" },
    { "-a",           "date_time",  set_date,        JOB(start_after_usec),      ALL,  "start no earlier than [[CC]YY]MMDDhhmm[.SS]" },
    { "-A",           "account",    set_text,        JOB(account),               ALL,  "a label for the accounting record" },
    { "-ac",          "name=value", add_context,     JOB(context),               JOBS, "add to the job's context" },
    { "-adds",        "list name value", edit_entry, 0,                          ALT,  "the same as -mods" },
    { "-ar",          "id",         set_number,      JOB(request.reservation),   JOBS, "run in this advance reservation" },
    { "-b",           "y|n",        set_yes_no,      JOB(binary),                NEW,  "run a command of the execution host, not a script" },
    { "-binding",     "strategy",   set_binding,     JOB(binding),               JOBS, "cores: [set|env|pe] linear:N, striding:N:STEP, explicit:S,C" },
    { "-c",           "occasions",  set_checkpoints, 0,                          JOBS, "when to checkpoint: letters of s m x r, or an interval" },
    { "-C",           "prefix",     set_text,        OWN(prefix),                NEW,  "what starts a directive, in place of #$" },
    { "-ckpt",        "name",       set_text,        JOB(request.checkpoint),    ALL,  "the checkpointing environment" },
    { "-clear",       NULL,         clear,           0,                          NEW,  "forget the options so far" },
    { "-clears",      "list name",  edit_entry,      0,                          ALT,  "take one entry out of l_hard, l_soft, ac or v" },
    { "-cwd",         NULL,         set_directory,   JOB(directory),             JOBS, "run in the current directory" },
    { "-d",           "time",       set_length,      OWN(length_usec),           ADV,  "how long it lasts" },
    { "-dc",          "name",       add_context,     JOB(context),               JOBS, "remove from the job's context" },
    { "-display",     "display",    set_text,        OWN(display),               RSH,  "the job's DISPLAY" },
    { "-dl",          "date_time",  set_date,        JOB(request.deadline_usec), JOBS, "grow more urgent towards this time" },
    { "-e",           "paths",      add_paths,       JOB(stderr_paths),          JOBS, "where standard error goes: [host:]path,..." },
    { "-e",           "date_time",  set_date,        OWN(end_usec),              ADV,  "when it ends" },
    { "-h",           NULL,         set_true,        JOB(hold),                  NEW,  "wait until released with qrls" },
    { "-h",           "holds",      set_holds,       0,                          ALT,  "set the holds u, o, s; release U, O, S, or with n all" },
    { "-hard",        NULL,         set_false,       OWN(soft),                  JOBS, "the -l and -q that follow are conditions" },
    { "-he",          "y|n",        set_yes_no,      OWN(hard_errors),           ADV,  "start no job while one of its queues is out of order" },
    { "-help",        NULL,         show_help,       0,                          ALL,  NULL },
    { "-hold_jid",    "jobs",       add_jobs,        JOB(after_jobs),            JOBS, "wait until these jobs have ended" },
    { "-hold_jid_ad", "jobs",       add_jobs,        JOB(after_tasks),           JOBS, "each task waits for its like in these arrays" },
    { "-hold_jid_ok", "jobs",       add_jobs,        JOB(after_success),         JOBS, "start only if these jobs succeed" },
    { "-i",           "paths",      add_paths,       JOB(stdin_paths),           JOBS, "where standard input comes from" },
    { "-inherit",     NULL,         set_true,        OWN(inherit),               RSH,  "start a task of the running job: host, then command" },
    { "-j",           "y|n",        set_yes_no,      JOB(merge),                 JOBS, "send standard error to standard output" },
    { "-js",          "share",      set_share,       JOB(request.share),         JOBS, "the job's share under the ticket policies" },
    { "-jsv",         "script",     add_text,        OWN(verifiers),             NEW,  "let this program check and change the job" },
    { "-l",           "resources",  add_resources,   0,                          ALL,  "request resources: name=value,..." },
    { "-m",           "b|e|a|s|n",  add_mail_events, JOB(mail_events),           ALL,  "mail at begin, end, abort, suspension, or never" },
    { "-M",           "addresses",  set_names,       JOB(mail_list),             ALL,  "who gets that mail" },
    { "-masterq",     "queues",     add_names,       JOB(request.master_queues), ALL,  "where a parallel job's script may run" },
    { "-mods",        "list name value", edit_entry, 0,                          ALT,  "set one entry of l_hard, l_soft, ac or v, and keep the others" },
    { "-N",           "name",       set_name,        JOB(name),                  ALL,  "its name" },
    { "-noshell",     NULL,         set_true,        JOB(no_shell),              RSH,  "start the command without a shell" },
    { "-nostdin",     NULL,         set_true,        OWN(no_stdin),              RSH,  "give the command no input" },
    { "-notify",      NULL,         set_true,        JOB(notify),                JOBS, "warn with USR1 before a stop, USR2 before a kill" },
    { "-now",         "y|n",        set_yes_no,      JOB(request.immediate),     NEW | ADV, "start at once or not at all, in an interactive queue" },
    { "-o",           "paths",      add_paths,       JOB(stdout_paths),          JOBS, "where standard output goes: [host:]path,..." },
    { "-ot",          "tickets",    set_number,      JOB(request.override_tickets), ALT, "for operators: the job's override tickets" },
    { "-p",           "priority",   set_priority,    JOB(request.priority),      JOBS, "from -1023 to 1024; above 0 for operators only" },
    { "-P",           "project",    set_text,        JOB(request.project),       JOBS, "the job's project" },
    { "-pe",          "name slots", set_pe,          JOB(request.pe),            ALL,  "a parallel environment, and n, n-m, n- or -m slots" },
    { "-pty",         "y|n",        set_choice,      JOB(terminal),              NEW,  "run on a pseudo-terminal" },
    { "-q",           "queues",     add_queues,      0,                          ALL,  "where it may run: queue[@host|@@group],..." },
    { "-r",           "y|n",        set_choice,      JOB(rerun),                 JOBS, "whether the job may run again after a crash" },
    { "-R",           "y|n",        set_yes_no,      JOB(request.reserve),       JOBS, "while it waits, keep smaller jobs from delaying it" },
    { "-S",           "paths",      add_paths,       JOB(shells),                JOBS, "the script's interpreter" },
    { "-sc",          "name=value", set_context,     JOB(context),               JOBS, "replace the job's context" },
    { "-shell",       "y|n",        set_no_yes,      JOB(no_shell),              NEW,  "with -b y: whether a shell reads the command" },
    { "-soft",        NULL,         set_true,        OWN(soft),                  JOBS, "the -l and -q that follow are wishes" },
    { "-sync",        "y|n",        set_yes_no,      JOB(sync),                  NEW,  "wait for the end, and exit with the job's status" },
    { "-t",           "tasks",      set_tasks,       JOB(tasks),                 SUB,  "an array of the tasks n[-m[:step]],..." },
    { "-t",           "tasks",      set_tasks,       OWN(tasks),                 ALT,  "with -h: only these tasks of the last job" },
    { "-tc",          "count",      set_concurrency, JOB(task_concurrency),      SUB | ALT, "run at most this many tasks at once" },
    { "-terse",       NULL,         set_true,        OWN(terse),                 NEW,  "print only the job's number" },
    { "-u",           "users",      ignore,          0,                          NEW,  NULL },
    { "-u",           "users",      add_names,       OWN(users),                 ALT,  "the jobs of these users" },
    { "-u",           "users",      add_names,       OWN(users),                 ADV,  "who may use it: users and @usersets, or with ! who may not" },
    { "-v",           "name=value", add_variables,   JOB(variables),             JOBS, "pass variables; a bare name takes its present value" },
    { "-V",           NULL,         set_true,        OWN(all_variables),         JOBS, "pass the whole environment" },
    { "-verbose",     NULL,         set_true,        OWN(verbose),               RSH,  "say what happens" },
    { "-verify",      NULL,         set_true,        OWN(verify),                JOBS, "show the job, and send nothing" },
    { "-w",           "e|w|n|p|v",  set_validation,  JOB(validation),            ALL,  "if no queue suits: refuse, warn, ignore; or only check" },
    { "-wd",          "directory",  set_directory,   JOB(directory),             JOBS, "run in this directory" },
};
/* clang-format on */

void options_print_help(enum submit_command command)
{
    static const char *const operands[] = { "[script|command [arguments]]", "job[.tasks],... [-- arguments]",
                                            "[command [arguments]]", NULL };
    help_print_head(program_invocation_short_name, operands[command]);
    for (const struct option *option = options; option < options + ARRAY_SIZE(options); option++)
        if (option->help && option->commands >> command & 1)
            help_print_line(option->name, option->arguments, option->help);
}

static const struct option *find_option(const char *name, unsigned commands)
{
    for (size_t i = 0; i < ARRAY_SIZE(options); i++)
        if ((options[i].commands & commands) && streq(options[i].name, name))
            return &options[i];
    return NULL;
}

/* For qalter: what the option changes, by the name that a JSV has for it. */
static void note_change(struct submission *submission, const struct option *option)
{
    static const char *const keys[][2] = {
        { "wd", "cwd" }, { "dc", "ac" }, { "sc", "ac" }, { "V", "v" }, { "pe", "pe_name pe_min" }
    };
    const char *key = option->name + 1;
    AUTO(strv_free) struct strv words = { 0 };
    for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
        key = streq(key, keys[i][0]) ? keys[i][1] : key;
    if (streq(key, "l") || streq(key, "q"))
        strv_push_owned(&words, xasprintf("%s_%s", key, submission->soft ? "soft" : "hard"));
    else if (!pattern_match("@|hard|soft|u|t|verify|adds|mods|clears", key))
        strv_split(&words, key, " ");
    EACH (char, word, &words)
        strv_add(&submission->changes, word);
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
    return word && (streq(option->name, "-C") || !find_option(word, ALL));
}

static uint32_t count_arguments(const struct option *option, const char *first)
{
    if (option->apply == set_binding && first && binding_is_instance(first))
        return 2;
    uint32_t count = option->arguments != NULL;
    for (const char *at = text_or(option->arguments, ""); *at; at++)
        count += *at == ' ';
    return count;
}

void submission_next_source(struct submission *submission)
{
    submission->soft = false;
    submission->old_queues = true;
}

int options_apply(struct submission *submission, const struct words *words, struct error *err)
{
    char *const *plain = words->plain.items;
    uint32_t at = 0;
    while (at < words->plain.count && !streq(plain[at], "-") && !streq(plain[at], "--") &&
           (*plain[at] == '-' || after_typographic_dash(plain[at]))) {
        const struct option *option =
            find_option(streq(plain[at], "--help") ? "-help" : plain[at], 1U << submission->command);
        if (!option && find_option(plain[at], ALL))
            return error_usage(err, UNKNOWN_OPTION, "Unknown option \"%s\": it belongs to another command", plain[at]);
        if (!option)
            return unknown_option(plain[at], err);
        struct use use = { .option = option, .submission = submission, .member = (char *)submission + option->offset };
        uint32_t count = count_arguments(option, plain[at + 1]);
        for (uint32_t i = 1; i <= count; i++)
            if (!is_argument(option, plain[at + i]))
                return error_usage(err, BAD_SYNTAX, "%s option must have %s", option->name,
                                   count == 3   ? "3 arguments"
                                   : count == 2 ? "2 arguments"
                                                : "argument");
        if (count) {
            use.value = plain[at + 1];
            use.quoted = words->quoted.items[at + 1];
            use.second = plain[at + 2];
            use.third = count == 3 ? plain[at + 3] : NULL;
            if (strstr(use.value, "\xe2\x80\x9c") || strstr(use.value, "\xe2\x80\x98"))
                advise("warning: the typographic quotes in %s %s become part of the value", option->name, use.value);
        }
        if (option->apply(&use, err) < 0)
            return -EINVAL;
        if (submission->command == COMMAND_QALTER)
            note_change(submission, option);
        at += 1 + count;
    }
    return (int)at;
}

int options_apply_line(const struct words *words, void *submission, struct error *err)
{
    int used = options_apply(submission, words, err);
    return used < 0 ? used : (uint32_t)used < words->plain.count ? unknown_option(words->plain.items[used], err) : 0;
}
