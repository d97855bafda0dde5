/* From fork() to the threshold of a user's program. */
#pragma once

#include "fault.h"

struct child {
    pid_t pid;
    int complaints;      /* starts as -1 */
    struct person other; /* who runs it; without a name if that is the owner */
};
void child_clear(struct child *child);

/* Forks. A failure is the host's. If the child cannot get as far as its program, it complains, and exits. */
int step_start(struct shepherd *shepherd, const struct step *step, struct child *ret, struct error *err);
/* For a child that has ended. Returns NO_FAULT unless it has complained. */
struct fault step_read_complaint(const struct shepherd *shepherd, const struct step *step, const struct child *child,
                                 struct error *err);
