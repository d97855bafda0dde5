/* Why slots wait, as qstat -why -g c sums it up. A cause may have a subject and a resource, as noted. */
#pragma once

/* The numbers are on the wire: only append. */
enum demand_cause {
    DEMAND_NONE,

    /* The task is not in line. */
    DEMAND_ERROR,
    DEMAND_HOLD,
    DEMAND_DEPENDENCY,
    DEMAND_START_TIME,
    DEMAND_RETRY,
    DEMAND_TASK_LIMIT,
    DEMAND_BEING_CHANGED,
    DEMAND_NAME_SERVICE,
    DEMAND_SCHEDULER_STOPPED,

    /* It would wait wherever slots were free. */
    DEMAND_NEVER, /* the resource, if one alone is the cause */
    DEMAND_USER_LIMIT,
    DEMAND_OWN_ADVANCE,      /* its number */
    DEMAND_CLUSTER_RESOURCE, /* the resource */
    DEMAND_PE_SLOTS,         /* the PE, as it was requested */
    DEMAND_QUOTA,            /* the rule, and the resource */

    /* The instances that suit it take no job. */
    DEMAND_UNKNOWN,
    DEMAND_QUEUE_ERROR,
    DEMAND_DISABLED,
    DEMAND_CALENDAR,
    DEMAND_SUSPENDED,
    DEMAND_TURNED_AWAY,

    /* Those that do have no room. */
    DEMAND_FULL,
    DEMAND_SCATTERED,
    DEMAND_LOAD,
    DEMAND_HOST_RESOURCE, /* the resource */
    DEMAND_BINDING,
    DEMAND_ADVANCE,     /* its number */
    DEMAND_RESERVATION, /* the number of the job that has it */
    DEMAND_LAYOUT,

    DEMAND_FITS,

    /* qmaster keeps the hosts closed that suit it. */
    DEMAND_HOST_FAILED,
    DEMAND_HOST_OFF,
    DEMAND_HOST_REBOOTS,
    DEMAND_HOST_SICK,

    DEMAND_BUDGET, /* its name */

    DEMAND_CAUSES
};
