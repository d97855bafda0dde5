/* Reasons for waiting, kept until anything changes, so that the jobs of a category share the work. */
#pragma once

#include "sched/state.h"

enum memo_topic { MEMO_CLOSED, MEMO_OPEN, MEMO_ALL, MEMO_PLAIN, MEMO_NEVER };

struct memo_key {
    struct category *category; /* NULL for MEMO_CLOSED */
    uint32_t topic;
    uint32_t detail; /* whatever else the reasons depend on */
};

/* Appends copies of the reasons. Returns false if none are kept. */
bool memo_recall(struct sched *sched, struct memo_key key, struct vec *out);
/* Keeps copies of the reasons from that index on, if other jobs could use them. For after a failed recall. */
void memo_keep(struct sched *sched, struct memo_key key, const struct vec *reasons, uint32_t first);
void memos_free(struct sched *sched);
