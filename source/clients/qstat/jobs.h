/* qstat -j and -why. */
#pragma once

#include "settings.h"

int show_jobs(struct session *session, struct settings *settings, struct error *err);
/* What qstat -j without a job calls a reason, and its number in XML. */
const char *reason_class(const char *reason, uint32_t *ret_number);
/* A task stands for its job, and a job that is named may be anybody's. */
void query_name_whole_jobs(struct query *query);
