/* Who may do what. A user whose group has no name at present is judged by its number. While neither is known, the
 * question is open: see userset_judge(). */
#pragma once

#include "core/internal.h"

/* Fails for a job that could run but for an open question. The message starts with the verdict. */
int groups_check_job(const struct core *core, const struct request *request, enum reply_code verdict,
                     struct error *err);
/* Adds to a denial of access that it may pass, if a question about the user is open. Returns -EPERM. */
int groups_explain_denial(const struct catalog *catalog, const struct identity *who, struct error *err);
