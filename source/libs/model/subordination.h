/* A queue's subordinate_list: "low.q=2,other.q", or "slots=4(low.q:1:sr,other.q:2:lr)". */
#pragma once

#include "model/codecs.h"

struct subordinate {
    char *queue;
    uint32_t threshold; /* queue-wise: the busy slots that suspend it; 0 for all */
    uint32_t rank;      /* slot-wise: a higher one is suspended sooner */
    bool longest_first;
};

struct subordination {
    uint32_t slots; /* 0 if it is queue-wise */
    struct vec queues;
};

void subordination_free(struct subordination *subordination);
/* *ret starts zeroed, and is to be freed after a failure too. */
int subordination_parse(const struct strv *list, struct subordination *ret, struct error *err);
extern const struct codec codec_subordinates;
