/* The Unix groups that usersets name. qmaster learns their numbers, so that a user whose group has no name at present
 * is judged by the number. While neither is known, the question is open: see userset_judge(). */
#pragma once

#include "master.h"

/* For each second, and after a userset has changed. */
void groups_tick(struct master *master);
void groups_look_up(struct master *master);

/* Fails for a job that could run but for an open question. The message starts with the verdict. */
int groups_check_job(struct master *master, const struct request *request, const char *verdict, struct error *err);
/* Adds to a denial of access that it may pass, if a question about the user is open. Returns -EPERM. */
int groups_explain_denial(const struct catalog *catalog, const struct identity *who, struct error *err);
/* Refuses a guest who says they are in a userset's group, while the name service here cannot confirm it. */
int groups_check_guest(const struct catalog *catalog, const struct identity *who, struct error *err);
