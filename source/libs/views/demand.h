/* What waits and why: the words for the causes, and qstat -why -g c as JSON. */
#pragma once

#include "client/status.h"

struct demand {
    struct vec causes, queues; /* of struct demand_row; the most slots first */
};
void demand_free(struct demand *demand);
int demand_fetch(struct session *session, const struct query *query, struct demand *ret, struct error *err);
struct demand_row demand_sum_from(const struct vec *rows, uint32_t first);
/* For programs; and for people, which the caller frees. */
const char *demand_key(const struct demand_row *row);
char *demand_words(const struct demand_row *row);
/* A whole document. */
void view_demand(const struct demand *demand, struct buf *out);
