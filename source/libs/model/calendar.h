/* Calendars: when a queue is on, off or suspended. Times are local. */
#pragma once

#include "model/codecs.h"

struct calendar {
    char *name, *year, *week;
    struct buf unknown;
};
DECLARE_OBJECT(calendar)

/* Where periods overlap, the later of these wins. */
enum calendar_state { CALENDAR_OFF, CALENDAR_SUSPENDED, CALENDAR_ON };

/* A parsed calendar. A zeroed one is always on. */
struct timetable {
    struct vec year, week;
};
void timetable_free(struct timetable *timetable);
/* *ret starts zeroed, and is to be freed after a failure too. */
int timetable_parse(const struct calendar *calendar, struct timetable *ret, struct error *err);
enum calendar_state timetable_state(const struct timetable *timetable, uint64_t usec);
/* The first time from `from` on when it is not on; `until` if there is none before, or none within a year. */
uint64_t timetable_next_closing(const struct timetable *timetable, uint64_t from_usec, uint64_t until_usec);
/* The same for when it is on. */
uint64_t timetable_next_opening(const struct timetable *timetable, uint64_t from_usec, uint64_t until_usec);
