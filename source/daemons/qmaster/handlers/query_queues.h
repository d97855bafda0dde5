/* Selecting and describing hosts and queue instances. */
#pragma once

#include "net/peer.h"

/* The queue instances that a query selects, by name; the values mean nothing. */
struct selection {
    bool narrowed;        /* if not, all are selected and the set is empty */
    bool narrows_waiting; /* a choice by state alone does not */
    struct map instances;
};

/* How far a walk over hosts or instances has come. They may change between two slices. */
struct walk {
    char *last;
};

/* Checks the query, and gives its resources their full names. */
int query_check(const struct catalog *catalog, struct query *query, struct error *err);
/* These send the rows that the query asks for, and return whether there are more. */
bool query_send_hosts(struct peer *peer, const struct query *query, struct walk *walk);
bool query_send_queues(struct peer *peer, const struct query *query, struct walk *walk, struct selection *ret);
