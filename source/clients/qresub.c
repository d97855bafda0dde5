/* qresub: submits a copy of a job, or its failed tasks. */
#include "client/alteration.h"
#include "client/control.h"

int main(UNUSED int argc, char **argv)
{
    static const struct flag flags[] = {
        { "-failed", NULL, flag_ignore, 0,
          "only the tasks that did not complete, also of an ended job; takes qalter's options" },
        CONTROL_HOLD_FLAG,
        CONTROL_FLAGS,
    };
    static const struct command command = { "qresub", CONTROL_OPERANDS, flags, ARRAY_SIZE(flags), control_add_jobs };
    AUTO(strv_free) struct strv words = { 0 };
    for (char **word = argv + 1; *word; word++)
        strv_push(&words, *word);
    if (strv_contains(&words, "-help") || !strv_remove(&words, "-failed"))
        return control_main(&command, (struct action){ .verb = VERB_RESUBMIT }, argv);
    struct session session = { 0 };
    struct error err;
    return command_finish(&session, alteration_send(&session, VERB_RESUBMIT_FAILED, words.items, &err), &err);
}
