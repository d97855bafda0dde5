/* Who is at the other end of a unix socket. The kernel gives the numbers; the names come from NSS, off the loop. */
#pragma once

#include "daemon/worker.h"
#include "model/people.h"

struct whois;

struct whois *whois_new(struct event_base *loop, const char *host);
/* Gets an identity that lasts for the call, or NULL and the reason. */
typedef void whois_answer(const struct identity *who, const char *failure, void *context);
/* These call back once, perhaps before they return. */
void whois_ask(struct whois *whois, int fd, whois_answer *done, void *context);
/* The numbers are the uid, the gid and the other groups. */
void whois_ask_numbers(struct whois *whois, const struct ids *numbers, whois_answer *done, void *context);
