/* The options that choose what qrsh does with its connection, and so are none of a job's. */
#include "client/flags.h"
#include "qrsh.h"

static bool is_mode(const char *word)
{
    return streq(word, "-X") || streq(word, "-attach") || streq(word, "-reconnect");
}

/* Whether these words are options with all their arguments, so that the next may be an option too. */
static bool are_options(const struct strv *before)
{
    AUTO(submission_free) struct submission scratch = { .command = COMMAND_QRSH };
    AUTO(words_free) struct words line = { 0 };
    if (before->count == 0)
        return true;
    words_from_arguments(before->items, &line);
    return options_apply(&scratch, &line, &(struct error){ 0 }) == (int)before->count;
}

int modes_take(char *const *arguments, struct modes *ret, struct strv *ret_rest, struct error *err)
{
    for (bool in_command = false; *arguments; arguments++) {
        const char *word = *arguments;
        if (in_command || !is_mode(word) || (in_command = !are_options(ret_rest))) {
            strv_push(ret_rest, word);
        } else if (streq(word, "-X")) {
            ret->forwards_x11 = true;
        } else if (ret->attach || ret->reconnect) {
            return error_set(err, -EINVAL, "error: only one -attach or -reconnect may be given");
        } else if (!arguments[1] || *arguments[1] == '-') {
            return error_set(err, -EINVAL, "error: %s needs a job", word);
        } else {
            *(streq(word, "-attach") ? &ret->attach : &ret->reconnect) = *++arguments;
        }
    }
    return 0;
}

void modes_print_help(void)
{
    help_print_line("-attach", "job[.task]", "run the command, or a shell, inside this running job");
    help_print_line("-reconnect", "job", "resume a session that was cut off");
    help_print_line("-X", NULL, "forward X11 to this DISPLAY");
}
