/* What qdel, qhold, qrls and qresub share: they name jobs and tasks, and ask for one action. */
#pragma once

#include "client/flags.h"
#include "client/session.h"

/* The settings of these commands are a struct action. */
int control_add_jobs(const char *word, void *action, struct error *err);
int control_flag_tasks(const struct flag *flag, const char *value, void *action, struct error *err);
int control_flag_holds(const struct flag *flag, const char *value, void *action, struct error *err);
/* All of main(). */
int control_main(const struct command *command, struct action action, char **argv);

#define CONTROL_FLAGS \
    { "-t", "tasks", control_flag_tasks, 0, "only these tasks of the job before" }, SESSION_FLAG, \
    { \
        "-u", "users", flag_list, offsetof(struct action, users), "the jobs of these users" \
    }
#define CONTROL_HOLD_FLAG \
    { \
        "-h", "u|o|s", control_flag_holds, 0, "which holds: the user's, the operator's or the system's" \
    }
#define CONTROL_OPERANDS "job[.tasks],..."
