/* A job, from what qstat -j -xml says of it in 8.1.9, Univa Grid Engine or Open Cluster Scheduler. */
#pragma once

#include "migrate/xml.h"
#include "model/import.h"

/* Sets the submit time, the errors and the spec, whose owner has only names. `lost` gets the names of the elements that
 * have a value and no counterpart. A failure says why the job cannot come. */
int old_job_read(const struct xml_node *element, struct imported_job *ret, struct strv *lost, struct error *err);
/* Appends the numbers in JB_jid_predecessor_list or its like. */
void old_job_list(const struct xml_node *element, const char *name, struct ids *out);
