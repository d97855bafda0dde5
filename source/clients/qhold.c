/* qhold and qrls: one program, built with the name and the verb of each. */
#include "client/control.h"
#include "model/task.h"

int main(UNUSED int argc, char **argv)
{
    static const struct flag flags[] = {
        CONTROL_HOLD_FLAG,
        CONTROL_FLAGS,
    };
    static const struct command command = { COMMAND_NAME, CONTROL_OPERANDS, flags, ARRAY_SIZE(flags),
                                            control_add_jobs };
    return control_main(&command, (struct action){ .verb = COMMAND_VERB, .holds = TASK_HOLD_USER }, argv);
}
