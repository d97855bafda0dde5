/* Ranges, wildcards and host groups in the place of one host. What names no host stays as it is, and is then refused as
 * a name. These replace their last argument but the error. */
#pragma once

#include "qconf.h"

/* The session through which the following learn what hosts there are. */
void host_sets_open(struct session *own);
/* Among the objects of the kind: hosts, or for queues the host of QUEUE@HOST. It does nothing for other kinds. */
int host_sets_select(enum kind kind, struct strv *names, struct error *err);
/* For hosts that may be new: a range is written out, and the others choose among the execution hosts. */
int host_sets_expand(struct strv *names, struct error *err);
/* The same in a hostlist, and in a queue's [host=value]. Groups stay. */
int host_sets_in_value(enum kind kind, const char *attribute, char **value, struct error *err);
