/* A task's priority, and all that goes into it. */
#pragma once

#include "model/object.h"

enum policy { POLICY_OVERRIDE, POLICY_FUNCTIONAL, POLICY_SHARE, POLICY_COUNT };

/* Members that start with n are normalised to lie between 0 and 1. */
struct rank {
    double priority;
    double nposix, nurgency, ntickets;
    double urgency, resource_urgency, waiting_urgency, deadline_urgency;
    double tickets, by_policy[POLICY_COUNT];
    double share; /* of the tickets of all running tasks, or of all waiting ones */
};
DECLARE_OBJECT(rank)
