/* qconf: shows and changes the cluster's configuration. */
#include "client/flags.h"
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

#define ABSENT(name_) { .name = (name_) }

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

    { "-aattr", "kind attribute value names ...", change_attribute, 0, EDIT_ADD,     "add to a list of a queue, exechost, hostgroup or pe" },
    { "-mattr", "kind attribute value names ...", change_attribute, 0, EDIT_MODIFY,  "set a value, or entries of a list" },
    { "-rattr", "kind attribute value names ...", change_attribute, 0, EDIT_REPLACE, "replace a value or a whole list" },
    { "-dattr", "kind attribute value names ...", change_attribute, 0, EDIT_DELETE,  "remove from a list" },
    { "-purge", "kind attributes names ...",      change_attribute, 0, EDIT_PURGE,   "drop a queue's values for a host or a host group" },

    { "-ke",  "hosts ...", shut_down, KIND_HOST, false, "stop execution daemons, or all; their jobs run on" },
    { "-kej", "hosts ...", shut_down, KIND_HOST, true,  "stop them and kill their jobs" },
    { "-km",  NULL,        shut_down, KIND_NONE, false, "stop qmaster" },

    ABSENT("-acal"), ABSENT("-Acal"), ABSENT("-mcal"), ABSENT("-Mcal"), ABSENT("-dcal"), ABSENT("-scal"), ABSENT("-scall"),
    ABSENT("-ackpt"), ABSENT("-Ackpt"), ABSENT("-mckpt"), ABSENT("-Mckpt"), ABSENT("-dckpt"), ABSENT("-sckpt"), ABSENT("-sckptl"),
    ABSENT("-arqs"), ABSENT("-Arqs"), ABSENT("-mrqs"), ABSENT("-Mrqs"), ABSENT("-drqs"), ABSENT("-srqs"), ABSENT("-srqsl"),
    ABSENT("-astree"), ABSENT("-Astree"), ABSENT("-mstree"), ABSENT("-Mstree"), ABSENT("-dstree"), ABSENT("-sstree"), ABSENT("-sst"),
    ABSENT("-astnode"), ABSENT("-mstnode"), ABSENT("-dstnode"), ABSENT("-sstnode"), ABSENT("-rsstnode"), ABSENT("-clearusage"),
    ABSENT("-Aattr"), ABSENT("-Mattr"), ABSENT("-Rattr"), ABSENT("-Dattr"), ABSENT("-sobjl"), ABSENT("-sds"), ABSENT("-sep"),
    ABSENT("-secl"), ABSENT("-kec"), ABSENT("-sss"), ABSENT("-ks"), ABSENT("-at"), ABSENT("-kt"), ABSENT("-tsm"), ABSENT("-cq"),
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
    for (const struct qconf_option *option = options; option < options + ARRAY_SIZE(options); option++)
        if (option->verb)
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

static int run(struct session *session, char *const *words, struct error *err)
{
    if (!*words)
        return error_set(err, -EINVAL, "error: no option given; see qconf -help");
    if (session_open(session, err) < 0)
        return -ENOENT;
    while (*words) {
        const struct qconf_option *option = find_option(*words);
        if (!option)
            return error_set(err, -EINVAL, "error: invalid option argument \"%s\"; see qconf -help", *words);
        if (!option->verb)
            return error_set(err, -ENOTSUP, "error: qconf %s is not available in this release", *words);
        struct call call = { .session = session, .option = option, .kind = option->kind, .arguments = words + 1 };
        /* Where Grid Engine prints its successes, which scripts rely on. */
        session->successes =
            option->verb == change_attribute || (option->kind == KIND_USER && option->verb != delete_objects) ? stdout
                                                                                                              : stderr;
        if (count_arguments(&call, err) < 0 || option->verb(&call, err) < 0)
            return -EINVAL;
        words += 1 + call.count;
    }
    return 0;
}

int main(int argc, char **argv)
{
    struct session session = { 0 };
    struct error err;
    bool help = argc == 2 && (streq(argv[1], "-help") || streq(argv[1], "--help"));
    if (help)
        print_help();
    return command_finish(&session, help ? 0 : run(&session, argv + 1, &err), &err);
}
