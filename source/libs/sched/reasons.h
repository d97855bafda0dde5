/* What keeps a job from one queue instance, as the reason that Grid Engine gives. */
#pragma once

#include "sched/obstacle.h"

#define MOST_REASONS 1000

/* An argument that says yes or no. */
static inline const char *reason_flag(bool set)
{
    return set ? "1" : "";
}

static inline enum wait_code code_at_level(char level, enum wait_code global, enum wait_code host, enum wait_code queue)
{
    return level == 'g' ? global : level == 'h' ? host : queue;
}

/* Such as hl:arch=lx-amd64. */
void offer_format(const struct centry *centry, const struct offer *offer, bool as_reason, struct buf *out);
struct share roles_to_explain(const struct category *category, const struct outlook *outlook);
/* Such as "cores". */
const char *unit_word(struct bind_unit unit);
bool find_obstacle(const struct sched *sched, const struct category *category, const struct instance *instance,
                   struct outlook outlook, struct obstacle *ret);
struct reason reason_of_obstacle(const struct sched *sched, const struct category *category, const struct site *site,
                                 const struct obstacle *obstacle);
/* For an instance that is not open. */
struct reason reason_of_closing(const struct sched *sched, const struct instance *instance);
/* Appends one for each parallel environment of a category that does not fit. */
void reasons_of_pes(struct sched *sched, struct category *category, struct outlook outlook, bool plain,
                    struct vec *out);
/* Appends bytes that are equal for equal reasons. */
void reason_key(const struct reason *reason, struct buf *out);
/* Takes the reason's arguments. */
void reasons_push(struct vec *reasons, struct reason reason);
