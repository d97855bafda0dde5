/* Who is at the other end of a unix socket. The kernel gives the numbers; the names come from NSS, off the loop.
 * One user's look-ups wait only for each other, and equal ones are made once. */
#pragma once

#include "model/people.h"
#include "wire/cell.h"

#include <event2/event.h>

struct whois;

/* It borrows the cell. */
struct whois *whois_new(struct event_base *loop, const struct cell *cell);
/* From now on, identities have their `home`. */
void whois_add_homes(struct whois *whois);
/* Gets an identity that lasts for the call, or NULL and the reason. */
typedef void whois_answer(const struct identity *who, const char *failure, void *context);
/* These call back once, perhaps before they return, and within a minute. */
void whois_ask(struct whois *whois, int fd, whois_answer *done, void *context);
/* For a user on another host, whose groups are those that NSS lists here. Of the `claimed` ones, the others that have
 * no name here are the identity's `unlisted`. */
void whois_ask_guest(struct whois *whois, uid_t uid, gid_t gid, const struct ids *claimed, whois_answer *done,
                     void *context);
/* The same for a user of whom only the name is known. If nobody has that here, the identity has no `user`. */
void whois_ask_by_name(struct whois *whois, const char *user, whois_answer *done, void *context);
/* Adds this process's supplementary groups to a sorted set. */
void whois_own_groups(struct ids *out);
