/* qconf: shows and changes the cluster's configuration. */
#include "base/pattern.h"
#include "client/flags.h"
#include "hosts.h"
#include "qconf.h"

/* clang-format off */
/* The six options that most kinds have. */
#define OBJECT_OPTIONS(suffix, list_option, kind, noun) \
    { "-a" suffix, "[name]", edit_object,    kind, PUT_ADD,    "add " noun " in the editor" }, \
    { "-A" suffix, "file",   load_file,      kind, PUT_ADD,    "add " noun " from a file" }, \
    { "-m" suffix, "name",   edit_object,    kind, PUT_MODIFY, "change " noun " in the editor" }, \
    { "-M" suffix, "file",   load_file,      kind, PUT_MODIFY, "replace " noun " from a file" }, \
    { "-d" suffix, "names",  delete_objects, kind, 0,          "delete " noun }, \
    { list_option, NULL,     show_names,     kind, 0,          "list their names" }

#define MEMBER_OPTIONS(suffix, kind, noun) \
    { "-a" suffix, "names ...", add_members,    kind, 0, "add " noun }, \
    { "-d" suffix, "names ...", delete_objects, kind, 0, "remove " noun }, \
    { "-s" suffix, NULL,        show_names,     kind, 0, "list the " noun }



static const struct qconf_option options[] = {
    { "-sq",    "[queues]", show_objects, KIND_QUEUE,     0, "show queues or queue instances, or the template" },
    OBJECT_OPTIONS("q", "-sql", KIND_QUEUE, "a queue"),
    { "-se",    "hosts",    show_objects, KIND_HOST,      0, "show execution hosts" },
    OBJECT_OPTIONS("e", "-sel", KIND_HOST, "an execution host"),
    { "-shgrp", "groups",   show_objects, KIND_HOSTGROUP, 0, "show host groups" },
    { "-shgrp_tree",     "group", show_group_tree,  KIND_HOSTGROUP, 0, "show a host group with the groups in it" },
    { "-shgrp_resolved", "group", show_group_hosts, KIND_HOSTGROUP, 0, "list all hosts of a host group" },
    OBJECT_OPTIONS("hgrp", "-shgrpl", KIND_HOSTGROUP, "a host group"),
    { "-sp",    "names",    show_objects, KIND_PE,        0, "show parallel environments" },
    OBJECT_OPTIONS("p", "-spl", KIND_PE, "a parallel environment"),
    { "-sprj",  "names",    show_objects, KIND_PROJECT,   0, "show projects" },
    OBJECT_OPTIONS("prj", "-sprjl", KIND_PROJECT, "a project"),
    { "-suser", "names",    show_objects, KIND_USER,      0, "show users" },
    OBJECT_OPTIONS("user", "-suserl", KIND_USER, "a user"),

    { "-su",  "names",      show_objects,   KIND_USERSET, 0,           "show usersets" },
    { "-au",  "users sets", change_userset, KIND_USERSET, EDIT_ADD,    "add users to usersets, which are made if need be" },
    { "-du",  "users sets", change_userset, KIND_USERSET, EDIT_DELETE, "remove users from usersets" },
    { "-Au",  "file",       load_file,      KIND_USERSET, PUT_ADD,     "add a userset from a file" },
    { "-Mu",  "file",       load_file,      KIND_USERSET, PUT_MODIFY,  "replace a userset from a file" },
    { "-mu",  "name",       edit_object,    KIND_USERSET, PUT_MODIFY,  "change a userset in the editor" },
    { "-dul", "names",      delete_objects, KIND_USERSET, 0,           "delete usersets" },
    { "-sul", NULL,         show_names,     KIND_USERSET, 0,           "list their names" },

    { "-sconf",  "[hosts]",   show_objects,   KIND_CONFIG,       0,          "show the global configuration, or local ones" },
    { "-aconf",  "host",      edit_object,    KIND_CONFIG,       PUT_ADD,    "add a local configuration in the editor" },
    { "-Aconf",  "files ...", load_file,      KIND_CONFIG,       PUT_ADD,    "add local configurations from files named after their hosts" },
    { "-mconf",  "[host]",    edit_object,    KIND_CONFIG,       PUT_MODIFY, "change a configuration in the editor" },
    { "-Mconf",  "files ...", load_file,      KIND_CONFIG,       PUT_MODIFY, "replace configurations from files named global, or after hosts" },
    { "-dconf",  "hosts",     delete_objects, KIND_CONFIG,       0,          "delete local configurations" },
    { "-sconfl", NULL,        show_names,     KIND_CONFIG,       0,          "list the hosts that have one" },
    { "-ssconf", NULL,        show_objects,   KIND_SCHED_CONFIG, 0,          "show the scheduler's configuration" },
    { "-msconf", NULL,        edit_object,    KIND_SCHED_CONFIG, PUT_MODIFY, "change it in the editor" },
    { "-Msconf", "file",      load_file,      KIND_SCHED_CONFIG, PUT_MODIFY, "replace it from a file" },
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

    { "-scal",  "names", show_objects, KIND_CALENDAR,   0, "show calendars" },
    OBJECT_OPTIONS("cal", "-scall", KIND_CALENDAR, "a calendar"),
    { "-sckpt", "names", show_objects, KIND_CHECKPOINT, 0, "show checkpointing environments" },
    OBJECT_OPTIONS("ckpt", "-sckptl", KIND_CHECKPOINT, "a checkpointing environment"),
    { "-sjc",   "names", show_objects, KIND_JOB_CLASS,  0, "show job classes" },
    OBJECT_OPTIONS("jc", "-sjcl", KIND_JOB_CLASS, "a job class"),
    { "-sce",   "names", show_objects, KIND_COMPLEX,    0, "show single complexes" },
    OBJECT_OPTIONS("ce", "-scel", KIND_COMPLEX, "a complex"),

    { "-srqs",  "[names]",      show_quotas,    KIND_QUOTA, 0,          "show resource quota sets" },
    { "-arqs",  "[names]",      edit_quotas,    KIND_QUOTA, PUT_ADD,    "add some in the editor" },
    { "-Arqs",  "file",         load_quotas,    KIND_QUOTA, PUT_ADD,    "add some from a file" },
    { "-mrqs",  "[names]",      edit_quotas,    KIND_QUOTA, PUT_MODIFY, "change these, or all, in the editor" },
    { "-Mrqs",  "file [names]", load_quotas,    KIND_QUOTA, PUT_MODIFY, "replace these, or all, from a file" },
    { "-drqs",  "names",        delete_objects, KIND_QUOTA, 0,          "delete them" },
    { "-srqsl", NULL,           show_names,     KIND_QUOTA, 0,          "list their names" },

    { "-sstree",   NULL,          show_share_tree,    KIND_SHARE_TREE, false,       "show the share tree as a file" },
    { "-sst",      NULL,          show_share_tree,    KIND_SHARE_TREE, true,        "show it indented" },
    { "-bonsai",   NULL,          show_share_tree,    KIND_SHARE_TREE, true,        "the same" },
    { "-astree",   NULL,          edit_share_tree,    KIND_SHARE_TREE, 0,           "make it in the editor" },
    { "-mstree",   NULL,          edit_share_tree,    KIND_SHARE_TREE, 0,           "change it in the editor" },
    { "-Astree",   "file",        load_share_tree,    KIND_SHARE_TREE, 0,           "make it from a file" },
    { "-Mstree",   "file",        load_share_tree,    KIND_SHARE_TREE, 0,           "replace it from a file" },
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

    { "-clearusage", "[users]",   ask_master, 0, VERB_CLEAR_USAGE,       "forget the past usage of these users, or of all" },
    { "-cq",         "queues",    ask_master, 0, VERB_CLEAN_QUEUE,       "drop the jobs in these queues, without waiting for their hosts" },
    { "-secl",       NULL,        ask_master, 0, VERB_LIST_CLIENTS,      "list the event clients, such as qsub -sync" },
    { "-kec",        "ids|all",   ask_master, 0, VERB_KILL_CLIENTS,      "end their wait" },
    { "-sss",        NULL,        ask_master, 0, VERB_SHOW_SCHEDULER,    "show where the scheduler runs" },
    { "-ks",         NULL,        ask_master, 0, VERB_STOP_SCHEDULER,    "start no more jobs" },
    { "-kt",         "scheduler", ask_master, 0, VERB_STOP_SCHEDULER,    "the same" },
    { "-at",         "scheduler", ask_master, 0, VERB_START_SCHEDULER,   "start jobs again" },
    { "-tsm",        NULL,        ask_master, 0, VERB_MONITOR_SCHEDULER, "write why jobs wait to common/schedd_runlog" },

    { "-Aall",     "folder [check|force]", load_folder, 0, false,              "add and replace all objects of a saved configuration" },
    { "-Mall",     "folder [check|force]", load_folder, 0, true,               "the same, and delete those that it lacks" },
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

static void print_help(void)
{
    help_print_head("qconf", NULL);
    help_print_line("-fmt", "text|json", "the form in which objects and names are shown");
    for (const struct qconf_option *option = options; option < options + ARRAY_SIZE(options); option++)
        help_print_line(option->name, option->arguments, option->help);
}

/* Those that are required may look like options, as a negative number does. */
static int count_arguments(struct call *call, struct error *err)
{
    AUTO(strv_free) struct strv placeholders = { 0 };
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
    bool adds_quotas = option->kind == KIND_QUOTA && option->variant == PUT_ADD && option->verb != delete_objects;
    return option->verb == change_attribute || option->verb == change_from_file || shows || adds_quotas ||
                   (option->kind == KIND_USER && option->verb != delete_objects)
               ? stdout
               : stderr;
}

static int run(struct session *session, char *const *words, struct json_writer *json, struct error *err)
{
    if (!*words)
        return error_set(err, -EINVAL, "error: no option given; see qconf -help");
    if (session_open(session, err) < 0)
        return -ENOENT;
    hosts_open(&session->cell);
    while (*words) {
        const struct qconf_option *option = find_option(*words);
        if (!option)
            return error_set(err, -EINVAL, "error: invalid option argument \"%s\"; see qconf -help", *words);
        if (json && (option->verb == ask_master || !pattern_match("-s*|-rsstnode|-bonsai", option->name)))
            return error_set(err, -EINVAL, "error: qconf %s has no form in JSON", *words);
        struct call call = {
            .session = session, .option = option, .kind = option->kind, .arguments = words + 1, .json = json
        };
        session->successes = stream_for(option);
        if (count_arguments(&call, err) < 0 || option->verb(&call, err) < 0)
            return -EINVAL;
        words += 1 + call.count;
    }
    return 0;
}

/* -fmt may stand anywhere, and is taken out of the words. */
static int run_in_format(struct session *session, char **words, struct error *err)
{
    AUTO(buf_free) struct buf out = { 0 };
    struct json_writer json = { .out = &out };
    enum format format = FORMAT_TEXT;
    char **kept = words;
    for (char **word = words; *word; word++) {
        if (!streq(*word, "-fmt") || !word[1])
            *kept++ = *word;
        else if (flag_format(&(struct flag){ 0 }, *++word, &format, err) < 0 || format == FORMAT_XML)
            return error_set(err, -EINVAL, "error: -fmt takes text or json, not \"%s\"", *word);
    }
    *kept = NULL;
    if (format == FORMAT_TEXT)
        return run(session, words, NULL, err);
    status_open_json(&json, "objects");
    int rc = run(session, words, &json, err);
    status_close_json(&json);
    if (rc == 0)
        status_flush(&out, true);
    return rc;
}

int main(int argc, char **argv)
{
    struct session session = { 0 };
    struct error err;
    bool help = argc == 2 && (streq(argv[1], "-help") || streq(argv[1], "--help"));
    if (help)
        print_help();
    return command_finish(&session, help ? 0 : run_in_format(&session, argv + 1, &err), &err);
}
