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
    if (booking == BOOK_TRIAL || holder->holding == HELD_BY_RUN)
        add_to(booking == BOOK_TRIAL ? &meter->trial : &meter->used, amount);
    else
        add_step(meter, holder, holder->start_usec, amount);
    if (booking != BOOK_TRIAL && sched->planning && holder->end_usec != NEVER)
        add_step(meter, holder, holder->end_usec, -amount);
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

/* A job's reservation holds only against the jobs that rank behind it, and against those for its further tasks. */
static bool counts(const struct step *step, const struct outlook *outlook)
{
    const struct allocation *holder = step->holder;
    return holder->holding != HELD_FOR_JOB ||
           (outlook->job && (holder->job == outlook->job
                                 ? outlook_is_for_claim(outlook)
                                 : ranks_before(holder->priority, holder->job, outlook->priority, outlook->job)));
}

double meter_peak(const struct sched *sched, const struct meter *meter, const struct site *site)
{
    const struct outlook *outlook = site->outlook;
    const struct timeline *timeline = meter->timeline;
    bool from_now = outlook->start_usec <= sched->now_usec;
    if (outlook->view == VIEW_EMPTY)
        return meter->trial;
    if (!timeline || (from_now && timeline->reserved == 0))
        return meter->trial + meter->used;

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
    return meter->trial + peak;
}
