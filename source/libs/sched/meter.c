#include "sched/meter.h"

#include "sched/line.h"

struct step {
    uint64_t usec;
    double change;
    const struct allocation *holder;
};

struct timeline {
    uint32_t count, capacity;
    uint32_t reserved; /* the steps that are no run's */
    struct step steps[];
};

static uint32_t first_step_from(const struct timeline *timeline, uint64_t usec)
{
    uint32_t low = 0, high = timeline->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (timeline->steps[middle].usec < usec)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A holder has one step at a time, which goes when its changes cancel. */
static void add_step(struct meter *meter, const struct allocation *holder, uint64_t usec, double change)
{
    struct timeline *timeline = meter->timeline ? meter->timeline : xcalloc(1, sizeof *timeline);
    if (timeline->count == timeline->capacity) {
        uint32_t capacity = timeline->capacity * 2 + 2;
        timeline = xreallocarray(timeline, 1, sizeof *timeline + capacity * sizeof(struct step));
        timeline->capacity = capacity;
    }
    meter->timeline = timeline;
    struct step *step = timeline->steps + first_step_from(timeline, usec), *end = timeline->steps + timeline->count;
    while (step < end && step->usec == usec && step->holder != holder)
        step++;
    if (step == end || step->usec != usec) {
        memmove(step + 1, step, (size_t)(end - step) * sizeof *step);
        *step = (struct step){ usec, change, holder };
        timeline->count++;
        timeline->reserved += holder->holding != HELD_BY_RUN;
    } else if (fabs(step->change += change) <= fabs(change) * ROUNDING) {
        memmove(step, step + 1, (size_t)(end - step - 1) * sizeof *step);
        timeline->count--;
        timeline->reserved -= holder->holding != HELD_BY_RUN;
    }
}

static void add_to(double *sum, double amount)
{
    *sum += amount;
    if (amount < 0 && *sum < -amount * ROUNDING) /* what rounding left behind */
        *sum = 0;
}

void meter_book(const struct sched *sched, struct meter *meter, const struct allocation *holder, enum booking booking,
                double amount)
{
    if (amount == 0)
        return;
    if (booking == BOOK_YIELD)
        add_to(&meter->yielded, -amount);
    if (booking == BOOK_YIELD && holder->yields_load)
        add_to(&meter->unloaded, -amount);
    if (booking != BOOK_TRIAL && holder->borrows)
        add_to(&meter->borrowed, amount);
    if (booking == BOOK_TRIAL || holder->holding == HELD_BY_RUN)
        add_to(booking == BOOK_TRIAL ? &meter->trial : &meter->used, amount);
    else
        add_step(meter, holder, holder->start_usec, amount);
    if (booking != BOOK_TRIAL && sched->planning && holder->end_usec != NEVER)
        add_step(meter, holder, holder->end_usec, -amount);
    if (booking != BOOK_TRIAL && sched->planning && holder->holding == HELD_BY_RUN &&
        holder->latest_end_usec != holder->end_usec && holder->latest_end_usec != NEVER)
        add_step(meter, holder, holder->latest_end_usec, -amount);
}

void meter_free(struct meter *meter)
{
    free(meter->timeline);
}

uint64_t outlook_end(const struct sched *sched, const struct outlook *outlook, const struct instance *instance)
{
    uint64_t length = outlook->length_usec;
    double limit = instance && !outlook->in_advance
                       ? fmin(instance->values->hard[LIMIT_RT].value, instance->expected_seconds)
                       : INFINITY;
    if (isfinite(limit))
        length = MIN(length, seconds_to_usec(limit) + sched->offset_usec);
    return time_after(outlook->start_usec, length);
}

static uint64_t outlook_latest_end(const struct sched *sched, const struct outlook *outlook,
                                   const struct instance *instance)
{
    uint64_t length = MAX(outlook->length_usec, outlook->longest_usec);
    double limit = instance && !outlook->in_advance ? instance->values->hard[LIMIT_RT].value : INFINITY;
    if (isfinite(limit))
        length = MIN(length, seconds_to_usec(limit) + sched->offset_usec);
    return time_after(outlook->start_usec, length);
}

void outlook_set_ends(const struct sched *sched, const struct outlook *outlook, struct allocation *allocation)
{
    allocation->end_usec = allocation->latest_end_usec = NEVER;
    for (const struct share *share = allocation->shares; share < allocation->shares + allocation->count; share++) {
        allocation->end_usec = MIN(allocation->end_usec, outlook_end(sched, outlook, share->instance));
        allocation->latest_end_usec =
            MIN(allocation->latest_end_usec, outlook_latest_end(sched, outlook, share->instance));
    }
}

/* A job's reservation holds only against the jobs that rank behind it, and against those for its further tasks. */
static bool counts(const struct step *step, const struct outlook *outlook)
{
    const struct allocation *holder = step->holder;
    if (holder->holding == HELD_BY_RUN)
        return step->usec == holder->end_usec;
    return holder->holding != HELD_FOR_JOB ||
           (outlook->job && (holder->job == outlook->job
                                 ? outlook_is_for_claim(outlook)
                                 : ranks_before(holder->priority, holder->job, outlook->priority, outlook->job)));
}

static double expected_peak(const struct sched *sched, const struct meter *meter, const struct site *site)
{
    const struct outlook *outlook = site->outlook;
    const struct timeline *timeline = meter->timeline;
    bool from_now = outlook->start_usec <= sched->now_usec;

    /* A run that is overdue still holds its share now, but is expected to end at any moment. */
    const struct step *step = timeline->steps, *last = step + timeline->count;
    double level = meter->used, overdue = 0;
    for (; step < last && step->usec <= outlook->start_usec; step++)
        if (counts(step, outlook))
            *(from_now && step->holder->holding == HELD_BY_RUN ? &overdue : &level) += step->change;
    double peak = level;
    level += overdue;
    uint64_t end = outlook_end(sched, outlook, site->instance), horizon = outlook->yields ? NEVER : end;
    for (; step < last && step->usec < horizon; step++) {
        bool matters = step->holder->start_usec < end || step->holder->holding == HELD_FOR_JOB;
        level += matters && counts(step, outlook) ? step->change : 0;
        if (step + 1 == last || step[1].usec != step->usec)
            peak = MAX(peak, level);
    }
    return peak;
}

/* An advance reservation is a promise, so it goes by the limits that end a run, and not by d_rt. */
static double peak_in_advances(const struct sched *sched, const struct meter *meter, const struct site *site)
{
    const struct outlook *outlook = site->outlook;
    const struct step *step = meter->timeline->steps, *last = step + meter->timeline->count;
    uint64_t end = outlook_latest_end(sched, outlook, site->instance);
    double level = meter->used, peak = 0;
    for (int advances = outlook->in_advance;; step++) {
        bool is_over = step == last || step->usec >= end;
        bool has_lasted = is_over || (step->usec > outlook->start_usec &&
                                      (step == meter->timeline->steps || step[-1].usec < step->usec));
        if (has_lasted && advances)
            peak = MAX(peak, level);
        if (is_over)
            return peak;
        const struct allocation *holder = step->holder;
        if (holder->holding == HELD_IN_ADVANCE)
            advances += step->usec == holder->start_usec ? 1 : -1;
        if (holder->holding == HELD_BY_RUN ? step->usec == holder->latest_end_usec : holder->holding == HELD_IN_ADVANCE)
            level += step->change;
    }
}

static void note_reservations(const struct sched *sched, const struct timeline *timeline, const struct site *site)
{
    const struct outlook *outlook = site->outlook;
    uint64_t end = outlook->yields ? NEVER : outlook_end(sched, outlook, site->instance),
             latest_end = outlook_latest_end(sched, outlook, site->instance);
    for (const struct step *step = timeline->steps; step < timeline->steps + timeline->count; step++) {
        const struct allocation *holder = step->holder;
        if (holder->holding != HELD_BY_RUN && counts(step, outlook) && holder->end_usec > outlook->start_usec &&
            holder->start_usec < (holder->holding == HELD_FOR_JOB ? end : latest_end))
            map_put_bytes(outlook->in_the_way, &step->holder, sizeof(void *), (void *)holder);
    }
}

double meter_peak(const struct sched *sched, const struct meter *meter, const struct site *site)
{
    const struct outlook *outlook = site->outlook;
    const struct timeline *timeline = meter->timeline;
    if (outlook->view == VIEW_EMPTY)
        return meter_trial(meter, site);
    if (!timeline || (outlook->start_usec <= sched->now_usec && timeline->reserved == 0) || outlook->unreserved)
        return meter->trial + meter->used;
    if (outlook->in_the_way)
        note_reservations(sched, timeline, site);
    double peak = expected_peak(sched, meter, site);
    if (outlook->in_advance || map_count(&sched->advances))
        peak = fmax(peak, peak_in_advances(sched, meter, site));
    return meter->trial + peak;
}
