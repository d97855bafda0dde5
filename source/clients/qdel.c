/* qdel: deletes jobs and tasks. */
#include "client/control.h"

int main(UNUSED int argc, char **argv)
{
    static const struct flag flags[] = {
        { "-f", NULL, flag_set, offsetof(struct action, force), "for operators: do not wait for the execution host" },
        CONTROL_FLAGS,
    };
    static const struct command command = { "qdel", CONTROL_OPERANDS, flags, ARRAY_SIZE(flags), control_add_jobs };
    return control_main(&command, (struct action){ .verb = VERB_DELETE }, argv);
}
