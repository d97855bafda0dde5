/* A command's side of model/attach.h. */
#pragma once

#include "client/session.h"

/* Gives the request a new key, and asks until qmaster answers; at first it must be there, unless `is_repeat` is set.
 * A refusal fails with -EPERM, and *ret has its code. */
int attach_ask(struct session *session, struct attach_request *request, bool is_repeat, struct attach_answer *ret,
               struct error *err);
/* JOB or JOB.TASK, by number, if the answer has them; or else NULL. The caller frees it. */
char *attach_answer_name(const struct attach_answer *answer);
