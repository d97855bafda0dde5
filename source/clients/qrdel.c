/* qrdel: deletes advance reservations, and the jobs in them. */
#include "base/text.h"
#include "client/control.h"

static int add_targets(const char *word, void *action, UNUSED struct error *err)
{
    strv_split(&((struct action *)action)->targets, word, LIST_SEPARATORS);
    return 0;
}

int main(UNUSED int argc, char **argv)
{
    static const struct flag flags[] = {
        { "-f", NULL, flag_set, offsetof(struct action, force), "for managers: do not wait for the execution hosts" },
        { "-u", "users", flag_list, offsetof(struct action, users), "the reservations of these users" },
        SESSION_FLAG,
    };
    static const struct command command = { "qrdel", "reservation,...", flags, ARRAY_SIZE(flags), add_targets };
    return control_main(&command, (struct action){ .verb = VERB_DELETE_ADVANCE }, argv);
}
