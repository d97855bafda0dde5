/* The states of a queue instance, for listings and the reporting file. */
#pragma once

#include "sched/sched.h"

/* As qstat shows them. Use as instance_letters(...).text within one expression. */
struct state_letters {
    char text[16];
};
struct state_letters instance_letters(const struct instance *instance);
