#include "usage.h"

#include "base/clock.h"
#include "base/number.h"

#define START (ACCT_START_TIME - ACCT_SUBMISSION_TIME)
#define END (ACCT_END_TIME - ACCT_SUBMISSION_TIME)
#define ROUNDING_SECONDS 1e-5

/* The start or the end of a record's use of memory. */
struct change {
    uint64_t usec;
    double resident, virtual;
    struct slice host;
};

/* At one time a start comes first, so that records with whole seconds count as side by side. */
static int compare_changes(const void *a, const void *b)
{
    const struct change *x = a, *y = b;
    if (x->usec != y->usec)
        return x->usec < y->usec ? -1 : 1;
    return (x->resident + x->virtual < 0) - (y->resident + y->virtual < 0);
}

static double seconds_of(const struct acct_line *line, const struct extras *extras)
{
    const uint64_t *times = extras->times_usec;
    return !times[START]               ? 0
           : times[END] > times[START] ? usec_to_seconds(times[END] - times[START])
                                       : acct_number(line, ACCT_WALLCLOCK);
}

/* Under ACCT_RESERVED_USAGE, cpu and maxvmem are what was granted. */
static bool is_reserved(const struct acct_line *line, const struct extras *extras)
{
    double cpu = acct_number(line, ACCT_CPU), slots = acct_count(line, ACCT_SLOTS);
    bool is_full = fabs(cpu - slots * seconds_of(line, extras)) < ROUNDING_SECONDS ||
                   cpu == slots * acct_number(line, ACCT_WALLCLOCK);
    return cpu == 0 || (is_full && acct_number(line, ACCT_UTIME) + acct_number(line, ACCT_STIME) > 0);
}

static void add_record(const struct acct_line *line, const struct extras *extras, struct sized_run *sum,
                       struct change *changes)
{
    AUTO(buf_free) struct buf own = { 0 };
    const char *peak = slice_text(acct_later_field(line, ACCT_PEAK_RSS), &own);
    double resident = 0, largest = acct_number(line, ACCT_MAXRSS) * (double)KIB,
           virtual = acct_number(line, ACCT_MAXVMEM);
    struct slice host = acct_field(line, ACCT_HOSTNAME);
    bool reserved = is_reserved(line, extras);
    parse_double(text_or(extras_field(extras, ACCT_PEAK_RSS), peak), &resident);
    if (resident <= 0 && largest > 0) {
        sum->is_of_one_process = true;
        resident = largest;
    }
    virtual = reserved && acct_number(line, ACCT_CPU) > 0 ? 0 : virtual;
    sum->used[MEASURE_CPU] +=
        reserved ? acct_number(line, ACCT_UTIME) + acct_number(line, ACCT_STIME) : acct_number(line, ACCT_CPU);
    changes[0] = (struct change){ extras->times_usec[START], resident, virtual, host };
    changes[1] = (struct change){ MAX(extras->times_usec[START], extras->times_usec[END]), -resident, -virtual, host };
}

/* Limits hold on each host. The records do not say how many slots a host had, so they are taken as evenly spread. */
static double fullest_host_for_each_slot(const struct change *changes, size_t count, uint32_t slots)
{
    AUTO(map_free) struct map levels = { 0 };
    double most = 0;
    for (const struct change *change = changes; change < changes + count; change++) {
        double *level = map_get_bytes(&levels, change->host.data, change->host.size);
        if (!level)
            map_put_bytes(&levels, change->host.data, change->host.size, level = xcalloc(1, sizeof *level));
        *level += change->resident;
        most = MAX(most, *level);
    }
    uint32_t slots_a_host = MAX(1, slots / MAX(1, map_count(&levels)));
    MAP_EACH (double, level, &levels)
        free(level);
    return most / slots_a_host;
}

/* The peak is that of the records that ran at one time, each taken at its own peak. */
void run_measure(const struct run *run, struct sized_run *ret)
{
    size_t count = 2 * ((size_t)run->parts.count + 1);
    AUTO(freep) struct change *changes = xcalloc(count, sizeof *changes);
    struct change *next = changes, level = { 0 };
    double *used = ret->used;
    add_record(run->line, run->extras, ret, next);
    EACH (struct record, part, &run->parts)
        add_record(&part->line, &part->extras, ret, next += 2);
    qsort(changes, count, sizeof *changes, compare_changes);
    for (next = changes; next < changes + count; next++) {
        level.resident += next->resident;
        level.virtual += next->virtual;
        used[MEASURE_RESIDENT] = MAX(used[MEASURE_RESIDENT], level.resident);
        used[MEASURE_VIRTUAL] = MAX(used[MEASURE_VIRTUAL], level.virtual);
    }
    uint32_t slots = acct_count(run->line, ACCT_SLOTS);
    if (run->parts.count && used[MEASURE_RESIDENT] > 0)
        ret->imbalance = fullest_host_for_each_slot(changes, count, slots) * slots / used[MEASURE_RESIDENT];
    used[MEASURE_TIME] = seconds_of(run->line, run->extras);
    used[MEASURE_CORES] = used[MEASURE_TIME] > 0 ? used[MEASURE_CPU] / used[MEASURE_TIME] : 0;
    ret->end_usec = run->extras->times_usec[END];
}
