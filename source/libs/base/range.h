/* Ranges of task ids, slots or group ids: n[-m[:s]], and lists of them. */
#pragma once

#include "base/buf.h"

struct range {
    uint32_t first, last, step;
};

struct ranges {
    struct range *items;
    uint32_t count;
};

#define RANGE_MAX ((uint32_t)INT32_MAX)
/* What an open end of a slot range stands for. */
#define RANGE_OPEN_END 9999999U

enum range_syntax {
    RANGE_TASKS, /* n, n-m, n-m:s, and n:m for n-m */
    RANGE_SLOTS, /* also -m and n-; the ends may be in either order */
};

void ranges_free(struct ranges *ranges);
void ranges_push(struct ranges *ranges, struct range range);
/* Parses a list with commas into the empty *ret. On failure that stays empty. */
int ranges_parse(const char *text, enum range_syntax syntax, struct ranges *ret, struct error *err);
bool ranges_contain(const struct ranges *ranges, uint32_t value);
/* A range, with the widest step there is, that holds all of a list that is not empty. */
struct range ranges_hull(const struct ranges *ranges);
/* Adds a range above all others, and folds it into the last one as qstat does. */
void ranges_append(struct ranges *ranges, struct range range);
/* As qstat lists tasks: 1,2,4-9:1 */
void ranges_format_tasks(const struct ranges *ranges, struct buf *out);
/* As qstat shows a slot request: 2-4,8 */
void ranges_format_slots(const struct ranges *ranges, struct buf *out);

static inline uint32_t range_size(struct range range)
{
    return (range.last - range.first) / range.step + 1;
}

static inline bool range_contains(struct range range, uint32_t value)
{
    return value >= range.first && value <= range.last && (value - range.first) % range.step == 0;
}
