/* qdel: deletes jobs and tasks. */
#include "client/control.h"

static int set_states(UNUSED const struct flag *flag, const char *value, void *action, struct error *err)
{
    uint32_t states = 0;
    if (job_filter_parse(value, &states, err) < 0 || !states || (states & (SHOW_FINISHED | SHOW_ENDED)))
        return error_set(
            err, -EINVAL,
            "error: \"%s\" is no state of a job that can be deleted; they are qw hqw Eqw p r s h hu ho hs hd hj ha a",
            value);
    ((struct action *)action)->states |= states;
    return 0;
}

int main(UNUSED int argc, char **argv)
{
    static const struct flag flags[] = {
        { "-f", NULL, flag_set, offsetof(struct action, force), "for operators: do not wait for the execution host" },
        { "-s", "states", set_states, 0, "only tasks in these states: qw hqw Eqw, or those of qstat -s" },
        CONTROL_FLAGS,
    };
    static const struct command command = { "qdel", CONTROL_OPERANDS, flags, ARRAY_SIZE(flags), control_add_jobs };
    return control_main(&command, (struct action){ .verb = VERB_DELETE }, argv);
}
