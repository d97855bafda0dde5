/* qhold, qrls and qresub: one program, built with the name and the verb of each. */
#include "client/control.h"
#include "model/task.h"

int main(UNUSED int argc, char **argv)
{
    static const struct flag flags[] = {
        { "-h", "u|o|s", control_flag_holds, 0, "which holds: the user's, the operator's or the system's" },
        CONTROL_FLAGS,
    };
    static const struct command command = { COMMAND_NAME, CONTROL_OPERANDS, flags, ARRAY_SIZE(flags),
                                            control_add_jobs };
    struct action action = { .verb = COMMAND_VERB };
    action.holds = action.verb == VERB_RESUBMIT ? 0 : TASK_HOLD_USER;
    return control_main(&command, action, argv);
}
