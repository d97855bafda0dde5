#include "sched/hours.h"

static bool update(const struct sched *sched, struct opening_hours *hours)
{
    enum calendar_state before = hours->state;
    hours->state = timetable_state(&hours->timetable, sched->now_usec);
    if (hours->state != before || hours->closes_usec == 0)
        hours->closes_usec = timetable_next_closing(&hours->timetable, sched->now_usec, NEVER);
    return hours->state != before;
}

uint64_t hours_next_opening(struct opening_hours *hours, uint64_t now_usec)
{
    uint64_t valid_until = hours->opens_usec == NEVER ? hours->searched_usec + OPENING_HORIZON_USEC : hours->opens_usec;
    if (now_usec < hours->searched_usec || now_usec >= valid_until) {
        hours->searched_usec = now_usec - now_usec % USEC_PER_SEC;
        uint64_t horizon = hours->searched_usec + OPENING_HORIZON_USEC;
        uint64_t opens = timetable_next_opening(&hours->timetable, hours->searched_usec, horizon);
        hours->opens_usec = opens < horizon ? opens : NEVER;
    }
    return hours->opens_usec;
}

bool calendars_update(struct sched *sched)
{
    bool changed = false;
    MAP_EACH (struct opening_hours, hours, &sched->calendars)
        changed |= update(sched, hours);
    return changed;
}

void calendars_free(struct sched *sched)
{
    MAP_EACH (struct opening_hours, hours, &sched->calendars) {
        timetable_free(&hours->timetable);
        free(hours);
    }
    map_free(&sched->calendars);
}

static void calendar_add(struct sched *sched, const struct calendar *calendar)
{
    struct opening_hours *hours = xcalloc(1, sizeof *hours);
    timetable_parse(calendar, &hours->timetable, &(struct error){ 0 }); /* checked when it was set */
    map_put(&sched->calendars, calendar->name, hours);
    update(sched, hours);
}

void calendars_build(struct sched *sched)
{
    calendars_free(sched);
    MAP_EACH (const struct calendar, calendar, &sched->catalog->objects[KIND_CALENDAR])
        calendar_add(sched, calendar);
}

bool calendars_follow(struct sched *sched, const char *name)
{
    const struct calendar *calendar = catalog_find(sched->catalog, KIND_CALENDAR, name);
    if (!calendar || map_get(&sched->calendars, name))
        return false;
    calendar_add(sched, calendar);
    return true;
}
