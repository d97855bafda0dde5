/* The command line of qalter and qresub -failed: jobs, and the options of qsub that are to change in them. */
#pragma once

#include "client/session.h"

/* Reads it, and sends the action, which is VERB_ALTER or VERB_RESUBMIT_FAILED. */
int alteration_send(struct session *session, enum verb verb, char *const *arguments, struct error *err);
