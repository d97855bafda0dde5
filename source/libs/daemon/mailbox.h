/* A queue of letters. The mailer runs as `sender`, with a fixed environment, one call at a time, and for a minute at
 * most. */
#pragma once

#include "daemon/service.h"

struct mailbox *mailbox_new(struct event_base *loop, struct account sender);
/* A letter that cannot be sent is logged. `mailer` may be NULL. */
void mailbox_post(struct mailbox *mailbox, const char *mailer, const char *recipient, const char *subject,
                  const char *body);
/* For a daemon that ends. What is not sent within a moment is left to a process of its own, sge_mail. */
void mailbox_finish(struct mailbox *mailbox);
