/* A host's threads: its layout, and those that runs are bound to. */
#pragma once

#include "sched/state.h"

/* Follows what the node reports, or else its m_topology. Returns whether its shape has changed. */
bool threads_follow(struct node *node);
void threads_clear(struct level *level);
void threads_book(struct node *node, const struct ids *threads, int sign);

/* What a category that binds finds on a host. */
struct survey {
    const struct layout *layout;
    bool *open;         /* for each thread: no filter bars it */
    bool *idle;         /* no job is bound to it */
    uint32_t unit_size; /* the threads of the smallest unit; 0 if there is none */
    uint32_t capacity;  /* the threads that any job may have */
};
void survey_make(const struct sched *sched, const struct category *category, const struct node *node,
                 enum sched_view view, struct survey *ret);
void survey_free(struct survey *survey);
/* Moves a zeroed span to the next unit that is idle, and within `among` unless that is NULL. */
bool survey_next_unit(const struct survey *survey, const struct category *category, const bool *among,
                      struct unit_span *span);
uint32_t survey_count_units(const struct survey *survey, const struct category *category, const bool *among);
/* How many units so many slots on one host take. */
uint64_t units_needed(const struct category *category, uint32_t slots);
