/* Execution hosts and host groups. */
#pragma once

#include "model/access.h"

/* The host whose resources are the whole cluster's, and the name of the cluster's configuration. */
#define GLOBAL "global"

struct host {
    char *name;
    struct strv load_scaling, complex_values, usage_scaling, report_variables;
    struct access access;
    char *foreign[2];
    struct buf unknown;
};
DECLARE_OBJECT(host)

struct hostgroup {
    char *name; /* with its @ */
    struct strv members;
    struct buf unknown;
};
DECLARE_OBJECT(hostgroup)
