/* Who is at the other end of a unix socket. The kernel gives the numbers; the names come from NSS, off the loop. */
#pragma once

#include "daemon/worker.h"
#include "model/people.h"

struct whois;

struct whois *whois_new(struct event_base *loop, const char *host);
/* Calls back once, perhaps before it returns, with an identity that lasts for the call, or with NULL and the reason. */
void whois_ask(struct whois *whois, int fd,
               void (*done)(const struct identity *who, const char *failure, void *context), void *context);
