/* qconf: shows and changes the cluster's configuration. */
#include "base/pattern.h"
#include "client/flags.h"
#include "dialects.h"
#include "host_sets.h"
#include "hosts.h"
#include "qconf.h"

/* clang-format off */
/* Those for the files of a kind. */
#define FILE_OPTIONS(suffix, paths, kind, nouns) \
    { "-A" suffix, paths,             load_files,      kind, PUT_ADD,    "add " nouns " from files" }, \
    { "-M" suffix, paths,             load_files,      kind, PUT_MODIFY, "replace " nouns " from files" }, \
    { "-D" suffix, paths,             delete_by_files, kind, 0,          "delete the " nouns " that files name" }, \
    { "-S" suffix, "names|directory", export_objects,  kind, 0,          "write " nouns " to files" }
#define LIST_OPTIONS(suffix, kind, nouns) \
    { "-s" suffix "l",  NULL, show_names, kind, 0, "list the names of " nouns }, \
    { "-s" suffix "ld", NULL, show_all,   kind, 0, "show all " nouns }
/* All that a plain kind of object has. */
#define KIND_OPTIONS(suffix, shown, kind, noun, nouns) \
    { "-s" suffix, shown,    show_objects,   kind, 0,          "show " nouns }, \
    { "-a" suffix, "[name]", edit_object,    kind, PUT_ADD,    "add " noun " in the editor" }, \
    { "-m" suffix, "name",   edit_object,    kind, PUT_MODIFY, "change " noun " in the editor" }, \
    { "-d" suffix, "names",  delete_objects, kind, 0,          "delete " nouns }, \
    FILE_OPTIONS(suffix, "file|directory", kind, nouns), LIST_OPTIONS(suffix, kind, nouns)

#define MEMBER_OPTIONS(suffix, kind, noun) \
    { "-a" suffix, "names ...", add_members,    kind, 0, "add " noun }, \
    { "-d" suffix, "names ...", delete_objects, kind, 0, "remove " noun }, \
    { "-s" suffix, NULL,        show_names,     kind, 0, "list the " noun }

static const struct qconf_option options[] = {
    KIND_OPTIONS("q",    "[queues]", KIND_QUEUE,      "a queue",                     "queues"),
    KIND_OPTIONS("e",    "hosts",    KIND_HOST,       "an execution host",           "execution hosts"),
    KIND_OPTIONS("hgrp", "groups",   KIND_HOSTGROUP,  "a host group",                "host groups"),
    KIND_OPTIONS("p",    "names",    KIND_PE,         "a parallel environment",      "parallel environments"),
    KIND_OPTIONS("prj",  "names",    KIND_PROJECT,    "a project",                   "projects"),
    KIND_OPTIONS("user", "names",    KIND_USER,       "a user",                      "users"),
    KIND_OPTIONS("cal",  "names",    KIND_CALENDAR,   "a calendar",                  "calendars"),
    KIND_OPTIONS("ckpt", "names",    KIND_CHECKPOINT, "a checkpointing environment", "checkpointing environments"),
    KIND_OPTIONS("jc",   "names",    KIND_JOB_CLASS,  "a job class",                 "job classes"),
    KIND_OPTIONS("budget", "names",  KIND_BUDGET,     "a budget",                    "budgets"),
    KIND_OPTIONS("ce",   "names",    KIND_COMPLEX,    "a complex",                   "single complexes"),

    { "-shgrp_tree",     "group", show_group_tree,  KIND_HOSTGROUP, 0, "show a host group with the groups in it" },
    { "-shgrp_resolved", "group", show_group_hosts, KIND_HOSTGROUP, 0, "list all hosts of a host group" },

    { "-su",  "names",      show_objects,   KIND_USERSET, 0,           "show usersets" },
    { "-au",  "users sets", change_userset, KIND_USERSET, EDIT_ADD,    "add users to usersets, which are made if need be" },
    { "-du",  "users sets", change_userset, KIND_USERSET, EDIT_DELETE, "remove users from usersets" },
    { "-mu",  "name",       edit_object,    KIND_USERSET, PUT_MODIFY,  "change a userset in the editor" },
    { "-dul", "names",      delete_objects, KIND_USERSET, 0,           "delete usersets" },
    FILE_OPTIONS("u", "file|directory", KIND_USERSET, "usersets"), LIST_OPTIONS("u", KIND_USERSET, "usersets"),

    { "-sconf",  "[hosts]",   show_objects,   KIND_CONFIG,       0,          "show the global configuration, or local ones" },
    { "-aconf",  "host",      edit_object,    KIND_CONFIG,       PUT_ADD,    "add a local configuration in the editor" },
    { "-mconf",  "[host]",    edit_object,    KIND_CONFIG,       PUT_MODIFY, "change a configuration in the editor" },
    { "-dconf",  "hosts",     delete_objects, KIND_CONFIG,       0,          "delete local configurations" },
    FILE_OPTIONS("conf", "files|directory ...", KIND_CONFIG, "configurations"), LIST_OPTIONS("conf", KIND_CONFIG, "configurations"),
    { "-ssconf", NULL,        show_objects,   KIND_SCHED_CONFIG, 0,          "show the scheduler's configuration" },
    { "-msconf", NULL,        edit_object,    KIND_SCHED_CONFIG, PUT_MODIFY, "change it in the editor" },
    { "-Msconf", "file",      load_files,     KIND_SCHED_CONFIG, PUT_MODIFY, "replace it from a file" },
    { "-Ssconf", "[file]",    export_single,  KIND_SCHED_CONFIG, 0,          "write it to a file" },
    { "-sc",     NULL,        show_complexes, KIND_COMPLEX,      0,          "show the complexes" },
    { "-mc",     NULL,        edit_complexes, KIND_COMPLEX,      0,          "change them in the editor" },
    { "-Mc",     "file",      load_complexes, KIND_COMPLEX,      0,          "replace them from a file" },

    MEMBER_OPTIONS("h", KIND_ADMIN_HOST, "admin hosts"),
    MEMBER_OPTIONS("s", KIND_SUBMIT_HOST, "submit hosts"),
    MEMBER_OPTIONS("m", KIND_MANAGER, "managers"),
    MEMBER_OPTIONS("o", KIND_OPERATOR, "operators"),

    { "-aattr", "kind attribute value names ...", change_attribute, 0, EDIT_ADD,     "add to a list of a queue, exechost, hostgroup, pe, userset or the like" },
    { "-mattr", "kind attribute value names ...", change_attribute, 0, EDIT_MODIFY,  "set a value, or entries of a list" },
    { "-rattr", "kind attribute value names ...", change_attribute, 0, EDIT_REPLACE, "replace a value or a whole list" },
    { "-dattr", "kind attribute value names ...", change_attribute, 0, EDIT_DELETE,  "remove from a list" },
    { "-purge", "kind attributes names ...",      change_attribute, 0, EDIT_PURGE,   "drop a queue's values for a host or a host group" },

    { "-ke",  "hosts ...", shut_down, KIND_HOST, false, "stop execution daemons, or all; their jobs run on" },
    { "-kej", "hosts ...", shut_down, KIND_HOST, true,  "stop them and kill their jobs" },
    { "-km",  NULL,        shut_down, KIND_NONE, false, "stop qmaster" },

    { "-srqs",  "[names]",      show_quotas,    KIND_QUOTA, 0,          "show resource quota sets" },
    { "-arqs",  "[names]",      edit_quotas,    KIND_QUOTA, PUT_ADD,    "add some in the editor" },
    { "-Arqs",  "file|directory", load_files,   KIND_QUOTA, PUT_ADD,    "add some from files" },
    { "-mrqs",  "[names]",      edit_quotas,    KIND_QUOTA, PUT_MODIFY, "change these, or all, in the editor" },
    { "-Mrqs",  "file|directory [names]", load_files, KIND_QUOTA, PUT_MODIFY, "replace these, or all, from a file; or those of a directory" },
    { "-Drqs",  "file|directory",  delete_by_files, KIND_QUOTA, 0,      "delete those that files name" },
    { "-Srqs",  "names|directory", export_objects,  KIND_QUOTA, 0,      "write them to files" },
    { "-drqs",  "names",        delete_objects, KIND_QUOTA, 0,          "delete them" },
    { "-srqsl", NULL,           show_names,     KIND_QUOTA, 0,          "list their names" },

    { "-sstree",   NULL,          show_share_tree,    KIND_SHARE_TREE, false,       "show the share tree as a file" },
    { "-sst",      NULL,          show_share_tree,    KIND_SHARE_TREE, true,        "show it indented" },
    { "-bonsai",   NULL,          show_share_tree,    KIND_SHARE_TREE, true,        "the same" },
    { "-astree",   NULL,          edit_share_tree,    KIND_SHARE_TREE, 0,           "make it in the editor" },
    { "-mstree",   NULL,          edit_share_tree,    KIND_SHARE_TREE, 0,           "change it in the editor" },
    { "-Astree",   "file",        load_files,         KIND_SHARE_TREE, PUT_ADD,     "make it from a file" },
    { "-Mstree",   "file",        load_files,         KIND_SHARE_TREE, PUT_MODIFY,  "replace it from a file" },
    { "-Sstree",   "[file]",      export_single,      KIND_SHARE_TREE, 0,           "write it to a file" },
    { "-dstree",   NULL,          delete_share_tree,  KIND_SHARE_TREE, 0,           "delete it" },
    { "-sstnode",  "paths",       show_share_nodes,   KIND_SHARE_TREE, 0,           "show the shares of nodes, and of all below them" },
    { "-rsstnode", "paths",       show_share_nodes,   KIND_SHARE_TREE, 0,           "the same" },
    { "-astnode",  "path=shares", change_share_nodes, KIND_SHARE_TREE, EDIT_ADD,    "add nodes" },
    { "-mstnode",  "path=shares", change_share_nodes, KIND_SHARE_TREE, EDIT_MODIFY, "change the shares of nodes" },
    { "-dstnode",  "paths",       change_share_nodes, KIND_SHARE_TREE, EDIT_DELETE, "delete leaves" },

    { "-Aattr", "kind file names ...",    change_from_file, 0, EDIT_ADD,     "like -aattr, with attributes and values from a file" },
    { "-Mattr", "kind file names ...",    change_from_file, 0, EDIT_MODIFY,  "like -mattr" },
    { "-Rattr", "kind file names ...",    change_from_file, 0, EDIT_REPLACE, "like -rattr" },
    { "-Dattr", "kind file names ...",    change_from_file, 0, EDIT_DELETE,  "like -dattr" },
    { "-sobjl", "kind attribute pattern", show_matching,    0, 0,            "list each queue, queue_domain, queue_instance or exechost with such a value" },
    { "-sds",   NULL,                     show_detached,    0, 0,            "list queue values for hosts that the queue does not have" },

    { "-shistory", "[-u users] [-since time] [objects]", show_history, 0, 0, "list who changed what, and when" },

    { "-clearusage", "[users]",   ask_master, 0, VERB_CLEAR_USAGE,       "forget the past usage of these users, or of all" },
    { "-cq",         "queues",    ask_master, 0, VERB_CLEAN_QUEUE,       "drop the jobs in these queues, without waiting for their hosts" },
    { "-secl",       NULL,        ask_master, 0, VERB_LIST_CLIENTS,      "list the event clients, such as qsub -sync" },
    { "-kec",        "ids|all",   ask_master, 0, VERB_KILL_CLIENTS,      "end their wait" },
    { "-sss",        NULL,        ask_master, 0, VERB_SHOW_SCHEDULER,    "show where the scheduler runs" },
    { "-ks",         NULL,        ask_master, 0, VERB_STOP_SCHEDULER,    "start no more jobs" },
    { "-kt",         "scheduler", ask_master, 0, VERB_STOP_SCHEDULER,    "the same" },
    { "-at",         "scheduler", ask_master, 0, VERB_START_SCHEDULER,   "start jobs again" },
    { "-tsm",        NULL,        ask_master, 0, VERB_MONITOR_SCHEDULER, "write why jobs wait to common/schedd_runlog" },

    { "-Aall",     "folder [check|drift|force]", load_folder, 0, false,              "add and replace all objects of a saved configuration" },
    { "-Mall",     "folder [check|drift|force]", load_folder, 0, true,               "the same, and delete those that it lacks" },
    { "-Ausage",   "file",   import_lines, 0, VERB_IMPORT_USAGE,      "take over another cluster's usage, from its sge_share_mon -c 1 -n -x -u" },
    { "-Aacct",    "file",   import_lines, 0, VERB_IMPORT_ACCOUNTING, "append another cluster's accounting records" },
    { "-mnextjob", "number", ask_master,   0, VERB_RAISE_JOB_NUMBER,  "give out no lower job number from now on" },
};
/* clang-format on */

static const struct qconf_option *find_option(const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(options); i++)
        if (streq(options[i].name, name))
            return &options[i];
    return NULL;
}

static int take_format(UNUSED const struct flag *flag, const char *value, void *settings, struct error *err)
{
    ((struct settings *)settings)->json = streq(value, "json");
    if (!pattern_match("text|plain|json", value))
        return error_set(err, -EINVAL, "error: -fmt takes text, plain or json, not \"%s\"", value);
    return 0;
}

static int take_value_form(UNUSED const struct flag *flag, const char *value, void *settings, struct error *err)
{
    ((struct settings *)settings)->values = streq(value, "numeric") ? VALUES_NUMERIC : VALUES_COMPACT;
    if (!pattern_match("compact|numeric", value))
        return error_set(err, -EINVAL, "error: -fmtval takes compact or numeric, not \"%s\"", value);
    return 0;
}

/* These may stand anywhere. */
static const struct flag flags[] = {
    { "-fmt", "plain|json", take_format, 0, "the form of what is shown, and of files" },
    { "-fmtval", "compact|numeric", take_value_form, 0, "sizes and times as written, or as bytes and seconds" },
    { "-dry", NULL, flag_set, offsetof(struct settings, dry), "say what would change, and change nothing" },
    { "-strict", NULL, flag_set, offsetof(struct settings, strict), "load no file of a directory if one is bad" },
    { "-f", NULL, flag_set, offsetof(struct settings, forced), "overwrite files, and delete without asking" },
    { "-si", "session", NULL, 0, "Univa's session; has nothing to do here" },
};

/* Takes them out of the words. */
static int take_flags(char **words, struct settings *settings, struct error *err)
{
    char **kept = words;
    for (char **word = words; *word; word++) {
        const struct flag *flag = flags, *end = flags + ARRAY_SIZE(flags);
        while (flag < end && !streq(flag->name, *word))
            flag++;
        if (flag == end) {
            *kept++ = *word;
            continue;
        }
        if (flag->argument && (!*++word || **word == '-'))
            return error_set(err, -EINVAL, "error: missing option argument: qconf %s %s", flag->name, flag->argument);
        if (flag->apply && flag->apply(flag, *word, settings, err) < 0)
            return -EINVAL;
    }
    *kept = NULL;
    return 0;
}

static void print_help(void)
{
    help_print_head("qconf", NULL);
    for (const struct flag *flag = flags; flag < flags + ARRAY_SIZE(flags); flag++)
        help_print_line(flag->name, flag->argument, flag->help);
    for (const struct qconf_option *option = options; option < options + ARRAY_SIZE(options); option++)
        help_print_line(option->name, option->arguments, option->help);
}

/* Those that are required may look like options, as a negative number does. */
static int count_arguments(struct call *call, struct error *err)
{
    AUTO(strv_free) struct strv placeholders = { 0 };
    if (call->option->verb == show_history) { /* it has options of its own */
        while (call->arguments[call->count] && !find_option(call->arguments[call->count]))
            call->count++;
        return 0;
    }
    strv_split(&placeholders, text_or(call->option->arguments, ""), " ");
    EACH (char, placeholder, &placeholders) {
        bool more = streq(placeholder, "..."), optional = more || *placeholder == '[';
        if (!optional && (!call->arguments[call->count] || find_option(call->arguments[call->count])))
            return error_set(err, -EINVAL, "error: missing option argument: qconf %s %s", call->option->name,
                             call->option->arguments);
        call->count += !optional;
        while (optional && call->arguments[call->count] && *call->arguments[call->count] != '-')
            call->count++;
    }
    return 0;
}

/* Where Grid Engine prints its successes, which scripts rely on. */
static FILE *stream_for(const struct qconf_option *option)
{
    bool shows = option->verb == ask_master && text_after(option->name, "-s");
    bool deletes = option->verb == delete_objects || option->verb == delete_by_files;
    bool adds_quotas = option->kind == KIND_QUOTA && option->variant == PUT_ADD && !deletes;
    return option->verb == change_attribute || option->verb == change_from_file || shows || adds_quotas ||
                   (option->kind == KIND_USER && !deletes)
               ? stdout
               : stderr;
}

static bool shows_objects(const struct qconf_option *option)
{
    return option->verb != ask_master && pattern_match("-s*|-rsstnode|-bonsai", option->name);
}

static bool has_json(const struct qconf_option *option)
{
    return shows_objects(option) || option->verb == load_files || option->verb == delete_by_files ||
           option->verb == load_complexes || option->verb == export_objects || option->verb == export_single;
}

/* What all the options show in JSON is one document. */
static int run(struct session *session, char *const *words, struct settings *settings, struct error *err)
{
    AUTO(buf_free) struct buf out = { 0 };
    struct json_writer json = { .out = &out };
    bool has_document = false;
    status_open_json(&json, "objects");
    while (*words) {
        const struct qconf_option *option = find_option(*words);
        if (!option)
            return error_set(err, -EINVAL, "error: invalid option argument \"%s\"; see qconf -help", *words);
        if (settings->json && !has_json(option))
            return error_set(err, -EINVAL, "error: qconf %s has no form in JSON", *words);
        struct call call = { session, settings, option, option->kind, words + 1 };
        call.json = settings->json && shows_objects(option) ? &json : NULL;
        has_document |= call.json != NULL;
        session->successes = stream_for(option);
        if (count_arguments(&call, err) < 0 || option->verb(&call, err) < 0)
            return -EINVAL;
        words += 1 + call.count;
    }
    status_close_json(&json);
    if (has_document)
        status_flush(&out, true);
    return 0;
}

static int open_and_run(struct session *session, char **words, struct error *err)
{
    struct settings settings = { 0 };
    if (take_flags(words, &settings, err) < 0)
        return -EINVAL;
    if (!*words)
        return error_set(err, -EINVAL, "error: no option given; see qconf -help");
    if (session_open(session, err) < 0)
        return -ENOENT;
    hosts_open(&session->cell);
    host_sets_open(session);
    int rc = run(session, words, &settings, err);
    if (rc < 0)
        dialect_reword(session, err->text);
    catalog_free(&settings.rehearsed);
    return rc;
}

int main(int argc, char **argv)
{
    struct session session = { 0 };
    struct error err;
    bool help = argc == 2 && (streq(argv[1], "-help") || streq(argv[1], "--help"));
    if (help)
        print_help();
    return command_finish(&session, help ? 0 : open_and_run(&session, argv + 1, &err), &err);
}
